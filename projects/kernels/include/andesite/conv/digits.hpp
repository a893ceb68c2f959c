// Numbers of four digits in a mixed radix, which a kernel takes apart without dividing.
#pragma once

#include <bit>
#include <cstdint>

namespace andesite::detail::conv {

inline constexpr int digit_count = 4;

// Exact for every 32-bit dividend: Granlund and Montgomery's multiplier of 33 bits.
struct Divisor {
  std::uint32_t value = 1;
  std::uint32_t multiplier = 1;  // without its top bit
  std::uint32_t shift = 0;

  // `value` is not 0.
  static constexpr Divisor of(std::uint32_t value) {
    const auto shift = static_cast<std::uint32_t>(std::bit_width(value - 1));
    const std::uint64_t excess = (std::uint64_t{1} << shift) - value;
    return {value, static_cast<std::uint32_t>((excess << 32) / value + 1), shift};
  }

  [[nodiscard]] constexpr std::uint32_t quotient(std::uint64_t dividend) const {
    return static_cast<std::uint32_t>(((dividend * multiplier >> 32) + dividend) >> shift);
  }
};

struct Digits {
  std::uint32_t at[digit_count];
};

// The first digit has no bound.
struct Radix {
  Divisor lower[digit_count - 1];

  [[nodiscard]] constexpr Digits digits_of(std::uint32_t number) const {
    const std::uint32_t third = lower[2].quotient(number);
    const std::uint32_t second = lower[1].quotient(third);
    const std::uint32_t first = lower[0].quotient(second);
    return {{first, second - first * lower[0].value, third - second * lower[1].value,
             number - third * lower[2].value}};
  }
};

// In bytes. They wrap, so a sum is right wherever it names an element, whatever its parts are.
struct DigitStrides {
  std::uint64_t at[digit_count];

  [[nodiscard]] constexpr std::uint64_t offset_of(const Digits& digits) const {
    return digits.at[0] * at[0] + digits.at[1] * at[1] + digits.at[2] * at[2] +
           digits.at[3] * at[3];
  }
};

}  // namespace andesite::detail::conv
