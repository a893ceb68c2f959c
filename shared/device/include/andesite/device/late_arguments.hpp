// clang loads a kernel's arguments as early as it can, and then has to keep them in scalar
// registers.
#pragma once

#include "andesite/device/constant_memory.hpp"

namespace andesite::detail::device {

// The same arguments, which must be the kernel's own. What is read through the result is loaded no
// earlier than here, and anew in each turn of a loop.
template <class Arguments>
ANDESITE_DEVICE const Arguments& from_here(const Arguments& arguments) {
#ifdef __NVCC__
  return arguments;  // NOLINT(bugprone-return-const-ref-from-parameter): they outlast the kernel
#else
  static_cast<void>(arguments);
  // NOLINTBEGIN(google-readability-casting,modernize-avoid-c-style-cast): for the address space
  auto address = (ConstantPointer<Arguments>)__builtin_amdgcn_kernarg_segment_ptr();
  asm volatile("" : "+s"(address));
  return *(const Arguments*)address;
  // NOLINTEND(google-readability-casting,modernize-avoid-c-style-cast)
#endif
}

}  // namespace andesite::detail::device
