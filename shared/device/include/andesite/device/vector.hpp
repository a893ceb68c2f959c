// Short vectors that live in registers, and move to and from memory in one instruction.
#pragma once

#include <cstddef>
#include <cstdint>

#include "andesite/device/entry.hpp"

namespace andesite::detail::device {

#ifdef __NVCC__
template <class T, int size>
struct alignas(sizeof(T) * size < 16 ? sizeof(T) * size : 16) Vector {
  T elements[size];

  ANDESITE_DEVICE T& operator[](int index) { return elements[index]; }
  ANDESITE_DEVICE T operator[](int index) const { return elements[index]; }
};
#else
template <class T, int size>
using Vector = T __attribute__((ext_vector_type(size)));
#endif

template <int size>
using Words = Vector<std::uint32_t, size>;

// The widest access that every target has: 16 bytes.
using Chunk = Words<4>;

// `address` must be a multiple of the size of T.
template <class T>
ANDESITE_DEVICE T load(const std::byte* address) {
  return *reinterpret_cast<const T*>(address);
}

template <class T>
ANDESITE_DEVICE void store(std::byte* address, T value) {
  *reinterpret_cast<T*>(address) = value;
}

// A word made of the low halves of two words, or with `high` of their high halves.
ANDESITE_DEVICE std::uint32_t pair_halves(std::uint32_t first, std::uint32_t second, bool high) {
#ifdef __NVCC__
  return __byte_perm(first, second, high ? 0x7632 : 0x5410);
#else
  return __builtin_amdgcn_perm(second, first, high ? 0x07060302 : 0x05040100);
#endif
}

}  // namespace andesite::detail::device
