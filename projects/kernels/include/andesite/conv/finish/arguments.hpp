// What the host passes to a convolution's finishing kernels.
#pragma once

#include <cstdint>

#include "andesite/conv/problem.hpp"
#include "andesite/conv/rows.hpp"
#include "andesite/gemm/finish/arguments.hpp"

namespace andesite::detail::conv::finish {

struct SlotArguments {
  gemm::finish::Arguments slots;
  RowArguments rows;
  std::uint32_t merged_groups = 1;
};

// Which coordinates of dx the first `taps` of the filter reach: see pass.hpp.
struct Reach {
  Divisor stride;
  std::uint32_t padding = 0;
  std::uint32_t dilation = 0;  // modulo the stride
  std::uint32_t taps = 0;

  [[nodiscard]] constexpr bool includes(std::uint32_t coordinate) const {
    const std::uint32_t padded = coordinate + padding;
    const std::uint32_t wanted = padded - stride.quotient(padded) * stride.value;
    std::uint64_t remainder = 0;
    for (std::uint32_t tap = 0; tap < taps; ++tap) {
      if (remainder == wanted) return true;
      remainder += dilation;
      if (remainder >= stride.value) remainder -= stride.value;
    }
    return false;
  }
};

// The rows and columns are those of the whole result. A row that is reached along every axis has
// terms, and is left alone.
struct EmptySumArguments {
  gemm::OutputArguments output;
  RowArguments rows;
  Reach reaches[spatial_rank];
  std::uint32_t workgroups = 0;
};

}  // namespace andesite::detail::conv::finish
