// What the host passes to a convolution kernel of the Hopper loop.
#pragma once

#include <cstdint>

#include "andesite/conv/digits.hpp"
#include "andesite/conv/problem.hpp"
#include "andesite/conv/rows.hpp"
#include "andesite/gemm/hopper/arguments.hpp"

namespace andesite::detail::conv::hopper {

// A window's corner is `corner` + position * `position_step`. A tap lies `first_tap` + tap *
// `tap_step` beyond it, which is never negative.
struct AxisArguments {
  int corner = 0;
  int position_step = 0;
  int first_tap = 0;
  int tap_step = 0;
};

// A *panel* is the taps of one place in the window that fill a line with their channels.
struct WindowArguments {
  Radix positions;
  Radix panels;
  std::uint32_t last_panel = 0;
  AxisArguments axes[spatial_rank];
  int mapped_axes = 0;
  int group_channels = 0;
  // From one group of B to the next.
  int group_columns = 0;
  int group_terms = 0;
};

struct Arguments {
  // A's map is of windows. B's has rank 5: its line, its lines, and width, height and depth.
  gemm::hopper::Arguments product;
  WindowArguments windows;
  RowArguments rows;
};

}  // namespace andesite::detail::conv::hopper
