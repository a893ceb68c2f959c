// cp.async: each lane copies 16 bytes from an address of its own to shared memory, in the
// background. It gathers what no tensor map can describe.
#pragma once

#include <cstddef>

#include "andesite/device/entry.hpp"
#include "andesite/device/hopper/mbarrier.hpp"
#include "andesite/device/hopper/shared_memory.hpp"

namespace andesite::detail::device::hopper::lane_copy {

// Unless the chunk `exists`, this writes zeros and `from` is not read.
ANDESITE_DEVICE void load(SharedAddress to, const std::byte* from, bool exists) {
  asm volatile(
      "{ .reg .pred absent; setp.eq.b32 absent, %2, 0;\n"
      "cp.async.cg.shared.global.L2::128B [%0], [%1], 16, absent; }" ::"r"(to),
      "l"(from), "r"(exists ? 1 : 0)
      : "memory");
}

// The barrier's phase will also wait for all this lane's copies so far. This is no arrival.
ANDESITE_DEVICE void keep_open_until_landed(Mbarrier barrier) {
  asm volatile("cp.async.mbarrier.arrive.shared::cta.b64 [%0];" ::"r"(barrier.address) : "memory");
}

// A lane calls this before it ends.
ANDESITE_DEVICE void finish() { asm volatile("cp.async.wait_all;" ::: "memory"); }

// Lets wgmma see copies whose barrier the caller has waited for.
ANDESITE_DEVICE void show_to_wgmma() {
  asm volatile("fence.proxy.async.shared::cta;" ::: "memory");
}

}  // namespace andesite::detail::device::hopper::lane_copy
