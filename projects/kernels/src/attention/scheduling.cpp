#include "scheduling.hpp"

#include <algorithm>

#include "../gemm/narrow.hpp"
#include "andesite/gemm/problem.hpp"
#include "operands.hpp"

namespace andesite::detail::attention {

using gemm::ceil_div;
using gemm::narrow;

Scheduling::Scheduling(const Spec& spec, const Problem& problem, const Pace& pace,
                       const Machine& machine)
    : problem_(problem),
      cut_{.window = window_of(problem.mask),
           .group = narrow(problem.group()),
           .tile_rows = pace.tile_rows,
           .step_keys = narrow(spec.algorithm.tile.n),
           .tile_numbers = narrow(tile_numbers(problem, pace.tile_rows))},
      works_(cut_.tile_numbers) {
  const std::int64_t steps = ceil_div(problem.max_keys(), cut_.step_keys);
  if (problem.split.kind == gemm::Split::Kind::even) cut_evenly(steps);
  if (problem.split.kind == gemm::Split::Kind::stream) {
    cut_by_length(steps, std::int64_t{pace.resident} * machine.compute_units);
  }
  lay_out();
}

std::int64_t Scheduling::tile_numbers(const Problem& problem, std::int64_t tile_rows) {
  return problem.tokens * problem.group() / tile_rows + problem.batch;
}

gemm::Split Scheduling::split() const {
  using enum gemm::Split::Kind;
  if (!merges()) return {none};
  return cut_.shares != 0 ? gemm::Split{stream} : gemm::Split{even, cut_.parts};
}

void Scheduling::cut_evenly(std::int64_t steps) {
  const std::int64_t parts =
      std::min({std::int64_t{problem_.split.parts}, steps, max_jobs / most_jobs()});
  if (parts <= 1) return;
  cut_.parts = narrow(parts);
  cut_.slots = narrow(std::min(problem_.tokens * cut_.group, works_ * cut_.tile_rows) * parts);
  split_tiles_ = works_;
  works_ *= parts;
}

// A tile that is split has more than a share of the steps. So there are fewer such tiles than
// shares, and they have fewer than twice as many parts, whatever the lengths are.
void Scheduling::cut_by_length(std::int64_t steps, std::int64_t places) {
  // With two shares for each place, no work outlasts half of a place's time.
  constexpr std::int64_t shares_of_a_place = 2;
  // Fewer keys cost less to read than their part's results do to write and merge.
  constexpr std::int64_t least_keys = 256;
  constexpr std::int64_t most_bytes = std::int64_t{64} << 20;

  const std::int64_t heads = problem_.cache.heads;
  const std::int64_t least_steps = ceil_div(least_keys, cut_.step_keys);
  const std::int64_t rows = problem_.tokens * cut_.group;
  const std::int64_t tile_rows = std::min<std::int64_t>(cut_.tile_rows, rows);
  const auto slots_for = [&](std::int64_t shares) {
    return std::min(2 * shares * tile_rows, rows * std::min(shares, ceil_div(steps, least_steps)));
  };
  const std::int64_t slot_bytes =
      heads * (problem_.cache.v_dim * 4 + std::int64_t{sizeof(Softmax)});

  std::int64_t shares =
      std::min(ceil_div(shares_of_a_place * places, heads), max_jobs / heads - works_);
  if (slots_for(shares) > most_bytes / slot_bytes)
    shares = most_bytes / slot_bytes / (2 * tile_rows);
  if (shares <= 1 || steps <= least_steps) return;
  cut_.shares = narrow(shares);
  cut_.least_steps = narrow(least_steps);
  cut_.slots = narrow(slots_for(shares));
  split_tiles_ = std::min(shares, works_);
  works_ += std::min(shares, works_ * (ceil_div(steps, least_steps) - 1));
}

void Scheduling::lay_out() {
  // A plan's second kernel must make do with the workspace of its first, so there is room for the
  // works of the lowest tile that is shipped.
  constexpr std::int64_t lowest_tile = 32;
  constexpr std::size_t alignment = 256;

  std::size_t end = 0;
  const auto add = [&](std::int64_t count, std::size_t bytes) {
    end += (static_cast<std::size_t>(count) * bytes + alignment - 1) / alignment * alignment;
    return end;
  };
  ends_ = {.counts = add(1, sizeof(Counts)),
           .works = add(std::max(works_, tile_numbers(problem_, lowest_tile)), sizeof(Work)),
           .split_tiles = add(split_tiles_, sizeof(SplitTile)),
           .softmaxes = add(most_slots(), sizeof(Softmax)),
           .sums = add(most_slots() * problem_.cache.v_dim, sizeof(float))};
}

schedule::Arguments Scheduling::arguments(const Operands& operands) const {
  auto* const workspace = static_cast<std::byte*>(operands.partials);
  schedule::Arguments arguments = cut_;
  arguments.requests = requests_of(problem_, operands);
  arguments.schedule = {reinterpret_cast<Counts*>(workspace),
                        reinterpret_cast<Work*>(workspace + ends_.counts),
                        reinterpret_cast<SplitTile*>(workspace + ends_.works)};
  return arguments;
}

Slots Scheduling::slots(const Operands& operands) const {
  auto* const workspace = static_cast<std::byte*>(operands.partials);
  return {reinterpret_cast<Softmax*>(workspace + ends_.split_tiles),
          reinterpret_cast<float*>(workspace + ends_.softmaxes), cut_.slots};
}

}  // namespace andesite::detail::attention
