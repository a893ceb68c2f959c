// Arithmetic whose bits do not depend on the code around it: the compilers fuse none of it with a
// neighbouring operation. Integers wrap.
#pragma once

#include <cstdint>
#include <type_traits>

#include "andesite/device/entry.hpp"
#include "andesite/device/vector.hpp"
#include "andesite/device/word_hints.hpp"

namespace andesite::detail::device {

// T is float, double or std::int32_t.
template <class T>
ANDESITE_DEVICE T multiply(T a, T b) {
  if constexpr (std::is_integral_v<T>) {
    return static_cast<T>(static_cast<std::uint32_t>(a) * static_cast<std::uint32_t>(b));
#ifdef __NVCC__
  } else if constexpr (std::is_same_v<T, float>) {
    return __fmul_rn(a, b);
  } else {
    return __dmul_rn(a, b);
#else
  } else {
#pragma clang fp contract(off)
    return a * b;
#endif
  }
}

// It reads a subnormal as it is, even under nvcc's --use_fast_math, which flushes `__fmul_rn`'s.
ANDESITE_DEVICE float multiply_subnormal(float a, float b) {
#ifdef __NVCC__
  float result = 0;
  asm("mul.rn.f32 %0, %1, %2;" : "=f"(result) : "f"(a), "f"(b));
  return result;
#else
  return a * b;
#endif
}

// a * b + c, rounded once.
template <class T>
ANDESITE_DEVICE T multiply_add(T a, T b, T c) {
  if constexpr (std::is_integral_v<T>) {
    return static_cast<T>(static_cast<std::uint32_t>(multiply(a, b)) +
                          static_cast<std::uint32_t>(c));
#ifdef __NVCC__
  } else if constexpr (std::is_same_v<T, float>) {
    return __fmaf_rn(a, b, c);
  } else {
    return __fma_rn(a, b, c);
#else
  } else if constexpr (std::is_same_v<T, float>) {
    return __builtin_fmaf(a, b, c);
  } else {
    return __builtin_fma(a, b, c);
#endif
  }
}

ANDESITE_DEVICE float magnitude(float x) { return __builtin_fabsf(x); }
ANDESITE_DEVICE double magnitude(double x) { return __builtin_fabs(x); }

// No instruction can hold a constant of 64 bits. Those of a polynomial are made where they are
// used, for ahead of a loop they would take more scalar registers than there are.
ANDESITE_DEVICE float coefficient(float value) { return value; }
ANDESITE_DEVICE double coefficient(double value) {
  const auto bits = __builtin_bit_cast(std::uint64_t, value);
  return join_double(hints::anew(bits & 0xffffffff), hints::anew(bits >> 32));
}

// The coefficients start with that of the highest power.
template <class T, class... Rest>
ANDESITE_DEVICE T polynomial(T x, T highest, Rest... rest) {
  T sum = highest;
  ((sum = multiply_add(sum, x, coefficient(rest))), ...);
  return sum;
}

// For x from 1 to 2^100. It is within one unit in the last place.
ANDESITE_DEVICE float reciprocal(float x) {
#ifdef __NVCC__
  float result = 0;
  asm("rcp.approx.ftz.f32 %0, %1;" : "=f"(result) : "f"(x));
  return result;
#else
  return __builtin_amdgcn_rcpf(x);
#endif
}

ANDESITE_DEVICE double reciprocal(double x) { return 1 / x; }

// 2 to the power of -x, for x >= 0. It is within two units in the last place, but zero where it
// would be subnormal; in f64, already below 2^-1021.
ANDESITE_DEVICE float power_of_half(float x) {
#ifdef __NVCC__
  float result = 0;
  asm("ex2.approx.ftz.f32 %0, %1;" : "=f"(result) : "f"(-x));
  return result;
#elif __clang_major__ >= 17
  return __builtin_amdgcn_exp2f(-x);
#else
  return __builtin_exp2f(-x);
#endif
}

ANDESITE_DEVICE double power_of_half(double x) {
  // The last place of `anchor` is 1, so the low bits of `rounded` are the whole part of -x.
  constexpr double anchor = 0x1.8p52;
  const double rounded = anchor - x;
  // This interpolates 2^f at 12 Chebyshev points of [-1/2, 1/2].
  const double fraction = polynomial(
      anchor - rounded - x, 4.4558179083360645e-10, 7.074194297288521e-09, 1.0178057087733941e-07,
      1.3215432535912375e-06, 1.5252733841556773e-05, 0.00015403530463724353, 0.001333355814640647,
      0.009618129107587256, 0.055504108664821625, 0.24022650695910158, 0.6931471805599453, 1.0);
  const std::uint64_t bits = __builtin_bit_cast(std::uint64_t, fraction) +
                             (__builtin_bit_cast(std::uint64_t, rounded) << 52);
  return x > 1021 ? 0 : __builtin_bit_cast(double, bits);
}

}  // namespace andesite::detail::device
