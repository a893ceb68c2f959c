// Shared memory (AMD's LDS) as Hopper's asynchronous units see it: 32-bit addresses, and lines of
// 128 bytes in the swizzle that TMA writes and wgmma reads.
#pragma once

#include <cstdint>

#include "andesite/device/entry.hpp"

namespace andesite::detail::device::hopper {

// A byte address in the workgroup's shared memory.
using SharedAddress = std::uint32_t;

// The start of the launch's dynamic shared memory, on a boundary of the swizzle pattern.
ANDESITE_DEVICE SharedAddress dynamic_shared_memory() {
  extern __shared__ __align__(1024) unsigned char andesite_hopper_shared[];
  return static_cast<SharedAddress>(__cvta_generic_to_shared(andesite_hopper_shared));
}

// Where `byte` of `line` lies in a swizzled panel that starts on a 1024-byte boundary. The eight
// 16-byte pieces of a line are permuted by the line's number, so a column touches every bank.
ANDESITE_DEVICE SharedAddress swizzled(SharedAddress panel, int line, int byte) {
  return panel + (line * 128) + (byte ^ (line % 8 * 16));
}

template <class T>
ANDESITE_DEVICE T load_shared(SharedAddress address) {
  return *static_cast<const T*>(__cvta_shared_to_generic(address));
}

template <class T>
ANDESITE_DEVICE void store_shared(SharedAddress address, T value) {
  *static_cast<T*>(__cvta_shared_to_generic(address)) = value;
}

// stmatrix: the warp stores four 8x8 blocks of 16-bit elements. Lane l holds elements 2(l % 4)
// and 2(l % 4) + 1 of row l / 4 of each block, and gives the address of row l % 8 of block l / 8.
ANDESITE_DEVICE void store_matrices(SharedAddress row, std::uint32_t block0, std::uint32_t block1,
                                    std::uint32_t block2, std::uint32_t block3) {
  asm volatile("stmatrix.sync.aligned.m8n8.x4.shared.b16 [%0], {%1, %2, %3, %4};" ::"r"(row),
               "r"(block0), "r"(block1), "r"(block2), "r"(block3)
               : "memory");
}

}  // namespace andesite::detail::device::hopper
