// The kernels that scan, for any job, and the steps of a plain scan.
#pragma once

#include <cstddef>

#include "andesite/primitives/detail/look_back.hpp"
#include "andesite/primitives/detail/maybe.hpp"
#include "andesite/primitives/detail/scan_plan.hpp"
#include "andesite/primitives/detail/staged_tile.hpp"
#include "andesite/primitives/detail/thread_sums.hpp"

namespace andesite::primitives::detail {

// Made from a job and its size, it has
//
//   input[i]                   item i, as a Sum
//   initial()                  what comes before the first item, if anything
//   adder()                    the operator on sums
//   result(before, through)    what to keep of the sums before an item and through it
//   store(tile, start, valid)  writes a tile of results
//
// and if the job counts, in place of initial(),
//
//   carry(sum)                 a tile's total as a Carry
//   take_counts(carry)         notes the counts before the tile, and gives the rest as a Sum
//   store_no_items()           writes the counts of an empty input
template <class Job>
struct ScanSteps;

template <class Sum, class Input, class Output, class Op>
struct ScanSteps<PlainJob<Sum, Input, Output, Op>> : PlainJob<Sum, Input, Output, Op> {
  using Job = PlainJob<Sum, Input, Output, Op>;

  ANDESITE_DEVICE ScanSteps(const Job& job, std::size_t /*size*/) : Job(job) {}

  ANDESITE_DEVICE Maybe<Sum> initial() const { return Job::initial; }
  ANDESITE_DEVICE Op& adder() { return this->op; }
  ANDESITE_DEVICE Sum result(const Sum& before, const Sum& through) const {
    return this->exclusive ? before : through;
  }

  template <class Tile>
  ANDESITE_DEVICE void store(const Tile& tile, std::size_t start, unsigned valid) {
    tile.store(this->output, start, valid);
  }
};

// Lies in LDS. A tile is first summed, and finished once the sum before it is known.
template <class Sum, class Config>
struct TileScan {
  using Sums = typename ThreadSums<Sum, Config::block_size>::Result;

  StagedTile<Sum, Config> tile;
  ThreadSums<Sum, Config::block_size> thread_sums;

  template <class Steps>
  ANDESITE_DEVICE Sums sum(Steps& steps, std::size_t start, unsigned valid) {
    tile.load(steps.input, start, valid);
    device::barrier_after_copies();
    const Sum own =
        tile.template fold<Sum>(tile.own_items(valid), steps.adder(),
                                [](unsigned /*position*/, const Sum& item) { return item; });
    return thread_sums.scan(own, ceil_div(valid, Config::items_per_thread), steps.adder());
  }

  template <class Steps>
  ANDESITE_DEVICE void finish(Steps& steps, std::size_t start, unsigned valid,
                              const Maybe<Sum>& before_tile, const Sums& sums) {
    const unsigned count = tile.own_items(valid);
    Maybe<Sum> before = before_tile;
    if (sums.before.present) before = {after(before_tile, sums.before.value, steps.adder()), true};
    tile.update_each(count, [&](unsigned position, Sum& item) {
      const Sum through = position != 0 || before.present
                              ? static_cast<Sum>(steps.adder()(before.value, item))
                              : item;
      item = steps.result(before.value, through);
      before.value = through;
    });
    device::barrier_before_copies();
    steps.store(tile, start, valid);
  }
};

template <class Config, class Job>
ANDESITE_DEVICE void run(Scan<Config, Job> /*tag*/,
                         const typename Scan<Config, Job>::Arguments& arguments) {
  using Sum = typename Job::Sum;
  struct Shared {
    TileScan<Sum, Config> scan;
    LookBack<typename Job::Carry> look_back;
  };
  const std::size_t size = arguments.size;
  ScanSteps<Job> steps(arguments.job, size);
  StagedTile<Sum, Config>::prefetch_first(steps.input, arguments.state.tile_items, size);
  device::wait_for_earlier_kernel();
  if constexpr (Job::counts) {
    if (size == 0) return steps.store_no_items();
  }
  Shared& shared = staged_lds<Shared>();
  const auto [tile, start, valid, is_last] =
      shared.look_back.take_tile(arguments.state, size, tile_items<Config>);
  shared.scan.tile.prefetch_after(steps.input, start, size);
  const auto sums = shared.scan.sum(steps, start, valid);

  Maybe<Sum> before;
  if constexpr (Job::counts) {
    shared.look_back.start(arguments.state, tile, is_last, {}, steps.carry(sums.total),
                           steps.adder());
    before = {steps.take_counts(shared.look_back.finish()), tile != 0};
  } else {
    const Maybe<Sum> initial = steps.initial();
    shared.look_back.start(arguments.state, tile, is_last, initial, sums.total, steps.adder());
    before = {shared.look_back.finish(), tile != 0 || initial.present};
  }
  shared.scan.finish(steps, start, valid, before, sums);
}

template <class Config, class Job, class Offsets>
ANDESITE_DEVICE void run(SegmentedScan<Config, Job, Offsets> /*tag*/,
                         const typename SegmentedScan<Config, Job, Offsets>::Arguments& arguments) {
  using Sum = typename Job::Sum;
  auto& scan = staged_lds<TileScan<Sum, Config>>();
  ScanSteps<Job> steps(arguments.job, 0);
  SegmentList<Offsets> segments = arguments.segments;
  for (std::size_t segment = device::workgroup_x(); segment < segments.count;
       segment += arguments.workgroups) {
    const value_of<Offsets> begin = segments.begins[segment];
    const std::size_t end = larger(begin, segments.ends[segment]);
    Maybe<Sum> before = steps.initial();
    for (std::size_t start = begin; start != end;) {
      const auto valid = static_cast<unsigned>(smaller(end - start, tile_items<Config>));
      const auto sums = scan.sum(steps, start, valid);
      scan.finish(steps, start, valid, before, sums);
      before = {after(before, sums.total, steps.adder()), true};
      start += valid;
      device::barrier();
    }
  }
}

}  // namespace andesite::primitives::detail
