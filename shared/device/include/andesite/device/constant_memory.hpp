// Memory that nothing writes while a kernel runs. AMD targets read it by scalar loads.
#pragma once

#include "andesite/device/entry.hpp"

namespace andesite::detail::device {

#ifdef __NVCC__

template <class T>
ANDESITE_DEVICE const T& constant(const T* address) {
  return *address;
}

// `*address`, or if that is null `first_argument`, with which the kernel's arguments must begin.
template <class T>
ANDESITE_DEVICE const T& constant_or(const T* address, const T& first_argument) {
  // NOLINTNEXTLINE(bugprone-return-const-ref-from-parameter): arguments last as long as the kernel
  return address != nullptr ? *address : first_argument;
}

// The same, for members that are used through a long loop. The compiler cannot tell that a load
// from either of two spaces is the same in all lanes, so this loads first and chooses afterwards.
template <class T>
ANDESITE_DEVICE T fetch_constant_or(const T* address, const T& first_argument) {
  if (address == nullptr) return first_argument;
  __builtin_assume(__isGlobal(address));
  return *address;
}

// For a pointer that was read from such memory, and is not null.
ANDESITE_DEVICE void assume_global(const void* address) { __builtin_assume(__isGlobal(address)); }

#else

// Only C's casts change an address space.
// NOLINTBEGIN(google-readability-casting,modernize-avoid-c-style-cast,performance-no-int-to-ptr)
template <class T>
using ConstantPointer = const __attribute__((address_space(4))) T*;

// By way of an integer, or the compiler would cancel the two casts.
template <class T>
ANDESITE_DEVICE const T& constant(const T* address) {
  return *(const T*)(ConstantPointer<T>)reinterpret_cast<unsigned long>(address);
}

// To choose between `first_argument` itself and other memory, clang would copy it to scratch.
template <class T>
ANDESITE_DEVICE const T& constant_or(const T* address, const T& /*first_argument*/) {
  const auto given = (ConstantPointer<T>)reinterpret_cast<unsigned long>(address);
  const auto argument = (ConstantPointer<T>)__builtin_amdgcn_kernarg_segment_ptr();
  return *(const T*)(address != nullptr ? given : argument);
}
// NOLINTEND(google-readability-casting,modernize-avoid-c-style-cast,performance-no-int-to-ptr)

template <class T>
ANDESITE_DEVICE const T& fetch_constant_or(const T* address, const T& first_argument) {
  return constant_or(address, first_argument);
}

ANDESITE_DEVICE void assume_global(const void* /*address*/) {}

#endif

}  // namespace andesite::detail::device
