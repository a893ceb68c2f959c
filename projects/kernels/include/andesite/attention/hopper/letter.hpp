// What the warps of a workgroup are told of a job. It lies in shared memory, where each reads what
// it needs when it needs it.
#pragma once

#include <cstddef>
#include <cstdint>

#include "andesite/attention/hopper/arguments.hpp"
#include "andesite/attention/hopper/geometry.hpp"
#include "andesite/device/entry.hpp"
#include "andesite/device/hopper/shared_memory.hpp"

namespace andesite::detail::attention::hopper {

namespace hw = device::hopper;

// A work, for one head of the cache. It has at least one step.
struct Job {
  Work work{};
  std::uint32_t head = 0;
  // In the steps of this range every row sees every key, and `only_scales` holds.
  std::uint32_t first_plain_step = 0;
  std::uint32_t plain_steps = 0;
  std::uint32_t is_end = 0;

  ANDESITE_DEVICE bool is_split() const { return work.first_slot != Work::whole; }

  // `row` counts from the tile's first. One past the tile's end stands for its last.
  ANDESITE_DEVICE Query query_at(const Arguments& arguments, std::uint32_t row) const {
    return query_of(work.first_row + lesser(row, work.rows - 1), head, arguments.result.group);
  }

  ANDESITE_DEVICE KeyRange seen_by(const Arguments& arguments, Query query) const {
    return arguments.window.seen_by(query.index, query.index, work.queries, work.keys);
  }

  ANDESITE_DEVICE std::uint64_t slot_of(const Arguments& arguments, std::uint32_t row) const {
    return arguments.result.slots.index(head, work.first_slot + row);
  }
};

// The loader of Q works these out, because every instruction of a consumer delays the tensor cores.
// They are delivered with the queries.
struct alignas(16) RowNote {
  std::byte* results = nullptr;  // in the output or in a slot; null past the tile's end
  std::uint32_t first_key = 0;   // of the row's window
  std::uint32_t end_key = 0;
};

struct Letter {
  hw::SharedAddress address;

  static_assert(sizeof(Job) == job_bytes && sizeof(RowNote) == row_note_bytes);

  ANDESITE_DEVICE Job job() const { return hw::load_shared<Job>(address); }
  ANDESITE_DEVICE void post(const Job& job) const { hw::store_shared(address, job); }

  ANDESITE_DEVICE RowNote note(std::uint32_t row) const {
    return hw::load_shared<RowNote>(address + job_bytes + row * row_note_bytes);
  }
  ANDESITE_DEVICE void post(std::uint32_t row, const RowNote& note) const {
    hw::store_shared(address + job_bytes + row * row_note_bytes, note);
  }
};

// Is a logit a score times a positive number? Then the greatest score has the greatest logit.
ANDESITE_DEVICE bool only_scales(const Arguments& arguments) {
  return arguments.scale > 0 && arguments.soft_cap == 0;
}

}  // namespace andesite::detail::attention::hopper
