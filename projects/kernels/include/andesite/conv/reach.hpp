// Which taps of a filter's axis reach a coordinate of dx: see pass.hpp.
#pragma once

#include <cstdint>

#include "andesite/conv/digits.hpp"

namespace andesite::detail::conv {

// They are the t for which t * dilation = coordinate + padding, modulo the stride. The default
// reaches nothing.
struct Reach {
  Divisor common;             // the greatest, of the stride and the dilation
  Divisor period;             // the stride over that
  std::uint32_t inverse = 1;  // of the dilation over that, modulo the period
  std::uint32_t padding = 0;
  std::uint32_t filter = 0;

  // If there is none, this is `filter` or more.
  [[nodiscard]] constexpr std::uint32_t first_tap(std::uint32_t coordinate) const {
    const std::uint32_t padded = coordinate + padding;
    const std::uint32_t reduced = common.quotient(padded);
    if (reduced * common.value != padded) return filter;
    if (inverse == 1) return reduced - period.quotient(reduced) * period.value;
    return static_cast<std::uint32_t>(std::uint64_t{reduced} * inverse % period.value);
  }

  [[nodiscard]] constexpr bool includes(std::uint32_t coordinate) const {
    return first_tap(coordinate) < filter;
  }
};

}  // namespace andesite::detail::conv
