// The ring of stages between the producer and the consumers. Each stage has two mbarriers: `full`
// completes when its bytes have landed, and `empty` when every consumer warp has read it. With
// multicast a producer writes into its neighbours' stages too, so `empty` counts the whole cluster.
#pragma once

#include <cstdint>

#include "andesite/device/entry.hpp"
#include "andesite/device/hopper/mbarrier.hpp"
#include "andesite/device/hopper/shared_memory.hpp"
#include "andesite/device/hopper/warp_group.hpp"
#include "andesite/gemm/hopper/geometry.hpp"

namespace andesite::detail::gemm::hopper {

namespace hw = device::hopper;

struct Stage {
  hw::SharedAddress a;
  hw::SharedAddress b;
  hw::Mbarrier full;
  hw::Mbarrier empty;
};

// Each thread has its own copy, which is its place in the ring. That place carries over from one
// tile to the next, so the producer loads the next tile while the consumers store this one.
template <Geometry geometry>
class Pipeline {
 public:
  ANDESITE_DEVICE explicit Pipeline(hw::SharedAddress shared) : shared_(shared) {}

  // Called by one lane, before the cluster publishes its barriers.
  ANDESITE_DEVICE void initialize() const {
    for (int index = 0; index < stages; ++index) {
      stage(index).full.initialize(1);
      stage(index).empty.initialize(readers);
    }
  }

  // Producer: waits for the next stage to be free, and stays at it.
  ANDESITE_DEVICE void await_empty() const { stage(index_).empty.wait(lap_ ^ 1); }

  // Producer: takes that stage, and has one lane call `send` with it, which must have `bytes` sent
  // there. The whole warp calls this. That keeps its loop in uniform registers, the only ones that
  // TMA's instructions read.
  ANDESITE_DEVICE void fill(int bytes, auto send) {
    const Stage next = stage(index_);
    next.empty.wait(lap_ ^ 1);
    if (hw::elect_one_lane()) {
      next.full.arrive_and_expect(bytes);
      send(next);
    }
    advance();
  }

  // Producer: keeps this workgroup's shared memory alive until its neighbours have stopped
  // arriving at the barriers in it.
  ANDESITE_DEVICE void drain() {
    if constexpr (cluster_size > 1) {
#pragma unroll 1
      for (int count = 0; count < stages; ++count) {
        stage(index_).empty.wait(lap_ ^ 1);
        advance();
      }
    }
  }

  // Consumer: waits for the next stage to be filled, and stays at it.
  ANDESITE_DEVICE void await_full() const { stage(index_).full.wait(lap_); }

  // Consumer: takes that stage.
  ANDESITE_DEVICE Stage acquire_full() {
    const Stage next = stage(index_);
    next.full.wait(lap_);
    advance();
    return next;
  }

  // Consumer: lets stages go by unread.
  ANDESITE_DEVICE void skip(int count) {
#pragma unroll 1
    for (; count > 0; --count) release(acquire_full());
  }

  // Consumer: this warp has finished reading the stage.
  ANDESITE_DEVICE static void release(const Stage& stage) {
    const int lane = hw::lane_index();
    if constexpr (cluster_size == 1) {
      if (lane == 0) stage.empty.arrive();
    } else {
      if (lane < cluster_size) stage.empty.arrive_in(lane);
    }
  }

 private:
  static constexpr int stages = geometry.stages;
  static constexpr int cluster_size = geometry.cluster_size();
  static constexpr int readers = geometry.consumer_warps() * cluster_size;
  static constexpr int a_bytes = geometry.a.bytes();
  static constexpr int stage_bytes = geometry.stage_bytes();
  static constexpr int barrier_offset = geometry.barrier_offset();

  ANDESITE_DEVICE Stage stage(int index) const {
    const hw::SharedAddress tiles = shared_ + index * stage_bytes;
    const hw::SharedAddress barriers = shared_ + barrier_offset + index * 2 * mbarrier_bytes;
    return {tiles, tiles + a_bytes, {barriers}, {barriers + mbarrier_bytes}};
  }

  ANDESITE_DEVICE void advance() {
    if (++index_ == stages) {
      index_ = 0;
      lap_ ^= 1;
    }
  }

  hw::SharedAddress shared_;
  int index_ = 0;
  std::uint32_t lap_ = 0;  // the parity of the laps completed, and so of the barriers' phase
};

}  // namespace andesite::detail::gemm::hopper
