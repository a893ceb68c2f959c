// The workgroup's barriers 1 to 15, each for some of its warps. Number 0 is for them all.
#pragma once

#include "andesite/device/entry.hpp"

namespace andesite::detail::device::hopper {

// It opens when `threads` have come, whether they wait or not.
template <int threads>
struct NamedBarrier {
  int number;

  ANDESITE_DEVICE void arrive() const {
    asm volatile("bar.arrive %0, %1;" ::"r"(number), "n"(threads) : "memory");
  }

  ANDESITE_DEVICE void arrive_and_wait() const {
    asm volatile("bar.sync %0, %1;" ::"r"(number), "n"(threads) : "memory");
  }
};

}  // namespace andesite::detail::device::hopper
