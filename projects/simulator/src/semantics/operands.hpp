// Operands as instructions read them when they run.
#pragma once

#include "core/assembly.hpp"
#include "semantics/lane_operation.hpp"

namespace andesite::detail::sim {

/// The bits that a constant stands for where an operand has this type.
u64 constant_bits(const Operand& operand, Type type);

/// A scalar register or a constant. The unused one of the two is zero, so reading needs no branch.
struct ScalarSource {
  unsigned first = slot::zero;
  u64 constant = 0;

  [[nodiscard]] u32 read32(const Wave& wave) const { return wave.sgpr[first] | low_word(constant); }
  [[nodiscard]] u64 read64(const Wave& wave) const { return wave.read64(first) | constant; }
};

/// `off` reads as zero.
ScalarSource scalar_source(const Assembly& assembly, unsigned position, Type type = Type::b32);

/// Copies the lanes that `mask` selects.
inline void blend(Row& to, const Row& from, u64 mask, unsigned lanes) {
  for_each_32_lanes(lanes, [&](std::size_t first) {
    const u32 bits = low_word(mask >> first);
#pragma omp simd
    for (u32 lane = 0; lane < 32; ++lane) {
      const u32 chosen = 0 - (bits >> lane & 1);
      to[first + lane] = (from[first + lane] & chosen) | (to[first + lane] & ~chosen);
    }
  });
}

}  // namespace andesite::detail::sim
