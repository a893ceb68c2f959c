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

// Inputs of up to 32 bits all fill their registers alike.
template <MatrixInstruction shape, DataType type, DataType /*b_type*/, class Sum>
ANDESITE_DEVICE Vector<Sum, 8> multiply(Chunk a, Chunk b, Vector<Sum, 8> sums) {
#define ANDESITE_MMA_SYNC(form, sum)                                                              \
  asm("mma.sync.aligned." form " {%0, %1, %2, %3}, {%4, %5, %6, %7}, {%8, %9}, {%0, %1, %2, %3};" \
      : sum(sums[4 * half]), sum(sums[4 * half + 1]), sum(sums[4 * half + 2]),                    \
        sum(sums[4 * half + 3])                                                                   \
      : "r"(a[0]), "r"(a[1]), "r"(a[2]), "r"(a[3]), "r"(b[2 * half]), "r"(b[2 * half + 1]))

#pragma unroll
  for (int half = 0; half < 2; ++half) {
    if constexpr (type == DataType::f16) {
      ANDESITE_MMA_SYNC("m16n8k16.row.col.f32.f16.f16.f32", "+f");
    } else if constexpr (type == DataType::bf16) {
      ANDESITE_MMA_SYNC("m16n8k16.row.col.f32.bf16.bf16.f32", "+f");
    } else if constexpr (type == DataType::f32) {
      ANDESITE_MMA_SYNC("m16n8k8.row.col.f32.tf32.tf32.f32", "+f");
    } else {
      ANDESITE_MMA_SYNC("m16n8k32.row.col.s32.s8.s8.s32", "+r");
    }
  }
#undef ANDESITE_MMA_SYNC
  return sums;
}

// A lane has four values of K for each of two rows, 8 apart, whose chunks alternate.
template <MatrixInstruction shape, DataType, DataType>
ANDESITE_DEVICE Vector<double, 8> multiply(Words<16> a, Words<16> b, Vector<double, 8> sums) {
  const auto at = [](const Words<16>& words, int row, int k) {
    const int first = 4 * (k / 2 * 2 + row) + k % 2 * 2;
    return join_double(words[first], words[first + 1]);
  };
#pragma unroll
  for (int half = 0; half < 2; ++half) {
    asm("mma.sync.aligned.m16n8k16.row.col.f64.f64.f64.f64 {%0, %1, %2, %3}, "
        "{%4, %5, %6, %7, %8, %9, %10, %11}, {%12, %13, %14, %15}, {%0, %1, %2, %3};"
        : "+d"(sums[4 * half]), "+d"(sums[4 * half + 1]), "+d"(sums[4 * half + 2]),
          "+d"(sums[4 * half + 3])
        : "d"(at(a, 0, 0)), "d"(at(a, 1, 0)), "d"(at(a, 0, 1)), "d"(at(a, 1, 1)), "d"(at(a, 0, 2)),
          "d"(at(a, 1, 2)), "d"(at(a, 0, 3)), "d"(at(a, 1, 3)), "d"(at(b, half, 0)),
          "d"(at(b, half, 1)), "d"(at(b, half, 2)), "d"(at(b, half, 3)));
  }
  return sums;
}

}  // namespace andesite::detail::device::atoms
