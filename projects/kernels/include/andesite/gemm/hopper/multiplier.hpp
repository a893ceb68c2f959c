// One consumer warp group's block of a tile, and the wgmmas that fill its accumulators.
#pragma once

#include <cstdint>
#include <type_traits>

#include "andesite/device/entry.hpp"
#include "andesite/device/hopper/wgmma.hpp"
#include "andesite/gemm/hopper/diagonal.hpp"
#include "andesite/gemm/hopper/geometry.hpp"
#include "andesite/gemm/hopper/pipeline.hpp"

namespace andesite::detail::gemm::hopper {

// Both ways to multiply take the next `steps` stages, at least one, and replace the block's sums.
// While the tensor cores work, the warp is free to call `meanwhile`.
template <Geometry geometry, Signature signature>
class Multiplier {
 public:
  using Sum = std::conditional_t<signature.a == DataType::i8, std::int32_t, float>;
  using Block = hw::wgmma::Accumulator<geometry.block_columns, Sum>;

  static constexpr int part_columns = geometry.wgmma_columns;
  static constexpr int parts = geometry.block_columns / part_columns;

  ANDESITE_DEVICE explicit Multiplier(int group)
      : row_(group / groups_across * wgmma_rows),
        column_(group % groups_across * geometry.block_columns) {}

  // Where the block starts in the tile.
  ANDESITE_DEVICE int row() const { return row_; }
  ANDESITE_DEVICE int column() const { return column_; }

  // A stage's wgmmas are issued before those of the stage before are waited for, so the tensor
  // cores always have work queued.
  ANDESITE_DEVICE void accumulate(Block& block, Pipeline<geometry>& pipeline, int steps,
                                  auto meanwhile) const {
    Stage running = pipeline.acquire_full();
    issue(block, running, 0, /*accumulate=*/false);
#pragma unroll 1
    for (int step = 1; step < steps; ++step) {
      const Stage next = pipeline.acquire_full();
      issue(block, next, 0, /*accumulate=*/true);
      hw::wgmma::wait<1>();
      pipeline.release(running);
      running = next;
      meanwhile();
    }
    hw::wgmma::wait<0>();
    pipeline.release(running);
    hw::wgmma::pin(block);
  }

  // wgmma keeps only about 14 bits of a sum of fp8 products. So it sums one step of one part of the
  // block at a time, and the lanes add that to their totals in f32. The tensor cores spend that
  // time on the other consumer's wgmmas, which last no longer than the adding. So everything else,
  // even the wait for the next stage, is done while a warp's own wgmmas run.
  ANDESITE_DEVICE void promote(Block& block, Pipeline<geometry>& pipeline, int steps, auto factors,
                               auto meanwhile) const {
    block = {};
    hw::wgmma::Accumulator<part_columns> sums = {};
    Stage next = pipeline.acquire_full();
#pragma unroll 1
    for (int left = steps; left > 0; --left) {
      const Stage stage = next;
#pragma unroll
      for (int part = 0; part < parts; ++part) {
        issue(sums, stage, part, /*accumulate=*/false);
        if (part == 0) {
          factors.advance(left > 1);
          meanwhile();
        }
        if (part == parts - 1 && left > 1) next = pipeline.acquire_full();
        hw::wgmma::wait<0>();
        hw::wgmma::pin(sums);
        if (part == parts - 1) pipeline.release(stage);
#pragma unroll
        for (int index = 0; index < part_columns / 2; ++index) {
          float& total = block.values[part * part_columns / 2 + index];
          total = factors.add(total, sums.values[index], part, index / 2 % 2);
        }
        hw::wgmma::pin(block);
      }
    }
  }

 private:
  static constexpr int groups_across = geometry.b.mn / geometry.block_columns;

  ANDESITE_DEVICE void issue(auto& sums, const Stage& stage, int part, bool accumulate) const {
    constexpr OperandTile a = geometry.a;
    constexpr OperandTile b = geometry.b;
    const std::uint64_t a_start = hw::wgmma::describe(stage.a + a.offset(row_, 0), a.panel_bytes());
    const std::uint64_t b_start =
        hw::wgmma::describe(stage.b + b.offset(column_, 0), b.panel_bytes());
    hw::wgmma::begin_batch();
    if constexpr (geometry.diagonal_side != 0) {
      issue_squares<geometry, signature.a>(sums.values, a_start, stage.b, accumulate);
    } else {
#pragma unroll
      for (int k = 0; k < a.k; k += wgmma_depth_bytes / a.input_bytes) {
        hw::wgmma::multiply<signature.a, signature.b, a.mn_major, b.mn_major>(
            sums, hw::wgmma::advance(a_start, a.offset(0, k)),
            hw::wgmma::advance(b_start, b.offset(part * part_columns, k)), accumulate || k > 0);
      }
    }
    hw::wgmma::end_batch();
  }

  int row_;
  int column_;
};

}  // namespace andesite::detail::gemm::hopper
