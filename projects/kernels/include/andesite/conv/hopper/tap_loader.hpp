// Fills the stages of a pass that sums taps. A is the windows, k_major, and a step is one panel of
// them, or one strip.
#pragma once

#include "andesite/conv/hopper/copies.hpp"
#include "andesite/conv/hopper/geometry.hpp"

namespace andesite::detail::conv::hopper {

template <Geometry geometry, int max_passes>
class TapLoader {
 public:
  static constexpr bool takes_groups = false;

  ANDESITE_DEVICE explicit TapLoader(const Arguments<max_passes>& arguments)
      : arguments_(arguments) {}

  ANDESITE_DEVICE void prefetch() const {
#pragma unroll
    for (const PassArguments& each : arguments_.passes) {
      if (max_passes == 1 || each.row_end != 0) prefetch_maps(each);
    }
  }

  // The scheduler knows of one product, with the rows of all passes.
  ANDESITE_DEVICE void amend(Work& work) const {
    if constexpr (max_passes > 1) {
      const PassArguments& pass = arguments_.pass_at(work.row);
      work.row_end = pass.row_end;
      if (work.slot == Work::whole) work.steps = pass.panel_count;
    }
  }

  ANDESITE_DEVICE void load(const Work& work, Pipeline<geometry>& pipeline) const {
    const PassArguments& pass = arguments_.pass_at(work.row);
    const BatchSteps& batch = arguments_.batch;
    // The groups along a diagonal have as many channels as columns.
    const int first_channel = is_diagonal ? work.column : work.batch * batch.channels;
    const int column = work.column + work.batch * batch.columns;
    const int first_term = work.batch * batch.terms;
    Digits panel = pass.panels.digits_of(work.first_step);

    // Where the rows end, the windows come in a short box or none: see gemm::hopper::Reading.
    const int rows_left = max(pass.row_end - work.row, 0);
    const bool is_short = rows_left == 0 || (rows_left < geometry.a.mn && pass.has_short_box);
    const auto* windows = is_short ? &arguments_.product.inputs.short_a : &pass.windows;
    const int bytes =
        weight_bytes + (is_short ? rows_left : window_lines) * gemm::hopper::line_bytes;
    hw::tma::WindowStart start{};
    move_to_position(start, pass, work.row - pass.first_row);

    with_mapped_axes(pass, [&](auto axes) {
#pragma unroll 1
      for (int left = work.steps; left > 0; --left) {
        const int channel = static_cast<int>(panel.at[0]) * line_inputs;
        move_to_place(start, pass, panel.at + 1);
        start.channel = first_channel + channel;
        pipeline.fill(bytes, [&](const Stage& stage) {
          if (geometry.b.sharers == 1 || rows_left > 0) {
            hw::tma::load_windows<decltype(axes)::value>(stage.a, windows, start, stage.full);
          }
          load_weights(stage, pass, column, first_term + channel, panel);
        });
        if (wraps(panel, 3, pass) && wraps(panel, 2, pass) && wraps(panel, 1, pass)) ++panel.at[0];
      }
    });
  }

 private:
  static constexpr bool is_diagonal = geometry.diagonal_side != 0;
  static constexpr int line_inputs = geometry.a.line_inputs();
  static constexpr int window_lines = window_lines_of(geometry);
  static constexpr int weight_bytes = geometry.stage_bytes() - geometry.a.bytes();

  // Adds one to a digit of the panel, and says if that leaves a carry.
  ANDESITE_DEVICE static bool wraps(Digits& panel, int digit, const PassArguments& pass) {
    if (++panel.at[digit] < pass.panels.lower[digit - 1].value) return false;
    panel.at[digit] = 0;
    return true;
  }

  ANDESITE_DEVICE static void load_weights(const Stage& stage, const PassArguments& pass,
                                           int column, int term, const Digits& panel) {
    constexpr int line_bytes =
        is_diagonal ? geometry.diagonal_side * geometry.b.input_bytes : gemm::hopper::line_bytes;
    // A diagonal's squares lie one below another, whichever way their lines run.
    constexpr bool runs_along_columns = geometry.b.mn_major && !is_diagonal;
    constexpr int taps = geometry.a.panels();
    constexpr OperandTile one_tap{geometry.b.mn, line_inputs, geometry.b.mn_major,
                                  geometry.b.sharers, geometry.b.input_bytes};
#pragma unroll
    for (int tap = 0; tap < taps; ++tap) {
      // Backward data's taps run against its windows.
      const int in_strip = geometry.b.mn_major ? taps - 1 - tap : tap;
      load_matrix<geometry, one_tap, line_bytes>(
          stage.b + tap * geometry.b.mn * line_bytes, stage.full, pass,
          {{runs_along_columns ? column : term, runs_along_columns ? term : column,
            taps == 1 ? static_cast<int>(panel.at[3]) : in_strip, static_cast<int>(panel.at[2]),
            static_cast<int>(panel.at[1])}});
    }
  }

  const Arguments<max_passes>& arguments_;
};

}  // namespace andesite::detail::conv::hopper
