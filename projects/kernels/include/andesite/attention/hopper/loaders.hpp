// The warps that fill the rings of Q, K and V. A key that the job does not see, or whose page is
// outside the pool, arrives as zeros, and its entry of the page table is read only if it is seen.
#pragma once

#include <cstddef>
#include <cstdint>

#include "andesite/attention/hopper/arguments.hpp"
#include "andesite/attention/hopper/gather.hpp"
#include "andesite/attention/hopper/geometry.hpp"
#include "andesite/attention/hopper/jobs.hpp"
#include "andesite/attention/hopper/ring.hpp"
#include "andesite/device/entry.hpp"
#include "andesite/device/hopper/tma_windows.hpp"
#include "andesite/device/lanes.hpp"

namespace andesite::detail::attention::hopper {

// Of K or of V.
template <Block block>
class CacheLoader {
 public:
  ANDESITE_DEVICE CacheLoader(const Arguments& arguments, const CacheTensor& tensor,
                              const runtime::TensorMap& map, hw::SharedAddress addresses)
      : arguments_(arguments), tensor_(tensor), map_(map), addresses_(addresses) {
    if (arguments.box_keys != 0 && hw::elect_one_lane()) hw::tma::prefetch_map(&map);
  }

  ANDESITE_DEVICE void load(auto& ring, const Job& job, std::uint32_t step) const {
    const std::uint32_t first_key = job.work.first_key(step, step_keys);
    if (arguments_.box_keys != 0 && sees_only_whole_boxes(job.work.seen, first_key)) {
      load_boxes(ring, job, first_key);
    } else {
      load_rows(ring, job, first_key);
    }
    ring.advance();
  }

 private:
  static constexpr std::uint32_t step_keys = block.rows;
  static constexpr std::uint32_t no_page = ~std::uint32_t{0};

  struct Place {
    std::uint32_t page;
    std::uint32_t token;
  };

  ANDESITE_DEVICE Place place_of(const Work& work, std::uint32_t key) const {
    const Divisor& page_size = arguments_.cache.page_size;
    const std::uint32_t entry = page_size.quotient(key);
    const std::int32_t* entries = arguments_.page_indices + work.first_entry;
    return {work.seen.includes(key) ? static_cast<std::uint32_t>(entries[entry]) : no_page,
            key - entry * page_size.value};
  }

  ANDESITE_DEVICE void load_rows(const auto& ring, const Job& job, std::uint32_t first_key) const {
    constexpr int turns = step_keys / warp_lanes;
    const auto row_of = [](int turn) { return turn * warp_lanes + hw::lane_index(); };
    Place places[turns];
#pragma unroll
    for (int turn = 0; turn < turns; ++turn) {
      places[turn] = place_of(job.work, first_key + row_of(turn));
    }
    Gather<block> gather(addresses_);
#pragma unroll
    for (int turn = 0; turn < turns; ++turn) {
      const auto [page, token] = places[turn];
      gather.locate(row_of(turn), tensor_.at(page, job.head) + token * tensor_.token.stride,
                    page < arguments_.cache.pages);
    }
    gather.fill(ring, tensor_.dim);
  }

  // TMA would also fetch the rest of a box that is seen in part, and that may hold NaNs.
  ANDESITE_DEVICE bool sees_only_whole_boxes(const KeyRange& seen, std::uint32_t first_key) const {
    const auto cuts_a_box = [&](std::uint32_t edge) {
      return edge - first_key < step_keys && (edge & (arguments_.box_keys - 1)) != 0;
    };
    return !cuts_a_box(seen.sink_end) && !cuts_a_box(seen.first) && !cuts_a_box(seen.end);
  }

  // A lane looks up each box. TMA itself holds the page against the size of the pool.
  ANDESITE_DEVICE void load_boxes(const auto& ring, const Job& job, std::uint32_t first_key) const {
    constexpr int panels = block.panels();
    constexpr int panel_bytes = block.panel_bytes();
    const std::uint32_t box_keys = arguments_.box_keys;
    const Place own = place_of(job.work, first_key + hw::lane_index() * box_keys % step_keys);
    const int head = static_cast<int>(device::read_lane(job.head, 0));
    ring.await_empty();
    if (hw::elect_one_lane()) {
      ring.full().arrive_and_expect(panels * panel_bytes);
    } else {
      ring.full().arrive();
    }
#pragma unroll 2
    for (std::uint32_t box = 0; box * box_keys < step_keys; ++box) {
      const auto page = static_cast<int>(device::read_lane(own.page, box));
      const auto token = static_cast<int>(device::read_lane(own.token, box));
      if (!hw::elect_one_lane()) continue;
#pragma unroll
      for (int panel = 0; panel < panels; ++panel) {
        hw::tma::load(ring.slot() + panel * panel_bytes + box * box_keys * line_bytes, &map_,
                      hw::tma::Corner5{{panel * line_elements, token, head, page, 0}}, ring.full());
      }
    }
  }

  const Arguments& arguments_;
  const CacheTensor& tensor_;
  const runtime::TensorMap& map_;
  hw::SharedAddress addresses_;
};

ANDESITE_DEVICE RowNote note_of(const Arguments& arguments, const Job& job, std::uint32_t row,
                                Query query) {
  const ResultArguments& result = arguments.result;
  std::byte* results =
      job.is_split() ? reinterpret_cast<std::byte*>(
                           result.slots.sums + job.slot_of(arguments, row) * arguments.cache.v.dim)
                     : result.out.at(job.work.first_token + query.index, query.head);
  const KeyRange keys = job.seen_by(arguments, query);
  return {row < job.work.rows ? results : nullptr, keys.first, lesser(keys.end, job.work.seen.end)};
}

// The consumers multiply a step's keys together with the values of the step before. So the values
// start with a slot that holds nothing, and the queries and the keys end with one.

template <Geometry geometry>
ANDESITE_DEVICE void load_queries(const Arguments& arguments, Rings<geometry> rings,
                                  hw::SharedAddress shared) {
  constexpr int addresses = geometry.q_addresses_offset();
  for_each_job(rings.jobs, [&](Letter letter) {
    Gather<geometry.q> gather(shared + addresses);
#pragma unroll 1
    for (std::uint32_t row = hw::lane_index(); row < geometry.q.rows; row += warp_lanes) {
      const Job job = letter.job();
      const Query query = job.query_at(arguments, row);
      gather.locate(row, arguments.q.at(job.work.first_token + query.index, query.head),
                    row < job.work.rows);
      letter.post(row, note_of(arguments, job, row, query));
    }
    gather.fill(rings.q, arguments.cache.k.dim);
    rings.q.advance();
  });
  rings.q.deliver_unfilled();
}

template <Geometry geometry>
ANDESITE_DEVICE void load_keys(const Arguments& arguments, Rings<geometry> rings,
                               hw::SharedAddress shared) {
  // The time of this many steps hides the drawing of a job, and the fetching of its queries.
  constexpr std::uint32_t notice_steps = 2;
  constexpr int addresses = geometry.k_addresses_offset();
  const CacheLoader<geometry.k> loader(arguments, arguments.cache.k, arguments.k_map,
                                       shared + addresses);
  for_each_job(rings.jobs, [&](Letter letter) {
    const Work work = letter.job().work;
    const std::uint32_t notice =
        work.end_step - lesser(notice_steps, work.end_step - work.first_step);
#pragma unroll 1
    for (std::uint32_t step = work.first_step; step < work.end_step; ++step) {
      if (step == notice && hw::lane_index() == 0) rings.demand.arrive();
      loader.load(rings.k, letter.job(), step);
    }
  });
  rings.k.deliver_unfilled();
}

template <Geometry geometry>
ANDESITE_DEVICE void load_values(const Arguments& arguments, Rings<geometry> rings,
                                 hw::SharedAddress shared) {
  constexpr int addresses = geometry.v_addresses_offset();
  const CacheLoader<geometry.v> loader(arguments, arguments.cache.v, arguments.v_map,
                                       shared + addresses);
  rings.v.deliver_unfilled();
  for_each_job(rings.jobs, [&](Letter letter) {
    const Work work = letter.job().work;
#pragma unroll 1
    for (std::uint32_t step = work.first_step; step < work.end_step; ++step) {
      loader.load(rings.v, letter.job(), step);
    }
  });
}

}  // namespace andesite::detail::attention::hopper
