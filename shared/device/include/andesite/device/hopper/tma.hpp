// TMA, the tensor memory accelerator: one lane asks for a box of a tensor to be copied between
// global and shared memory, and carries on. A tensor map, made on the host, holds the tensor's
// address, extents and strides, the box and the swizzle. The part of a box that lies outside the
// tensor reads as zeros and is not written, with one exception: stores are made in whole 16 bytes,
// and so overrun a line that ends inside such a piece.
#pragma once

#include <cstdint>

#include "andesite/device/entry.hpp"
#include "andesite/device/hopper/mbarrier.hpp"
#include "andesite/device/hopper/shared_memory.hpp"

namespace andesite::detail::device::hopper::tma {

// The first element of a box in a tensor of rank 3; x is the contiguous dimension.
struct Corner {
  int x, y, z;
};

// Starts fetching a tensor map, which the first copy would otherwise wait for.
ANDESITE_DEVICE void prefetch_map(const void* map) {
  asm volatile("prefetch.tensormap [%0];" ::"l"(map) : "memory");
}

// Copies a box to shared memory, and counts its bytes at `landed`.
ANDESITE_DEVICE void load(SharedAddress to, const void* map, Corner from, Mbarrier landed) {
  asm volatile(
      "cp.async.bulk.tensor.3d.shared::cluster.global.mbarrier::complete_tx::bytes"
      " [%0], [%1, {%2, %3, %4}], [%5];" ::"r"(to),
      "l"(map), "r"(from.x), "r"(from.y), "r"(from.z), "r"(landed.address)
      : "memory");
}

// The same for lines that are read once, which should be the first to make room in the L2 cache.
// Any such hint, even for the usual policy, slows a load that other workgroups make as well.
ANDESITE_DEVICE void load_once(SharedAddress to, const void* map, Corner from, Mbarrier landed) {
  std::uint64_t policy = 0;
  asm("createpolicy.fractional.L2::evict_first.b64 %0;" : "=l"(policy));
  asm volatile(
      "cp.async.bulk.tensor.3d.shared::cluster.global.mbarrier::complete_tx::bytes"
      ".L2::cache_hint [%0], [%1, {%2, %3, %4}], [%5], %6;" ::"r"(to),
      "l"(map), "r"(from.x), "r"(from.y), "r"(from.z), "r"(landed.address), "l"(policy)
      : "memory");
}

// As `load`, from one read, in every workgroup of the cluster whose bit is set in `ranks`.
ANDESITE_DEVICE void multicast(SharedAddress to, const void* map, Corner from, Mbarrier landed,
                               std::uint16_t ranks) {
  asm volatile(
      "cp.async.bulk.tensor.3d.shared::cluster.global.mbarrier::complete_tx::bytes"
      ".multicast::cluster [%0], [%1, {%2, %3, %4}], [%5], %6;" ::"r"(to),
      "l"(map), "r"(from.x), "r"(from.y), "r"(from.z), "r"(landed.address), "h"(ranks)
      : "memory");
}

// Lets TMA see what this lane has written to shared memory. Every writer calls it before the
// barrier that precedes `store`.
ANDESITE_DEVICE void publish_shared_writes() {
  asm volatile("fence.proxy.async.shared::cta;" ::: "memory");
}

// Copies a box to global memory.
ANDESITE_DEVICE void store(const void* map, Corner to, SharedAddress from) {
  asm volatile(
      "cp.async.bulk.tensor.3d.global.shared::cta.bulk_group [%0, {%1, %2, %3}], [%4];" ::"l"(map),
      "r"(to.x), "r"(to.y), "r"(to.z), "r"(from)
      : "memory");
}

// Makes one batch of this lane's stores since the last call, if any.
ANDESITE_DEVICE void end_store_batch() { asm volatile("cp.async.bulk.commit_group;" ::: "memory"); }

// Waits until at most `pending` of this lane's batches have yet to read their shared memory.
template <int pending>
ANDESITE_DEVICE void wait_for_store_reads() {
  asm volatile("cp.async.bulk.wait_group.read %0;" ::"n"(pending) : "memory");
}

}  // namespace andesite::detail::device::hopper::tma
