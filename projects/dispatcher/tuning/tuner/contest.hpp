// Finds the fastest way to compute one problem, among those that get it right.
#pragma once

#include <cstddef>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "bench.hpp"

namespace andesite::detail::tuning {

// How many times a contender is timed.
struct Effort {
  int heat = 3;  // at most
  int least_finals = 5;
  int most_finals = 31;
};

struct Standing {
  Contender contender;
  std::optional<double> seconds{};       // the best of its heat, or the median of its finals
  std::optional<std::string> refusal{};  // why it did not run
  std::optional<std::string> fault{};    // what was wrong with its result
};

struct Contest {
  std::vector<Standing> standings;  // the estimate's choice first
  std::optional<std::size_t> winner;
};

using Faults = std::map<std::string, std::string>;  // by kernel

// Among the bench's ranking, the `guests`, which are resolved, and other splits of the best few.
// The `barred` kernels were wrong for another problem, and do not run.
[[nodiscard]] Contest hold_contest(Bench& bench, const std::vector<Contender>& guests,
                                   const Faults& barred, const Effort& effort);

// Only between the estimate's choice, which is the first, and `champion`, which is the last and
// wins unless it is clearly the slower. It has no winner if either cannot run or is wrong.
[[nodiscard]] Contest hold_rematch(Bench& bench, const Contender& champion, const Effort& effort);

}  // namespace andesite::detail::tuning
