// One consumer warp group's block of a tile: its accumulators, and the wgmmas that fill them.
#pragma once

#include <cstdint>

#include "andesite/device/entry.hpp"
#include "andesite/device/hopper/wgmma.hpp"
#include "andesite/gemm/hopper/geometry.hpp"
#include "andesite/gemm/hopper/pipeline.hpp"

namespace andesite::detail::gemm::hopper {

template <Geometry geometry, DataType type>
class Multiplier {
 public:
  using Block = hw::wgmma::Accumulator<geometry.block_columns>;

  ANDESITE_DEVICE explicit Multiplier(int group)
      : row_(group / groups_across * wgmma_rows),
        column_(group % groups_across * geometry.block_columns) {}

  // Where the block starts in the tile.
  ANDESITE_DEVICE int row() const { return row_; }
  ANDESITE_DEVICE int column() const { return column_; }

  // Multiplies the next `steps` stages, at least one. A stage's wgmmas are issued before those of
  // the stage before are waited for, so the tensor cores always have work queued. While they do it,
  // the warp is free to call `meanwhile`.
  ANDESITE_DEVICE const Block& multiply(Pipeline<geometry>& pipeline, int steps, auto meanwhile) {
    Stage running = pipeline.acquire_full();
    issue(running, /*accumulate=*/false);
#pragma unroll 1
    for (int step = 1; step < steps; ++step) {
      const Stage next = pipeline.acquire_full();
      issue(next, /*accumulate=*/true);
      hw::wgmma::wait<1>();
      pipeline.release(running);
      running = next;
      meanwhile();
    }
    hw::wgmma::wait<0>();
    pipeline.release(running);
    hw::wgmma::pin(block_);
    return block_;
  }

 private:
  static constexpr int groups_across = geometry.b.mn / geometry.block_columns;

  ANDESITE_DEVICE void issue(const Stage& stage, bool accumulate) {
    constexpr OperandTile a = geometry.a;
    constexpr OperandTile b = geometry.b;
    const std::uint64_t a_start = hw::wgmma::describe(stage.a + a.offset(row_, 0), a.panel_bytes());
    const std::uint64_t b_start =
        hw::wgmma::describe(stage.b + b.offset(column_, 0), b.panel_bytes());
    hw::wgmma::begin_batch();
#pragma unroll
    for (int k = 0; k < a.k; k += wgmma_depth) {
      hw::wgmma::multiply<type, a.mn_major, b.mn_major>(
          block_, hw::wgmma::advance(a_start, a.offset(0, k)),
          hw::wgmma::advance(b_start, b.offset(0, k)), accumulate || k > 0);
    }
    hw::wgmma::end_batch();
  }

  int row_;
  int column_;
  Block block_ = {};
};

}  // namespace andesite::detail::gemm::hopper
