// What a step needs that is not plain: the soft cap and the mask, applied to the scores
// in a consumer's registers.
#pragma once

#include <cstddef>
#include <cstdint>

#include "andesite/attention/hopper/geometry.hpp"
#include "andesite/attention/hopper/letter.hpp"
#include "andesite/attention/softmax.hpp"
#include "andesite/device/entry.hpp"
#include "andesite/device/hopper/warp_group.hpp"
#include "andesite/device/hopper/wgmma.hpp"
#include "andesite/device/lanes.hpp"
#include "andesite/device/word_hints.hpp"

namespace andesite::detail::attention::hopper {

// A lane has two rows, this far apart, and two neighbouring columns in every run of as many.
inline constexpr int lane_stride = 8;

ANDESITE_DEVICE int first_own_column() { return hw::lane_index() % 4 * 2; }

// Bit i stands for the lane's ith column of the step that starts at `first_key`.
template <int step_keys>
ANDESITE_DEVICE std::uint32_t own_columns_below(std::uint32_t key, std::uint32_t first_key) {
  const std::uint32_t start = first_key + first_own_column();
  const std::uint32_t distance = lesser(greater(key, start) - start, step_keys);
  return device::first_lanes(distance / lane_stride * 2 + lesser(distance % lane_stride, 2));
}

template <int step_keys>
ANDESITE_DEVICE void cap_scores(hw::wgmma::Accumulator<step_keys>& scores,
                                const Arguments& arguments) {
#pragma unroll
  for (int index = 0; index < step_keys / 2; ++index) scores.values[index] *= arguments.scale;
  if (arguments.soft_cap == 0) return;
#pragma unroll
  for (int index = 0; index < step_keys / 2; ++index) {
    float& score = scores.values[index];
    score = arguments.soft_cap * hyperbolic_tangent(score * arguments.inverse_cap);
  }
}

// `top_row` is the lane's, in the tile. Afterwards the scores are logits, unless `only_scales`.
template <int step_keys>
ANDESITE_DEVICE void shape_scores(hw::wgmma::Accumulator<step_keys>& scores,
                                  const Arguments& arguments, Letter letter, std::uint32_t step,
                                  std::uint32_t top_row) {
  if (!only_scales(arguments)) [[unlikely]]
    cap_scores(scores, arguments);
  const std::uint32_t first_key = letter.job().work.first_key(step, step_keys);
  const auto below = [&](std::uint32_t key) {
    return own_columns_below<step_keys>(key, first_key);
  };
  const RowNote notes[2] = {letter.note(top_row), letter.note(top_row + lane_stride)};
  std::uint32_t seen[2] = {below(notes[0].end_key), below(notes[1].end_key)};
  if (arguments.window.left != Window::unbounded) {
    const std::uint32_t sinks = below(arguments.window.sink_keys);
    seen[0] &= sinks | ~below(notes[0].first_key);
    seen[1] &= sinks | ~below(notes[1].first_key);
  }
#pragma unroll
  for (int row = 0; row < 2; ++row) {
#pragma unroll
    for (int own = 0; own < step_keys / 4; ++own) {
      if (!device::hints::test_bit(seen[row], own))
        scores.at(own / 2, row, own % 2) = minus_infinity;
    }
  }
}

}  // namespace andesite::detail::attention::hopper
