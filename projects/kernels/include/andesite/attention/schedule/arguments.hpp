// How a call is cut into works. This is plain C++, for host code too.
#pragma once

#include <cstdint>

#include "andesite/attention/requests.hpp"

namespace andesite::detail::attention::schedule {

inline constexpr int workgroup_threads = 1024;

struct Arguments {
  Requests requests{};
  Window window{};
  std::uint32_t group = 1;
  std::uint32_t tile_rows = 1;
  std::uint32_t step_keys = 1;
  // The tiles of request b are numbered from b plus the whole tiles in the rows before it. That can
  // be searched for with no sum over the requests, and leaves at most one number of each unused.
  std::uint32_t tile_numbers = 0;

  // With `shares`, a tile is split if it has more than that fraction of all tiles' steps, and more
  // than `least_steps`. Otherwise each is cut into `parts`, or as many as it has steps.
  std::uint32_t shares = 0;
  std::uint32_t least_steps = 1;
  std::uint32_t parts = 1;
  std::uint32_t slots = 0;

  Schedule schedule{};

  // Without steps if it sees no keys, and without rows if the number is unused.
  [[nodiscard]] constexpr Work tile(std::uint32_t number) const {
    const auto first_number = [&](std::uint32_t index) {
      return requests.first_token(index) * group / tile_rows + index;
    };
    std::uint32_t index = 0;
    for (std::uint32_t end = requests.count; end - index > 1;) {
      const std::uint32_t middle = (index + end) / 2;
      const bool is_reached = first_number(middle) <= number;
      index = is_reached ? middle : index;
      end = is_reached ? end : middle;
    }
    const auto [first_entry, first_token, queries, keys] = requests.at(index);
    const std::uint32_t own = number - first_number(index);
    if (own >= (queries * group + tile_rows - 1) / tile_rows) return {};

    const std::uint32_t first_row = own * tile_rows;
    const std::uint32_t rows = lesser(queries * group - first_row, tile_rows);
    KeyRange seen =
        window.seen_by(first_row / group, (first_row + rows - 1) / group, queries, keys);
    if (seen.first == seen.end) seen.first = seen.end = seen.sink_end;
    const std::uint32_t sink_steps = (seen.sink_end + step_keys - 1) / step_keys;
    const std::uint32_t skipped = greater(seen.first / step_keys, sink_steps) - sink_steps;
    return {.first_entry = first_entry,
            .first_token = first_token,
            .queries = queries,
            .keys = keys,
            .first_row = first_row,
            .rows = rows,
            .seen = seen,
            .end_step = (seen.end + step_keys - 1) / step_keys - skipped,
            .sink_steps = sink_steps,
            .skipped_steps = skipped};
  }

  [[nodiscard]] constexpr std::uint32_t parts_of(std::uint32_t steps,
                                                 std::uint64_t all_steps) const {
    if (shares == 0) return greater(lesser(parts, steps), 1);
    const std::uint64_t share = (all_steps + shares - 1) / shares;
    if (steps <= share || steps <= least_steps) return 1;
    return (steps - 1) / greater(static_cast<std::uint32_t>(share), least_steps) + 1;
  }
};

}  // namespace andesite::detail::attention::schedule
