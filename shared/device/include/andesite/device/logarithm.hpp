// The logarithm to base 2.
#pragma once

#include "andesite/device/entry.hpp"

namespace andesite::detail::device {

// For x of at least 1/2. It is within 2^-22, or two units in the last place if that is more.
ANDESITE_DEVICE float binary_logarithm(float x) {
#ifdef __NVCC__
  float result = 0;
  asm("lg2.approx.ftz.f32 %0, %1;" : "=f"(result) : "f"(x));
  return result;
#elif __clang_major__ >= 17
  return __builtin_amdgcn_logf(x);
#else
  return __builtin_log2f(x);
#endif
}

}  // namespace andesite::detail::device
