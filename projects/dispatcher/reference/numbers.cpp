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
    case andesite::DataType::f8_e4m3: return {4, 3, Specials::all_ones};
    case andesite::DataType::f8_e5m2: return {5, 2};
    case andesite::DataType::f8_e4m3_fnuz: return {4, 3, Specials::negative_zero};
    case andesite::DataType::f8_e5m2_fnuz: return {5, 2, Specials::negative_zero};
    default: throw std::invalid_argument("the host reference has no format for this type");
  }
}

int FloatFormat::bias() const {
  return (1 << (exponent_bits - 1)) - (specials == Specials::negative_zero ? 0 : 1);
}

std::uint32_t FloatFormat::largest_bits() const {
  const std::uint32_t all_ones = sign_bit() - 1;
  if (specials == Specials::top_exponent) return all_ones - (1U << fraction_bits);
  return specials == Specials::all_ones ? all_ones - 1 : all_ones;
}

double FloatFormat::decode(std::uint32_t bits) const {
  constexpr double nan = std::numeric_limits<double>::quiet_NaN();
  if (specials == Specials::negative_zero && bits == sign_bit()) return nan;
  const std::uint32_t magnitude = bits & (sign_bit() - 1);
  const int exponent = static_cast<int>(magnitude >> fraction_bits);
  const std::uint32_t one = 1U << fraction_bits;
  const std::uint32_t fraction = bits & (one - 1);
  const double sign = (bits & sign_bit()) != 0 ? -1 : 1;
  if (magnitude > largest_bits()) {
    return fraction != 0 ? nan : sign * std::numeric_limits<double>::infinity();
  }
  return sign * (exponent == 0 ? fraction : one + fraction) *
         power_of_two(std::max(exponent, 1) - bias() - fraction_bits);
}

std::uint32_t FloatFormat::encode(double value) const {
  const std::uint32_t infinity = largest_bits() + 1;
  if (std::isnan(value)) {
    return specials == Specials::top_exponent ? infinity | 1U << (fraction_bits - 1) : infinity;
  }
  const std::uint32_t sign = std::signbit(value) ? sign_bit() : 0;
  const std::uint32_t limit = bytes() == 1 ? largest_bits() : infinity;

  // Subnormals and zero have the spacing of the smallest normal exponent.
  const int exponent = std::max(std::ilogb(value), 1 - bias());
  if (exponent >= (1 << exponent_bits) - bias()) return sign | limit;
  const auto steps = static_cast<std::uint32_t>(
      std::nearbyint(std::abs(value) * power_of_two(fraction_bits - exponent)));
  // The leading one of `steps` adds itself to the exponent, and so does a carry from rounding.
  const std::uint32_t magnitude =
      (static_cast<std::uint32_t>(exponent + bias() - 1) << fraction_bits) + steps;
  if (magnitude == 0 && specials == Specials::negative_zero) return 0;
  return sign | std::min(magnitude, limit);
}

NumberFormat NumberFormat::of(andesite::DataType type) {
  switch (type) {
    case andesite::DataType::i8: return {Kind::integer, 1};
    case andesite::DataType::i32: return {Kind::integer, 4};
    case andesite::DataType::f64: return {Kind::f64, 8};
    default: return {Kind::narrow_float, FloatFormat::of(type).bytes(), FloatFormat::of(type)};
  }
}

std::uint8_t NumberFormat::poison_byte() const {
  if (is_integer()) return 0x6b;
  return narrow_.specials == FloatFormat::Specials::negative_zero ? 0x80 : 0xff;
}

double NumberFormat::decode(std::uint64_t bits) const {
  if (kind_ == Kind::f64) return std::bit_cast<double>(bits);
  if (kind_ == Kind::narrow_float) return narrow_.decode(static_cast<std::uint32_t>(bits));
  return bytes_ == 1 ? static_cast<std::int8_t>(bits) : static_cast<std::int32_t>(bits);
}

std::uint64_t NumberFormat::encode(double value) const {
  if (kind_ == Kind::f64) return std::bit_cast<std::uint64_t>(value);
  if (kind_ == Kind::narrow_float) return narrow_.encode(value);
  return static_cast<std::uint64_t>(std::llrint(value)) % (std::uint64_t{1} << 8 * bytes_);
}

}  // namespace andesite::detail::reference
