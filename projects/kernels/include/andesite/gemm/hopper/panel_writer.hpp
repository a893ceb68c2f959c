// One warp's way out to C. The warp fills a panel of 16 lines in shared memory, which turns wgmma's
// scattered pairs into whole lines, and sends it off. TMA does the sending in the background where
// it can address C, and the lanes do it otherwise. No warp waits for another.
#pragma once

#include "andesite/device/entry.hpp"
#include "andesite/device/hopper/shared_memory.hpp"
#include "andesite/device/hopper/tma.hpp"
#include "andesite/device/hopper/warp_group.hpp"
#include "andesite/gemm/hopper/arguments.hpp"
#include "andesite/gemm/hopper/geometry.hpp"

namespace andesite::detail::gemm::hopper {

namespace hw = device::hopper;

class PanelWriter {
 public:
  // `panels` is the start of all the output panels, and `warp` counts consumer warps.
  ANDESITE_DEVICE PanelWriter(const Output& output, hw::SharedAddress panels, int warp)
      : output_(output), panels_(panels + warp * output_panels_per_warp * output_panel_bytes) {
    if (output.mapped_columns > 0 && is_sender()) hw::tma::prefetch_map(&output.map);
  }

  // Has `fill` write elements as wide as `Bits` into a free panel, and sends it to C at `to`.
  template <class Bits>
  ANDESITE_DEVICE void write(hw::tma::Corner to, auto fill) {
    const int end = min(to.x + panel_columns<Bits>, output_.columns);
    const hw::SharedAddress panel = acquire();
    fill(panel);
    hw::tma::publish_shared_writes();
    hw::sync_warp();
    if (end <= output_.mapped_columns) [[likely]] {
      if (is_sender()) hw::tma::store(&output_.map, to, panel);
    } else {
      send_by_lanes<Bits>(panel, to, end);
    }
    // Even an empty batch must be closed, because `acquire` counts one for each panel.
    if (is_sender()) hw::tma::end_store_batch();
  }

  // Shared memory must outlive the stores that read it.
  ANDESITE_DEVICE static void finish() {
    if (is_sender()) hw::tma::wait_for_store_reads<0>();
  }

  template <class Bits>
  static constexpr int panel_columns = line_bytes / sizeof(Bits);

 private:
  // TMA tracks stores by lane, so one lane issues them all.
  ANDESITE_DEVICE static bool is_sender() { return hw::elect_one_lane(); }

  ANDESITE_DEVICE hw::SharedAddress acquire() {
    if (is_sender()) hw::tma::wait_for_store_reads<output_panels_per_warp - 1>();
    hw::sync_warp();
    turn_ = (turn_ + 1) % output_panels_per_warp;
    return panels_ + turn_ * output_panel_bytes;
  }

  template <class Bits>
  ANDESITE_DEVICE void send_by_lanes(hw::SharedAddress panel, hw::tma::Corner to, int end) const {
    const int lines = min(warp_rows, output_.rows - to.y);
#pragma unroll 1
    for (int column = to.x + hw::lane_index(); column < end; column += warp_lanes) {
      const int byte = (column - to.x) * static_cast<int>(sizeof(Bits));
      Bits* element = static_cast<Bits*>(output_.data) + to.z * output_.batch_stride +
                      to.y * output_.row_stride + column * output_.column_stride;
#pragma unroll 1
      for (int line = 0; line < lines; ++line, element += output_.row_stride) {
        *element = hw::load_shared<Bits>(hw::swizzled(panel, line, byte));
      }
    }
    hw::sync_warp();
  }

  const Output& output_;
  hw::SharedAddress panels_;
  unsigned turn_ = 0;
};

}  // namespace andesite::detail::gemm::hopper
