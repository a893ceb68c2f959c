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

// The passes of a launch share its rows, from one's whole patches on to the next's. A *panel* is
// the taps of one place in the window that fill a line with their channels.
struct PassArguments {
  runtime::TensorMap windows;
  // Of the other input. It has rank 5: its line, its lines, and width, height and depth.
  runtime::TensorMap matrix;
  Radix positions;
  // The place in the window, and the line. Where taps are summed the line comes first, so that an
  // input meets all its taps while it is in the cache.
  Radix panels;
  AxisArguments axes[spatial_rank];
  int mapped_axes = 0;
  int panel_count = 0;
  int matrix_line = 0;         // the length of one
  bool has_short_box = false;  // for its last tile. Only a launch's last pass can have one
  int first_row = INT32_MAX;
  int row_end = 0;
  std::int64_t c_offset = 0;  // in bytes, from the first pass's
};

// From one product of the batch to the next.
struct BatchSteps {
  int channels = 0;  // of the windows
  int panels = 0;
  int columns = 0;  // of the matrix, as are the next
  int terms = 0;
};

// Enough for a stride of 2 along two axes.
inline constexpr int max_joined_passes = 4;

template <int max_passes>
struct Arguments {
  gemm::hopper::Arguments product;  // whose only map of an input is `short_a`
  PassArguments passes[max_passes];
  BatchSteps batch;
  bool windows_are_b = false;  // only where positions are summed
  RowArguments rows;

  [[nodiscard]] constexpr const PassArguments& pass_at(int row) const {
    int number = 0;
    for (int later = 1; later < max_passes; ++later) number += row >= passes[later].first_row;
    return passes[number];
  }
};

constexpr int max_passes_in(Direction direction) {
  return direction == Direction::backward_data ? max_joined_passes : 1;
}

}  // namespace andesite::detail::conv::hopper
