// Number formats and arithmetic that scalar, vector, atomic and matrix instructions share.
// Most of it avoids branches, so that loops over lanes vectorize.
#pragma once

#include <algorithm>
#include <cmath>
#include <limits>

#include "core/basics.hpp"

namespace andesite::detail::sim {

constexpr float as_float(u32 bits) { return std::bit_cast<float>(bits); }
constexpr u32 bits_of(float value) { return std::bit_cast<u32>(value); }
constexpr u64 bits_of(double value) { return std::bit_cast<u64>(value); }

/// The low `bits` bits of `value`, for 0 < bits <= 32.
constexpr i32 sign_extend(u32 value, unsigned bits) {
  return static_cast<i32>(value << (32 - bits)) >> (32 - bits);
}

constexpr float from_f16(u32 bits) {
  const u32 magnitude = (bits & 0x7fff) << 13;
  const u32 exponent = magnitude & 0x0f80'0000;
  const u32 normal = magnitude + ((exponent == 0x0f80'0000 ? 224U : 112U) << 23);
  const u32 subnormal = bits_of(as_float(magnitude + (113U << 23)) - 0x1p-14F);
  return as_float((exponent == 0 ? subnormal : normal) | (bits & 0x8000) << 16);
}

/// Rounds to nearest even.
constexpr u32 to_f16(float value) {
  const u32 magnitude = bits_of(value) & 0x7fff'ffff;
  // Adding a half leaves the units of a subnormal f16 in the lowest bits.
  const u32 subnormal = bits_of(as_float(magnitude) + 0.5F) - bits_of(0.5F);
  const u32 normal = (magnitude - (112U << 23) + 0xfff + (magnitude >> 13 & 1)) >> 13;
  const u32 finite = magnitude < bits_of(0x1p-14F) ? subnormal : std::min(normal, 0x7c00U);
  const u32 nan = 0x7e00 | (magnitude >> 13 & 0x3ff);
  return (magnitude > 0x7f80'0000 ? nan : finite) | (bits_of(value) >> 16 & 0x8000);
}

inline u32 to_f16_toward_zero(float value) {
  const u32 nearest = to_f16(value);
  return nearest - static_cast<u32>(std::fabs(from_f16(nearest)) > std::fabs(value));
}

constexpr float from_bf16(u32 bits) { return as_float(bits << 16); }

constexpr u32 to_bf16(float value) {
  const u32 bits = bits_of(value);
  return (bits & 0x7fff'ffff) > 0x7f80'0000 ? bits >> 16 | 0x40
                                            : (bits + 0x7fff + (bits >> 16 & 1)) >> 16;
}

/// Narrows so that narrowing once more, to 16 bits, gives what a single rounding would.
inline float round_to_odd(double value) {
  const auto nearest = static_cast<float>(value);
  const double error = std::fabs(double{nearest}) - std::fabs(value);
  return as_float((bits_of(nearest) - static_cast<u32>(error > 0)) |
                  static_cast<u32>(error > 0 || error < 0));
}

/// A fused multiply-add of 16-bit floats, ready for its one rounding.
inline float narrow_fma(float a, float b, float c) { return round_to_odd((double{a} * b) + c); }

inline float flush_subnormal(float value) {
  return std::fabs(value) < std::numeric_limits<float>::min() ? std::copysign(0.0F, value) : value;
}

/// An 8-bit float. FNUZ formats have one NaN, in place of negative zero, and no infinity.
struct Fp8Format {
  int mantissa_bits;
  int bias;
  u32 largest;  ///< The code of the largest finite value.
  bool fnuz;
};

inline constexpr Fp8Format e4m3{3, 7, 0x7e, false};
inline constexpr Fp8Format e5m2{2, 15, 0x7b, false};
inline constexpr Fp8Format e4m3_fnuz{3, 8, 0x7f, true};
inline constexpr Fp8Format e5m2_fnuz{2, 16, 0x7f, true};

float from_fp8(u32 bits, const Fp8Format& format);
/// Rounds to nearest even. Too large a value does not saturate: it becomes infinity, or NaN.
u32 to_fp8(float value, const Fp8Format& format);

/// Clamps to the range of `Integer`; a NaN gives 0.
template <class Integer, class Number>
constexpr Integer saturate(Number value) {
  using Limits = std::numeric_limits<Integer>;
  if (value >= static_cast<Number>(Limits::max())) return Limits::max();
  if (value > static_cast<Number>(Limits::min())) return static_cast<Integer>(value);
  return value <= static_cast<Number>(Limits::min()) ? Limits::min() : 0;
}

/// The smaller of two numbers, where -0 is below +0 and a NaN loses to a number.
template <class Real>
Real min_number(Real a, Real b) {
  if (a == b) return std::bit_cast<Real>(bits_of(a) | bits_of(b));
  return a < b || std::isnan(b) ? a : b;
}

template <class Real>
Real max_number(Real a, Real b) {
  if (a == b) return std::bit_cast<Real>(bits_of(a) & bits_of(b));
  return a > b || std::isnan(b) ? a : b;
}

/// The same where a NaN wins.
template <class Real>
Real minimum(Real a, Real b) {
  return std::isunordered(a, b) ? a + b : min_number(a, b);
}

template <class Real>
Real maximum(Real a, Real b) {
  return std::isunordered(a, b) ? a + b : max_number(a, b);
}

/// Calls `visit(name, compare)` for the comparisons of floats. An `n` negates, so admits NaNs.
template <class Visit>
void for_each_float_comparison(Visit visit) {
  const auto both = [&]<class Compare>(const char* name, const char* negated, Compare compare) {
    visit(name, compare);
    visit(negated, [](auto a, auto b) { return !Compare{}(a, b); });
  };
  both("lt", "nlt", [](auto a, auto b) { return a < b; });
  both("le", "nle", [](auto a, auto b) { return a <= b; });
  both("gt", "ngt", [](auto a, auto b) { return a > b; });
  both("ge", "nge", [](auto a, auto b) { return a >= b; });
  both("eq", "neq", [](auto a, auto b) { return a == b; });
  both("lg", "nlg", [](auto a, auto b) { return std::islessgreater(a, b); });
  both("u", "o", [](auto a, auto b) { return std::isunordered(a, b); });
}

constexpr u32 reverse_bits(u32 value) {
  value = (value & 0x5555'5555) << 1 | (value >> 1 & 0x5555'5555);
  value = (value & 0x3333'3333) << 2 | (value >> 2 & 0x3333'3333);
  value = (value & 0x0f0f'0f0f) << 4 | (value >> 4 & 0x0f0f'0f0f);
  return __builtin_bswap32(value);
}

// Each of these three gives -1 if there is no such bit.
template <class Unsigned>
constexpr i32 leading_zeros(Unsigned value) {
  return value == 0 ? -1 : std::countl_zero(value);
}

template <class Unsigned>
constexpr i32 trailing_zeros(Unsigned value) {
  return value == 0 ? -1 : std::countr_zero(value);
}

template <class Signed>
constexpr i32 leading_sign_bits(Signed value) {
  return leading_zeros(static_cast<std::make_unsigned_t<Signed>>(value < 0 ? ~value : value));
}

/// `width` bits from `offset` on, extended as `Integer` is. The offset is below its size.
template <class Integer>
constexpr Integer extract_bits(Integer value, u32 offset, u32 width) {
  constexpr u32 size = 8 * sizeof(Integer);
  const u32 spare = size - std::clamp(width, 1U, size);
  return width == 0 ? 0 : static_cast<Integer>(value >> offset << spare) >> spare;
}

}  // namespace andesite::detail::sim
