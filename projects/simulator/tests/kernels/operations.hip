// Runs the expressions of ../expressions.hpp. The workgroup's y says which.
#include "../expressions.hpp"
#include "device.hpp"

[[gnu::always_inline]] DEVICE inline u64 evaluate(u64 x, u64 y, u64 z) {
  using namespace expressions;
  constexpr int first = __COUNTER__ + 1;
  switch (__builtin_amdgcn_workgroup_id_y()) {
#define CASE(Type, ...) \
  case __COUNTER__ - first: return EVALUATE(Type, __VA_ARGS__);
    EXPRESSIONS(CASE)
#undef CASE
    default: __builtin_trap();
  }
}

DEVICE inline u32 position(u32 element) {
  return (expressions::trials * __builtin_amdgcn_workgroup_id_y()) + element;
}

/// Every lane has operands of its own, so the compiler picks vector instructions.
KERNEL on_vectors(const u64 (*in)[3], u64* out) {
  const u32 i = position(thread());
  out[i] = evaluate(in[i][0], in[i][1], in[i][2]);
}

/// The operands are those of the whole wave, so it picks scalar ones where there are any.
KERNEL on_scalars(const u64 __attribute__((address_space(4))) (*in)[3], u64* out) {
  const u32 i = position(group());
  // For gfx1100, clang 22 fails to emit this sum if it comes after the switch.
  u64* const result = opaque(out + i);
  *result = evaluate(in[i][0], in[i][1], in[i][2]);
}
