#include "andesite/reference/numbers.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <limits>
#include <stdexcept>

namespace andesite::detail::reference {
namespace {

// Exact, and several times quicker than std::ldexp.
double power_of_two(int exponent) {
  return std::bit_cast<double>(static_cast<std::uint64_t>(exponent + 1023) << 52);
}

}  // namespace

FloatFormat FloatFormat::of(andesite::DataType type) {
  switch (type) {
    case andesite::DataType::f16: return {5, 10};
    case andesite::DataType::bf16: return {8, 7};
    case andesite::DataType::f32: return {8, 23};
    default: throw std::invalid_argument("the host reference has only f16, bf16 and f32");
  }
}

double FloatFormat::decode(std::uint32_t bits) const {
  const int all_ones = (1 << exponent_bits) - 1;
  const int exponent = static_cast<int>(bits >> fraction_bits) & all_ones;
  const std::uint32_t one = 1U << fraction_bits;
  const std::uint32_t fraction = bits % one;
  const double sign = (bits >> (exponent_bits + fraction_bits) & 1U) != 0 ? -1 : 1;
  if (exponent == all_ones) {
    return fraction != 0 ? std::numeric_limits<double>::quiet_NaN()
                         : sign * std::numeric_limits<double>::infinity();
  }
  return sign * (exponent == 0 ? fraction : one + fraction) *
         power_of_two(std::max(exponent, 1) - all_ones / 2 - fraction_bits);
}

std::uint32_t FloatFormat::encode(double value) const {
  const int all_ones = (1 << exponent_bits) - 1;
  const int bias = all_ones / 2;
  const std::uint32_t infinity = static_cast<std::uint32_t>(all_ones) << fraction_bits;
  const std::uint32_t sign = std::signbit(value) ? 1U << (exponent_bits + fraction_bits) : 0;
  if (std::isnan(value)) return infinity | 1U << (fraction_bits - 1);

  // Subnormals and zero have the spacing of the smallest normal exponent.
  const int exponent = std::max(std::ilogb(value), 1 - bias);
  if (exponent > bias) return sign | infinity;
  const auto steps = static_cast<std::uint32_t>(
      std::nearbyint(std::abs(value) * power_of_two(fraction_bits - exponent)));
  // The leading one of `steps` adds itself to the exponent, and so does a carry from rounding.
  return sign | ((static_cast<std::uint32_t>(exponent + bias - 1) << fraction_bits) + steps);
}

}  // namespace andesite::detail::reference
