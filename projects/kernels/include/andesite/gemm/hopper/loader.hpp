// Fills a stage from two matrices, by TMA. What lies past the end of K arrives as zeros, so nothing
// else in the loop has an edge case.
#pragma once

#include <cstdint>

#include "andesite/device/entry.hpp"
#include "andesite/device/hopper/tma.hpp"
#include "andesite/gemm/hopper/arguments.hpp"
#include "andesite/gemm/hopper/geometry.hpp"
#include "andesite/gemm/hopper/pipeline.hpp"
#include "andesite/gemm/hopper/scheduler.hpp"

namespace andesite::detail::gemm::hopper {

// One workgroup's share of the loads of A or B, for all the steps of a Work.
template <OperandTile tile>
class Share {
 public:
  // The tile covers M or N from `first` on, and the operand or group stops at `end`. Of each panel,
  // this workgroup fetches part `index`, which `ranks` receive.
  ANDESITE_DEVICE Share(const runtime::TensorMap& map, const runtime::TensorMap& short_map,
                        const Reading& reading, int first, int end, int batch, int index,
                        std::uint16_t ranks)
      : first_(first),
        batch_(reading.is_batched ? batch : 0),
        line_(index * share_lines),
        ranks_(ranks),
        is_read_once_(reading.is_read_once) {
    const auto lines_from = [&](int line) {
      const int left = end - first - line;
      if (tile.mn_major || left > reading.short_lines) return share_lines;
      return left > 0 ? reading.short_lines : 0;
    };
    const int own_lines = lines_from(line_);
    map_ = own_lines == share_lines ? &map : &short_map;
    is_fetched_ = own_lines != 0;
#pragma unroll
    for (int sharer = 0; sharer < tile.sharers; ++sharer) {
      bytes_ += lines_from(sharer * share_lines) * panels * line_bytes;
    }
  }

  // Of one step, from all the sharers.
  ANDESITE_DEVICE int bytes() const { return bytes_; }

  ANDESITE_DEVICE void load(hw::SharedAddress to, hw::Mbarrier landed, int k) const {
    if (!is_fetched_) return;
#pragma unroll
    for (int panel = 0; panel < panels; ++panel) {
      const hw::SharedAddress box = to + panel * panel_bytes + line_ * line_bytes;
      const hw::tma::Corner from{.x = (tile.mn_major ? first_ : k) + panel * line_inputs,
                                 .y = (tile.mn_major ? k : first_) + line_,
                                 .z = batch_};
      if constexpr (tile.sharers > 1) {
        hw::tma::multicast(box, map_, from, landed, ranks_);
      } else if (is_read_once_) {
        hw::tma::load_once(box, map_, from, landed);
      } else {
        hw::tma::load(box, map_, from, landed);
      }
    }
  }

 private:
  static constexpr int panels = tile.panels();
  static constexpr int panel_bytes = tile.panel_bytes();
  static constexpr int line_inputs = tile.line_inputs();
  static constexpr int share_lines = tile.share_lines();

  int first_;
  int batch_;
  int line_;
  std::uint16_t ranks_;
  bool is_read_once_;
  const runtime::TensorMap* map_ = nullptr;
  bool is_fetched_ = false;
  int bytes_ = 0;
};

template <Geometry geometry>
class MatrixLoader {
 public:
  static constexpr bool takes_groups = true;

  ANDESITE_DEVICE explicit MatrixLoader(const Inputs& inputs) : inputs_(inputs) {}

  ANDESITE_DEVICE void prefetch() const {
    hw::tma::prefetch_map(&inputs_.a);
    hw::tma::prefetch_map(&inputs_.b);
    if (inputs_.of_a.short_lines != 0) hw::tma::prefetch_map(&inputs_.short_a);
    if (inputs_.of_b.short_lines != 0) hw::tma::prefetch_map(&inputs_.short_b);
  }

  ANDESITE_DEVICE static void amend(Work& /*work*/) {}

  ANDESITE_DEVICE void load(const Work& work, Pipeline<geometry>& pipeline) const {
    const PatchPlace<geometry> place;
    const Share<geometry.a> a(inputs_.a, inputs_.short_a, inputs_.of_a, work.row, work.row_end,
                              work.batch, place.column, place.ranks_in_row());
    const Share<geometry.b> b(inputs_.b, inputs_.short_b, inputs_.of_b, work.column,
                              inputs_.columns, work.batch, place.row, place.ranks_in_column());
#pragma unroll 1
    for (int step = work.first_step; step < work.first_step + work.steps; ++step) {
      pipeline.fill(a.bytes() + b.bytes(), [&](const Stage& stage) {
        a.load(stage.a, stage.full, step * geometry.a.k);
        b.load(stage.b, stage.full, step * geometry.a.k);
      });
    }
  }

 private:
  const Inputs& inputs_;
};

}  // namespace andesite::detail::gemm::hopper
