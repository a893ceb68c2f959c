// Atomic operations, shared by LDS and the other kinds of memory.
#pragma once

#include <string_view>
#include <vector>

#include "core/memory_port.hpp"

namespace andesite::detail::sim {

struct AtomicOperation {
  /// The new value, from the old one and the instruction's one or two values.
  u64 (*update)(u64 old, u64 data, u64 compare) = nullptr;
  unsigned rows = 1;  ///< Of one value.
  bool compares = false;
};

/// Stems are separated by spaces, and follow `global_atomic_` or the like, or `ds_`.
struct NamedAtomic {
  std::string_view memory_stems;
  std::string_view lds_stems;
  AtomicOperation operation;
};

std::vector<NamedAtomic> atomic_operations();

struct AtomicRows {
  unsigned data = 0;
  unsigned compare = 0;
  std::optional<unsigned> result;
};

/// Applies the operation for one lane after another. It overwrites the addresses.
void apply_atomic(Wave& wave, Space space, u64 lanes, LaneAddresses& addresses,
                  const AtomicOperation& operation, const AtomicRows& rows);

}  // namespace andesite::detail::sim
