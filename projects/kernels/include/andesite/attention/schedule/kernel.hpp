// One workgroup lists the works of a call, in three passes over its tiles: it adds up their steps,
// counts the works of each length, and writes them. The order of the list may differ from run to
// run, but how each tile is split does not, and so neither does any result.
#pragma once

#include <cstdint>

#include "andesite/attention/schedule/arguments.hpp"
#include "andesite/attention/schedule/spec.hpp"
#include "andesite/device/atomics.hpp"
#include "andesite/device/early_start.hpp"
#include "andesite/device/late_arguments.hpp"
#include "andesite/device/workgroup.hpp"

namespace andesite::detail::attention::schedule {

// In LDS.
struct Tally {
  static constexpr unsigned ranks = 32;

  // In halves: Hopper adds 64 bits in LDS by a loop, which every other thread makes start again.
  std::uint32_t low_steps;
  std::uint32_t high_steps;
  std::uint32_t slots;
  std::uint32_t split_tiles;
  std::uint32_t most_split_rows;
  std::uint32_t works[ranks];
  std::uint32_t next_work[ranks];

  // The longer, the lower.
  ANDESITE_DEVICE static unsigned rank_of(std::uint32_t steps) {
    const auto exponent = __builtin_bit_cast(std::uint32_t, static_cast<float>(steps + 1)) >> 23;
    return ranks - 1 - (exponent - 127);
  }
};

template <class T>
ANDESITE_DEVICE T take(T& counter, std::uint32_t count) {
  return device::atomic_add<device::Scope::workgroup>(&counter, count);
}

ANDESITE_DEVICE void list_parts(const Arguments& arguments, Work work, std::uint32_t parts,
                                std::uint32_t first_work, Tally& tally) {
  if (parts > 1) {
    // The slots run out only if the caller's offsets make requests overlap.
    const std::uint32_t first_slot = take(tally.slots, parts * work.rows);
    if (std::uint64_t{first_slot} + parts * work.rows <= arguments.slots) {
      work.first_slot = first_slot;
      arguments.schedule.split_tiles[take(tally.split_tiles, 1)] = {
          work.first_token, work.first_row, work.rows, parts, first_slot};
      device::atomic_max<device::Scope::workgroup>(&tally.most_split_rows, work.rows);
    }
  }
  const std::uint32_t share = work.end_step / parts;
  const std::uint32_t longer = work.end_step % parts;
#pragma unroll 1
  for (std::uint32_t part = 0; part < parts; ++part) {
    work.end_step = work.first_step + share + (part < longer ? 1 : 0);
    arguments.schedule.works[first_work + part] = work;
    work.first_step = work.end_step;
    if (work.first_slot != Work::whole) work.first_slot += work.rows;
  }
}

template <Spec spec>
struct Kernel {
  using Arguments = schedule::Arguments;

  static constexpr int threads = workgroup_threads;

  ANDESITE_DEVICE static void run(const Arguments& given) {
    auto& tally = *reinterpret_cast<Tally*>(device::lds<sizeof(Tally)>());
    const unsigned thread = device::thread_index();
    if (thread < sizeof(Tally) / 4) reinterpret_cast<std::uint32_t*>(&tally)[thread] = 0;
    device::wait_for_earlier_kernel();
    device::barrier();

    const std::uint32_t numbers = given.tile_numbers;
    Work tile;
#pragma unroll 1
    for (int pass = add_steps; pass <= write_works; ++pass) {
#pragma unroll 1
      for (std::uint32_t index = thread; index < numbers; index += threads) {
        const Arguments& arguments = device::from_here(given);
        // Under a causal mask, a request's last tile is its longest.
        if (pass == add_steps || numbers > threads) tile = arguments.tile(numbers - 1 - index);
        if (tile.rows != 0) visit(arguments, pass, tile, tally);
      }
      device::barrier();
      if (pass == count_works) {
        if (thread < Tally::ranks) tally.next_work[thread] = works_before(tally, thread);
        device::barrier();
      }
    }
    if (thread == 0) {
      *given.schedule.counts = {.works = tally.next_work[Tally::ranks - 1],
                                .split_tiles = tally.split_tiles,
                                .most_split_rows = tally.most_split_rows};
    }
  }

 private:
  static constexpr int add_steps = 0;
  static constexpr int count_works = 1;
  static constexpr int write_works = 2;

  ANDESITE_DEVICE static void visit(const Arguments& arguments, int pass, const Work& tile,
                                    Tally& tally) {
    if (pass == add_steps) {
      if (take(tally.low_steps, tile.end_step) > ~tile.end_step) take(tally.high_steps, 1);
      return;
    }
    const std::uint64_t all_steps = std::uint64_t{tally.high_steps} << 32 | tally.low_steps;
    const std::uint32_t parts = arguments.parts_of(tile.end_step, all_steps);
    const unsigned rank = Tally::rank_of(tile.end_step / parts);
    if (pass == count_works) {
      take(tally.works[rank], parts);
    } else {
      list_parts(arguments, tile, parts, take(tally.next_work[rank], parts), tally);
    }
  }

  ANDESITE_DEVICE static std::uint32_t works_before(const Tally& tally, unsigned rank) {
    std::uint32_t works = 0;
#pragma unroll 8
    for (unsigned lower = 0; lower < Tally::ranks; ++lower)
      works += lower < rank ? tally.works[lower] : 0;
    return works;
  }
};

}  // namespace andesite::detail::attention::schedule
