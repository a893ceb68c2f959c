// A thread's place in a launch, and what a workgroup shares.
#pragma once

#include <cstddef>
#include <cstdint>

#include "andesite/device/entry.hpp"
#include "andesite/device/this_unit.hpp"
#include "andesite/device/waits.hpp"

namespace andesite::detail::device {

#ifdef __NVCC__

ANDESITE_DEVICE unsigned thread_index() { return threadIdx.x; }
ANDESITE_DEVICE unsigned thread_y() { return threadIdx.y; }
ANDESITE_DEVICE unsigned thread_z() { return threadIdx.z; }
ANDESITE_DEVICE unsigned workgroup_size_x() { return blockDim.x; }
ANDESITE_DEVICE unsigned workgroup_size_y() { return blockDim.y; }
ANDESITE_DEVICE unsigned workgroup_x() { return blockIdx.x; }
ANDESITE_DEVICE unsigned workgroup_y() { return blockIdx.y; }
ANDESITE_DEVICE void barrier() { __syncthreads(); }
ANDESITE_DEVICE void full_barrier() { __syncthreads(); }

#else

ANDESITE_DEVICE unsigned thread_index() { return __builtin_amdgcn_workitem_id_x(); }
ANDESITE_DEVICE unsigned thread_y() { return __builtin_amdgcn_workitem_id_y(); }
ANDESITE_DEVICE unsigned thread_z() { return __builtin_amdgcn_workitem_id_z(); }
ANDESITE_DEVICE unsigned workgroup_size_x() { return __builtin_amdgcn_workgroup_size_x(); }
ANDESITE_DEVICE unsigned workgroup_size_y() { return __builtin_amdgcn_workgroup_size_y(); }
ANDESITE_DEVICE unsigned workgroup_x() { return __builtin_amdgcn_workgroup_id_x(); }
ANDESITE_DEVICE unsigned workgroup_y() { return __builtin_amdgcn_workgroup_id_y(); }

// A release fence should wait for LDS, but clang 22 drops that wait at the head of a loop whose end
// leaves an access in flight (LLVM pull request 220356). It keeps a wait that is asked for by name.
ANDESITE_DEVICE void wait_for_lds_and_waves() {
  wait_for_lds();
  __builtin_amdgcn_s_barrier();
}

// Orders the workgroup's accesses to global memory too.
ANDESITE_DEVICE void full_barrier() {
  __builtin_amdgcn_fence(__ATOMIC_RELEASE, "workgroup");
  wait_for_lds_and_waves();
  __builtin_amdgcn_fence(__ATOMIC_ACQUIRE, "workgroup");
}

// Orders LDS accesses alone, so that global loads stay in flight across it.
ANDESITE_DEVICE void barrier() {
#if __clang_major__ >= 19
  __builtin_amdgcn_fence(__ATOMIC_RELEASE, "workgroup", "local");
  wait_for_lds_and_waves();
  __builtin_amdgcn_fence(__ATOMIC_ACQUIRE, "workgroup", "local");
#else
  full_barrier();
#endif
}

#endif

// For one-dimensional workgroups. lanes.hpp has a lane number for any.
ANDESITE_DEVICE unsigned lane_index() { return thread_index() % wave_size; }
ANDESITE_DEVICE unsigned wave_index() { return thread_index() / wave_size; }

// A kernel's LDS, which starts on the first bank. It is static wherever the target allows, since
// ROCm before 6.1 cannot load a kernel with dynamic LDS. Otherwise the launch must ask for it.
template <int bytes>
ANDESITE_DEVICE std::byte* lds() {
  constexpr int static_bytes = this_unit.static_lds_bytes;
  if constexpr (bytes <= static_bytes) {
    __attribute__((shared, aligned(256))) static std::byte static_lds[bytes];
    return static_lds;
  } else {
    extern __attribute__((shared, aligned(256))) std::byte dynamic_lds[];
    return dynamic_lds;
  }
}

}  // namespace andesite::detail::device
