// Number formats and arithmetic that scalar, vector, atomic and matrix instructions share.
// Most of it avoids branches, so that loops over lanes vectorize.
#pragma once

#include <algorithm>
#include <cmath>
#include <limits>

#include "semantics/narrow_floats.hpp"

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

/// As `v_cvt_pk_rtz_f16_f32` rounds, whatever the mode.
inline u32 to_f16_toward_zero(float value, FloatMode mode) {
  return to_f16(value, {mode.bits | FloatMode::rounding_bits(Type::f16)});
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
inline float narrow_fma(float a, float b, float c) {
  const double product = double{a} * b;
  const double sum = product + c;
  // A term of bf16 can vanish from the sum, and still decide a tie.
  const double lost = sum == product ? c : 0;
  return round_to_odd(
      std::fabs(sum) < 0x1p200 && lost != 0 ? sum + std::copysign(sum * 0x1p-50, lost) : sum);
}

template <class Real>
Real flush_subnormal(Real value, Real least_normal = std::numeric_limits<Real>::min()) {
  return std::fabs(value) < least_normal ? std::copysign(Real{0}, value) : value;
}

inline constexpr float least_normal_f16 = 0x1p-14F;

/// An f16 or f32 source, as an instruction sees it in this mode.
inline float flushed_input(float value, Type type, FloatMode mode) {
  if (!mode.flushes_input(type)) return value;
  return type == Type::f16 ? flush_subnormal(value, least_normal_f16) : flush_subnormal(value);
}

template <class Real>
Real quieted(Real value) {
  constexpr auto quiet_bit = decltype(bits_of(value)){1} << (std::numeric_limits<Real>::digits - 2);
  return std::bit_cast<Real>(bits_of(value) | (std::isnan(value) ? quiet_bit : 0));
}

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
