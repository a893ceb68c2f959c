#include "semantics/narrow_floats.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

namespace andesite::detail::sim {
namespace {

using Specials = FloatFormat::Specials;

bool leads_toward_zero(Rounding rounding, bool negative) {
  return rounding == Rounding::toward_zero ||
         rounding == (negative ? Rounding::up : Rounding::down);
}

/// Whether a magnitude of `whole + rest` last places becomes `whole + 1`.
bool carries(u64 whole, double rest, bool negative, int mantissa_bits, Narrowing narrowing) {
  if (narrowing.rounding == Rounding::nearest_even) {
    return rest > 0.5 || (rest == 0.5 && whole % 2 == 1);
  }
  if (narrowing.rounding == Rounding::stochastic) {
    // The sum is formed in the mantissa of an f32, which cuts both terms short.
    const int places = e8m23.mantissa_bits - mantissa_bits;
    return static_cast<u32>(std::ldexp(rest, places)) + (narrowing.random >> (32 - places)) >=
           1U << places;
  }
  return rest != 0 && !leads_toward_zero(narrowing.rounding, negative);
}

u32 beyond_largest(const FloatFormat& format, u32 sign) {
  if (format.specials == Specials::fnuz) return format.sign_bit();
  return sign | (format.largest + (format.specials == Specials::none ? 0 : 1));
}

}  // namespace

float decode(u32 code, const FloatFormat& format) {
  using Limits = std::numeric_limits<float>;
  const u32 magnitude = code & low_word(low_bits(format.bits)) & ~format.sign_bit();
  const float sign = (code & format.sign_bit()) != 0 ? -1.0F : 1.0F;
  if (format.specials == Specials::ieee && magnitude == format.largest + 1) {
    return sign * Limits::infinity();
  }
  if (magnitude > format.largest ||
      (format.specials == Specials::fnuz && magnitude == 0 && sign < 0)) {
    return std::copysign(Limits::quiet_NaN(), sign);
  }
  const u32 one = 1U << format.mantissa_bits;
  const int exponent = static_cast<int>(magnitude >> format.mantissa_bits);
  const u32 significand = (magnitude & (one - 1)) + (exponent == 0 ? 0 : one);
  return sign * std::ldexp(static_cast<float>(significand),
                           std::max(exponent, 1) - format.bias - format.mantissa_bits);
}

u32 encode(double value, const FloatFormat& format, Narrowing narrowing) {
  const bool negative = std::signbit(value);
  const u32 sign = negative ? format.sign_bit() : 0;
  if (!std::isfinite(value)) {
    const bool is_quiet = std::isnan(value) && format.specials == Specials::ieee;
    return beyond_largest(format, sign) | (is_quiet ? 1U << (format.mantissa_bits - 1) : 0);
  }
  const int exponent = std::max(std::ilogb(value), 1 - format.bias);
  const double places = std::ldexp(std::fabs(value), format.mantissa_bits - exponent);
  const auto whole = static_cast<u64>(places);
  const double rest = places - static_cast<double>(whole);
  const u64 code = (static_cast<u64>(exponent + format.bias - 1) << format.mantissa_bits) + whole +
                   (carries(whole, rest, negative, format.mantissa_bits, narrowing) ? 1 : 0);
  if (code <= format.largest) {
    return code == 0 && format.specials == Specials::fnuz ? 0 : sign | low_word(code);
  }
  const bool stays_finite = narrowing.saturates || leads_toward_zero(narrowing.rounding, negative);
  return stays_finite ? sign | format.largest : beyond_largest(format, sign);
}

u32 to_f16(float value, FloatMode mode) {
  const u32 code =
      encode(value, e5m10, {mode.rounding(Type::f16), mode.has(FloatMode::fp16_overflow)});
  return mode.flushes_output(Type::f16) && (code & 0x7c00) == 0 ? code & 0x8000 : code;
}

}  // namespace andesite::detail::sim
