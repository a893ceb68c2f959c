// A thread's place in a launch of one-dimensional workgroups, and what a workgroup shares.
#pragma once

#include <cstddef>
#include <cstdint>

#include "andesite/device/entry.hpp"
#include "andesite/device/this_processor.hpp"

namespace andesite::detail::device {

#ifdef __NVCC__

ANDESITE_DEVICE unsigned thread_index() { return threadIdx.x; }
ANDESITE_DEVICE unsigned workgroup_x() { return blockIdx.x; }
ANDESITE_DEVICE unsigned workgroup_y() { return blockIdx.y; }
ANDESITE_DEVICE void barrier() { __syncthreads(); }

#else

ANDESITE_DEVICE unsigned thread_index() { return __builtin_amdgcn_workitem_id_x(); }
ANDESITE_DEVICE unsigned workgroup_x() { return __builtin_amdgcn_workgroup_id_x(); }
ANDESITE_DEVICE unsigned workgroup_y() { return __builtin_amdgcn_workgroup_id_y(); }

// Orders LDS accesses alone, so that global loads stay in flight across it.
ANDESITE_DEVICE void barrier() {
  __builtin_amdgcn_fence(__ATOMIC_RELEASE, "workgroup", "local");
  __builtin_amdgcn_s_barrier();
  __builtin_amdgcn_fence(__ATOMIC_ACQUIRE, "workgroup", "local");
}

#endif

ANDESITE_DEVICE unsigned lane_index() { return thread_index() % wave_size; }
ANDESITE_DEVICE unsigned wave_index() { return thread_index() / wave_size; }

// A kernel's LDS, which starts on the first bank. It is static wherever the target allows, since
// ROCm before 6.1 cannot load a kernel with dynamic LDS. Otherwise the launch must ask for it.
template <int bytes>
ANDESITE_DEVICE std::byte* lds() {
  constexpr int static_bytes = this_processor.static_lds_bytes;
  if constexpr (bytes <= static_bytes) {
    __attribute__((shared, aligned(256))) static std::byte static_lds[bytes];
    return static_lds;
  } else {
    extern __attribute__((shared, aligned(256))) std::byte dynamic_lds[];
    return dynamic_lds;
  }
}

}  // namespace andesite::detail::device
