// How a workgroup of the direct kernel shares a tile. Its columns are groups, a run to each thread.
#pragma once

#include "andesite/conv/pass.hpp"
#include "andesite/conv/spec.hpp"

namespace andesite::detail::conv::direct {

struct Shape {
  static constexpr int runs = 8;

  int thread_rows = 1;  // which share each value of B
  int row_lanes = 1;
  int term_lanes = 1;  // whose sums are added at the end, in order

  [[nodiscard]] constexpr int threads() const { return runs * row_lanes * term_lanes; }
  [[nodiscard]] constexpr Tile tile() const {
    return {thread_rows * row_lanes, runs * gemm::run_length, term_lanes};
  }
};

// Positions are many and taps few, so threads spread over the positions. Fives suit a 3x3, 5x5 or
// 7x7.
constexpr Shape shape_for(Summed summed) {
  return summed == Summed::taps ? Shape{.thread_rows = 4, .row_lanes = 16}
                                : Shape{.thread_rows = 5, .term_lanes = 16};
}

// The kernel finds out for itself whether it can load a run at once.
constexpr Algorithm algorithm_for(Summed summed, const Processor& processor) {
  return {.loop = Loop::direct,
          .tile = shape_for(summed).tile(),
          .waves = {shape_for(summed).threads() / processor.wave_size, 1},
          .instruction = {MatrixKind::fma, 1, gemm::run_length, 1}};
}

}  // namespace andesite::detail::conv::direct
