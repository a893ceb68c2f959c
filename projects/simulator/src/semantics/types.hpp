// What an operand is in its register. It decides how constants and modifiers are read.
#pragma once

#include "core/basics.hpp"

namespace andesite::detail::sim {

enum class Type : u8 {
  bit,  ///< One bit of a lane mask in scalar registers.
  uint8,
  uint16,
  int16,
  f16,
  bf16,
  b32,
  f32,
  f16x2,
  bf16x2,
  b16x2,
  uint64,
  int64,
  f64,
};

constexpr unsigned width_of(Type type) {
  if (type >= Type::uint64) return 64;
  if (type >= Type::b32 || type == Type::bit) return 32;
  return type == Type::uint8 ? 8 : 16;
}

}  // namespace andesite::detail::sim
