// Conversions between f32 and the 16-bit floats, which travel two to a word. Rounding is to nearest
// even; subnormals, infinities and NaNs carry over.
#pragma once

#include <cstdint>

#include "andesite/device/vector.hpp"
#include "andesite/targets/data_type.hpp"

namespace andesite::detail::device {

// The low half of a word, or with `high` its high half.
template <DataType type>
ANDESITE_DEVICE float widen(std::uint32_t pair, bool high) {
  static_assert(type == DataType::f16 || type == DataType::bf16);
  const auto bits = static_cast<std::uint16_t>(high ? pair >> 16 : pair);
#ifdef __NVCC__
  if constexpr (type == DataType::bf16) return __uint_as_float(std::uint32_t{bits} << 16);
  float value = 0;
  asm("cvt.f32.f16 %0, %1;" : "=f"(value) : "h"(bits));
  return value;
#else
  if constexpr (type == DataType::bf16) return __builtin_bit_cast(float, std::uint32_t{bits} << 16);
  return __builtin_bit_cast(_Float16, bits);
#endif
}

template <DataType type>
ANDESITE_DEVICE std::uint32_t round_pair(float low, float high) {
  static_assert(type == DataType::f16 || type == DataType::bf16);
#ifdef __NVCC__
  std::uint32_t pair = 0;
  if constexpr (type == DataType::f16) {
    asm("cvt.rn.f16x2.f32 %0, %1, %2;" : "=r"(pair) : "f"(high), "f"(low));
  } else {
    asm("cvt.rn.bf16x2.f32 %0, %1, %2;" : "=r"(pair) : "f"(high), "f"(low));
  }
  return pair;
#else
  const Vector<float, 2> values{low, high};
  if constexpr (type == DataType::f16) {
    return __builtin_bit_cast(std::uint32_t, __builtin_convertvector(values, Vector<_Float16, 2>));
  } else {
    return __builtin_bit_cast(std::uint32_t, __builtin_convertvector(values, Vector<__bf16, 2>));
  }
#endif
}

}  // namespace andesite::detail::device
