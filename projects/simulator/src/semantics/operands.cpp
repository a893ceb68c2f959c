#include "semantics/operands.hpp"

#include "semantics/numbers.hpp"

namespace andesite::detail::sim {

u64 constant_bits(const Operand& operand, Type type) {
  if (operand.kind == Operand::Kind::real) {
    const auto single = static_cast<float>(operand.real);
    if (type == Type::f16 || type == Type::f16x2) return to_f16(single);
    if (type == Type::bf16 || type == Type::bf16x2) return bits_of(single) >> 16;
    return width_of(type) == 64 ? bits_of(operand.real) : bits_of(single);
  }
  if (operand.literal_bits == 32 && type == Type::f64) return operand.integer << 32;
  if (operand.literal_bits == 32 && type == Type::int64) {
    return static_cast<u64>(i64{sign_extend(low_word(operand.integer), 32)});
  }
  return operand.integer;
}

ScalarSource scalar_source(const Assembly& assembly, unsigned position, Type type) {
  const Operand& operand = assembly.operand(position);
  if (operand.kind == Operand::Kind::off) return {};
  if (operand.is_constant()) return {.constant = constant_bits(operand, type)};
  return {.first = assembly.scalar(position)};
}

}  // namespace andesite::detail::sim
