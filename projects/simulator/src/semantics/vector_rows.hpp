// Turns the operands of a vector step into rows of lanes, and rows into lane masks.
#pragma once

#include "semantics/vector_step.hpp"

namespace andesite::detail::sim {

/// Rows of `Wave::temporary`. Each source has the two at twice its position.
inline constexpr unsigned permuted_rows = 8;
inline constexpr unsigned result_rows = 10;
inline constexpr unsigned second_result_rows = 12;
static_assert(second_result_rows + 2 <= carry_row);

inline constexpr std::array<u32, 32> lane_bits = [] {
  std::array<u32, 32> bits{};
  for (unsigned lane = 0; lane < bits.size(); ++lane) bits[lane] = 1U << lane;
  return bits;
}();

inline void broadcast(Row& row, u32 value, unsigned lanes) {
  for_all_lanes(lanes, [&](std::size_t lane) { row[lane] = value; });
}

inline void expand_mask(Row& row, u64 mask, unsigned lanes) {
  for_each_32_lanes(lanes, [&](std::size_t first) {
    const u32 bits = low_word(mask >> first);
#pragma omp simd
    for (u32 lane = 0; lane < 32; ++lane) {
      row[first + lane] = (~bits & lane_bits[lane]) == 0 ? ~0U : 0;
    }
  });
}

inline u64 compress_mask(const Row& row, unsigned lanes) {
  u64 mask = 0;
  for_each_32_lanes(lanes, [&](std::size_t first) {
    u32 bits = 0;
#pragma GCC unroll 4  // Unrolled in full, the reduction would stay scalar.
    for (u32 lane = 0; lane < 32; ++lane) bits |= row[first + lane] & lane_bits[lane];
    mask |= u64{bits} << first;
  });
  return mask;
}

/// For a scalar or a mask, which then fills `spare`.
inline void spread(const VectorSource& source, const Wave& wave, Row* spare, unsigned lanes) {
  if (source.kind == VectorSource::Kind::mask) {
    const u64 mask = lanes == 64 ? wave.read64(source.index) : wave.sgpr[source.index];
    expand_mask(spare[0], mask, lanes);
  } else {
    broadcast(spare[0], wave.sgpr[source.index], lanes);
    if (width_of(source.type) == 64) broadcast(spare[1], wave.sgpr[source.index + 1], lanes);
  }
}

}  // namespace andesite::detail::sim
