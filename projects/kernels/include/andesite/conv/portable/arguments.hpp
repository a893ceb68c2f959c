// What the host passes to a convolution kernel of the portable loop.
#pragma once

#include <cstdint>

#include "andesite/conv/digits.hpp"
#include "andesite/conv/problem.hpp"
#include "andesite/conv/rows.hpp"
#include "andesite/gemm/portable/arguments.hpp"

namespace andesite::detail::conv::portable {

// What the positions, or the taps, add to an element's address and to its coordinates.
struct Walk {
  Radix radix;
  std::uint32_t steps[spatial_rank];
  DigitStrides strides;
};

// Coordinates wrap, so padding on either side is at or past the extent.
struct WindowArguments {
  Walk positions;
  Walk taps;
  std::uint32_t starts[spatial_rank];
  std::uint32_t extents[spatial_rank];
  std::uint64_t start_offset = 0;
};

struct Arguments {
  // Its inputs have the pointers, sizes and group strides, and B's column stride.
  gemm::portable::Arguments product;
  std::uint32_t terms = 0;  // of a sum
  WindowArguments a;
  DigitStrides b;
  RowArguments rows;
};

}  // namespace andesite::detail::conv::portable
