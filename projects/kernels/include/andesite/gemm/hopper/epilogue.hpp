// Takes a warp's 16 rows of accumulators to C, in the way that the arguments name.
//
// All multiprocessors finish a tile at about the same moment, and if each then waited for its
// stores, the tensor cores would stand idle. So 16-bit results are only scaled and rounded, which
// frees the accumulators at the cost of half as many registers again, and leave a panel at a time
// while the next tile is multiplied. Without the registers for that, or a next tile, results leave
// at once.
//
// Scales, a bias and operations without a tensor are applied in the registers. Any other epilogue
// is left to the Finisher, for which a panel deals out runs.
#pragma once

#include <cstdint>
#include <type_traits>

#include "andesite/device/entry.hpp"
#include "andesite/device/hopper/shared_memory.hpp"
#include "andesite/device/hopper/warp_group.hpp"
#include "andesite/device/hopper/wgmma.hpp"
#include "andesite/device/numbers.hpp"
#include "andesite/gemm/epilogue/finisher.hpp"
#include "andesite/gemm/hopper/arguments.hpp"
#include "andesite/gemm/hopper/factors.hpp"
#include "andesite/gemm/hopper/geometry.hpp"
#include "andesite/gemm/hopper/panel_writer.hpp"
#include "andesite/gemm/hopper/scheduler.hpp"

namespace andesite::detail::gemm::hopper {

// The `work` of these functions starts at the warp's own row and column. Only Finish::general and
// Output::has_uneven_rows ask `Rows` where a row lies.
template <Geometry geometry, class Sum, class Rows>
class StoreEpilogue {
 public:
  using Block = hw::wgmma::Accumulator<geometry.block_columns, Sum>;

  ANDESITE_DEVICE StoreEpilogue(const Output& output, hw::SharedAddress shared, int warp, Rows rows)
      : output_(output),
        rows_(rows),
        writer_(output, shared + output_offset, warp, rows),
        factors_(output, shared) {}

  // Takes over a block, whose corner in its tile is given, and leaves its values undefined.
  // The block before it must have been flushed.
  ANDESITE_DEVICE void accept(Block& block, const Work& work, int tile_row, int tile_column) {
    region_ = region_of(work);
    if (work.finishes() && output_.finish != Finish::general) {
      finish_in_place(block, work.turn == Turn::last, tile_row, tile_column);
      return;
    }
    if (work.steps == 0) {
      clear(work);
    } else {
      deal_out(block, work.slot);
    }
    forget_held();
  }

  // Sends one of the panels that are held, if there is one.
  ANDESITE_DEVICE void make_progress() {
    if (can_hold && is_holding()) write_held_panel();
  }

  ANDESITE_DEVICE void flush() {
    if constexpr (can_hold) write_all_held();
  }

  ANDESITE_DEVICE void finish() const { writer_.finish(); }

 private:
  using Pair = device::Vector<Sum, 2>;

  static constexpr int runs = geometry.block_columns / run_length;
  static constexpr int narrow_panel_runs = panel_columns<std::uint16_t> / run_length;
  static constexpr int wide_panel_runs = panel_columns<Sum> / run_length;
  static constexpr int output_offset = geometry.output_offset();
  static constexpr int patch_rows = geometry.patch().m;
  static constexpr int patch_columns = geometry.patch().n;
  static constexpr bool can_hold = geometry.accumulators() + 2 * runs <= max_result_registers;

  // A block of integers keeps the bits of floats once it has been converted.
  ANDESITE_DEVICE static float real(Sum bits) { return __builtin_bit_cast(float, bits); }

  ANDESITE_DEVICE Region region_of(const Work& work) const {
    return {work.row, work.column, work.batch, work.row_end,
            min(work.column + geometry.block_columns, static_cast<int>(output_.general.columns))};
  }

  // Those that reach into C.
  ANDESITE_DEVICE int live_runs() const {
    return region_.row < region_.row_end
               ? (region_.column_end - region_.column + run_length - 1) / run_length
               : 0;
  }

  // For the rows after the last group.
  ANDESITE_DEVICE void clear(const Work& work) const {
    const Finisher<Sum> finisher(output_.general, 0);
#pragma unroll 1
    for (int first = 0; first < warp_rows * runs; first += warp_lanes) {
      const int index = first + hw::lane_index();
      finisher.clear(work.row + index / runs, work.column + index % runs * run_length);
    }
  }

  // Registers cannot be indexed at run time, so each panel gets a branch of its own.
  ANDESITE_DEVICE static void fill_wide_panel(hw::SharedAddress panel, Block& block,
                                              int first_run) {
    const int lane = hw::lane_index();
#pragma unroll
    for (int first = 0; first < runs; first += wide_panel_runs) {
      if (first != first_run) continue;
#pragma unroll
      for (int run = first; run < first + wide_panel_runs && run < runs; ++run) {
#pragma unroll
        for (int lower = 0; lower < 2; ++lower) {
          hw::store_shared(
              hw::swizzled(panel, lane / 4 + 8 * lower, (run - first) * 32 + lane % 4 * 8),
              Pair{block.at(run, lower, 0), block.at(run, lower, 1)});
        }
      }
    }
  }

  // Takes the sums through a panel, to a slot or else to the Finisher.
  ANDESITE_DEVICE void deal_out(Block& block, int slot) const {
    const hw::SharedAddress panel = writer_.borrow();
#pragma unroll 1
    for (int first = 0; first < live_runs(); first += wide_panel_runs) {
      fill_wide_panel(panel, block, first);
      hw::sync_warp();
      const int column = region_.column + first * run_length;
      if (slot == Work::whole) {
        finish_runs(panel, column);
      } else {
        leave_partials(panel, column, slot);
      }
      hw::sync_warp();
    }
  }

  ANDESITE_DEVICE void leave_partials(hw::SharedAddress panel, int first_column, int slot) const {
    constexpr int line_chunks = line_bytes / sizeof(device::Chunk);
    constexpr int chunk_sums = sizeof(device::Chunk) / sizeof(Sum);
    const Partials& partials = output_.partials;
    const int top = hw::lane_index() / line_chunks;
    const int across = hw::lane_index() % line_chunks;
    const int column = first_column + across * chunk_sums;
    // The slot gets whole runs.
    const bool is_live = column / run_length * run_length < region_.column_end;
    std::byte* first =
        partials.data + sizeof(Sum) * partials.element(slot, region_.row % patch_rows + top,
                                                       column % patch_columns);
#pragma unroll
    for (int down = 0; down < warp_rows; down += warp_lanes / line_chunks) {
      const auto chunk =
          hw::load_shared<device::Chunk>(hw::swizzled(panel, top + down, across * 16));
      if (is_live && region_.row + top + down < region_.row_end) {
        device::store(first + sizeof(Sum) * down * partials.columns, chunk);
      }
    }
  }

  ANDESITE_DEVICE void finish_runs(hw::SharedAddress panel, int first_column) const {
    using Half = device::Vector<Sum, run_length / 2>;
    const Finisher<Sum, PassThrough, Rows> finisher(output_.general, region_.batch, {}, rows_);
    const int lane = hw::lane_index();
    const int column = first_column + lane % 4 * run_length;
#pragma unroll 1
    for (int upper = 0; upper < warp_rows; upper += 8) {
      const int line = upper + lane / 4;
      if (region_.row + line >= region_.row_end || column >= region_.column_end) continue;
      if (is_dropped(rows_, region_.row + line)) continue;
      const auto left = hw::load_shared<Half>(hw::swizzled(panel, line, lane % 4 * 32));
      const auto right = hw::load_shared<Half>(hw::swizzled(panel, line, lane % 4 * 32 + 16));
      finisher.finish(
          {{left[0], left[1], left[2], left[3], right[0], right[1], right[2], right[3]}},
          region_.row + line, column);
    }
  }

  ANDESITE_DEVICE void finish_in_place(Block& block, bool is_last, int tile_row, int tile_column) {
    const DataType type = output_.general.c.type;
    if (std::is_integral_v<Sum> && type != DataType::i32) {
#pragma unroll
      for (Sum& sum : block.values) sum = __builtin_bit_cast(Sum, static_cast<float>(sum));
    }
    if ((is_last || !can_hold) && can_stream()) [[likely]] {
      stream(block, tile_row, tile_column);
      forget_held();
      return;
    }
    if (factors_.are_used()) {
      factors_.acquire();
      factors_.apply(block, tile_row, tile_column);
      factors_.release();
    }
    if (type == DataType::f16) {
      hold<DataType::f16>(block);
    } else if (type == DataType::bf16) {
      hold<DataType::bf16>(block);
    } else {
      write_words(block);
      forget_held();
    }
    if constexpr (!can_hold) write_all_held();
  }

  ANDESITE_DEVICE bool can_stream() const {
    const DataType type = output_.general.c.type;
    return runs >= narrow_panel_runs && (type == DataType::f16 || type == DataType::bf16) &&
           output_.finish != Finish::operations && writer_.is_mapped(region_);
  }

  // For results that cannot leave during a next tile. The warp's panels are on their way while the
  // runs after them are scaled and rounded.
  ANDESITE_DEVICE void stream(Block& block, int tile_row, int tile_column) {
    constexpr int runs_at_once = output_panels_per_warp * narrow_panel_runs;
    const bool has_factors = factors_.are_used();
    if (has_factors) factors_.acquire();
#pragma unroll
    for (int first = 0; first < runs; first += runs_at_once) {
      if (first >= live_runs()) continue;
      const int end = min(first + runs_at_once, runs);
      if (has_factors) factors_.apply_to_runs(block, tile_row, tile_column, first, end);
      if (output_.general.c.type == DataType::f16) {
        round_runs<DataType::f16>(block, panel_start(first), end);
      } else {
        round_runs<DataType::bf16>(block, panel_start(first), end);
      }
      const auto run_of = [&](int index) { return first + index * narrow_panel_runs; };
      writer_.write_mapped(
          region_, (min(end, live_runs()) - first + narrow_panel_runs - 1) / narrow_panel_runs,
          [&](int index) { return region_.column + panel_start(run_of(index)) * run_length; },
          [&](hw::SharedAddress panel, int index) {
            if (run_of(index) < runs) fill_narrow_panel(panel, run_of(index));
          });
    }
    if (has_factors) factors_.release();
  }

  ANDESITE_DEVICE void write_words(Block& block) {
#pragma unroll 1
    for (int first = 0; first < live_runs(); first += wide_panel_runs) {
      writer_.template write<Sum>(
          region_, region_.column + first * run_length,
          [&](hw::SharedAddress panel) { fill_wide_panel(panel, block, first); });
    }
  }

  template <DataType type>
  ANDESITE_DEVICE void hold(Block& block) {
    sent_runs_ = 0;
    held_runs_ = live_runs();
    round_runs<type>(block, 0, runs);
  }

  // The bounds must be known to the compiler.
  template <DataType type>
  ANDESITE_DEVICE void round_runs(Block& block, int first, int end) {
#pragma unroll
    for (int run = 0; run < runs; ++run) {
      if (run < first || run >= end) continue;
#pragma unroll
      for (int lower = 0; lower < 2; ++lower) {
        held_[run][lower] =
            device::round_pair<type>(real(block.at(run, lower, 0)), real(block.at(run, lower, 1)));
      }
    }
  }

  ANDESITE_DEVICE bool is_holding() const { return sent_runs_ < held_runs_; }

  // Shows the compiler that what came before could use these registers.
  ANDESITE_DEVICE void forget_held() {
    held_runs_ = 0;
#pragma unroll
    for (auto& pairs : held_) pairs[0] = pairs[1] = 0;
  }

  ANDESITE_DEVICE void write_all_held() {
#pragma unroll 1
    while (is_holding()) write_held_panel();
  }

  ANDESITE_DEVICE void write_held_panel() {
    writer_.template write<std::uint16_t>(
        region_, region_.column + panel_start(sent_runs_) * run_length,
        [&](hw::SharedAddress panel) {
#pragma unroll
          for (int first = 0; first < runs; first += narrow_panel_runs) {
            if (first == sent_runs_) fill_narrow_panel(panel, first);
          }
        });
    sent_runs_ += narrow_panel_runs;
  }

  // TMA stores only whole panels, so a last one that would be narrower overlaps the one before it.
  ANDESITE_DEVICE static int panel_start(int first) {
    return runs % narrow_panel_runs == 0 ? first : max(min(first, runs - narrow_panel_runs), 0);
  }

  // `first` must be known to the compiler.
  ANDESITE_DEVICE void fill_narrow_panel(hw::SharedAddress panel, int first) const {
    const int lane = hw::lane_index();
#pragma unroll
    for (int place = 0; place < narrow_panel_runs; place += 2) {
      if (const int run = panel_start(first) + place; run < runs) {
        hw::store_matrices(hw::swizzled(panel, lane % 16, (place + lane / 16) * 16), held_[run][0],
                           held_[run][1], held_[run + 1][0], held_[run + 1][1]);
      }
    }
  }

  const Output& output_;
  Rows rows_;
  PanelWriter<Rows> writer_;
  Factors<geometry> factors_;
  std::uint32_t held_[runs][2] = {};  // pairs from the upper and lower row of each run
  Region region_;
  int held_runs_ = 0;
  int sent_runs_ = 0;
};

}  // namespace andesite::detail::gemm::hopper
