// wgmma: a warp group multiplies 64 rows of A by n columns of B, 32 bytes deep and both read
// straight from shared memory, into accumulators in its registers. It runs in the background: issue
// some between `begin_batch` and `end_batch`, and `wait` before touching their operands or results.
#pragma once

#include <cstdint>
#include <type_traits>

#include "andesite/device/entry.hpp"
#include "andesite/device/hopper/shared_memory.hpp"
#include "andesite/targets/data_type.hpp"

namespace andesite::detail::device::hopper::wgmma {

// One lane's part of a 64 x n result. Warp w of the group has rows 16w to 16w + 15. Of those, lane
// l has rows l / 4 and l / 4 + 8, and in each run of 8 columns, columns 2(l % 4) and 2(l % 4) + 1.
template <int n, class Sum = float>
struct Accumulator {
  Sum values[n / 2];

  // The value in run `run` of 8 columns, the upper (0) or lower (1) row, and column 0 or 1.
  ANDESITE_DEVICE Sum& at(int run, int row, int column) {
    return values[(4 * run) + (2 * row) + column];
  }
};

// Describes a block that starts at `start`, in swizzled panels of 128-byte lines that lie
// `panel_bytes` apart. Only a block whose M or N runs along the lines spans several panels.
ANDESITE_DEVICE std::uint64_t describe(SharedAddress start, int panel_bytes) {
  constexpr std::uint64_t eight_lines = 8 * 128;
  constexpr std::uint64_t swizzle_128_bytes = 1;
  // In a cluster, the high bits of an address name the workgroup; the field has no room for them.
  const std::uint32_t low = (start & 0x3ffff) >> 4 | panel_bytes >> 4 << 16;
  return low | eight_lines >> 4 << 32 | swizzle_128_bytes << 62;
}

// The descriptor of the block that lies `bytes` further on.
ANDESITE_DEVICE std::uint64_t advance(std::uint64_t descriptor, int bytes) {
  return descriptor + (bytes >> 4);
}

ANDESITE_DEVICE void begin_batch() { asm volatile("wgmma.fence.sync.aligned;" ::: "memory"); }

ANDESITE_DEVICE void end_batch() { asm volatile("wgmma.commit_group.sync.aligned;" ::: "memory"); }

// Waits until at most `pending` of this warp's batches are still running.
template <int pending>
ANDESITE_DEVICE void wait() {
  asm volatile("wgmma.wait_group.sync.aligned %0;" ::"n"(pending) : "memory");
}

// Keeps the compiler, which takes wgmma for synchronous, from moving uses of `d` across this point.
template <int n, class Sum>
ANDESITE_DEVICE void pin(Accumulator<n, Sum>& d) {
#pragma unroll
  for (Sum& value : d.values) {
    if constexpr (std::is_same_v<Sum, float>) {
      asm volatile("" : "+f"(value)::"memory");
    } else {
      asm volatile("" : "+r"(value)::"memory");
    }
  }
}

// PTX wants every accumulator register spelled out. The descriptors and the flag are passed as the
// first three outputs, so that each list can extend the one before it.
// clang-format off
#define ANDESITE_NAMES_32 "%3, %4, %5, %6, %7, %8, %9, %10, %11, %12, %13, %14, %15, %16, %17, %18"
#define ANDESITE_NAMES_48 ANDESITE_NAMES_32 ", %19, %20, %21, %22, %23, %24, %25, %26"
#define ANDESITE_NAMES_64 ANDESITE_NAMES_48 ", %27, %28, %29, %30, %31, %32, %33, %34"
#define ANDESITE_NAMES_80 ANDESITE_NAMES_64 ", %35, %36, %37, %38, %39, %40, %41, %42"
#define ANDESITE_NAMES_96 ANDESITE_NAMES_80 ", %43, %44, %45, %46, %47, %48, %49, %50"
#define ANDESITE_NAMES_112 ANDESITE_NAMES_96 ", %51, %52, %53, %54, %55, %56, %57, %58"
#define ANDESITE_NAMES_128 ANDESITE_NAMES_112 ", %59, %60, %61, %62, %63, %64, %65, %66"
#define ANDESITE_NAMES_144 ANDESITE_NAMES_128 ", %67, %68, %69, %70, %71, %72, %73, %74"
#define ANDESITE_NAMES_160 ANDESITE_NAMES_144 ", %75, %76, %77, %78, %79, %80, %81, %82"
#define ANDESITE_NAMES_176 ANDESITE_NAMES_160 ", %83, %84, %85, %86, %87, %88, %89, %90"
#define ANDESITE_NAMES_192 ANDESITE_NAMES_176 ", %91, %92, %93, %94, %95, %96, %97, %98"
#define ANDESITE_NAMES_208 ANDESITE_NAMES_192 ", %99, %100, %101, %102, %103, %104, %105, %106"
#define ANDESITE_NAMES_224 ANDESITE_NAMES_208 ", %107, %108, %109, %110, %111, %112, %113, %114"
#define ANDESITE_NAMES_240 ANDESITE_NAMES_224 ", %115, %116, %117, %118, %119, %120, %121, %122"
#define ANDESITE_NAMES_256 ANDESITE_NAMES_240 ", %123, %124, %125, %126, %127, %128, %129, %130"

#define ANDESITE_BIND_4(R, i) R(d.values[i]), R(d.values[(i) + 1]), R(d.values[(i) + 2]), R(d.values[(i) + 3])
#define ANDESITE_BIND_8(R, i) ANDESITE_BIND_4(R, i), ANDESITE_BIND_4(R, (i) + 4)
#define ANDESITE_VALUES_32(R) ANDESITE_BIND_8(R, 0), ANDESITE_BIND_8(R, 8)
#define ANDESITE_VALUES_48(R) ANDESITE_VALUES_32(R), ANDESITE_BIND_8(R, 16)
#define ANDESITE_VALUES_64(R) ANDESITE_VALUES_48(R), ANDESITE_BIND_8(R, 24)
#define ANDESITE_VALUES_80(R) ANDESITE_VALUES_64(R), ANDESITE_BIND_8(R, 32)
#define ANDESITE_VALUES_96(R) ANDESITE_VALUES_80(R), ANDESITE_BIND_8(R, 40)
#define ANDESITE_VALUES_112(R) ANDESITE_VALUES_96(R), ANDESITE_BIND_8(R, 48)
#define ANDESITE_VALUES_128(R) ANDESITE_VALUES_112(R), ANDESITE_BIND_8(R, 56)
#define ANDESITE_VALUES_144(R) ANDESITE_VALUES_128(R), ANDESITE_BIND_8(R, 64)
#define ANDESITE_VALUES_160(R) ANDESITE_VALUES_144(R), ANDESITE_BIND_8(R, 72)
#define ANDESITE_VALUES_176(R) ANDESITE_VALUES_160(R), ANDESITE_BIND_8(R, 80)
#define ANDESITE_VALUES_192(R) ANDESITE_VALUES_176(R), ANDESITE_BIND_8(R, 88)
#define ANDESITE_VALUES_208(R) ANDESITE_VALUES_192(R), ANDESITE_BIND_8(R, 96)
#define ANDESITE_VALUES_224(R) ANDESITE_VALUES_208(R), ANDESITE_BIND_8(R, 104)
#define ANDESITE_VALUES_240(R) ANDESITE_VALUES_224(R), ANDESITE_BIND_8(R, 112)
#define ANDESITE_VALUES_256(R) ANDESITE_VALUES_240(R), ANDESITE_BIND_8(R, 120)

#define ANDESITE_WGMMA(A, B, N, R, TYPES, MODIFIERS)                           \
  if constexpr (a_type == DataType::A && b_type == DataType::B) {              \
    asm volatile("{ .reg .pred add; setp.ne.b32 add, %2, 0;\n"                 \
                 "wgmma.mma_async.sync.aligned.m64n" #N TYPES                  \
                 " {" ANDESITE_NAMES_##N "}, %0, %1, add" MODIFIERS "; }"      \
                 : "+l"(a), "+l"(b), "+r"(add), ANDESITE_VALUES_##N(R)         \
                 : "n"(int{a_mn_major}), "n"(int{b_mn_major}));                \
  }
#define ANDESITE_WGMMA_EACH_TYPE(N, TRANSPOSES)                                      \
  if constexpr (n == (N)) {                                                          \
    ANDESITE_WGMMA(f16, f16, N, "+f", "k16.f32.f16.f16", ", 1, 1, " TRANSPOSES)      \
    ANDESITE_WGMMA(bf16, bf16, N, "+f", "k16.f32.bf16.bf16", ", 1, 1, " TRANSPOSES)  \
    ANDESITE_WGMMA(f8_e4m3, f8_e4m3, N, "+f", "k32.f32.e4m3.e4m3", ", 1, 1")         \
    ANDESITE_WGMMA(f8_e4m3, f8_e5m2, N, "+f", "k32.f32.e4m3.e5m2", ", 1, 1")         \
    ANDESITE_WGMMA(f8_e5m2, f8_e4m3, N, "+f", "k32.f32.e5m2.e4m3", ", 1, 1")         \
    ANDESITE_WGMMA(f8_e5m2, f8_e5m2, N, "+f", "k32.f32.e5m2.e5m2", ", 1, 1")         \
    ANDESITE_WGMMA(i8, i8, N, "+r", "k32.s32.s8.s8", "")                             \
  }
// clang-format on

// Issues d = a b, or d += a b if `accumulate`. An operand is M- or N-major if that dimension, and
// not K, runs along the lines of its panels; only a 16-bit one may be.
template <DataType a_type, DataType b_type, bool a_mn_major, bool b_mn_major, int n, class Sum>
ANDESITE_DEVICE void multiply(Accumulator<n, Sum>& d, std::uint64_t a, std::uint64_t b,
                              bool accumulate) {
  static_assert(size_of(a_type) == 2 || (size_of(a_type) == 1 && !a_mn_major && !b_mn_major));
  static_assert(n >= 32 && n <= 256 && n % 16 == 0);
  int add = accumulate ? 1 : 0;
  ANDESITE_WGMMA_EACH_TYPE(32, "%19, %20")
  ANDESITE_WGMMA_EACH_TYPE(48, "%27, %28")
  ANDESITE_WGMMA_EACH_TYPE(64, "%35, %36")
  ANDESITE_WGMMA_EACH_TYPE(80, "%43, %44")
  ANDESITE_WGMMA_EACH_TYPE(96, "%51, %52")
  ANDESITE_WGMMA_EACH_TYPE(112, "%59, %60")
  ANDESITE_WGMMA_EACH_TYPE(128, "%67, %68")
  ANDESITE_WGMMA_EACH_TYPE(144, "%75, %76")
  ANDESITE_WGMMA_EACH_TYPE(160, "%83, %84")
  ANDESITE_WGMMA_EACH_TYPE(176, "%91, %92")
  ANDESITE_WGMMA_EACH_TYPE(192, "%99, %100")
  ANDESITE_WGMMA_EACH_TYPE(208, "%107, %108")
  ANDESITE_WGMMA_EACH_TYPE(224, "%115, %116")
  ANDESITE_WGMMA_EACH_TYPE(240, "%123, %124")
  ANDESITE_WGMMA_EACH_TYPE(256, "%131, %132")
}

#undef ANDESITE_NAMES_32
#undef ANDESITE_NAMES_48
#undef ANDESITE_NAMES_64
#undef ANDESITE_NAMES_80
#undef ANDESITE_NAMES_96
#undef ANDESITE_NAMES_112
#undef ANDESITE_NAMES_128
#undef ANDESITE_NAMES_144
#undef ANDESITE_NAMES_160
#undef ANDESITE_NAMES_176
#undef ANDESITE_NAMES_192
#undef ANDESITE_NAMES_208
#undef ANDESITE_NAMES_224
#undef ANDESITE_NAMES_240
#undef ANDESITE_NAMES_256
#undef ANDESITE_BIND_4
#undef ANDESITE_BIND_8
#undef ANDESITE_VALUES_32
#undef ANDESITE_VALUES_48
#undef ANDESITE_VALUES_64
#undef ANDESITE_VALUES_80
#undef ANDESITE_VALUES_96
#undef ANDESITE_VALUES_112
#undef ANDESITE_VALUES_128
#undef ANDESITE_VALUES_144
#undef ANDESITE_VALUES_160
#undef ANDESITE_VALUES_176
#undef ANDESITE_VALUES_192
#undef ANDESITE_VALUES_208
#undef ANDESITE_VALUES_224
#undef ANDESITE_VALUES_240
#undef ANDESITE_VALUES_256
#undef ANDESITE_WGMMA
#undef ANDESITE_WGMMA_EACH_TYPE

}  // namespace andesite::detail::device::hopper::wgmma
