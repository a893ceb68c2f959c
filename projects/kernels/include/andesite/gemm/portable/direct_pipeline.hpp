// The portable main loop where inputs are copied directly to LDS, which leaves the registers to
// accumulators. The stages form a ring: one is multiplied while the others are filled. Each slice
// is read from LDS while the slice before it is multiplied, also from one step to the next.
//
// Each turn of a stage makes one group of copies, an empty one if K has run out. So the step that
// is needed next always has the same number of groups behind it.
#pragma once

#include <cstddef>
#include <cstdint>

#include "andesite/device/direct_copy.hpp"
#include "andesite/device/workgroup.hpp"
#include "andesite/gemm/portable/arguments.hpp"
#include "andesite/gemm/portable/geometry.hpp"

namespace andesite::detail::gemm::portable {

template <Geometry geometry, class Multiplier, class LoaderA, class LoaderB>
class DirectPipeline {
 public:
  ANDESITE_DEVICE DirectPipeline(std::byte* lds, Multiplier& multiplier, LoaderA a, LoaderB b)
      : lds_(lds), multiplier_(multiplier), a_(a), b_(b) {}

  // There must be at least one step.
  ANDESITE_DEVICE void run(Steps steps) {
    a_.copy_last(lds_, steps);
    b_.copy_last(lds_ + a_bytes, steps);
    device::direct::close_group();
#pragma unroll
    for (unsigned stage = 1; stage < stages; ++stage) {
      if (stage < steps.count) {
        fill(a_, stage * stage_bytes);
        fill(b_, stage * stage_bytes + a_bytes);
      }
      device::direct::close_group();
    }
    device::direct::wait_for_all_but<stages - 1>();
    device::barrier();

    Slice slice = read(0);
    multiply_up_to_last(slice);

    std::uint32_t left = steps.count - 1;
#pragma unroll 1
    for (; left >= stages; --left) next_step</*refills=*/true>(slice);
#pragma unroll 1
    for (; left > 0; --left) next_step</*refills=*/false>(slice);
    multiplier_.multiply(slice);
    multiplier_.end_step();
  }

 private:
  using Slice = typename Multiplier::Slice;

  static constexpr int slices = geometry.slices();
  static constexpr unsigned stages = geometry.stages;
  static constexpr unsigned stage_bytes = geometry.stage_bytes();
  static constexpr int a_bytes = geometry.a.bytes();

  // The slices after which each operand's copies start. All at once, they hold up the products. But
  // they have no time to lose with two stages, or with a small tile, which waits for memory.
  static constexpr bool staggers = stages > 2 && geometry.blocks().size() >= 16;
  static constexpr int a_turn = staggers ? slices / 4 : 0;
  static constexpr int b_turn = staggers ? slices / 2 : 0;

  // Takes the last slice of a step, not yet multiplied, and leaves that of the next step.
  template <bool refills>
  ANDESITE_DEVICE void next_step(Slice& slice) {
    // Past the barrier the next stage is full, and every wave has read all of this one.
    device::direct::wait_for_all_but<stages - 2>();
    device::barrier();
    const unsigned spent = stage_;
    stage_ = spent == (stages - 1) * stage_bytes ? 0 : spent + stage_bytes;

#pragma unroll
    for (int index = 0; index < slices; ++index) {
      multiply_and_read(slice, index);
      if (index == 0) multiplier_.end_step();
      if (refills && index == a_turn) fill(a_, spent);
      if (refills && index == b_turn) fill(b_, spent + a_bytes);
    }
    device::direct::close_group();
  }

  ANDESITE_DEVICE Slice read(int index) const { return Multiplier::read(lds_ + stage_, index); }

  ANDESITE_DEVICE void multiply_and_read(Slice& slice, int index) {
    const Slice next = read(index);
    multiplier_.multiply(slice);
    slice = next;
  }

  ANDESITE_DEVICE void multiply_up_to_last(Slice& slice) {
#pragma unroll
    for (int index = 1; index < slices; ++index) multiply_and_read(slice, index);
  }

  template <class Loader>
  ANDESITE_DEVICE void fill(Loader& loader, unsigned tile) {
    loader.copy_whole(lds_ + tile);
    loader.advance(1);
  }

  std::byte* lds_;
  unsigned stage_ = 0;  // in bytes
  Multiplier& multiplier_;
  LoaderA a_;
  LoaderB b_;
};

}  // namespace andesite::detail::gemm::portable
