// Any matrix product. A double holds each input, scaled or not, and each integer sum exactly.
#include <algorithm>

#include "core/errors.hpp"
#include "semantics/bit_fields.hpp"
#include "semantics/matrix_product.hpp"
#include "semantics/numbers.hpp"

namespace andesite::detail::sim {
namespace {

/// One k of an input, or one row of the sums.
using MatrixLine = std::array<double, 32>;

Place place_of(const MatrixRegisters& registers, unsigned block, unsigned index) {
  const Place place = registers.places[index];
  return {static_cast<u8>(place.row + (block * registers.block_step.row)),
          static_cast<u8>(place.lane + (block * registers.block_step.lane)), place.shift};
}

u32 field_of(const Wave& wave, const MatrixRegisters& registers, Place place, unsigned x,
             unsigned width) {
  return read_field(&wave.vgpr[registers.row + place.row], place.lane + x, place.shift, width);
}

/// For every type but the floats of up to 8 bits.
double read_element(const Row* rows, unsigned lane, unsigned shift, Element element, bool flushes) {
  using enum Element;
  if (element == f64) return lane_loop::load<double>(rows, lane);
  const u32 bits = read_field(rows, lane, shift, bits_in(element));
  switch (element) {
    case f32: return as_float(bits);
    case xf32: return from_xf32(bits);
    case f16: return from_f16(flushes ? flush_half(bits, 0x7c00) : bits);
    case bf16: return from_bf16(flushes ? flush_half(bits, 0x7f80) : bits);
    case uint8:
    case uint4: return bits;
    default: return sign_extend(bits, bits_in(element));
  }
}

void write_sum(Row* rows, unsigned lane, unsigned shift, Element element, bool flushes,
               double sum) {
  using enum Element;
  if (element == f64) return lane_loop::store(rows, lane, sum);
  if (element == int32) return lane_loop::store(rows, lane, static_cast<u32>(i64(sum)));
  const auto single = static_cast<float>(sum);
  if (element == f32)
    return lane_loop::store(rows, lane, flushes ? flush_subnormal(single) : single);
  write_field(rows, lane, shift, 16, element == f16 ? to_f16(single) : to_bf16(single));
}

double scale_of(const Wave& wave, const MatrixScales& scales, unsigned block, unsigned span,
                unsigned x) {
  if (!scales.registers) return scales.values[scales.uniform.read32(wave) & 0xff];
  const MatrixRegisters& registers = *scales.registers;
  return scales.values[field_of(wave, registers, place_of(registers, block, span), x, 8)];
}

[[gnu::noinline]] void read_lines(const MatrixProduct& product, const MatrixInput& input,
                                  const Wave& wave, unsigned block, MatrixLine* lines) {
  const unsigned source = (block & ~input.broadcast_mask) | input.chosen_block;
  for (unsigned k = 0; k < input.places.size(); ++k) {
    const Place place = place_of(input, source, k);
    const Row* const rows = &wave.vgpr[input.row + place.row];
    for (unsigned x = 0; x < product.shape.size; ++x) {
      const unsigned lane = (16 * input.quarters[(place.lane + x) / 16]) + ((place.lane + x) % 16);
      double value = input.values != nullptr
                         ? input.values[read_field(rows, lane, place.shift, bits_in(input.element))]
                         : read_element(rows, lane, place.shift, input.element, product.flushes);
      if (input.negates[place.shift / 16]) value = -value;
      if (input.scales)
        value *= scale_of(wave, *input.scales, block, k / product.shape.scale_span, x);
      lines[k][x] = value;
    }
  }
}

[[gnu::noinline]] MatrixLine read_c(const MatrixProduct& product, const Wave& wave, unsigned block,
                                    unsigned m) {
  const bool is_constant = product.constant_c != nullptr;
  const Place place = is_constant ? Place{} : place_of(product.c, block, m);
  const Row* const rows = is_constant ? product.constant_c : &wave.vgpr[product.c.row + place.row];
  MatrixLine sums{};
  for (unsigned n = 0; n < product.shape.size; ++n) {
    const double value = read_element(rows, place.lane + n, place.shift, product.shape.c, false);
    const double kept = product.absolute_c ? std::fabs(value) : value;
    sums[n] = product.negate_c ? -kept : kept;
  }
  return sums;
}

[[gnu::noinline]] void write_d(const MatrixProduct& product, Row* d, unsigned block, unsigned m,
                               const MatrixLine& sums) {
  const Place place = place_of(product.d, block, m);
  for (unsigned n = 0; n < product.shape.size; ++n) {
    write_sum(d + place.row, place.lane + n, place.shift, product.shape.d, product.flushes,
              sums[n]);
  }
}

// 16-bit sums too are kept as f32, and narrowed at the end.
void add_products(const MatrixProduct& product, const Wave& wave, const MatrixLine* a,
                  const MatrixLine* b, unsigned m, MatrixLine& sums) {
  const MatrixShape& shape = product.shape;
  const std::span line = std::span(sums).first(shape.size);
  for (unsigned k = 0; k < product.inputs[0].places.size(); ++k) {
    const unsigned dense_k =
        shape.is_sparse
            ? (k / 2 * 4) + field_of(wave, product.selectors, product.selectors.places[k], m, 2)
            : k;
    for (unsigned n = 0; n < shape.size; ++n) sums[n] = std::fma(a[k][m], b[dense_k][n], sums[n]);
    if (shape.d != Element::f64 && shape.d != Element::int32) {
      for (double& sum : line) sum = static_cast<float>(sum);
    } else if (product.saturate_each != 0 && (k + 1) % product.saturate_each == 0) {
      for (double& sum : line) sum = saturate<i32>(sum);
    }
  }
}

void multiply_in_general(const MatrixProduct& product, Wave& wave) {
  if (product.shape.is_wmma) check_matrix_lanes(product, wave);
  // D may share registers with an input, and may keep half of each.
  std::array<Row, 32> d;
  std::copy_n(&wave.vgpr[product.d.row], product.d.rows, d.begin());
  std::array<std::array<MatrixLine, largest_matrix_k>, 2> lines;
  for (unsigned block = 0; block < product.shape.blocks; ++block) {
    for (unsigned i = 0; i < 2; ++i)
      read_lines(product, product.inputs[i], wave, block, lines[i].data());
    for (unsigned m = 0; m < product.shape.size; ++m) {
      MatrixLine sums = read_c(product, wave, block, m);
      add_products(product, wave, lines[0].data(), lines[1].data(), m, sums);
      write_d(product, d.data(), block, m, sums);
    }
  }
  std::copy_n(d.begin(), product.d.rows, &wave.vgpr[product.d.row]);
}

}  // namespace

[[gnu::noinline]] void check_matrix_lanes(const MatrixProduct& product, const Wave& wave) {
  if (wave.exec() != wave.all_lanes) {
    throw Trap("invalid matrix instruction: WMMA needs every lane to be active",
               static_cast<unsigned>(std::countr_one(wave.exec())));
  }
  if (!product.duplicated) return;
  for (const MatrixInput& input : product.inputs) {
    for (const Row& row : std::span(wave.vgpr).subspan(input.row, input.rows)) {
      if (std::equal(row.begin() + 16, row.begin() + wave.lanes, row.begin())) continue;
      const auto lane = static_cast<unsigned>(
          std::mismatch(row.begin() + 16, row.end(), row.begin()).first - row.begin());
      throw Trap("invalid matrix instruction: lanes " + std::to_string(lane & ~15U) + " to " +
                     std::to_string(lane | 15U) + " must repeat the A and B of lanes 0 to 15",
                 lane);
    }
  }
}

InstructionPtr general_product(const MatrixProduct& product) {
  return wide_instruction([product](Wave& wave) { multiply_in_general(product, wave); });
}

}  // namespace andesite::detail::sim
