// Clusters: workgroups that run at the same time and can reach one another's shared memory.
// These functions assume a one-dimensional grid.
#pragma once

#include <cstdint>

#include "andesite/device/entry.hpp"
#include "andesite/device/hopper/shared_memory.hpp"

namespace andesite::detail::device::hopper {

// A workgroup's place in a grid of clusters of `size` workgroups.
template <int size>
struct Cluster {
  ANDESITE_DEVICE static std::uint32_t index() { return blockIdx.x / size; }
  ANDESITE_DEVICE static std::uint32_t count() { return gridDim.x / size; }
  ANDESITE_DEVICE static int rank() { return static_cast<int>(blockIdx.x % size); }

  // The two halves of a barrier of every thread of the cluster, after which all may use the
  // mbarriers that any of them initialized before it.
  ANDESITE_DEVICE static void offer_barriers() {
    asm volatile("fence.mbarrier_init.release.cluster;" ::: "memory");
    if constexpr (size > 1) asm volatile("barrier.cluster.arrive.relaxed.aligned;" ::: "memory");
  }
  // Warps may call this from different places in the code.
  ANDESITE_DEVICE static void await_barriers() {
    if constexpr (size == 1) {
      asm volatile("barrier.sync 0;" ::: "memory");
    } else {
      asm volatile("barrier.cluster.wait.aligned;" ::: "memory");
    }
  }

  // Both halves, for warps that all come to the same place.
  ANDESITE_DEVICE static void publish_barriers() {
    offer_barriers();
    if constexpr (size == 1) {
      __syncthreads();
    } else {
      await_barriers();
    }
  }
};

// The address at which this workgroup reaches `address` of the workgroup `rank` of its cluster.
ANDESITE_DEVICE SharedAddress in_workgroup(SharedAddress address, int rank) {
  SharedAddress mapped = 0;
  asm("mapa.shared::cluster.u32 %0, %1, %2;" : "=r"(mapped) : "r"(address), "r"(rank));
  return mapped;
}

}  // namespace andesite::detail::device::hopper
