// wgmma with a 16-bit A in registers, so that one product's result can be the next one's input.
#pragma once

#include <cstdint>

#include "andesite/device/entry.hpp"
#include "andesite/device/hopper/wgmma.hpp"
#include "andesite/targets/data_type.hpp"

namespace andesite::detail::device::hopper::wgmma {

// One lane's part of a 64 x k A. Word i is the pair of values 2i and 2i + 1 of an Accumulator<k>.
template <int k>
struct Fragment {
  std::uint32_t words[k / 4];
};

// Keeps the compiler from moving writes of `a` across this point.
template <int k>
ANDESITE_DEVICE void pin(Fragment<k>& a) {
#pragma unroll
  for (std::uint32_t& word : a.words) asm volatile("" : "+r"(word)::"memory");
}

// clang-format off
#define ANDESITE_SUMS_64 \
  "%0, %1, %2, %3, %4, %5, %6, %7, %8, %9, %10, %11, %12, %13, %14, %15, " \
  "%16, %17, %18, %19, %20, %21, %22, %23, %24, %25, %26, %27, %28, %29, %30, %31"
#define ANDESITE_SUMS_128 ANDESITE_SUMS_64 \
  ", %32, %33, %34, %35, %36, %37, %38, %39, %40, %41, %42, %43, %44, %45, %46, %47, " \
  "%48, %49, %50, %51, %52, %53, %54, %55, %56, %57, %58, %59, %60, %61, %62, %63"
#define ANDESITE_INPUTS_64 "{%32, %33, %34, %35}, %36"
#define ANDESITE_INPUTS_128 "{%64, %65, %66, %67}, %68"

#define ANDESITE_BIND_4(i) "+f"(d[i]), "+f"(d[(i) + 1]), "+f"(d[(i) + 2]), "+f"(d[(i) + 3])
#define ANDESITE_BIND_16(i) ANDESITE_BIND_4(i), ANDESITE_BIND_4((i) + 4), ANDESITE_BIND_4((i) + 8), ANDESITE_BIND_4((i) + 12)
#define ANDESITE_VALUES_64 ANDESITE_BIND_16(0), ANDESITE_BIND_16(16)
#define ANDESITE_VALUES_128 ANDESITE_VALUES_64, ANDESITE_BIND_16(32), ANDESITE_BIND_16(48)

#define ANDESITE_WGMMA(N, TYPE)                                                   \
  if constexpr (n == (N) && type == DataType::TYPE) {                             \
    asm volatile("wgmma.mma_async.sync.aligned.m64n" #N "k16.f32." #TYPE "." #TYPE \
                 " {" ANDESITE_SUMS_##N "}, " ANDESITE_INPUTS_##N ", 1, 1, 1, 1;"  \
                 : ANDESITE_VALUES_##N                                            \
                 : "r"(a[0]), "r"(a[1]), "r"(a[2]), "r"(a[3]), "l"(b));           \
  }
// clang-format on

// Issues d += a b, for n columns of an Accumulator from `d` on, and 16 columns of a Fragment from
// `a` on. B is N-major.
template <DataType type, int n>
ANDESITE_DEVICE void multiply_fragment(float* d, const std::uint32_t* a, std::uint64_t b) {
  static_assert(type == DataType::f16 || type == DataType::bf16);
  static_assert(n == 64 || n == 128);
  ANDESITE_WGMMA(64, f16)
  ANDESITE_WGMMA(64, bf16)
  ANDESITE_WGMMA(128, f16)
  ANDESITE_WGMMA(128, bf16)
}

#undef ANDESITE_SUMS_64
#undef ANDESITE_SUMS_128
#undef ANDESITE_INPUTS_64
#undef ANDESITE_INPUTS_128
#undef ANDESITE_BIND_4
#undef ANDESITE_BIND_16
#undef ANDESITE_VALUES_64
#undef ANDESITE_VALUES_128
#undef ANDESITE_WGMMA

}  // namespace andesite::detail::device::hopper::wgmma
