// Hopper's warp-level matrix instruction. Two 16x8 products side by side make the 16x16 of WMMA.
#pragma once

#include <cstddef>
#include <cstdint>

#include "andesite/device/vector.hpp"
#include "andesite/targets/processor.hpp"

namespace andesite::detail::device::atoms {

// Each lane names one chunk, and gets a word from each of four 8x8 blocks.
ANDESITE_DEVICE Chunk load_matrix(const std::byte* chunk) {
  Chunk words;
  asm volatile("ldmatrix.sync.aligned.m8n8.x4.shared.b16 {%0, %1, %2, %3}, [%4];"
               : "=r"(words[0]), "=r"(words[1]), "=r"(words[2]), "=r"(words[3])
               : "r"(static_cast<std::uint32_t>(__cvta_generic_to_shared(chunk)))
               : "memory");
  return words;
}

template <MatrixInstruction shape, DataType type>
ANDESITE_DEVICE Vector<float, 8> multiply(Chunk a, Chunk b, Vector<float, 8> sums) {
#define ANDESITE_MMA_SYNC(input)                                                  \
  asm("mma.sync.aligned.m16n8k16.row.col.f32." input "." input                    \
      ".f32 "                                                                     \
      "{%0, %1, %2, %3}, {%4, %5, %6, %7}, {%8, %9}, {%0, %1, %2, %3};"           \
      : "+f"(sums[4 * half]), "+f"(sums[4 * half + 1]), "+f"(sums[4 * half + 2]), \
        "+f"(sums[4 * half + 3])                                                  \
      : "r"(a[0]), "r"(a[1]), "r"(a[2]), "r"(a[3]), "r"(b[2 * half]), "r"(b[2 * half + 1]))

#pragma unroll
  for (int half = 0; half < 2; ++half) {
    if constexpr (type == DataType::f16) {
      ANDESITE_MMA_SYNC("f16");
    } else {
      ANDESITE_MMA_SYNC("bf16");
    }
  }
#undef ANDESITE_MMA_SYNC
  return sums;
}

}  // namespace andesite::detail::device::atoms
