// What a call costs. It only ranks kernels, and no rate in it is measured on an AMD card.
#include "estimate.hpp"

#include <algorithm>

#include "../gemm/narrow.hpp"
#include "andesite/gemm/problem.hpp"

namespace andesite::detail::attention {

using gemm::ceil_div;
using gemm::narrow;

double estimate(const Problem& problem, const Scheduling& scheduling, const Pace& pace,
                const Machine& machine) {
  constexpr double helper_cycles = 4000;

  const schedule::Arguments& cut = scheduling.cut();
  const std::int64_t requests = std::min(problem.batch, problem.tokens);
  const std::uint32_t queries = narrow(ceil_div(problem.tokens, requests));
  const std::int64_t sharers = problem.table.kind == TableKind::indptr ? requests : 1;
  const std::uint32_t keys = narrow(ceil_div(problem.max_keys(), sharers));

  // The middle query stands for all.
  const KeyRange seen = cut.window.seen_by(queries / 2, queries / 2, queries, keys);
  const std::int64_t steps = ceil_div(seen.end - seen.first + seen.sink_end, cut.step_keys);
  const std::int64_t tiles = requests * ceil_div(std::int64_t{queries} * cut.group, cut.tile_rows);
  const std::int64_t parts = cut.parts_of(narrow(steps), tiles * steps);

  const std::int64_t places = std::int64_t{pace.resident} * machine.compute_units;
  // A workgroup that has a compute unit to itself is that much faster.
  const double rounds =
      std::max(1.0 / pace.resident, static_cast<double>(tiles * parts * problem.cache.heads) /
                                        static_cast<double>(places));
  const double job =
      pace.start_cycles + static_cast<double>(ceil_div(steps, parts)) * pace.step_cycles;
  return (scheduling.merges() ? 2 : 1) * helper_cycles + rounds * job;
}

}  // namespace andesite::detail::attention
