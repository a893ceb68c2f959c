// An f32 of 1 in global memory. It can stand in for absent factors, so that loads need no branch.
#pragma once

#include <cstddef>
#include <cstdint>

#include "andesite/device/entry.hpp"

namespace andesite::detail::device {

// `factors`, which must be in global memory, or if that is null the address of the 1.
ANDESITE_DEVICE const std::byte* global_or_one(const std::byte* factors) {
  __attribute__((device)) static const float one = 1;
  const std::byte* address =
      factors != nullptr ? factors : reinterpret_cast<const std::byte*>(&one);
#ifdef __NVCC__
  __builtin_assume(__isGlobal(address));
  return address;
#else
  // A flat load would count as one from LDS too. Only C's casts change an address space.
  // NOLINTNEXTLINE(google-readability-casting,modernize-avoid-c-style-cast,performance-no-int-to-ptr)
  return (const std::byte*)(const __attribute__((
      address_space(1))) std::byte*)reinterpret_cast<std::uintptr_t>(address);
#endif
}

}  // namespace andesite::detail::device
