// The portable main loop. Three steps of K are under way at once: one is multiplied out of LDS, the
// next waits in registers, and the one after that is fetched as those registers come free. Within a
// step, each slice is read from LDS while the slice before it is multiplied.
#pragma once

#include <cstddef>
#include <cstdint>

#include "andesite/device/hints.hpp"
#include "andesite/device/workgroup.hpp"
#include "andesite/gemm/portable/arguments.hpp"
#include "andesite/gemm/portable/geometry.hpp"

namespace andesite::detail::gemm::portable {

template <Geometry geometry, class Multiplier, class LoaderA, class LoaderB>
class Pipeline {
 public:
  ANDESITE_DEVICE Pipeline(std::byte* lds, Multiplier& multiplier, LoaderA a, LoaderB b)
      : lds_(lds), multiplier_(multiplier), a_(a), b_(b) {}

  // There must be at least one step.
  ANDESITE_DEVICE void run(Steps steps) {
    a_.load_last(steps);
    b_.load_last(steps);
    stash();
    if (steps.count > 1) prefetch(0);
    device::barrier();
    Slice slice = read(0);

    for (std::uint32_t left = steps.count - 1; left > 0; --left) {
      const Slice last = multiply_up_to_last(slice);

      // The last slice's product hides both the writing of the next step and its first read.
      switch_stage();
      stash();
      // The final round has nothing to fetch. It repeats a load, so that the loop has no branch.
      prefetch(left > 1 ? 1 : 0);
      multiplier_.template multiply<0, early_rows>(last);
      spread_copies();
      barrier();
      slice = read(0);
      device::hints::fence();
      multiplier_.template multiply<early_rows>(last);
      multiplier_.end_step();
    }
    multiplier_.multiply(multiply_up_to_last(slice));
    multiplier_.end_step();
  }

 private:
  using Slice = typename Multiplier::Slice;

  static constexpr int slices = geometry.slices();
  static constexpr unsigned stage_bytes = geometry.stage_bytes();
  static constexpr int a_bytes = geometry.a.bytes();
  static constexpr int early_rows = Multiplier::blocks_down * 3 / 4;

  ANDESITE_DEVICE Slice read(int index) const { return Multiplier::read(lds_ + stage_, index); }

  // Takes the first slice of a step, and returns the last, not yet multiplied.
  ANDESITE_DEVICE Slice multiply_up_to_last(Slice slice) {
#pragma unroll
    for (int index = 1; index < slices; ++index) {
      device::hints::fence();
      const Slice next = read(index);
      device::hints::fence();
      multiplier_.multiply(slice);
      slice = next;
    }
    return slice;
  }

  // Finds room for the next step: the other stage, or this one once every wave has read it.
  ANDESITE_DEVICE void switch_stage() {
    if constexpr (geometry.stages == 2) {
      device::hints::fence();
      stage_ ^= stage_bytes;
    } else {
      barrier();
    }
  }

  ANDESITE_DEVICE void stash() {
    a_.stash(lds_ + stage_);
    b_.stash(lds_ + stage_ + a_bytes);
  }

  ANDESITE_DEVICE void prefetch(unsigned advance) {
    a_.advance(advance);
    b_.advance(advance);
    a_.load_whole();
    b_.load_whole();
  }

  ANDESITE_DEVICE static void spread_copies() {
    constexpr int chunks = geometry.a.chunks() + geometry.b.chunks();
    constexpr int products = early_rows * Multiplier::blocks_across * geometry.lanes.instructions();
    device::hints::interleave<chunks, 1, 1, (products + chunks - 1) / chunks>();
  }

  // Matrix instructions touch no memory, so the compiler would let them drift past a plain barrier.
  ANDESITE_DEVICE static void barrier() {
    device::hints::fence();
    device::barrier();
    device::hints::fence();
  }

  std::byte* lds_;
  unsigned stage_ = 0;  // in bytes
  Multiplier& multiplier_;
  LoaderA a_;
  LoaderB b_;
};

}  // namespace andesite::detail::gemm::portable
