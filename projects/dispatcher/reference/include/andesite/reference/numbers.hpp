// Floating-point formats on the host, from their definition. This shares nothing with the device
// library's conversions, so each checks the other.
#pragma once

#include <cstddef>
#include <cstdint>

#include "andesite/andesite.hpp"

namespace andesite::detail::reference {

// A binary format in the manner of IEEE 754, of at most 32 bits.
struct FloatFormat {
  int exponent_bits = 0;
  int fraction_bits = 0;

  // Throws std::invalid_argument for a type that the reference does not have yet.
  static FloatFormat of(andesite::DataType type);

  [[nodiscard]] std::size_t bytes() const { return (1 + exponent_bits + fraction_bits) / 8; }
  [[nodiscard]] double decode(std::uint32_t bits) const;
  // Rounds to nearest, ties to even, and overflows to infinity.
  [[nodiscard]] std::uint32_t encode(double value) const;
  [[nodiscard]] double round(double value) const { return decode(encode(value)); }
};

}  // namespace andesite::detail::reference
