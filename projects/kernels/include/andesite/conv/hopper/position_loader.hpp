// Fills the stages of a pass that sums positions. Both inputs are mn_major, with a line for each
// position, so either can be A. The windows' side of a tile is whole panels.
#pragma once

#include <cstdint>

#include "andesite/conv/hopper/copies.hpp"

namespace andesite::detail::conv::hopper {

template <Geometry geometry>
class PositionLoader {
 public:
  static constexpr bool takes_groups = false;

  ANDESITE_DEVICE explicit PositionLoader(const Arguments<1>& arguments)
      : arguments_(arguments), pass_(arguments.passes[0]) {}

  ANDESITE_DEVICE void prefetch() const { prefetch_maps(pass_); }

  ANDESITE_DEVICE static void amend(Work& /*work*/) {}

  ANDESITE_DEVICE void load(const Work& work, Pipeline<geometry>& pipeline) const {
    with_mapped_axes(pass_, [&](auto axes) {
      if (arguments_.windows_are_b) {
        load_as<axes(), true>(work, pipeline);
      } else {
        load_as<axes(), false>(work, pipeline);
      }
    });
  }

 private:
  static constexpr int line_inputs = geometry.a.line_inputs();
  static constexpr int stage_bytes = geometry.stage_bytes();

  // All tiles read the same positions, and find them in the cache only if they do so at the same
  // time. So a piece goes through its steps backwards, in a ring, and one that is a worker's whole
  // share starts just below a multiple of that. The shorter pieces then fall into step too: a
  // worker's first ends a tile, and its second begins one.
  [[nodiscard]] ANDESITE_DEVICE int step_to_start_at(const Work& work) const {
    const auto share = static_cast<int>(arguments_.product.course.division.share);
    const int end = work.first_step + work.steps;
    return (work.slot != Work::whole && work.steps >= share ? end - end % share : end) - 1;
  }

  // What lies past the end reads the last panel again.
  [[nodiscard]] ANDESITE_DEVICE hw::tma::WindowStart start_of_panel(int number, int batch) const {
    const BatchSteps& steps = arguments_.batch;
    const Digits panel =
        pass_.panels.digits_of(min(number + batch * steps.panels, pass_.panel_count - 1));
    hw::tma::WindowStart start{.channel = batch * steps.channels +
                                          static_cast<int>(panel.at[3]) * line_inputs};
    move_to_place(start, pass_, panel.at);
    return start;
  }

  template <int axes, bool windows_are_b>
  ANDESITE_DEVICE void load_as(const Work& work, Pipeline<geometry>& pipeline) const {
    constexpr OperandTile windows = windows_are_b ? geometry.b : geometry.a;
    constexpr OperandTile matrix = windows_are_b ? geometry.a : geometry.b;
    constexpr int panels = windows.panels();
    constexpr int panel_bytes = windows.panel_bytes();
    const int first_panel = (windows_are_b ? work.column : work.row) / line_inputs;
    const int column =
        (windows_are_b ? work.row : work.column) + work.batch * arguments_.batch.columns;
    const int line = first_own_line<geometry, windows>();
    hw::tma::WindowStart starts[panels];
#pragma unroll
    for (int index = 0; index < panels; ++index) {
      starts[index] = start_of_panel(first_panel + index, work.batch);
    }

    int step = step_to_start_at(work);
#pragma unroll 1
    for (int left = work.steps; left > 0; --left) {
      const int position = step * windows.k;
#pragma unroll
      for (hw::tma::WindowStart& start : starts) move_to_position(start, pass_, position + line);
      pipeline.fill(stage_bytes, [&](const Stage& stage) {
        load_matrix<geometry, matrix>(windows_are_b ? stage.a : stage.b, stage.full, pass_,
                                      {{column, position}});
        const hw::SharedAddress to =
            (windows_are_b ? stage.b : stage.a) + line * gemm::hopper::line_bytes;
#pragma unroll
        for (int index = 0; index < panels; ++index) {
          hw::tma::load_windows<axes, (windows.sharers > 1)>(
              to + index * panel_bytes, &pass_.windows, starts[index], stage.full,
              gemm::hopper::PatchPlace<geometry>().ranks_in_column());
        }
      });
      step += step == work.first_step ? work.steps - 1 : -1;
    }
  }

  const Arguments<1>& arguments_;
  const PassArguments& pass_;
};

}  // namespace andesite::detail::conv::hopper
