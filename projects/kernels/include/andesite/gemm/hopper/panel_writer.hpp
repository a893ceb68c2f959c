// One warp's way out to C. The warp fills a panel of 16 lines in shared memory, which turns wgmma's
// scattered pairs into whole lines, and sends it off. TMA does the sending in the background where
// it can address C, and the lanes do it otherwise. No warp waits for another.
#pragma once

#include <cstddef>
#include <cstdint>
#include <type_traits>

#include "andesite/device/entry.hpp"
#include "andesite/device/hopper/shared_memory.hpp"
#include "andesite/device/hopper/tma.hpp"
#include "andesite/device/hopper/warp_group.hpp"
#include "andesite/device/lanes.hpp"
#include "andesite/device/vector.hpp"
#include "andesite/gemm/epilogue/finisher.hpp"
#include "andesite/gemm/hopper/arguments.hpp"
#include "andesite/gemm/hopper/geometry.hpp"

namespace andesite::detail::gemm::hopper {

namespace hw = device::hopper;

// The part of C that a warp has results for.
struct Region {
  int row = 0;
  int column = 0;
  int batch = 0;
  int row_end = 0;
  int column_end = 0;
};

// Uneven rows may have some among them that are no part of C.
template <class Rows>
ANDESITE_DEVICE bool is_dropped(const Rows& rows, int row) {
  if constexpr (requires { rows.drops(row); }) {
    return rows.drops(row);
  } else {
    return false;
  }
}

template <class Bits>
inline constexpr int panel_columns = line_bytes / sizeof(Bits);

template <class Rows>
class PanelWriter {
 public:
  // `panels` is the start of all the output panels, and `warp` counts consumer warps.
  ANDESITE_DEVICE PanelWriter(const Output& output, hw::SharedAddress panels, int warp, Rows rows)
      : output_(output),
        rows_(rows),
        panels_(panels + warp * output_panels_per_warp * output_panel_bytes) {
    if (output.mapped_columns > 0 && is_sender()) hw::tma::prefetch_map(&output.map);
  }

  // Has `fill` write elements as wide as `Bits` into a free panel, and sends it to the region's
  // columns from `column` on.
  template <class Bits>
  ANDESITE_DEVICE void write(const Region& to, int column, auto fill) {
    const int end = min(column + panel_columns<Bits>, to.column_end);
    const hw::SharedAddress panel = filled(fill);
    const bool is_clipped = is_clipped_below(to) &&
                            (end == column + panel_columns<Bits> || end == output_.general.columns);
    if (!std::is_same_v<Rows, EvenRows> && output_.has_uneven_rows) {
      send_to_uneven_rows<Bits>(panel, to, column, end);
    } else if (end > output_.mapped_columns) [[unlikely]] {
      send_by_lanes<Bits, Bits>(panel, to, column, end);
    } else if (!is_clipped) [[unlikely]] {
      send_by_lanes<Bits, device::Chunk>(panel, to, column, end);
    } else if (is_sender()) {
      send_by_tma(panel, to, column);
    }
    // Even an empty batch must be closed, because `filled` counts one for each panel.
    if (is_sender()) hw::tma::end_store_batch();
  }

  // Can TMA store all of the region?
  ANDESITE_DEVICE bool is_mapped(const Region& to) const {
    return to.column_end <= output_.mapped_columns && is_clipped_below(to);
  }

  // As `write`, for such a region, and for all the warp's panels at once, since the way to TMA
  // takes longer than filling one. `fill(panel, index)` is called for each, and the first `count`
  // go to `column_of(index)`.
  ANDESITE_DEVICE void write_mapped(const Region& to, int count, auto column_of, auto fill) const {
    const hw::SharedAddress first = borrow();
#pragma unroll
    for (int index = 0; index < output_panels_per_warp; ++index) {
      fill(first + index * output_panel_bytes, index);
    }
    hw::tma::publish_shared_writes();
    hw::sync_warp();
    if (is_sender()) {
#pragma unroll
      for (int index = 0; index < output_panels_per_warp; ++index) {
        if (index < count) send_by_tma(first + index * output_panel_bytes, to, column_of(index));
      }
      // `filled` takes a panel when only one batch for each of the others may be unread.
#pragma unroll
      for (int index = 0; index < output_panels_per_warp; ++index) hw::tma::end_store_batch();
    }
    hw::sync_warp();
  }

  // A panel for the warp's own use, until its next `write`.
  ANDESITE_DEVICE hw::SharedAddress borrow() const {
    finish();
    hw::sync_warp();
    return panels_;
  }

  // Shared memory must outlive the stores that read it.
  ANDESITE_DEVICE static void finish() {
    if (is_sender()) hw::tma::wait_for_store_reads<0>();
  }

 private:
  // TMA tracks stores by lane, so one lane issues them all.
  ANDESITE_DEVICE static bool is_sender() { return hw::elect_one_lane(); }

  // TMA stops at the edges of C, but not at those of a group or of a tile.
  ANDESITE_DEVICE bool is_clipped_below(const Region& to) const {
    return to.row + warp_rows <= to.row_end || to.row_end == output_.general.rows;
  }

  ANDESITE_DEVICE hw::SharedAddress filled(auto fill) {
    if (is_sender()) hw::tma::wait_for_store_reads<output_panels_per_warp - 1>();
    hw::sync_warp();
    turn_ = (turn_ + 1) % output_panels_per_warp;
    const hw::SharedAddress panel = panels_ + turn_ * output_panel_bytes;
    fill(panel);
    hw::tma::publish_shared_writes();
    hw::sync_warp();
    return panel;
  }

  ANDESITE_DEVICE void send_by_tma(hw::SharedAddress panel, const Region& to, int column) const {
    const int batch = output_.general.c.batch_stride == 0 ? 0 : to.batch;
    hw::tma::store(&output_.map, {column, to.row, batch}, panel);
  }

  // A lane moves a `Unit` at a time: an element, or a chunk where the map covers C. It keeps to one
  // place in the lines, and reads several before it stores them.
  template <class Bits, class Unit>
  ANDESITE_DEVICE void send_by_lanes(hw::SharedAddress panel, const Region& to, int column,
                                     int end) const {
    constexpr int line_units = line_bytes / sizeof(Unit);
    constexpr int lanes_across = line_units < warp_lanes ? line_units : warp_lanes;
    constexpr int lanes_down = warp_lanes / lanes_across;
    constexpr int together = 16 / sizeof(Unit) < 4 ? 16 / sizeof(Unit) : 4;
    const TensorArguments& c = output_.general.c;
    const int top = hw::lane_index() / lanes_across;
#pragma unroll 1
    for (int first = 0; first < line_units; first += lanes_across) {
      const int byte = (first + hw::lane_index() % lanes_across) * static_cast<int>(sizeof(Unit));
      const int at = column + byte / static_cast<int>(sizeof(Bits));
      const int lines = at < end ? to.row_end - to.row : 0;
      std::byte* place =
          c.data + to.batch * c.batch_stride + (to.row + top) * c.row_stride + at * c.column_stride;
#pragma unroll 1
      for (int down = 0; down < warp_rows; down += together * lanes_down) {
        Unit units[together];
#pragma unroll
        for (int index = 0; index < together; ++index) {
          units[index] =
              hw::load_shared<Unit>(hw::swizzled(panel, top + down + index * lanes_down, byte));
        }
#pragma unroll
        for (int index = 0; index < together; ++index) {
          if (top + down + index * lanes_down < lines) device::store(place, units[index]);
          place += lanes_down * c.row_stride;
        }
      }
    }
    hw::sync_warp();
  }

  // Each lane finds the place of one row, and tells those that store it.
  template <class Bits>
  ANDESITE_DEVICE void send_to_uneven_rows(hw::SharedAddress panel, const Region& to, int column,
                                           int end) const {
    constexpr int line_chunks = line_bytes / sizeof(device::Chunk);
    const TensorArguments& c = output_.general.c;
    const int lane = hw::lane_index();
    const int row = to.row + lane % warp_rows;
    const std::int64_t found = rows_.offset(c, EvenRows::of_c, row);
    const auto kept = device::ballot(row < to.row_end && !is_dropped(rows_, row));
    const int byte = lane % line_chunks * static_cast<int>(sizeof(device::Chunk));
    const int at = column + byte / static_cast<int>(sizeof(Bits));
    std::byte* in_first_row = c.data + to.batch * c.batch_stride + at * sizeof(Bits);
#pragma unroll
    for (int first = 0; first < warp_rows; first += warp_lanes / line_chunks) {
      const int line = first + lane / line_chunks;
      const std::uint64_t low = device::permute(static_cast<std::uint32_t>(found), line);
      const std::uint64_t high = device::permute(static_cast<std::uint32_t>(found >> 32), line);
      const auto chunk = hw::load_shared<device::Chunk>(hw::swizzled(panel, line, byte));
      if ((kept >> line & 1) != 0 && at < end) {
        device::store(in_first_row + static_cast<std::int64_t>(high << 32 | low), chunk);
      }
    }
    hw::sync_warp();
  }

  const Output& output_;
  Rows rows_;
  hw::SharedAddress panels_;
  unsigned turn_ = 0;
};

}  // namespace andesite::detail::gemm::hopper
