// The block scales of one lane's sums: those of its two rows, times those of its columns' blocks.
// Each is fetched a block before it is needed.
#pragma once

#include <cstddef>

#include "andesite/device/entry.hpp"
#include "andesite/device/hopper/warp_group.hpp"
#include "andesite/device/vector.hpp"
#include "andesite/gemm/hopper/arguments.hpp"
#include "andesite/gemm/hopper/scheduler.hpp"
#include "andesite/gemm/problem.hpp"

namespace andesite::detail::gemm::hopper {

// For kernels without block scales.
struct NoBlockFactors {
  ANDESITE_DEVICE explicit NoBlockFactors(auto&&... /*unused*/) {}

  ANDESITE_DEVICE static void advance(bool /*has_next*/) {}
  ANDESITE_DEVICE static float add(float total, float sum, int /*part*/, int /*lower*/) {
    return total + sum;
  }
};

// Each of the `parts` of a consumer's block lies within one block of B.
template <int parts, int part_columns>
class BlockFactors {
 public:
  // `work` starts at the warp's own row and column. Those past the end take the last one's factors.
  ANDESITE_DEVICE BlockFactors(const BlockScales& scales, const Work& work, int columns)
      : scales_(scales) {
    const auto start = [&](const BlockScaleArguments& scale, int line) {
      return scale.data + work.batch * scale.batch_stride + line * scale.mn_stride +
             work.first_step * scale.k_stride;
    };
#pragma unroll
    for (int lower = 0; lower < 2; ++lower) {
      a_[lower] = start(
          scales.a, min(work.row + device::hopper::lane_index() / 4 + 8 * lower, work.row_end - 1));
    }
#pragma unroll
    for (int part = 0; part < parts; ++part) {
      b_[part] = start(scales.b, min(work.column + part * part_columns, columns - 1) / scale_block);
    }
    fetch();
  }

  // Starts a step.
  ANDESITE_DEVICE void advance(bool has_next) {
#pragma unroll
    for (int part = 0; part < parts; ++part) {
#pragma unroll
      for (int lower = 0; lower < 2; ++lower)
        factors_[part][lower] = next_a_[lower] * next_b_[part];
    }
    if (has_next) fetch();
  }

  ANDESITE_DEVICE float add(float total, float sum, int part, int lower) const {
    return __builtin_fmaf(sum, factors_[part][lower], total);
  }

 private:
  ANDESITE_DEVICE static float take(const BlockScaleArguments& scale, const std::byte*& place) {
    const float factor = scale.data == nullptr ? 1 : device::load<float>(place);
    place += scale.k_stride;
    return factor;
  }

  ANDESITE_DEVICE void fetch() {
#pragma unroll
    for (int lower = 0; lower < 2; ++lower) next_a_[lower] = take(scales_.a, a_[lower]);
#pragma unroll
    for (int part = 0; part < parts; ++part) next_b_[part] = take(scales_.b, b_[part]);
  }

  const BlockScales& scales_;
  const std::byte* a_[2];
  const std::byte* b_[parts];
  float next_a_[2];
  float next_b_[parts];
  float factors_[parts][2];
};

}  // namespace andesite::detail::gemm::hopper
