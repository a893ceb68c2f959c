// One dense block with 32-bit sums, which is what libraries spend their time on.
#include <algorithm>

#include "semantics/matrix_product.hpp"
#include "semantics/numbers.hpp"

namespace andesite::detail::sim {
namespace {

/// Indexed by k, then by A's row or B's column.
template <class T, unsigned Size>
using Unpacked = std::array<std::array<T, Size>, 2048 / Size>;

template <class T, unsigned Size>
void unpack(const MatrixProduct& product, const MatrixInput& input, const Wave& wave,
            Unpacked<T, Size>& values) {
  const auto each = [&](auto convert) {
    auto* line = values.data();
    for (const Row* const rows = &wave.vgpr[input.row]; const Place place : input.places) {
      const u32* const words = &rows[place.row][place.lane];
#pragma omp simd
      for (std::size_t x = 0; x < Size; ++x) (*line)[x] = convert(words[x] >> place.shift);
      ++line;
    }
  };
  if constexpr (std::is_same_v<T, u32>) {
    const u32 extension = input.element == Element::int8 ? ~0U : 0xff;
    each([=](u32 bits) { return static_cast<u32>(sign_extend(bits, 8)) & extension; });
  } else if (input.element == Element::f32) {
    each([](u32 bits) { return as_float(bits); });
  } else if (input.values != nullptr) {
    each([table = input.values](u32 bits) { return table[bits & 0xff]; });
  } else if (input.element == Element::f16) {
    if (product.flushes) return each([](u32 bits) { return from_f16(flush_half(bits, 0x7c00)); });
    each([](u32 bits) { return from_f16(bits); });
  } else {
    if (product.flushes) return each([](u32 bits) { return from_bf16(flush_half(bits, 0x7f80)); });
    each([](u32 bits) { return from_bf16(bits); });
  }
}

template <class T>
T multiply_add(T a, T b, T c) {
  if constexpr (std::is_integral_v<T>) {
    return (a * b) + c;
  } else {
    return std::fma(a, b, c);
  }
}

// A row of D takes the place of the same row of C, or C is elsewhere, so D is written at once.
template <class T, unsigned Size>
void multiply(const MatrixProduct& product, Wave& wave) {
  if (product.shape.is_wmma) check_matrix_lanes(product, wave);
  alignas(64) std::array<Unpacked<T, Size>, 2> inputs;
  for (unsigned i = 0; i < 2; ++i) unpack<T, Size>(product, product.inputs[i], wave, inputs[i]);
  const Unpacked<T, Size>& a = inputs[0];
  const Unpacked<T, Size>& b = inputs[1];
  const Row* const c = product.constant_c != nullptr ? nullptr : &wave.vgpr[product.c.row];
  Row* const d = &wave.vgpr[product.d.row];

  // Sixty-four sums at a time stay in host registers, and hide the latency of one another.
  constexpr unsigned block = 64 / Size;
  for (unsigned first = 0; first < Size; first += block) {
    const Place* const places = &product.d.places[first];
    std::array<std::array<T, Size>, block> sums;
#pragma GCC unroll 4
    for (unsigned m = 0; m < block; ++m) {
      const u32* const words =
          &(c != nullptr ? c[places[m].row] : *product.constant_c)[places[m].lane];
#pragma omp simd
      for (std::size_t n = 0; n < Size; ++n) sums[m][n] = std::bit_cast<T>(words[n]);
    }
    for (unsigned k = 0; k < product.shape.k; ++k) {
      for (unsigned m = 0; m < block; ++m) {
#pragma omp simd
        for (std::size_t n = 0; n < Size; ++n)
          sums[m][n] = multiply_add(a[k][first + m], b[k][n], sums[m][n]);
      }
    }
#pragma GCC unroll 4
    for (unsigned m = 0; m < block; ++m) {
      u32* const words = &d[places[m].row][places[m].lane];
#pragma omp simd
      for (std::size_t n = 0; n < Size; ++n) words[n] = std::bit_cast<u32>(sums[m][n]);
    }
  }
  if (!product.flushes) return;
  for (Row& row : std::span(d, product.d.rows)) {
    for (u32& bits : row) bits = bits_of(flush_subnormal(as_float(bits)));
  }
}

template <class T, unsigned Size>
InstructionPtr multiplying(const MatrixProduct& product) {
  return wide_instruction([product](Wave& wave) { multiply<T, Size>(product, wave); });
}

bool is_plain_input(const MatrixInput& input) {
  return bits_in(input.element) >= 8 && input.element != Element::xf32 && !input.scales &&
         !input.negates[0] && !input.negates[1] && input.quarters == MatrixInput{}.quarters;
}

bool overlaps_in_part(const MatrixRegisters& c, const MatrixRegisters& d) {
  return c.row != d.row && c.row < d.row + d.rows && d.row < c.row + c.rows;
}

}  // namespace

InstructionPtr plain_product(const MatrixProduct& product) {
  const MatrixShape& shape = product.shape;
  if (shape.blocks != 1 || shape.is_sparse || bits_in(shape.d) != 32 || product.negate_c ||
      product.absolute_c || product.saturate_each != 0 || overlaps_in_part(product.c, product.d) ||
      !std::ranges::all_of(product.inputs, is_plain_input)) {
    return nullptr;
  }
  if (shape.d == Element::int32) {
    return shape.size == 16 ? multiplying<u32, 16>(product) : multiplying<u32, 32>(product);
  }
  return shape.size == 16 ? multiplying<float, 16>(product) : multiplying<float, 32>(product);
}

}  // namespace andesite::detail::sim
