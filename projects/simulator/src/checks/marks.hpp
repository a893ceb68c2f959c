// Which lanes of a register depend on unwritten LDS, and how that passes through lane masks.
#pragma once

#include <map>

#include "core/instruction.hpp"
#include "core/isa.hpp"

namespace andesite::detail::sim::checks {

/// Some lanes of one half of a vector register, or some bits of a lane mask.
struct Mark {
  /// They came with data that had been written, and have only been moved since.
  u64 padding = 0;
  /// The others, which must not leave their lane.
  u64 wrong = 0;

  struct Origin {
    u32 instruction;
    u32 address;
  };
  std::array<Origin, max_lanes> origins;  ///< Of those lanes only.

  /// Adds some lanes of another.
  void merge(const Mark& from, u64 more_padding, u64 more_wrong);
};

/// A compiler turns `i < n && lds[i] < x` into two comparisons and an `and` of their masks. So
/// comparing an unwritten value has no effect yet. It only marks a bit, which logic can drop again.
class MaskMarks {
 public:
  [[nodiscard]] bool empty() const { return masks_.empty() && condition_.wrong == 0; }

  /// The active lanes in which the mask at a slot is marked.
  [[nodiscard]] Mark read(const Wave& wave, unsigned first) const;

  /// Call it before each instruction. Returns the marked bits that it gives an effect. A mask that
  /// selects or carries has none, and the caller passes its marks on to the result.
  [[nodiscard]] Mark step(const Wave& wave, const Traits& traits, const Isa& isa);

  void write(const RegisterRange& range, const Mark& mark);

  /// The slot of the mask that an addition takes its carries from.
  static std::optional<unsigned> carries_of(const Traits& traits);
  /// Whether it is a comparison that leaves `EXEC` alone.
  static bool only_compares(const Traits& traits);

 private:
  [[nodiscard]] Mark of(const RegisterRange& range) const;
  [[nodiscard]] Mark combine(const Wave& wave, std::string_view operation,
                             std::span<const RegisterRange> sources) const;
  [[nodiscard]] Mark step_logic(const Wave& wave, const Traits& traits, std::string_view operation);

  /// By the first half of the register. A mask takes `width_` halves.
  std::map<unsigned, Mark> masks_;
  unsigned width_ = 0;
  Mark condition_;  ///< What SCC depends on.
};

}  // namespace andesite::detail::sim::checks
