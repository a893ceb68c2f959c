// What the test kernels share. They use nothing of the device library, which the simulator checks.
#pragma once

#include <cstdint>

#define KERNEL extern "C" __attribute__((global)) void
#define DEVICE __attribute__((device))
#define SHARED __attribute__((shared))

using u8 = std::uint8_t;
using u32 = std::uint32_t;
using u64 = std::uint64_t;

template <int Count>
using Words [[clang::ext_vector_type(Count)]] = u32;

DEVICE inline u32 thread() { return __builtin_amdgcn_workitem_id_x(); }
DEVICE inline u32 group() { return __builtin_amdgcn_workgroup_id_x(); }

DEVICE inline void barrier() {
  __builtin_amdgcn_fence(__ATOMIC_RELEASE, "workgroup");
  __builtin_amdgcn_s_barrier();
  __builtin_amdgcn_fence(__ATOMIC_ACQUIRE, "workgroup");
}

/// Hides a value's origin from the compiler.
template <class T>
DEVICE T opaque(T value) {
  asm volatile("" : "+v"(value));
  return value;
}

/// Raw registers, which lie in memory register by register and lane by lane.
template <int Count>
DEVICE auto registers_at(const u32* from) {
  Words<Count> words;
  for (int i = 0; i < Count; ++i) words[i] = from[(64 * i) + thread()];
  if constexpr (Count == 1) {
    return words[0];
  } else {
    return words;
  }
}
