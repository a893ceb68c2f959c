// Advice to the compiler for AMD targets. None of it is an instruction, or changes a result.
#pragma once

#include <cstdint>

#include "andesite/device/entry.hpp"

namespace andesite::detail::device::hints {

// No instruction is moved across this point.
ANDESITE_DEVICE void fence() {
#ifndef __NVCC__
  __builtin_amdgcn_sched_barrier(0);
#endif
}

// Spreads the copies since the last fence among its matrix instructions. A wave issues in order, so
// a run of either would leave the other's unit idle.
template <int rounds, int lds_writes, int global_loads, int products>
ANDESITE_DEVICE void interleave() {
#if !defined(__NVCC__) && __clang_major__ >= 16
  constexpr int matrix = 0x8;
  constexpr int global_load = 0x20;
  constexpr int lds_write = 0x200;
#pragma unroll
  for (int round = 0; round < rounds; ++round) {
    __builtin_amdgcn_sched_group_barrier(lds_write, lds_writes, 0);
    __builtin_amdgcn_sched_group_barrier(matrix, products, 0);
    __builtin_amdgcn_sched_group_barrier(global_load, global_loads, 0);
  }
#endif
}

// Has a value lie in CDNA's accumulation registers at this point.
template <class Sums>
ANDESITE_DEVICE void pin_to_accumulators([[maybe_unused]] Sums& sums) {
#if defined(__GFX9__) && defined(__HIP_DEVICE_COMPILE__)
  asm volatile("" : "+a"(sums));
#endif
}

// A global load can add a lane's 32-bit offset to a scalar address for free, but only if the offset
// is widened right there. This stops the compiler from doing so once, ahead of a loop.
ANDESITE_DEVICE void keep_narrow([[maybe_unused]] std::uint32_t& offset) {
#ifndef __NVCC__
  asm("" : "+v"(offset));
#endif
}

}  // namespace andesite::detail::device::hints
