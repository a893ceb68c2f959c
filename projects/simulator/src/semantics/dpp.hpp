// DPP: the modifiers by which a vector instruction takes its first source from another lane.
#pragma once

#include <optional>

#include "core/assembly.hpp"

namespace andesite::detail::sim {

struct Dpp {
  std::array<u8, max_lanes> source_lane{};
  u64 has_source = 0;  ///< The lanes whose source lane exists.
  u64 enabled = 0;     ///< The lanes that the row and bank masks let write.
  bool missing_reads_zero = false;
  bool reads_inactive = false;

  /// Permutes `count` rows, and returns the lanes of `exec` that may write their result.
  u64 apply(Row* to, const Row* from, unsigned count, u64 exec) const;
};

/// Nothing if the instruction has no DPP modifier.
std::optional<Dpp> bind_dpp(Assembly& assembly);

}  // namespace andesite::detail::sim
