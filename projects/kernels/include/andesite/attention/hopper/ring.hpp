// A ring of slots in shared memory, which one warp fills and others read. Each slot has two
// mbarriers: `full` completes when its bytes have landed, and `empty` when every reader is done.
#pragma once

#include <cstdint>

#include "andesite/attention/hopper/geometry.hpp"
#include "andesite/device/entry.hpp"
#include "andesite/device/hopper/mbarrier.hpp"
#include "andesite/device/hopper/shared_memory.hpp"
#include "andesite/device/hopper/warp_group.hpp"

namespace andesite::detail::attention::hopper {

namespace hw = device::hopper;

// Each thread has its own copy, which is its place in the ring.
template <RingLayout layout>
class Ring {
 public:
  ANDESITE_DEVICE explicit Ring(hw::SharedAddress shared) : shared_(shared) {}

  // Every lane of the writer arrives at `full`, and one lane of each reader at `empty`.
  ANDESITE_DEVICE void initialize(int reader_warps) const {
    for (Ring ring(shared_); ring.turn_ < slots; ring.advance()) {
      ring.full().initialize(warp_lanes);
      ring.empty().initialize(reader_warps);
    }
  }

  ANDESITE_DEVICE hw::SharedAddress slot() const { return shared_ + offset + index() * slot_bytes; }
  ANDESITE_DEVICE hw::Mbarrier full() const {
    return {shared_ + barrier_offset + index() * 2 * mbarrier_bytes};
  }

  ANDESITE_DEVICE void advance() { turn_ = (turn_ + 1) % (2 * slots); }

  ANDESITE_DEVICE Ring previous() const {
    Ring ring = *this;
    ring.turn_ = (turn_ + 2 * slots - 1) % (2 * slots);
    return ring;
  }

  ANDESITE_DEVICE void await_empty() const { empty().wait(lap() ^ 1); }
  ANDESITE_DEVICE void await_full() const { full().wait(lap()); }

  // The writer passes the slot on as it is.
  ANDESITE_DEVICE void deliver_unfilled() {
    await_empty();
    full().arrive();
    advance();
  }

  // This warp has finished reading the slot.
  ANDESITE_DEVICE void release() const {
    if (hw::elect_one_lane()) empty().arrive();
  }

 private:
  static constexpr std::uint32_t slots = layout.slots;
  static constexpr int slot_bytes = layout.slot_bytes;
  static constexpr int offset = layout.offset;
  static constexpr int barrier_offset = layout.barrier_offset;

  ANDESITE_DEVICE std::uint32_t index() const { return turn_ % slots; }
  ANDESITE_DEVICE std::uint32_t lap() const { return turn_ / slots; }
  ANDESITE_DEVICE hw::Mbarrier empty() const { return {full().address + mbarrier_bytes}; }

  hw::SharedAddress shared_;
  std::uint32_t turn_ = 0;  // it counts through two laps, the two phases of the barriers
};

template <Geometry geometry>
struct Rings {
  Ring<geometry.job_ring()> jobs;
  Ring<geometry.q_ring()> q;
  Ring<geometry.k_ring()> k;
  Ring<geometry.v_ring()> v;
  hw::Mbarrier demand;  // the loader of K arrives here when it will soon need another job

  ANDESITE_DEVICE explicit Rings(hw::SharedAddress shared)
      : jobs(shared), q(shared), k(shared), v(shared), demand{shared + demand_offset} {}

  ANDESITE_DEVICE void initialize() const {
    jobs.initialize(loader_warps + consumer_warps);
    q.initialize(consumer_warps);
    k.initialize(consumer_warps);
    v.initialize(consumer_warps);
    demand.initialize(1);
  }

 private:
  static constexpr int demand_offset = geometry.demand_offset();
  static constexpr int consumer_warps = geometry.consumer_warps();
};

}  // namespace andesite::detail::attention::hopper
