// Fills a stage from two matrices, by TMA. What lies past an edge of M, N or K arrives as zeros,
// so nothing else in the loop has an edge case.
#pragma once

#include <cstdint>

#include "andesite/device/entry.hpp"
#include "andesite/device/hopper/tma.hpp"
#include "andesite/gemm/hopper/arguments.hpp"
#include "andesite/gemm/hopper/geometry.hpp"
#include "andesite/gemm/hopper/pipeline.hpp"
#include "andesite/gemm/hopper/scheduler.hpp"

namespace andesite::detail::gemm::hopper {

template <Geometry geometry>
class MatrixLoader {
 public:
  static constexpr bool takes_groups = true;

  ANDESITE_DEVICE explicit MatrixLoader(const Inputs& inputs) : inputs_(inputs) {}

  ANDESITE_DEVICE void prefetch() const {
    hw::tma::prefetch_map(&inputs_.a);
    hw::tma::prefetch_map(&inputs_.b);
  }

  ANDESITE_DEVICE static void amend(Work& /*work*/) {}

  // Called by one lane.
  ANDESITE_DEVICE void load(const Work& work, Pipeline<geometry>& pipeline) const {
#pragma unroll 1
    for (int step = 0; step < work.steps; ++step) {
      load_step(pipeline.acquire_empty(inputs_.stage_bytes), work, step);
    }
  }

 private:
  ANDESITE_DEVICE void load_step(const Stage& stage, const Work& work, int step) const {
    const PatchPlace<geometry> place;
    const int k = (work.first_step + step) * geometry.a.k;
    load_share<geometry.a>(stage.a, stage.full, inputs_.a,
                           {work.row, k, inputs_.a_is_batched ? work.batch : 0},
                           {place.column, place.ranks_in_row()});
    load_share<geometry.b>(stage.b, stage.full, inputs_.b,
                           {work.column, k, inputs_.b_is_batched ? work.batch : 0},
                           {place.row, place.ranks_in_column()});
  }

  struct Origin {
    int mn, k, batch;
  };

  struct Share {
    int index;            // which part of each panel this workgroup fetches
    std::uint16_t ranks;  // who receives it
  };

  template <OperandTile tile>
  ANDESITE_DEVICE static void load_share(hw::SharedAddress to, hw::Mbarrier landed,
                                         const runtime::TensorMap& map, Origin origin,
                                         Share share) {
    constexpr int panels = tile.panels();
    constexpr int panel_bytes = tile.panel_bytes();
    constexpr int line_inputs = tile.line_inputs();
    constexpr int share_lines = tile.share_lines();
    const int line = share.index * share_lines;
#pragma unroll
    for (int panel = 0; panel < panels; ++panel) {
      const hw::SharedAddress box = to + panel * panel_bytes + line * line_bytes;
      const hw::tma::Corner from{.x = (tile.mn_major ? origin.mn : origin.k) + panel * line_inputs,
                                 .y = (tile.mn_major ? origin.k : origin.mn) + line,
                                 .z = origin.batch};
      if constexpr (tile.sharers == 1) {
        hw::tma::load(box, &map, from, landed);
      } else {
        hw::tma::multicast(box, &map, from, landed, share.ranks);
      }
    }
  }

  const Inputs& inputs_;
};

}  // namespace andesite::detail::gemm::hopper
