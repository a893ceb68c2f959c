// Reads the operands and modifiers of MFMA, SMFMAC, WMMA and SWMMAC into products.
#include <algorithm>

#include "semantics/matrix_product.hpp"
#include "semantics/numbers.hpp"
#include "semantics/table.hpp"

namespace andesite::detail::sim {
namespace {

using CodeValues = std::array<float, 256>;

CodeValues code_values(const FloatFormat& format) {
  CodeValues values{};
  for (u32 code = 0; code < values.size(); ++code) values[code] = decode(code, format);
  return values;
}

/// Null unless the element is a float of up to 8 bits.
const float* values_of(Element element, bool fnuz) {
  if (element < Element::fp8 || element > Element::fp4) return nullptr;
  static const std::array tables = {
      code_values(e4m3), code_values(e5m2),      code_values(e2m3),      code_values(e3m2),
      code_values(e2m1), code_values(e4m3_fnuz), code_values(e5m2_fnuz),
  };
  const unsigned code = static_cast<unsigned>(element) - static_cast<unsigned>(Element::fp8);
  return tables.at(fnuz ? 5 + code : code).data();
}

/// `format` is as LLVM prints it, and E8M0 where it prints none.
const float* scale_values(const std::optional<std::string>& format) {
  static const CodeValues unsigned_floats = code_values(e5m3);
  static const CodeValues powers_of_two = [] {
    CodeValues values{};
    for (int code = 0; code < 255; ++code) values.at(code) = std::ldexp(1.0F, code - 127);
    values.back() = std::numeric_limits<float>::quiet_NaN();
    return values;
  }();
  if (!format) return powers_of_two.data();
  if (format->ends_with("E5M3")) return unsigned_floats.data();
  if (!format->ends_with("E4M3")) unsupported("this format of scales");
  return values_of(Element::fp8, false);
}

class ProductReader {
 public:
  ProductReader(Assembly& assembly, const MatrixShape& shape)
      : assembly_(&assembly), generation_(assembly.isa().generation) {
    product_.shape = shape;
  }

  MatrixProduct read() {
    MatrixShape& shape = product_.shape;
    if (shape.is_sparse && shape.c != shape.d) unsupported(assembly_->mnemonic());
    for (unsigned i = 0; i < 2 && shape.has_formats; ++i) shape.inputs[i] = read_format(i);
    read_signs();
    layout_ = register_layout(shape, generation_, assembly_->lanes());
    for (unsigned i = 0; i < 2; ++i) read_input(i);
    read_sums();
    if (shape.is_sparse) read_selectors();
    if (shape.scale_span != 0) read_scales();
    if (!shape.is_wmma) read_broadcasts();
    if (shape.d == Element::int32 && assembly_->flag("clamp")) read_saturation();
    product_.flushes = assembly_->isa().matrix_flushes_subnormals && bits_in(shape.inputs[0]) == 16;
    product_.duplicated = generation_ == Generation::gfx11;
    assembly_->flag("matrix_a_reuse");
    assembly_->flag("matrix_b_reuse");
    return product_;
  }

 private:
  /// One of gfx1250's modifiers that exist for A and for B.
  std::optional<std::string> take_for(unsigned input, std::string_view what) {
    return assembly_->take(concat({input == 0 ? "matrix_a_" : "matrix_b_", what}));
  }

  Element read_format(unsigned input) {
    constexpr std::array<std::string_view, 5> names = {"FP8", "BF8", "FP6", "BF6", "FP4"};
    i64 code = assembly_->number(input == 0 ? "cbsz" : "blgp").value_or(0);
    if (const std::optional<std::string> name = take_for(input, "fmt")) {
      code = std::ranges::find_if(names, [&](auto end) { return name->ends_with(end); }) -
             names.begin();
    }
    if (code >= std::ssize(names)) unsupported("this format of matrix inputs");
    return static_cast<Element>(static_cast<i64>(Element::fp8) + code);
  }

  // For integers, `neg_lo` says which inputs are signed.
  void read_signs() {
    MatrixShape& shape = product_.shape;
    const unsigned low = assembly_->mask(shape.d == Element::f64 ? "neg" : "neg_lo");
    const unsigned high = assembly_->mask("neg_hi");
    for (unsigned i = 0; i < 2; ++i) {
      Element& element = shape.inputs[i];
      if (shape.d == Element::int32) {
        if (has_bit(low, i)) element = bits_in(element) == 8 ? Element::int8 : Element::int4;
      } else if (bits_in(element) >= 16) {
        product_.inputs[i].negates = {has_bit(low, i), has_bit(high, i)};
      } else if (has_bit(low | high, i)) {
        unsupported("negated matrix inputs of this type");
      }
    }
    product_.negate_c = has_bit(low, 2);
    product_.absolute_c = has_bit(high, 2);
  }

  /// The registers of the operand at `position`, whose `count` lines are `width` bits wide.
  [[nodiscard]] MatrixRegisters dealt(unsigned position, Bank bank, const Deal& deal,
                                      unsigned count, unsigned width, Place block_step) const {
    MatrixRegisters registers;
    registers.block_step = block_step;
    registers.rows = low_word(round_up(count / deal.groups * width, 32) / 32) +
                     ((product_.shape.blocks - 1) * block_step.row);
    registers.row = assembly_->row(position, bank, registers.rows);
    for (unsigned index = 0; index < count; ++index) {
      registers.places.push_back(deal.place(index, width));
    }
    return registers;
  }

  void read_input(unsigned i) {
    const MatrixShape& shape = product_.shape;
    MatrixInput& input = product_.inputs[i];
    input.element = shape.inputs[i];
    input.values = values_of(input.element, assembly_->isa().fnuz_fp8);
    const Place step = shape.is_wmma ? Place{.row = static_cast<u8>(i == 0 ? 8 : 0)}
                                     : Place{.lane = static_cast<u8>(shape.size)};
    static_cast<MatrixRegisters&>(input) =
        dealt(1 + i, static_cast<Bank>(i), layout_.inputs[i],
              shape.is_sparse && i == 0 ? shape.k / 2 : shape.k, bits_in(input.element), step);
  }

  void read_sums() {
    const MatrixShape& shape = product_.shape;
    const bool are_high = layout_.pads_sums && has_bit(assembly_->mask("op_sel"), 2);
    if (layout_.pads_sums) assembly_->take("op_sel_hi");  // WMMA has no use for those bits.
    const auto sums = [&](unsigned position, Bank bank, Element element) {
      const auto rows = static_cast<u8>(shape.size / layout_.sums.groups);
      MatrixRegisters registers =
          dealt(position, bank, layout_.sums, shape.size, layout_.pads_sums ? 32 : bits_in(element),
                shape.size == 4 ? Place{.lane = 4} : Place{.row = rows});
      if (are_high && bits_in(element) != 16) unsupported("op_sel on 32-bit sums");
      for (Place& place : registers.places) place.shift += are_high ? 16 : 0;
      return registers;
    };
    product_.d = sums(0, Bank::destination, shape.d);
    if (shape.is_sparse) {
      product_.c = product_.d;
    } else if (const Operand& c = assembly_->operand(3); c.is_constant()) {
      const Type type = shape.c == Element::f64    ? Type::f64
                        : shape.c == Element::f16  ? Type::f16
                        : shape.c == Element::bf16 ? Type::bf16
                                                   : Type::f32;
      product_.constant_c = assembly_->constant_rows(constant_bits(c, type));
    } else {
      product_.c = sums(3, Bank::source2, shape.c);
    }
  }

  // Where a register has room for several sets of selectors, a modifier chooses one.
  void read_selectors() {
    const unsigned count = product_.shape.k / 2;
    const unsigned set_bits = 2 * count / layout_.selectors.groups;
    const unsigned sets = std::max(1U, 32 / set_bits);
    auto set = static_cast<unsigned>(assembly_->number("index_key").value_or(0));
    if (set >= sets) unsupported("this index_key");
    const auto chosen = static_cast<unsigned>(assembly_->number("abid").value_or(0));
    if (!product_.shape.is_wmma && assembly_->number("cbsz").value_or(0) % 4 == 0)
      set = chosen % sets;
    product_.selectors = dealt(3, Bank::source2, layout_.selectors, count, 2, {});
    for (Place& place : product_.selectors.places) place.shift += static_cast<u8>(set * set_bits);
  }

  void read_scales() {
    const bool is_wmma = product_.shape.is_wmma;
    const unsigned odd_bytes = assembly_->mask("op_sel");
    const unsigned upper_bytes = assembly_->mask("op_sel_hi");
    for (unsigned i = 0; i < 2; ++i) {
      MatrixScales scales;
      scales.values = scale_values(take_for(i, "scale_fmt"));
      const bool upper_lanes = take_for(i, "scale").has_value();
      const Operand& operand = assembly_->operand(4 + i);
      if (operand.is_vector()) {
        const unsigned byte = (odd_bytes >> i & 1) + (2 * (upper_bytes >> i & 1));
        scales.registers = scale_registers(i, byte, upper_lanes);
      } else if (!is_wmma) {
        unsupported("scales that are not in a vector register");
      } else if (operand.is_constant() && constant_bits(operand, Type::b32) == 0) {
        continue;  // That means no scale.
      } else {
        scales.uniform = scalar_source(*assembly_, 4 + i);
      }
      product_.inputs[i].scales = scales;
    }
  }

  /// MFMA has a lane for each scale, and WMMA a lane for each row or column.
  [[nodiscard]] MatrixRegisters scale_registers(unsigned i, unsigned byte, bool upper_lanes) const {
    const MatrixShape& shape = product_.shape;
    const unsigned count = shape.k / shape.scale_span;
    const bool fills_wave = i == 0 && shape.blocks == 2;
    if (fills_wave && upper_lanes) unsupported("the second row of scales for 32 rows");
    MatrixRegisters registers =
        dealt(4 + i, Bank::none, shape.is_wmma ? Deal{count, 1} : Deal{1, count, shape.size}, count,
              8, {.lane = static_cast<u8>(fills_wave ? 16 : 0)});
    for (Place& place : registers.places) {
      place.lane += upper_lanes ? 16 : 0;
      place.shift += static_cast<u8>(8 * byte);
    }
    return registers;
  }

  // A form that lacks these modifiers leaves them unconsumed.
  void read_broadcasts() {
    const MatrixShape& shape = product_.shape;
    if (shape.d == Element::f64) return;
    auto& [a, b] = product_.inputs;
    if (shape.blocks > 1) {
      a.broadcast_mask = (1U << assembly_->number("cbsz").value_or(0)) - 1;
      a.chosen_block = static_cast<unsigned>(assembly_->number("abid").value_or(0));
      if (a.broadcast_mask >= shape.blocks || a.chosen_block > a.broadcast_mask) {
        unsupported("a broadcast from a block that is not there");
      }
    }
    constexpr std::array<std::array<u8, 4>, 8> patterns = {{{0, 1, 2, 3},
                                                            {0, 1, 0, 1},
                                                            {2, 3, 2, 3},
                                                            {1, 2, 3, 0},
                                                            {0, 0, 0, 0},
                                                            {1, 1, 1, 1},
                                                            {2, 2, 2, 2},
                                                            {3, 3, 3, 3}}};
    const bool is_before_cdna3 = !assembly_->isa().architected_scratch;
    if (is_before_cdna3 || shape.blocks > 1 || b.element == Element::f32) {
      b.quarters = patterns.at(static_cast<std::size_t>(assembly_->number("blgp").value_or(0)));
    }
  }

  // Recordings from cards settle it for dense bytes on gfx11 and gfx12. The others clamp once.
  void read_saturation() {
    const MatrixShape& shape = product_.shape;
    product_.saturate_each = static_cast<unsigned>(product_.inputs[0].places.size());
    if (shape.is_sparse || bits_in(shape.inputs[0]) != 8) return;
    if (generation_ == Generation::gfx11) product_.saturate_each = 2;
    if (generation_ == Generation::gfx12) product_.saturate_each = 8;
  }

  Assembly* assembly_;
  Generation generation_;
  RegisterLayout layout_;
  MatrixProduct product_;
};

InstructionPtr bind_matrix(Assembly& assembly) {
  const std::optional<MatrixShape> shape = matrix_shape(assembly.mnemonic());
  if (!shape) unsupported(assembly.mnemonic());
  const MatrixProduct product = ProductReader(assembly, *shape).read();
  InstructionPtr plain = plain_product(product);
  return plain ? std::move(plain) : general_product(product);
}

}  // namespace

void add_matrix(Table& table) {
  table.add_family("v_mfma_ v_smfmac_ v_wmma_ v_swmmac_", bind_matrix);
}

}  // namespace andesite::detail::sim
