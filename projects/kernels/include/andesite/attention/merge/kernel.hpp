// Merges the parts of split tiles, in a fixed order. A wave takes one row at a time. Its lanes form
// teams, each with a lane for every run of the head, and the teams share out the parts.
#pragma once

#include <cstddef>
#include <cstdint>

#include "andesite/attention/merge/arguments.hpp"
#include "andesite/attention/merge/spec.hpp"
#include "andesite/attention/softmax.hpp"
#include "andesite/device/constant_memory.hpp"
#include "andesite/device/early_start.hpp"
#include "andesite/device/late_arguments.hpp"

namespace andesite::detail::attention::merge {

// One run of a row, over some of its keys.
struct Partial {
  Softmax softmax{minus_infinity, 0};
  Floats sums{};

  ANDESITE_DEVICE void add(const Partial& other) {
    const float peak = larger(softmax.peak, other.softmax.peak);
    const float own_share = weight_of(softmax.peak, offset_for(peak));
    const float other_share = weight_of(other.softmax.peak, offset_for(peak));
    softmax = {peak, softmax.sum * own_share + other.softmax.sum * other_share};
#pragma unroll
    for (int index = 0; index < run_length; ++index) {
      sums.at[index] = sums.at[index] * own_share + other.sums.at[index] * other_share;
    }
  }

  [[nodiscard]] ANDESITE_DEVICE Partial exchanged(unsigned bits) const {
    Partial other{{exchange(softmax.peak, bits), exchange(softmax.sum, bits)}};
#pragma unroll
    for (int index = 0; index < run_length; ++index)
      other.sums.at[index] = exchange(sums.at[index], bits);
    return other;
  }
};

ANDESITE_DEVICE void merge_row(const Arguments& arguments, const SplitTile& tile,
                               std::uint32_t cache_head, std::uint32_t row) {
  const auto& [out, lse, sinks, slots, group] = arguments.result;
  const unsigned team_lanes = 1U << arguments.team_shift;
  const unsigned team = device::lane_index() >> arguments.team_shift;
  const unsigned element = (device::lane_index() & (team_lanes - 1)) * run_length;
  const bool has_run = element < arguments.v_dim;

  Partial merged;
#pragma unroll 4
  for (std::uint32_t part = team; has_run && part < tile.parts;
       part += device::wave_size >> arguments.team_shift) {
    const std::uint64_t slot = slots.index(cache_head, tile.first_slot + part * tile.rows + row);
    const auto* sums =
        reinterpret_cast<const std::byte*>(slots.sums + slot * arguments.v_dim + element);
    merged.add({slots.softmaxes[slot], load_floats(sums, sums + sizeof(Chunk))});
  }
#pragma unroll 1
  for (unsigned bit = team_lanes; bit < device::wave_size; bit *= 2)
    merged.add(merged.exchanged(bit));
  if (team != 0 || !has_run) return;

  const auto [index, head] = query_of(tile.first_row + row, cache_head, group);
  const RowEnd end = end_row(merged.softmax, sinks, head);
#pragma unroll
  for (float& sum : merged.sums.at) sum *= end.factor;
  store_floats(out.at(tile.first_token + index, head) + element * out.stride, out.stride, out.type,
               arguments.is_aligned, merged.sums);
  if (element == 0 && lse.data != nullptr)
    device::store(lse.at(tile.first_token + index, head), end.lse);
}

template <Spec spec>
struct Kernel {
  using Arguments = merge::Arguments;

  static constexpr int threads = workgroup_threads;

  ANDESITE_DEVICE static void run(const Arguments& arguments) {
    constexpr unsigned waves = threads / device::wave_size;
    device::wait_for_earlier_kernel();
    const Counts counts = device::constant(arguments.schedule.counts);
    const std::uint32_t rows =
        counts.split_tiles * arguments.cache_heads.value * counts.most_split_rows;
#pragma unroll 1
    for (std::uint32_t number =
             device::workgroup_x() * waves + device::uniform(device::wave_index());
         number < rows; number += arguments.workgroups * waves) {
      const std::uint32_t rest = arguments.cache_heads.quotient(number);
      const SplitTile tile =
          device::constant(arguments.schedule.split_tiles + rest % counts.split_tiles);
      const std::uint32_t row = rest / counts.split_tiles;
      if (row < tile.rows)
        merge_row(device::from_here(arguments), tile, number - rest * arguments.cache_heads.value,
                  row);
    }
  }
};

}  // namespace andesite::detail::attention::merge
