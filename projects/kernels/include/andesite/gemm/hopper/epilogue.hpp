// Takes a warp's 16 rows of accumulators to C, in the type that the arguments name.
//
// All multiprocessors finish a tile at about the same moment, and if each then waited for its
// stores, the tensor cores would stand idle. So 16-bit results are only rounded, which frees the
// accumulators at the cost of half as many registers again, and leave a panel at a time while the
// next tile is multiplied. There are no registers for that with f32 results, which leave at once.
#pragma once

#include <cstdint>

#include "andesite/device/entry.hpp"
#include "andesite/device/hopper/shared_memory.hpp"
#include "andesite/device/hopper/tma.hpp"
#include "andesite/device/hopper/warp_group.hpp"
#include "andesite/device/hopper/wgmma.hpp"
#include "andesite/device/numbers.hpp"
#include "andesite/gemm/hopper/arguments.hpp"
#include "andesite/gemm/hopper/geometry.hpp"
#include "andesite/gemm/hopper/panel_writer.hpp"

namespace andesite::detail::gemm::hopper {

template <int columns>
class StoreEpilogue {
 public:
  using Block = hw::wgmma::Accumulator<columns>;

  ANDESITE_DEVICE StoreEpilogue(const Output& output, hw::SharedAddress panels, int warp)
      : output_(output),
        writer_(output, panels, warp),
        first_row_(warp % group_warps * warp_rows) {}

  // Takes over a block that starts at the given element of C.
  ANDESITE_DEVICE void accept(const Block& block, int row, int column, int batch) {
    flush();
    corner_ = {.x = column, .y = row + first_row_, .z = batch};
    if (corner_.y >= output_.rows) return;
    switch (output_.type) {
      case DataType::f16: hold<DataType::f16>(block); break;
      case DataType::bf16: hold<DataType::bf16>(block); break;
      default: write_f32(block); break;
    }
  }

  // Sends one of the panels that are held, if there is one.
  ANDESITE_DEVICE void make_progress() {
    if (is_holding()) write_held_panel();
  }

  ANDESITE_DEVICE void finish() {
    flush();
    writer_.finish();
  }

 private:
  static constexpr int runs = columns / 8;

  ANDESITE_DEVICE bool is_holding() const { return sent_runs_ < held_runs_; }

  ANDESITE_DEVICE hw::tma::Corner corner_of(int run) const {
    return {.x = corner_.x + run * 8, .y = corner_.y, .z = corner_.z};
  }

  ANDESITE_DEVICE void flush() {
#pragma unroll 1
    while (is_holding()) write_held_panel();
  }

  template <DataType type>
  ANDESITE_DEVICE void hold(const Block& block) {
    sent_runs_ = 0;
    held_runs_ = min(runs, (output_.columns - corner_.x + 7) / 8);
#pragma unroll
    for (int run = 0; run < runs; ++run) {
      held_[run][0] = device::round_pair<type>(block.at(run, 0, 0), block.at(run, 0, 1));
      held_[run][1] = device::round_pair<type>(block.at(run, 1, 0), block.at(run, 1, 1));
    }
  }

  ANDESITE_DEVICE void write_held_panel() {
    constexpr int panel_runs = PanelWriter::panel_columns<std::uint16_t> / 8;
    const int lane = hw::lane_index();
    writer_.write<std::uint16_t>(corner_of(sent_runs_), [&](hw::SharedAddress panel) {
    // Registers cannot be indexed at run time, so each panel gets a branch of its own.
#pragma unroll
      for (int first = 0; first < runs; first += panel_runs) {
        if (first != sent_runs_) continue;
#pragma unroll
        for (int run = 0; run < panel_runs; run += 2) {
          const auto& left = held_[first + run];
          const auto& right = held_[first + run + 1];
          hw::store_matrices(hw::swizzled(panel, lane % 16, (run + lane / 16) * 16), left[0],
                             left[1], right[0], right[1]);
        }
      }
    });
    sent_runs_ += panel_runs;
  }

  ANDESITE_DEVICE void write_f32(const Block& block) {
    constexpr int panel_runs = PanelWriter::panel_columns<std::uint32_t> / 8;
    const int lane = hw::lane_index();
#pragma unroll
    for (int first = 0; first < runs; first += panel_runs) {
      writer_.write<std::uint32_t>(corner_of(first), [&](hw::SharedAddress panel) {
#pragma unroll
        for (int run = 0; run < panel_runs; ++run) {
          const int byte = run * 32 + lane % 4 * 8;
          hw::store_shared(hw::swizzled(panel, lane / 4, byte), block.at(first + run, 0, 0),
                           block.at(first + run, 0, 1));
          hw::store_shared(hw::swizzled(panel, lane / 4 + 8, byte), block.at(first + run, 1, 0),
                           block.at(first + run, 1, 1));
        }
      });
    }
  }

  const Output& output_;
  PanelWriter writer_;
  int first_row_;
  std::uint32_t held_[runs][2] = {};  // pairs from the upper and lower row of each run of 8 columns
  hw::tma::Corner corner_ = {};       // of this warp's rows, in C
  int held_runs_ = 0;                 // those that reach into C
  int sent_runs_ = 0;
};

}  // namespace andesite::detail::gemm::hopper
