// Waits for a wave's own accesses, on AMD targets. The compiler adds any that are missing, but one
// for each register as it is first used. One of these, ahead of many uses, takes the place of all.
#pragma once

#include "andesite/device/entry.hpp"

namespace andesite::detail::device {

#if defined(__GFX12__)
__attribute__((device)) void wait_for_dscnt(short limit) __asm("llvm.amdgcn.s.wait.dscnt");
__attribute__((device)) void wait_for_loadcnt(short limit) __asm("llvm.amdgcn.s.wait.loadcnt");
#endif

ANDESITE_DEVICE void wait_for_lds() {
#if defined(__GFX12__)
  wait_for_dscnt(0);
#elif defined(__GFX11__)
  __builtin_amdgcn_s_waitcnt(0xfc07);  // lgkmcnt(0)
#elif !defined(__NVCC__)
  __builtin_amdgcn_s_waitcnt(0xc07f);  // lgkmcnt(0)
#endif
}

// For all loads from global memory but the newest few.
template <int newest>
ANDESITE_DEVICE void wait_for_loads() {
  [[maybe_unused]] constexpr int limit = newest < 63 ? newest : 63;
#if defined(__GFX12__)
  wait_for_loadcnt(limit);
#elif defined(__GFX11__)
  __builtin_amdgcn_s_waitcnt(limit << 10 | 0x3f7);
#elif !defined(__NVCC__)
  __builtin_amdgcn_s_waitcnt(limit / 16 << 14 | 0x0f70 | limit % 16);
#endif
}

}  // namespace andesite::detail::device
