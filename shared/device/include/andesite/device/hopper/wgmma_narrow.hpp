// wgmma for 16 or 32 columns of a 16-bit B whose lines are as short as that.
#pragma once

#include <cstdint>

#include "andesite/device/entry.hpp"
#include "andesite/device/hopper/wgmma.hpp"
#include "andesite/targets/data_type.hpp"

namespace andesite::detail::device::hopper::wgmma {

// Describes a block in a stack of lines of 32 or 64 bytes, which TMA has swizzled by that length.
template <int line_bytes>
ANDESITE_DEVICE std::uint64_t describe_narrow(SharedAddress start) {
  static_assert(line_bytes == 32 || line_bytes == 64);
  constexpr std::uint64_t eight_lines = 8 * line_bytes;
  constexpr std::uint64_t swizzle = line_bytes == 32 ? 3 : 2;
  return (start & 0x3ffff) >> 4 | 1U << 16 | eight_lines >> 4 << 32 | swizzle << 62;
}

// clang-format off
#define ANDESITE_NAMES_16 "%3, %4, %5, %6, %7, %8, %9, %10"
#define ANDESITE_NAMES_32 ANDESITE_NAMES_16 ", %11, %12, %13, %14, %15, %16, %17, %18"
#define ANDESITE_BIND_4(i) "+f"(d[i]), "+f"(d[(i) + 1]), "+f"(d[(i) + 2]), "+f"(d[(i) + 3])
#define ANDESITE_VALUES_16 ANDESITE_BIND_4(0), ANDESITE_BIND_4(4)
#define ANDESITE_VALUES_32 ANDESITE_VALUES_16, ANDESITE_BIND_4(8), ANDESITE_BIND_4(12)

#define ANDESITE_WGMMA(N, TYPE, TRANSPOSE)                                            \
  if constexpr (n == (N) && type == DataType::TYPE) {                                 \
    asm volatile("{ .reg .pred add; setp.ne.b32 add, %2, 0;\n"                        \
                 "wgmma.mma_async.sync.aligned.m64n" #N "k16.f32." #TYPE "." #TYPE    \
                 " {" ANDESITE_NAMES_##N "}, %0, %1, add, 1, 1, 0, " TRANSPOSE "; }"  \
                 : "+l"(a), "+l"(b), "+r"(add), ANDESITE_VALUES_##N                   \
                 : "n"(int{b_mn_major}));                                             \
  }
// clang-format on

// As `multiply`, for n columns of an Accumulator from `d` on. A is K-major.
template <DataType type, bool b_mn_major, int n>
ANDESITE_DEVICE void multiply_narrow(float* d, std::uint64_t a, std::uint64_t b, bool accumulate) {
  static_assert(type == DataType::f16 || type == DataType::bf16);
  static_assert(n == 16 || n == 32);
  int add = accumulate ? 1 : 0;
  ANDESITE_WGMMA(16, f16, "%11")
  ANDESITE_WGMMA(16, bf16, "%11")
  ANDESITE_WGMMA(32, f16, "%19")
  ANDESITE_WGMMA(32, bf16, "%19")
}

#undef ANDESITE_NAMES_16
#undef ANDESITE_NAMES_32
#undef ANDESITE_BIND_4
#undef ANDESITE_VALUES_16
#undef ANDESITE_VALUES_32
#undef ANDESITE_WGMMA

}  // namespace andesite::detail::device::hopper::wgmma
