// Fills a stage from a pass's windows and from B, by TMA, which makes up the zeros of the padding.
//
// Lines of A are always the channels of a position. If taps are summed, A is therefore k_major and
// a step is one panel. If positions are summed, it is mn_major and a tile's rows are whole panels.
#pragma once

#include <cstdint>

#include "andesite/conv/hopper/arguments.hpp"
#include "andesite/device/hopper/tma_windows.hpp"
#include "andesite/gemm/hopper/pipeline.hpp"
#include "andesite/gemm/hopper/scheduler.hpp"

namespace andesite::detail::conv::hopper {

namespace hw = device::hopper;

template <gemm::hopper::Geometry geometry>
class WindowLoader {
  using Stage = gemm::hopper::Stage;
  using Work = gemm::hopper::Work;

 public:
  ANDESITE_DEVICE explicit WindowLoader(const Arguments& arguments)
      : inputs_(arguments.product.inputs), windows_(arguments.windows) {}

  ANDESITE_DEVICE void prefetch() const {
    hw::tma::prefetch_map(&inputs_.a);
    hw::tma::prefetch_map(&inputs_.b);
  }

  [[nodiscard]] ANDESITE_DEVICE int stage_bytes() const { return inputs_.stage_bytes; }

  // Called by one lane.
  ANDESITE_DEVICE void load(const Stage& stage, const Work& work, int step) const {
    step += work.first_step;
    if constexpr (geometry.a.mn_major) {
      const Digits position = windows_.positions.digits_of(step * geometry.a.k);
#pragma unroll
      for (int panel = 0; panel < a_panels; ++panel) {
        // Rows past the end read the last panel again.
        const std::uint32_t number = work.row / line_inputs + panel;
        const Digits taps =
            windows_.panels.digits_of(number < windows_.last_panel ? number : windows_.last_panel);
        load_windows(stage.a + panel * a_panel_bytes, stage.full, position, taps, work.batch);
      }
      load_b(stage, work, step * geometry.b.k, {});
    } else {
      const Digits taps = windows_.panels.digits_of(step);
      load_windows(stage.a, stage.full, windows_.positions.digits_of(work.row), taps, work.batch);
      load_b(stage, work, first_channel(taps), taps);
    }
  }

 private:
  static constexpr int line_inputs = geometry.a.line_inputs();
  static constexpr int a_panels = geometry.a.panels();
  static constexpr int a_panel_bytes = geometry.a.panel_bytes();
  static constexpr int b_panels = geometry.b.panels();
  static constexpr int b_panel_bytes = geometry.b.panel_bytes();
  static constexpr int share_lines = geometry.b.share_lines();

  ANDESITE_DEVICE static int first_channel(const Digits& taps) {
    return static_cast<int>(taps.at[3]) * line_inputs;
  }

  ANDESITE_DEVICE void load_windows(hw::SharedAddress to, hw::Mbarrier landed,
                                    const Digits& position, const Digits& taps, int group) const {
    hw::tma::WindowStart start{.channel = group * windows_.group_channels + first_channel(taps),
                               .image = static_cast<int>(position.at[0])};
#pragma unroll
    for (int index = 0; index < spatial_rank; ++index) {
      const AxisArguments& axis = windows_.axes[index];
      start.corner[index] =
          axis.corner + static_cast<int>(position.at[1 + index]) * axis.position_step;
      start.tap[index] = static_cast<std::uint16_t>(
          axis.first_tap + static_cast<int>(taps.at[index]) * axis.tap_step);
    }
    hw::tma::load_windows(to, &inputs_.a, windows_.mapped_axes, start, landed);
  }

  ANDESITE_DEVICE void load_b(const Stage& stage, const Work& work, int term,
                              const Digits& taps) const {
    const gemm::hopper::PatchPlace<geometry> place;
    const int column = work.column + work.batch * windows_.group_columns;
    term += work.batch * windows_.group_terms;
    const int line = place.row * share_lines;
#pragma unroll
    for (int panel = 0; panel < b_panels; ++panel) {
      const hw::SharedAddress box =
          stage.b + panel * b_panel_bytes + line * gemm::hopper::line_bytes;
      const hw::tma::Corner5 from{{(geometry.b.mn_major ? column : term) + panel * line_inputs,
                                   (geometry.b.mn_major ? term : column) + line,
                                   static_cast<int>(taps.at[2]), static_cast<int>(taps.at[1]),
                                   static_cast<int>(taps.at[0])}};
      if constexpr (geometry.b.sharers == 1) {
        hw::tma::load(box, &inputs_.b, from, stage.full);
      } else {
        hw::tma::multicast(box, &inputs_.b, from, stage.full, place.ranks_in_column());
      }
    }
  }

  const gemm::hopper::Inputs& inputs_;
  const WindowArguments& windows_;
};

}  // namespace andesite::detail::conv::hopper
