// The softmax of a lane's two rows, over the steps so far. Four neighbouring lanes share the rows.
#pragma once

#include <cstdint>

#include "andesite/attention/softmax.hpp"
#include "andesite/device/entry.hpp"
#include "andesite/device/hopper/wgmma.hpp"
#include "andesite/device/lanes.hpp"

namespace andesite::detail::attention::hopper {

namespace hw = device::hopper;

class RunningSoftmax {
 public:
  // What the sums of the earlier steps must be multiplied by.
  struct Decay {
    float factors[2];
  };

  // Replaces scores by their weights. A logit is a score times `scale`, which is positive.
  template <int keys>
  ANDESITE_DEVICE Decay weigh(hw::wgmma::Accumulator<keys>& scores, float scale) {
    Decay decay;
    float offsets[2];
#pragma unroll
    for (int row = 0; row < 2; ++row) {
      Softmax& own = rows_[row];
      const float highest = device::multiply(highest_of(scores, row), scale);
      const float peak = highest > own.peak + slack ? highest : own.peak;
      offsets[row] = offset_for(peak);
      decay.factors[row] = weight_of(own.peak, offsets[row]);
      own.peak = peak;
    }

    const float size = larger(device::magnitude(offsets[0]), device::magnitude(offsets[1]));
    if (device::ballot(size > largest_fused_offset) != 0) [[unlikely]] {
#pragma unroll
      for (int index = 0; index < keys / 2; ++index) {
        float& score = scores.values[index];
        score = device::multiply(score, scale) - offsets[index / 2 % 2];
      }
      scale = 1;
      offsets[0] = offsets[1] = 0;
    }

#pragma unroll
    for (int row = 0; row < 2; ++row) {
      const float rate = scale * log2_e;
      const float shift = offsets[row] * -log2_e;
      float sum = rows_[row].sum * decay.factors[row];
#pragma unroll
      for (int own = 0; own < keys / 4; ++own) {
        float& score = scores.at(own / 2, row, own % 2);
        score = device::power_of_half(-device::multiply_add(score, rate, shift));
        sum += score;
      }
      rows_[row].sum = sum;
    }
    return decay;
  }

  ANDESITE_DEVICE Softmax of_row(int row) const {
    return {rows_[row].peak, across_row(rows_[row].sum, [](float a, float b) { return a + b; })};
  }

 private:
  // A peak moves only for a logit this far above it, so most steps leave the earlier sums alone.
  // A weight is then below 256, which every type holds.
  static constexpr float slack = 5.5F;
  // One instruction scales a score and subtracts the offset. Its error grows with the offset, and
  // here reaches 2^-14 of a weight.
  static constexpr float largest_fused_offset = 512;

  ANDESITE_DEVICE static float across_row(float value, auto combine) {
    value = combine(value, exchange(value, 1));
    return combine(value, exchange(value, 2));
  }

  template <int keys>
  ANDESITE_DEVICE static float highest_of(hw::wgmma::Accumulator<keys>& scores, int row) {
    float even = scores.at(0, row, 0);
    float odd = scores.at(0, row, 1);
#pragma unroll
    for (int run = 1; run < keys / 8; ++run) {
      even = larger(even, scores.at(run, row, 0));
      odd = larger(odd, scores.at(run, row, 1));
    }
    return across_row(larger(even, odd), [](float a, float b) { return larger(a, b); });
  }

  // Each sum is of this lane's columns.
  Softmax rows_[2] = {{minus_infinity, 0}, {minus_infinity, 0}};
};

}  // namespace andesite::detail::attention::hopper
