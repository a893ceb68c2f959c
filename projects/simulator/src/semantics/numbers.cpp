#include "semantics/numbers.hpp"

namespace andesite::detail::sim {
namespace {

bool has_infinity(const Fp8Format& format) { return !format.fnuz && format.mantissa_bits == 2; }

}  // namespace

float from_fp8(u32 bits, const Fp8Format& format) {
  const u32 code = bits & 0x7f;
  const float sign = (bits & 0x80) != 0 ? -1.0F : 1.0F;
  if (has_infinity(format) && code == format.largest + 1) {
    return sign * std::numeric_limits<float>::infinity();
  }
  if (code > format.largest || (format.fnuz && (bits & 0xff) == 0x80)) {
    return std::numeric_limits<float>::quiet_NaN();
  }
  const u32 one = 1U << format.mantissa_bits;
  const int exponent = static_cast<int>(code / one);
  const u32 significand = (code % one) + (exponent == 0 ? 0 : one);
  return sign * std::ldexp(static_cast<float>(significand),
                           std::max(exponent, 1) - format.bias - format.mantissa_bits);
}

u32 to_fp8(float value, const Fp8Format& format) {
  const u32 sign = std::signbit(value) ? 0x80 : 0;
  const u32 nan = format.fnuz ? 0x80 : sign | 0x7f;
  if (std::isnan(value)) return nan;
  const float magnitude = std::min(std::fabs(value), 0x1p20F);
  const int exponent = std::max(std::ilogb(magnitude), 1 - format.bias);
  const auto units =
      static_cast<u32>(std::nearbyint(std::ldexp(magnitude, format.mantissa_bits - exponent)));
  const u32 code = units + (static_cast<u32>(exponent + format.bias - 1) << format.mantissa_bits);
  if (code > format.largest) return has_infinity(format) ? sign | (format.largest + 1) : nan;
  return code == 0 && format.fnuz ? 0 : sign | code;
}

}  // namespace andesite::detail::sim
