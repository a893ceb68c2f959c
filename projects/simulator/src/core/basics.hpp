// The integer names and the register row that the whole simulator is written in.
#pragma once

#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <span>

namespace andesite::detail::sim {

using u8 = std::uint8_t;
using u16 = std::uint16_t;
using u32 = std::uint32_t;
using u64 = std::uint64_t;
using i8 = std::int8_t;
using i16 = std::int16_t;
using i32 = std::int32_t;
using i64 = std::int64_t;

static_assert(std::endian::native == std::endian::little,
              "the host must order bytes as a GPU does");

inline constexpr unsigned max_lanes = 64;

/// One vector register: a 32-bit value per lane. A wave of 32 uses the first half.
struct alignas(64) Row : std::array<u32, max_lanes> {};

struct Dim3 {
  u32 x = 1;
  u32 y = 1;
  u32 z = 1;

  [[nodiscard]] constexpr u64 volume() const { return u64{x} * y * z; }
};

/// What registers and memory hold before anything writes them: a NaN in f16, bf16, f32 and f64,
/// and far out of range as an index.
inline constexpr u32 poison = 0x7ff7'7ff7;

constexpr u64 join(u32 low, u32 high) { return u64{high} << 32 | low; }
constexpr u32 low_word(u64 value) { return static_cast<u32>(value); }
constexpr u32 high_word(u64 value) { return static_cast<u32>(value >> 32); }
constexpr u64 low_bits(unsigned count) { return count >= 64 ? ~u64{0} : (u64{1} << count) - 1; }
constexpr bool has_bit(u64 mask, unsigned bit) { return (mask >> bit & 1) != 0; }
constexpr u64 round_up(u64 value, u64 step) { return (value + step - 1) / step * step; }

/// Device addresses are host addresses, so these two casts are the whole translation.
template <class T = std::byte>
T* host_pointer(u64 address) {
  return std::bit_cast<T*>(address);
}
inline u64 address_of(const void* pointer) { return std::bit_cast<u64>(pointer); }

template <class Visit>
void for_each_lane(u64 mask, Visit visit) {
  for (; mask != 0; mask &= mask - 1) {
    visit(static_cast<unsigned>(std::countr_zero(mask)));
  }
}

/// Calls `visit(first)` for each 32 lanes of a wave. A loop would be unrolled for wider waves too.
template <class Visit>
void for_each_32_lanes(unsigned lanes, Visit visit) {
  visit(std::size_t{0});
  if (lanes == max_lanes) visit(std::size_t{32});
}

/// Visits all lanes of a wave, in a form that the compiler turns into whole host vectors.
/// A lane must not depend on another lane's result.
template <class Visit>
void for_all_lanes(unsigned lanes, Visit visit) {
  for_each_32_lanes(lanes, [&](std::size_t first) {
#pragma omp simd
    for (std::size_t lane = 0; lane < 32; ++lane) {
      visit(first + lane);
    }
  });
}

}  // namespace andesite::detail::sim
