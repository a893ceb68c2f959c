// What both loaders ask of TMA, which makes up the zeros of the padding.
//
// One warp issues all copies, and each of its instructions waits for the last. A hundred of them
// take as long as the products of a step. So the loaders work out what they can once for a tile.
#pragma once

#include <cstdint>
#include <type_traits>

#include "andesite/conv/hopper/arguments.hpp"
#include "andesite/device/hopper/tma_windows.hpp"
#include "andesite/gemm/hopper/pipeline.hpp"
#include "andesite/gemm/hopper/scheduler.hpp"

namespace andesite::detail::conv::hopper {

namespace hw = device::hopper;
using gemm::hopper::Geometry;
using gemm::hopper::OperandTile;
using gemm::hopper::Pipeline;
using gemm::hopper::Stage;
using gemm::hopper::Work;

ANDESITE_DEVICE void prefetch_maps(const PassArguments& pass) {
  hw::tma::prefetch_map(&pass.windows);
  hw::tma::prefetch_map(&pass.matrix);
}

// Calls `run` with the axes of the pass's map as a constant, so that no step has to ask.
ANDESITE_DEVICE void with_mapped_axes(const PassArguments& pass, auto run) {
  if (pass.mapped_axes == 2) {
    run(std::integral_constant<int, 2>());
  } else if (pass.mapped_axes == 1) {
    run(std::integral_constant<int, 1>());
  } else {
    run(std::integral_constant<int, 3>());
  }
}

ANDESITE_DEVICE void move_to_position(hw::tma::WindowStart& start, const PassArguments& pass,
                                      int number) {
  const Digits position = pass.positions.digits_of(static_cast<std::uint32_t>(number));
  start.image = static_cast<int>(position.at[0]);
#pragma unroll
  for (int index = 0; index < spatial_rank; ++index) {
    const AxisArguments& axis = pass.axes[index];
    start.corner[index] =
        axis.corner + static_cast<int>(position.at[1 + index]) * axis.position_step;
  }
}

// `place` has a digit for each axis. Leaves the channel as it is.
ANDESITE_DEVICE void move_to_place(hw::tma::WindowStart& start, const PassArguments& pass,
                                   const std::uint32_t* place) {
#pragma unroll
  for (int index = 0; index < spatial_rank; ++index) {
    const AxisArguments& axis = pass.axes[index];
    start.tap[index] =
        static_cast<std::uint16_t>(axis.first_tap + static_cast<int>(place[index]) * axis.tap_step);
  }
}

// The first line of each panel that this workgroup fetches. A cluster shares only B.
template <Geometry geometry, OperandTile tile>
ANDESITE_DEVICE int first_own_line() {
  constexpr int share_lines = tile.share_lines();
  return tile.sharers == 1 ? 0 : gemm::hopper::PatchPlace<geometry>().row * share_lines;
}

// Fetches this workgroup's share of the tile at `to`, whose corner in the matrix is `from`. A panel
// past the end reaches no result, and a real one comes sooner than zeros.
template <Geometry geometry, OperandTile tile, int line_bytes = gemm::hopper::line_bytes>
ANDESITE_DEVICE void load_matrix(hw::SharedAddress to, hw::Mbarrier landed,
                                 const PassArguments& pass, hw::tma::Corner5 from) {
  constexpr int panels = tile.panels();
  constexpr int panel_bytes = tile.panel_bytes();
  constexpr int line_inputs = tile.line_inputs();
  const int line = first_own_line<geometry, tile>();
  const int first = from.at[0];
  from.at[1] += line;
#pragma unroll
  for (int panel = 0; panel < panels; ++panel) {
    const int along = first + panel * line_inputs;
    from.at[0] = panels == 1 || along < pass.matrix_line ? along : 0;
    const hw::SharedAddress box = to + panel * panel_bytes + line * line_bytes;
    if constexpr (tile.sharers == 1) {
      hw::tma::load(box, &pass.matrix, from, landed);
    } else {
      hw::tma::multicast(box, &pass.matrix, from, landed,
                         gemm::hopper::PatchPlace<geometry>().ranks_in_column());
    }
  }
}

}  // namespace andesite::detail::conv::hopper
