// Warps (waves of 32 lanes) and warp groups (four consecutive warps, one on each quarter of a
// multiprocessor). wgmma and register budgets apply to a whole warp group.
#pragma once

#include <cstdint>

#include "andesite/device/entry.hpp"
#include "andesite/device/workgroup.hpp"

namespace andesite::detail::device::hopper {

ANDESITE_DEVICE int lane_index() { return static_cast<int>(device::lane_index()); }

// The warp's number in its workgroup. The shuffle tells the compiler that all lanes agree, which
// keeps everything derived from it in uniform (scalar) registers.
ANDESITE_DEVICE int warp_index() { return __shfl_sync(~0U, static_cast<int>(wave_index()), 0); }

// True in one lane of a converged warp, always the same one.
ANDESITE_DEVICE bool elect_one_lane() {
  std::uint32_t elected = 0;
  asm volatile("{ .reg .pred p; elect.sync _|p, 0xffffffff; selp.b32 %0, 1, 0, p; }"
               : "=r"(elected));
  return elected != 0;
}

// Reconverges the warp, and orders its lanes' memory accesses.
ANDESITE_DEVICE void sync_warp() { __syncwarp(); }

// The warp group keeps `count` registers a thread and returns the rest to the workgroup.
template <int count>
ANDESITE_DEVICE void shrink_registers() {
  asm volatile("setmaxnreg.dec.sync.aligned.u32 %0;" ::"n"(count));
}

// Waits until other warp groups have returned enough for this one to have `count` a thread.
template <int count>
ANDESITE_DEVICE void grow_registers() {
  asm volatile("setmaxnreg.inc.sync.aligned.u32 %0;" ::"n"(count));
}

}  // namespace andesite::detail::device::hopper
