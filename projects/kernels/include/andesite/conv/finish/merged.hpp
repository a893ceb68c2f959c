// Adds the slots of a pass with merged groups, and keeps the blocks that pair a group with itself.
#pragma once

#include <cstddef>
#include <cstdint>

#include "andesite/conv/digit_rows.hpp"
#include "andesite/conv/finish/arguments.hpp"
#include "andesite/gemm/finish/kernel.hpp"

namespace andesite::detail::conv::finish {

// The slots and the schedule are the merged pass's. The output and its rows are the true ones.
ANDESITE_DEVICE void finish_merged_run(const SlotArguments& arguments) {
  constexpr unsigned threads = gemm::finish::workgroup_threads;
  const gemm::finish::Arguments& slots = arguments.slots;
  const std::uint32_t workgroup =
      device::workgroup_y() * gemm::Schedule::grid_width + device::workgroup_x();
  const std::uint32_t tile = workgroup / slots.tile_workgroups();
  const std::uint32_t run = workgroup % slots.tile_workgroups() * threads + device::thread_index();
  const bool is_transposed = arguments.is_transposed;
  const std::uint32_t slot_taps = is_transposed ? slots.partials.columns : slots.partials.rows;
  const unsigned tap = run % slot_taps;
  const unsigned column = run / slot_taps * gemm::run_length;

  const gemm::TilePlace place = slots.schedule[tile];
  const std::uint32_t merged_row =
      (is_transposed ? place.column * slot_taps : place.row * slots.tile_rows) + tap;
  const std::uint32_t channels = arguments.rows.radix.lower[digit_count - 2].value;
  const std::uint32_t member = merged_row / channels % arguments.merged_groups;
  const std::uint32_t row =
      merged_row / channels / arguments.merged_groups * channels + merged_row % channels;
  const auto columns = static_cast<unsigned>(slots.output.columns);

  device::wait_for_earlier_kernel();
  if (tile >= slots.division.shared_tiles || row >= slots.output.rows || column >= columns) return;
  const unsigned count = columns - column < gemm::run_length ? columns - column : gemm::run_length;
  const unsigned merged_column = member * columns + column;
  const std::uint64_t in_slot = is_transposed ? slots.partials.element(0, merged_column, tap)
                                              : slots.partials.element(0, tap, merged_column);
  const std::int64_t stride = (is_transposed ? slot_taps : 1) * std::int64_t{sizeof(float)};
  gemm::Run<float> total{};
#pragma unroll 1
  for (std::uint32_t slot = slots.division.first_slot(tile); slot <= slots.division.last_slot(tile);
       ++slot) {
    const std::uint64_t first = slots.partials.element(slot, 0, 0) + in_slot;
    const gemm::Run<float> sums =
        gemm::load_run<float>({slots.partials.data + first * sizeof(float), stride,
                               static_cast<int>(count), !is_transposed && columns % 4 == 0});
#pragma unroll
    for (int index = 0; index < gemm::run_length; ++index)
      total.values[index] += sums.values[index];
  }
  const std::int64_t group = std::int64_t{place.batch} * arguments.merged_groups + member;
  gemm::Finisher<float, gemm::PassThrough, DigitRows>(slots.output, group, {}, {arguments.rows})
      .finish(total, row, column);
}

}  // namespace andesite::detail::conv::finish
