// mbarrier: eight bytes of shared memory that count arriving threads and arriving TMA bytes. When
// both counts are met, the barrier's phase completes and the counts start again.
#pragma once

#include <cstdint>

#include "andesite/device/entry.hpp"
#include "andesite/device/hopper/cluster.hpp"
#include "andesite/device/hopper/shared_memory.hpp"

namespace andesite::detail::device::hopper {

struct Mbarrier {
  SharedAddress address;

  // Each phase will complete after this many arrivals.
  ANDESITE_DEVICE void initialize(int arrivals) const {
    asm volatile("mbarrier.init.shared::cta.b64 [%0], %1;" ::"r"(address), "r"(arrivals)
                 : "memory");
  }

  ANDESITE_DEVICE void arrive() const {
    asm volatile("mbarrier.arrive.shared::cta.b64 _, [%0];" ::"r"(address) : "memory");
  }

  // Arrives at this barrier's twin in the workgroup `rank` of the cluster.
  ANDESITE_DEVICE void arrive_in(int rank) const {
    asm volatile("mbarrier.arrive.shared::cluster.b64 _, [%0];" ::"r"(in_workgroup(address, rank))
                 : "memory");
  }

  // Arrives, and keeps the phase open until TMA has delivered `bytes` as well.
  ANDESITE_DEVICE void arrive_and_expect(int bytes) const {
    asm volatile("mbarrier.arrive.expect_tx.shared::cta.b64 _, [%0], %1;" ::"r"(address), "r"(bytes)
                 : "memory");
  }

  // Waits for the phase of this parity. The first phase has parity 0, so on a new barrier a wait
  // for parity 1 returns at once.
  ANDESITE_DEVICE void wait(std::uint32_t parity) const {
    asm volatile(
        "{ .reg .pred done;\n"
        "again: mbarrier.try_wait.parity.shared::cta.b64 done, [%0], %1;\n"
        "@!done bra again; }" ::"r"(address),
        "r"(parity)
        : "memory");
  }
};

}  // namespace andesite::detail::device::hopper
