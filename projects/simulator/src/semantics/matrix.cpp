// MFMA and WMMA: D = A * B + C for one dense block, summed in the order of k.
#include <algorithm>
#include <cstring>

#include "core/errors.hpp"
#include "semantics/numbers.hpp"
#include "semantics/operands.hpp"
#include "semantics/table.hpp"

namespace andesite::detail::sim {
namespace {

enum class Element : u8 { f64, f32, xf32, f16, bf16, fp8, bf8, int8, uint8 };

constexpr unsigned bits_in(Element element) {
  if (element >= Element::fp8) return 8;
  if (element >= Element::f16) return 16;
  return element == Element::f64 ? 64 : 32;
}

/// A and B are dealt out along k, and C and D along their rows, in runs: the first run goes to the
/// first `size` lanes, the next to the lanes after them, and so on round the wave.
struct Deal {
  unsigned run = 1;
  unsigned groups = 1;

  [[nodiscard]] unsigned group(unsigned index) const { return index / run % groups; }
  [[nodiscard]] unsigned slot(unsigned index) const {
    return (index / (run * groups) * run) + (index % run);
  }
};

/// Where one k of an input, or one row of the accumulator, starts.
struct Place {
  u8 row = 0;
  u8 lane = 0;
  u8 shift = 0;
};

constexpr unsigned largest_k = 128;

struct Input {
  Element element = Element::f16;
  unsigned row = 0;
  unsigned rows = 0;
  const float* fp8_values = nullptr;
};

struct Product {
  unsigned k = 0;
  std::array<Input, 2> inputs;
  std::array<Place, largest_k> input_places;
  std::array<Place, 32> output_places;
  unsigned output_rows = 0;
  unsigned d = 0;
  unsigned c = 0;
  const Row* constant_c = nullptr;
  bool negate_c = false;
  bool absolute_c = false;
  bool flushes = false;
  bool needs_all_lanes = false;
  bool duplicated = false;  ///< Both halves of the wave must hold the same inputs.
};

template <const Fp8Format& Format>
const float* fp8_values() {
  static const std::array<float, 256> values = [] {
    std::array<float, 256> table{};
    for (u32 code = 0; code < table.size(); ++code) table[code] = from_fp8(code, Format);
    return table;
  }();
  return values.data();
}

/// Only 10 bits of the fraction count, and the rest are cut off. A NaN stays one.
float from_xf32(u32 bits) {
  const bool is_nan = (bits & 0x7fff'ffff) > 0x7f80'0000;
  return as_float(is_nan ? bits : bits & 0xffff'e000);
}

/// Indexed by k, then by A's row or B's column.
template <class T, unsigned Size>
using Unpacked = std::array<std::array<T, Size>, 2048 / Size>;

template <class T, unsigned Size>
void unpack(const Product& product, const Input& input, const Wave& wave,
            Unpacked<T, Size>& values) {
  const auto each = [&]([[maybe_unused]] auto convert) {
    for (unsigned k = 0; k < product.k; ++k) {
      const Place place = product.input_places[k];
      const Row* const rows = &wave.vgpr[input.row + place.row];
#pragma omp simd
      for (std::size_t x = 0; x < Size; ++x) {
        if constexpr (std::is_same_v<T, double>) {
          values[k][x] = lane_loop::load<double>(rows, place.lane + x);
        } else {
          values[k][x] = convert(rows[0][place.lane + x] >> place.shift);
        }
      }
    }
  };
  if constexpr (std::is_same_v<T, double>) {
    each(nullptr);
  } else if constexpr (std::is_same_v<T, u32>) {
    const u32 extension = input.element == Element::int8 ? ~0U : 0xff;
    each([=](u32 bits) { return static_cast<u32>(sign_extend(bits, 8)) & extension; });
  } else if (input.element == Element::f32) {
    each([](u32 bits) { return as_float(bits); });
  } else if (input.element == Element::xf32) {
    each([](u32 bits) { return from_xf32(bits); });
  } else if (input.fp8_values != nullptr) {
    each([table = input.fp8_values](u32 bits) { return table[bits & 0xff]; });
  } else {
    const u32 exponent = input.element == Element::f16 ? 0x7c00 : 0x7f80;
    const u32 if_subnormal = product.flushes ? 0x8000 : 0xffff;
    const auto flushed = [=](u32 bits) {
      return (bits & exponent) == 0 ? bits & if_subnormal : bits;
    };
    if (input.element == Element::f16) {
      each([=](u32 bits) { return from_f16(flushed(bits)); });
    } else {
      each([=](u32 bits) { return from_bf16(flushed(bits)); });
    }
  }
}

[[gnu::noinline]] void check_lanes(const Product& product, const Wave& wave) {
  if (wave.exec() != wave.all_lanes) {
    throw Trap("invalid matrix instruction: WMMA needs every lane to be active",
               static_cast<unsigned>(std::countr_one(wave.exec())));
  }
  if (!product.duplicated) return;
  for (const Input& input : product.inputs) {
    for (const Row& row : std::span(wave.vgpr).subspan(input.row, input.rows)) {
      const auto [lower, upper] = std::mismatch(row.begin(), row.begin() + 16, row.begin() + 16);
      if (lower != row.begin() + 16) {
        throw Trap(
            "invalid matrix instruction: lanes 16 to 31 must repeat the A and B of lanes 0 to 15",
            static_cast<unsigned>(upper - row.begin()));
      }
    }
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

template <class T, unsigned Size>
void multiply(const Product& product, Wave& wave) {
  if (product.needs_all_lanes) check_lanes(product, wave);
  alignas(64) std::array<Unpacked<T, Size>, 2> inputs;
  for (unsigned i = 0; i < 2; ++i) unpack<T, Size>(product, product.inputs[i], wave, inputs[i]);
  const Unpacked<T, Size>& a = inputs[0];
  const Unpacked<T, Size>& b = inputs[1];

  // Sixty-four sums at a time stay in host registers, and hide the latency of one another.
  constexpr unsigned block = 64 / Size;
  Row* const d = wave.temporary.data();
  for (unsigned first = 0; first < Size; first += block) {
    std::array<std::array<T, Size>, block> sums;
    for (unsigned m = 0; m < block; ++m) {
      const Place place = product.output_places[first + m];
      const Row* const c =
          product.constant_c != nullptr ? product.constant_c : &wave.vgpr[product.c + place.row];
#pragma omp simd
      for (std::size_t n = 0; n < Size; ++n) {
        sums[m][n] = lane_loop::load<T>(c, place.lane + n);
        if constexpr (std::is_same_v<T, float>) {
          const u32 kept = bits_of(sums[m][n]) & (product.absolute_c ? 0x7fff'ffff : ~0U);
          sums[m][n] = as_float(kept ^ (product.negate_c ? 0x8000'0000 : 0));
        }
      }
    }
    for (unsigned k = 0; k < product.k; ++k) {
      for (unsigned m = 0; m < block; ++m) {
#pragma omp simd
        for (std::size_t n = 0; n < Size; ++n)
          sums[m][n] = multiply_add(a[k][first + m], b[k][n], sums[m][n]);
      }
    }
    for (unsigned m = 0; m < block; ++m) {
      const Place place = product.output_places[first + m];
#pragma omp simd
      for (std::size_t n = 0; n < Size; ++n)
        lane_loop::store(&d[place.row], place.lane + n, sums[m][n]);
    }
  }
  for (unsigned row = 0; row < product.output_rows; ++row) {
    Row& to = wave.vgpr[product.d + row];
    const u32 if_subnormal = product.flushes ? 0x8000'0000 : ~0U;
    for_all_lanes(wave.lanes, [&](std::size_t lane) {
      const u32 bits = d[row][lane];
      to[lane] = (bits & 0x7f80'0000) == 0 ? bits & if_subnormal : bits;
    });
  }
}

struct Shape {
  unsigned size;  ///< M, which equals N.
  unsigned k;
  Element a;
  Element b;
};

struct Layout {
  Deal inputs;
  Deal outputs;
};

Layout layout_of(const Shape& shape, Generation generation) {
  const unsigned bits = bits_in(shape.a);
  switch (generation) {
    case Generation::gfx11: return {{shape.k, 1}, {1, 2}};
    case Generation::gfx12: return {{64 / bits, 2}, {8, 2}};
    case Generation::gfx1250: return {{std::min(8U, shape.k / 2), 2}, {8, 2}};
    default: {
      const unsigned groups = 64 / shape.size;
      return {{std::min(16U, shape.k / groups), groups}, {bits == 64 ? 1U : 4U, groups}};
    }
  }
}

/// The modifiers that choose an input's type, or change C.
void read_modifiers(Assembly& assembly, Shape& shape, Product& product) {
  if (assembly.mnemonic().ends_with("f8f6f4")) {
    const auto format = [&](std::string_view modifier) {
      const i64 code = assembly.number(modifier).value_or(0);
      if (code > 1) unsupported("4- and 6-bit matrix inputs");
      return code == 0 ? Element::fp8 : Element::bf8;
    };
    shape.a = format("cbsz");
    shape.b = format("blgp");
  } else if (shape.a == Element::uint8) {
    const unsigned is_signed = assembly.mask("neg_lo");
    shape.a = has_bit(is_signed, 0) ? Element::int8 : Element::uint8;
    shape.b = has_bit(is_signed, 1) ? Element::int8 : Element::uint8;
  } else if (assembly.isa().generation != Generation::gfx9) {
    const unsigned negate = assembly.mask("neg_lo");
    const unsigned absolute = assembly.mask("neg_hi");
    if (((negate | absolute) & 3) != 0) unsupported("negated matrix inputs");
    product.negate_c = negate != 0;
    product.absolute_c = absolute != 0;
  }
  assembly.flag("matrix_a_reuse");
  assembly.flag("matrix_b_reuse");
}

Input read_input(const Assembly& assembly, unsigned which, Element element, unsigned rows) {
  Input input{element, assembly.row(1 + which, static_cast<Bank>(which), rows), rows};
  const bool fnuz = assembly.isa().fnuz_fp8;
  if (element == Element::fp8)
    input.fp8_values = fnuz ? fp8_values<e4m3_fnuz>() : fp8_values<e4m3>();
  if (element == Element::bf8)
    input.fp8_values = fnuz ? fp8_values<e5m2_fnuz>() : fp8_values<e5m2>();
  return input;
}

template <class T, unsigned Size>
InstructionPtr multiplying(const Product& product) {
  return wide_instruction([product](Wave& wave) { multiply<T, Size>(product, wave); });
}

InstructionPtr bind_matrix(Assembly& assembly, Shape shape) {
  const Isa& isa = assembly.isa();
  Product product;
  product.k = shape.k;
  product.needs_all_lanes = isa.generation != Generation::gfx9;
  product.duplicated = isa.generation == Generation::gfx11;
  if (product.needs_all_lanes && assembly.lanes() != 32) unsupported("WMMA in a wave of 64");
  read_modifiers(assembly, shape, product);

  const unsigned bits = bits_in(shape.a);
  const unsigned sum_rows = bits == 64 ? 2 : 1;
  const Layout layout = layout_of(shape, isa.generation);
  const auto place = [&](const Deal& deal, unsigned index, unsigned width) {
    const unsigned bit = deal.slot(index) * width;
    return Place{static_cast<u8>(bit / 32), static_cast<u8>(deal.group(index) * shape.size),
                 static_cast<u8>(bit % 32)};
  };
  for (unsigned k = 0; k < shape.k; ++k) product.input_places[k] = place(layout.inputs, k, bits);
  for (unsigned m = 0; m < shape.size; ++m)
    product.output_places[m] = place(layout.outputs, m, 32 * sum_rows);

  const unsigned input_rows = shape.k / layout.inputs.groups * bits / 32;
  product.inputs = {read_input(assembly, 0, shape.a, input_rows),
                    read_input(assembly, 1, shape.b, input_rows)};
  product.flushes = isa.matrix_flushes_subnormals && bits == 16;
  product.output_rows = shape.size / layout.outputs.groups * sum_rows;
  product.d = assembly.row(0, Bank::destination, product.output_rows);
  if (const Operand& c = assembly.operand(3); c.is_constant()) {
    product.constant_c =
        assembly.constant_rows(constant_bits(c, bits == 64 ? Type::f64 : Type::f32));
  } else {
    product.c = assembly.row(3, Bank::source2, product.output_rows);
  }

  if (bits == 64) return multiplying<double, 16>(product);
  if (shape.a >= Element::int8) {
    return shape.size == 16 ? multiplying<u32, 16>(product) : multiplying<u32, 32>(product);
  }
  return shape.size == 16 ? multiplying<float, 16>(product) : multiplying<float, 32>(product);
}

void add(Table& table, std::string_view stem, std::string_view tail, const Shape& shape) {
  const std::string size = std::to_string(shape.size);
  const std::string head = concat({stem, size, "x", size, "x", std::to_string(shape.k)});
  // Before gfx942, no underscore comes before an MFMA's input type.
  table.add(concat({head, "_", tail, " ", head, tail}),
            [shape](Assembly& assembly) { return bind_matrix(assembly, shape); });
}

}  // namespace

// Only the shapes of one block: the others, such as 16x16x4 in f16, stay unknown.
void add_matrix(Table& table) {
  using enum Element;
  const auto mfma = [&](std::string_view stem, std::string_view tail, unsigned k, Element a,
                        Element b) {
    add(table, stem, tail, {16, k, a, b});
    add(table, stem, tail, {32, k / 2, a, b});
  };
  const auto wmma = [&](std::string_view tail, std::initializer_list<unsigned> ks, Element a,
                        Element b) {
    for (const unsigned k : ks)
      add(table, a == uint8 ? "v_wmma_i32_" : "v_wmma_f32_", tail, {16, k, a, b});
  };
  add(table, "v_mfma_f64_", "f64", {16, 4, f64, f64});
  mfma("v_mfma_f32_", "f32", 4, f32, f32);
  mfma("v_mfma_f32_", "xf32", 8, xf32, xf32);
  for (const unsigned k : {16U, 32U}) mfma("v_mfma_f32_", "f16", k, f16, f16);
  for (const unsigned k : {8U, 16U, 32U}) mfma("v_mfma_f32_", "bf16", k, bf16, bf16);
  mfma("v_mfma_f32_", "bf16_1k", 16, bf16, bf16);
  for (const unsigned k : {16U, 32U, 64U}) mfma("v_mfma_i32_", "i8", k, int8, int8);
  mfma("v_mfma_f32_", "f8f6f4", 128, fp8, fp8);
  wmma("f32", {4}, f32, f32);
  wmma("f16", {16, 32}, f16, f16);
  wmma("bf16", {16, 32}, bf16, bf16);
  wmma("iu8", {16, 64}, uint8, uint8);
  for (const Element a : {fp8, bf8}) {
    for (const Element b : {fp8, bf8}) {
      const std::string tail = concat({a == fp8 ? "fp8" : "bf8", b == fp8 ? "_fp8" : "_bf8"});
      mfma("v_mfma_f32_", tail, 32, a, b);
      wmma(tail, {16, 64, 128}, a, b);
    }
  }
}

}  // namespace andesite::detail::sim
