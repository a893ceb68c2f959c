// Number formats on the host, from their definition. This shares nothing with the device library's
// conversions, so each checks the other.
#pragma once

#include <cstddef>
#include <cstdint>

#include "andesite/andesite.hpp"

namespace andesite::detail::reference {

// A binary format in the manner of IEEE 754, of at most 32 bits.
struct FloatFormat {
  // Which bit patterns are not numbers.
  enum class Specials : std::uint8_t {
    top_exponent,   // infinities and NaNs, as in IEEE 754
    all_ones,       // a NaN of either sign
    negative_zero,  // the only NaN; the bias is greater by one
  };

  int exponent_bits = 0;
  int fraction_bits = 0;
  Specials specials = Specials::top_exponent;

  // Throws std::invalid_argument for any type but f32, f16, bf16 and the four of fp8.
  static FloatFormat of(andesite::DataType type);

  [[nodiscard]] std::size_t bytes() const { return (1 + exponent_bits + fraction_bits) / 8; }
  [[nodiscard]] double largest() const { return decode(largest_bits()); }
  [[nodiscard]] double least_normal() const { return decode(1U << fraction_bits); }

  [[nodiscard]] double decode(std::uint32_t bits) const;
  // Rounds to nearest, ties to even. 8-bit formats saturate, and the others overflow to infinity.
  [[nodiscard]] std::uint32_t encode(double value) const;
  [[nodiscard]] double round(double value) const { return decode(encode(value)); }

 private:
  [[nodiscard]] int bias() const;
  [[nodiscard]] std::uint32_t sign_bit() const { return 1U << (exponent_bits + fraction_bits); }
  [[nodiscard]] std::uint32_t largest_bits() const;
};

// Any type that a matrix may have. A double holds each of their values exactly.
class NumberFormat {
 public:
  // Throws std::invalid_argument for a type that no matrix has.
  static NumberFormat of(andesite::DataType type);

  [[nodiscard]] std::size_t bytes() const { return bytes_; }
  [[nodiscard]] bool is_integer() const { return kind_ == Kind::integer; }
  // Repeated, this is a NaN. Integers have none, and get a large number.
  [[nodiscard]] std::uint8_t poison_byte() const;

  [[nodiscard]] double decode(std::uint64_t bits) const;
  // Rounds to nearest, ties to even. Integers wrap.
  [[nodiscard]] std::uint64_t encode(double value) const;
  [[nodiscard]] double round(double value) const { return decode(encode(value)); }

 private:
  enum class Kind : std::uint8_t { integer, narrow_float, f64 };

  NumberFormat(Kind kind, std::size_t bytes, FloatFormat narrow = {})
      : kind_(kind), bytes_(bytes), narrow_(narrow) {}

  Kind kind_;
  std::size_t bytes_;
  FloatFormat narrow_;
};

}  // namespace andesite::detail::reference
