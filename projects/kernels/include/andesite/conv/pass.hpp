// A convolution as matrix products, with no copy of its windows.
//
// A *position* is an image and a place of the window in it. A *tap* is a place in the window and a
// channel. Each is a number of four digits, and the two together name an element of A, or padding.
// One of them counts the rows of C and the other is summed. Columns are channels, and the batch of
// products is the groups.
//
//   direction         A    B    C    summed
//   forward           x    w    y    taps
//   backward data     dy   w    dx   taps
//   backward weight   x    dy   dw   positions
//
// With a stride, backward data takes a pass for each remainder of dx's coordinates, over only the
// taps that reach it. So no product is of zeros, and every element is written once. Elements that
// nothing reaches are in no pass.
#pragma once

#include <array>
#include <cstdint>

#include "andesite/conv/digits.hpp"
#include "andesite/conv/problem.hpp"
#include "andesite/conv/reach.hpp"

namespace andesite::detail::conv {

enum class Summed : std::uint8_t { taps, positions };

constexpr Summed summed_in(Direction direction) {
  return direction == Direction::backward_weight ? Summed::positions : Summed::taps;
}

// The slowest digit first: image, depth, height, width; or depth, height, width, channel.
using PerDigit = std::array<std::int64_t, digit_count>;

[[nodiscard]] constexpr std::int64_t count_of(const PerDigit& extents) {
  return extents[0] * extents[1] * extents[2] * extents[3];
}

// A coordinate of A is `start` + position * `position_step` + tap * `tap_step`.
struct WindowAxis {
  std::int64_t extent = 1;
  std::int64_t stride = 0;
  std::int64_t start = 0;
  std::int64_t position_step = 1;
  std::int64_t tap_step = 1;
};

// Here and below, strides are in elements. That of an axis with one element is 0.
struct Windows {
  DataType type = DataType::f16;
  std::int64_t image_stride = 0;
  std::int64_t channel_stride = 0;
  std::int64_t group_stride = 0;
  std::array<WindowAxis, spatial_rank> axes{};
};

// B, whose digits are those that are summed, or a tensor of C's shape, whose digits are the rows'.
struct View {
  DataType type = DataType::f16;
  std::int64_t origin = 0;
  PerDigit strides{};
  std::int64_t column_stride = 0;
  std::int64_t group_stride = 0;
};

struct Pass {
  Summed summed = Summed::taps;
  PerDigit positions{};
  PerDigit taps{};
  std::int64_t columns = 0;
  std::int64_t groups = 0;
  std::int64_t merged_groups = 1;  // see `merge_groups`
  Windows a;
  View b;
  View c;
  gemm::Epilogue epilogue{};
  std::array<View, gemm::max_epilogue_ops> tensors{};

  [[nodiscard]] const PerDigit& rows() const { return summed == Summed::taps ? positions : taps; }
  [[nodiscard]] const PerDigit& terms() const { return summed == Summed::taps ? taps : positions; }
};

// These take a valid problem whose result has elements.

// Has any element of the result something to sum?
[[nodiscard]] bool has_terms(const Problem& problem);
// Has any nothing?
[[nodiscard]] bool has_empty_sums(const Problem& problem);
// Only its rows, its columns and their views have a meaning. All of the channels are one group.
[[nodiscard]] Pass whole_result(const Problem& problem);

[[nodiscard]] Reach reach_of(const Axis& axis);

// Some of these may have no positions. There are no more than the filter has places, or an image
// of dx.
[[nodiscard]] std::int64_t count_passes(const Problem& problem);
[[nodiscard]] Pass pass_of(const Problem& problem, std::int64_t number);

// Of the first `count`, those that have positions.
template <class Visit>
void for_each_pass(const Problem& problem, std::int64_t count, Visit visit) {
  for (std::int64_t number = 0; number < count; ++number) {
    if (const Pass pass = pass_of(problem, number); count_of(pass.positions) != 0) visit(pass);
  }
}

// Where positions are summed, small groups can be multiplied as fewer large ones, of `members`
// each, which divides their number. The products of one group's channels with another's are
// dropped, so no value crosses between groups. C's views stay as they were.
[[nodiscard]] Pass merge_groups(Pass pass, std::int64_t members);

}  // namespace andesite::detail::conv
