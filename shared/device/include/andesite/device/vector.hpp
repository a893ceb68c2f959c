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

// A word of four bytes, the lowest first. Those of `first` are numbered 0 to 3, and those of
// `second` 4 to 7.
ANDESITE_DEVICE std::uint32_t select_bytes(std::uint32_t first, std::uint32_t second, int byte_0,
                                           int byte_1, int byte_2, int byte_3) {
#ifdef __NVCC__
  return __byte_perm(first, second, byte_0 | byte_1 << 4 | byte_2 << 8 | byte_3 << 12);
#else
  return __builtin_amdgcn_perm(second, first, byte_0 | byte_1 << 8 | byte_2 << 16 | byte_3 << 24);
#endif
}

// A word made of the low halves of two words, or with `high` of their high halves.
ANDESITE_DEVICE std::uint32_t pair_halves(std::uint32_t first, std::uint32_t second, bool high) {
  return high ? select_bytes(first, second, 2, 3, 6, 7) : select_bytes(first, second, 0, 1, 4, 5);
}

ANDESITE_DEVICE double join_double(std::uint32_t low, std::uint32_t high) {
  return __builtin_bit_cast(double, std::uint64_t{high} << 32 | low);
}

}  // namespace andesite::detail::device
