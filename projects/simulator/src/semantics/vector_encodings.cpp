// Reads the operands and modifiers of VOP1, VOP2, VOP3, VOPC, SDWA, VOP3P and VOPD into steps.
#include "semantics/operands.hpp"
#include "semantics/table.hpp"
#include "semantics/vector_step.hpp"

namespace andesite::detail::sim {
namespace {

using Kind = VectorSource::Kind;
using Rest = VectorDestination::Rest;

constexpr Field low_half{0, 16};
constexpr Field high_half{16, 16};

unsigned rows_of(Type type) { return width_of(type) == 64 ? 2 : 1; }
bool is_pair(Type type) {
  return type == Type::f16x2 || type == Type::bf16x2 || type == Type::b16x2;
}

bool is_float(Type type) {
  return type == Type::f16 || type == Type::bf16 || type == Type::f32 || type == Type::f64;
}

u32 sign_bit(Type type) { return width_of(type) == 16 ? 0x8000 : 0x8000'0000; }

/// An SDWA selector, such as `WORD_1`.
std::optional<Field> take_field(Assembly& assembly, std::string_view modifier) {
  const std::optional<std::string> name = assembly.take(modifier);
  if (!name) return std::nullopt;
  if (*name == "DWORD") return Field{};
  const unsigned bits = name->starts_with("BYTE") ? 8 : 16;
  return Field{bits * static_cast<unsigned>(name->back() - '0'), bits};
}

VectorSource read_source(const Assembly& assembly, unsigned position, Bank bank, Type type,
                         unsigned rows) {
  const Operand& operand = assembly.operand(position);
  VectorSource source;
  source.type = type;
  if (operand.is_constant()) {
    source.kind = Kind::constant;
    source.constant = assembly.constant_rows(constant_bits(operand, type));
  } else if (operand.is_vector()) {
    source.index = assembly.row(position, bank, rows);
  } else {
    source.kind = type == Type::bit ? Kind::mask : Kind::scalar;
    source.index = assembly.scalar(position);
  }
  if (type == Type::bit && source.kind != Kind::mask) unsupported("a constant lane mask");
  if (width_of(type) < 32) source.field = {operand.is_high_half() ? 16U : 0U, width_of(type)};
  source.sign_extend = operand.sign_extend;
  source.keep_bits = operand.absolute ? ~sign_bit(type) : ~0U;
  source.flip_bits = operand.negate ? sign_bit(type) : 0;
  return source;
}

void read_output_modifiers(Assembly& assembly, VectorDestination& destination) {
  if (!is_float(destination.type)) return;
  destination.since_gfx12 = assembly.isa().generation >= Generation::gfx12;
  destination.clamp = assembly.flag("clamp");
  destination.scale = static_cast<float>(assembly.number("mul").value_or(1)) /
                      static_cast<float>(assembly.number("div").value_or(1));
}

u32 heeded_mode(const VectorStep& step, const LaneOperation& operation) {
  u32 bits = FloatMode::result_bits(step.destination.type);
  for (const VectorSource& source : step.sources) {
    bits |= FloatMode::subnormal_input_bit(source.type);
  }
  return bits & ~operation.ignored_mode;
}

/// Binds everything but the packed operations.
class StepReader {
 public:
  StepReader(Assembly& assembly, const LaneOperation& operation)
      : assembly_(&assembly), operation_(&operation), op_sel_(assembly.list("op_sel")) {}

  VectorStep read() {
    step_.loop = operation_->loop;
    step_.lanes = assembly_->lanes();
    step_.arity = operation_->arity;
    if (operation_->result == Type::bit) {
      read_comparison_destination();
    } else {
      read_destination();
    }
    const bool has_pairs = is_pair(operation_->sources[0]);
    const bool is_mixed = operation_->mixed != Type::f32;
    if (has_pairs || is_mixed) op_sel_hi_ = assembly_->mask("op_sel_hi", has_pairs ? 7 : 0);
    for (unsigned i = 0; i < step_.arity; ++i) step_.sources[i] = source(i);
    if (position_ != assembly_->operand_count()) unsupported("these operands");
    if (has_pairs) read_pair_modifiers();
    step_.dpp = bind_dpp(*assembly_);
    step_.heeded_mode = heeded_mode(step_, *operation_);
    return step_;
  }

 private:
  // From gfx10 on, v_cmpx writes EXEC alone and names no destination.
  void read_comparison_destination() {
    step_.destination.type = Type::bit;
    step_.writes_exec = assembly_->mnemonic().starts_with("v_cmpx_");
    const bool is_named = assembly_->operand_count() > step_.arity;
    step_.mask_slot = is_named ? assembly_->scalar_destination(position_++) : slot::discard;
  }

  void read_destination() {
    VectorDestination& destination = step_.destination;
    destination.type = operation_->result;
    destination.row = assembly_->row(position_++, Bank::destination, rows_of(destination.type));
    if (operation_->has_carry) step_.mask_slot = assembly_->scalar_destination(position_++);
    read_output_modifiers(*assembly_, destination);
    if (width_of(destination.type) == 16) {
      const bool selected = operation_->mixed == Type::f32 && !is_pair(operation_->sources[0]) &&
                            !op_sel_.empty() && op_sel_.back() != 0;
      const bool high =
          selected || operation_->writes_high_half || assembly_->operand(0).is_high_half();
      const bool keeps =
          operation_->keeps_half_on_gfx9 || high || assembly_->isa().generation != Generation::gfx9;
      destination.field = high ? high_half : low_half;
      destination.rest = keeps ? Rest::keep : Rest::zero;
    }
    if (const std::optional<Field> field = take_field(*assembly_, "dst_sel")) {
      const std::string unused = assembly_->take("dst_unused").value_or("");
      destination.rest = unused == "UNUSED_SEXT" ? Rest::sign : Rest::zero;
      if (field->bits < 32) destination.field = *field;
      if (field->bits < 32 && unused == "UNUSED_PRESERVE") destination.rest = Rest::keep;
    }
  }

  VectorSource source(unsigned i) {
    const Type type = has_bit(op_sel_hi_, i) && operation_->mixed != Type::f32
                          ? operation_->mixed
                          : operation_->sources[i];
    if (operation_->immediate != nullptr && i + 1 == step_.arity) {
      VectorSource immediate;
      immediate.kind = Kind::constant;
      const std::string_view name = operation_->immediate;
      immediate.constant = assembly_->constant_rows(
          name == "neg_lo" ? assembly_->mask(name)
                           : static_cast<u64>(assembly_->number(name).value_or(0)));
      return immediate;
    }
    if (position_ == assembly_->operand_count()) return implicit_source(type);

    VectorSource source =
        read_source(*assembly_, position_++, static_cast<Bank>(i), type, rows_of(type));
    // The shift of v_alignbit is a half, which matters only if it is the upper one.
    const bool is_half = width_of(type) == 16 || assembly_->mnemonic().starts_with("v_align");
    const bool is_high = selects_high(i) || assembly_->operand(position_ - 1).is_high_half();
    if (is_high && is_half) {
      source.field = high_half;
    } else if (is_high && !is_pair(type) && operation_->mixed == Type::f32) {
      unsupported("op_sel on this operand");
    }
    if (type == Type::uint8) {
      source.field.shift = 8 * static_cast<unsigned>(assembly_->number("byte_sel").value_or(0));
    }
    if (i < 2) {
      source.field =
          take_field(*assembly_, i == 0 ? "src0_sel" : "src1_sel").value_or(source.field);
    }
    return source;
  }

  // A source that the text leaves out is VCC, or the destination that v_fmac adds to.
  [[nodiscard]] VectorSource implicit_source(Type type) const {
    VectorSource source;
    source.type = type;
    source.kind = type == Type::bit ? Kind::mask : Kind::vector;
    source.index = type == Type::bit ? slot::vcc : step_.destination.row;
    if (width_of(type) == 16) source.field = step_.destination.field;
    return source;
  }

  void read_pair_modifiers() {
    const unsigned negate_low = assembly_->mask("neg_lo");
    const unsigned negate_high = assembly_->mask("neg_hi");
    for (unsigned i = 0; i < step_.arity; ++i) {
      VectorSource& source = step_.sources[i];
      if (!is_pair(source.type)) {
        if (has_bit(negate_high, i)) source.keep_bits = ~sign_bit(source.type);
        if (has_bit(negate_low, i)) source.flip_bits = sign_bit(source.type);
        continue;
      }
      if (source.keep_bits != ~0U || source.flip_bits != 0) unsupported("neg or abs of a pair");
      source.low_from = selects_high(i) ? 16 : 0;
      source.high_from = has_bit(op_sel_hi_, i) ? 16 : 0;
      source.flip_bits =
          (has_bit(negate_low, i) ? 0x8000 : 0) | (has_bit(negate_high, i) ? 0x8000'0000 : 0);
    }
  }

  [[nodiscard]] bool selects_high(unsigned i) const {
    return i < op_sel_.size() && op_sel_[i] != 0;
  }

  Assembly* assembly_;
  const LaneOperation* operation_;
  std::vector<unsigned> op_sel_;
  unsigned op_sel_hi_ = 0;
  unsigned position_ = 0;
  VectorStep step_;
};

/// Narrows a packed source to one of its two elements.
void select_element(VectorSource& source, const Assembly& assembly, bool high) {
  if (width_of(source.type) == 16) {
    source.field = high ? high_half : low_half;
  } else if (source.kind == Kind::constant) {
    source.constant += high ? 1 : 0;
  } else if (source.kind == Kind::vector || assembly.isa().generation != Generation::gfx1250) {
    // gfx1250 gives both elements the first register of a scalar pair.
    source.index += high ? 1 : 0;
  }
}

VectorStep read_dual_half(Assembly& assembly) {
  const std::string name = "v_" + assembly.mnemonic().substr(std::string_view("v_dual_").size());
  return StepReader(assembly, semantics().lane_operation(name, assembly)).read();
}

}  // namespace

InstructionPtr bind_vector(Assembly& assembly, const LaneOperation& operation) {
  return vector_instruction(StepReader(assembly, operation).read());
}

InstructionPtr bind_dual(Assembly& first, Assembly& second) {
  return vector_instruction(read_dual_half(first), read_dual_half(second));
}

InstructionPtr bind_packed(Assembly& assembly, const LaneOperation& operation) {
  const bool halves = width_of(operation.result) == 16;
  const unsigned rows = halves ? 1 : 2;
  const std::array selects = {assembly.mask("op_sel"), assembly.mask("op_sel_hi", 7)};
  const std::array negates = {assembly.mask("neg_lo"), assembly.mask("neg_hi")};
  VectorDestination destination;
  destination.type = operation.result;
  destination.row = assembly.row(0, Bank::destination, rows);
  destination.rest = Rest::keep;
  read_output_modifiers(assembly, destination);
  const std::optional<Dpp> dpp = bind_dpp(assembly);

  std::array<VectorStep, 2> steps;
  for (unsigned element = 0; element < 2; ++element) {
    VectorStep& step = steps[element];
    step.loop = operation.loop;
    step.lanes = assembly.lanes();
    step.arity = operation.arity;
    step.destination = destination;
    step.dpp = dpp;
    if (halves) step.destination.field = element == 0 ? low_half : high_half;
    step.destination.row += halves ? 0 : element;
    for (unsigned i = 0; i < operation.arity; ++i) {
      // v_pk_mov_b32 has one source for each element, and selects within both by op_sel.
      const bool moves = operation.arity == 1;
      const unsigned which = moves ? element : i;
      VectorSource& source = step.sources[i];
      // v_pk_fmac_f16 adds to its destination.
      const bool is_named = 1 + which < assembly.operand_count();
      source = read_source(assembly, is_named ? 1 + which : 0,
                           is_named ? static_cast<Bank>(which) : Bank::destination,
                           operation.sources[i], rows);
      select_element(source, assembly, has_bit(selects[moves ? 0 : element], which));
      source.flip_bits = has_bit(negates[element], which) ? sign_bit(source.type) : 0;
    }
    step.heeded_mode = heeded_mode(step, operation);
  }
  return vector_instruction(steps[0], steps[1]);
}

}  // namespace andesite::detail::sim
