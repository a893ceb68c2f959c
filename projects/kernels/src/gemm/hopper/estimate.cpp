#include "estimate.hpp"

#include <algorithm>

#include "launch.hpp"

namespace andesite::detail::gemm::hopper {
namespace {

// What one step's loads cost, in fetched lines. Tiles over an edge have lines of zeros made up for
// them, which takes longer.
double line_cost(const OperandTile& tile, std::int64_t extent) {
  constexpr double made_up_line = 3;
  const double lines = tile.fetched_lines(extent) * tile.panels();
  if (tile.fetched_lines(extent) < tile.lines()) return lines;
  const double real_share =
      static_cast<double>(extent) / static_cast<double>(ceil_div(extent, tile.mn) * tile.mn);
  return lines * (real_share + (1 - real_share) * made_up_line);
}

}  // namespace

// A step takes as long as its products or its loads, and the busiest workgroup sets the time. Only
// the first loads and the last stores are not hidden. The constants are fitted to an H200.
double estimate(const Spec& spec, const Oriented& problem, const Machine& machine) {
  constexpr double cycles_per_line = 2;
  constexpr double exposed_share = 0.1;  // of the shorter of the two
  constexpr double stored_bytes_per_cycle = 32;
  constexpr double start_cycles = 800;

  const Geometry geometry = geometry_of(spec);
  const Tile tile = spec.algorithm.tile;
  const double products =
      2.0 * tile.m * tile.n * tile.k /
      machine.processor->flops_per_cycle(spec.algorithm.instruction, spec.signature.a);
  const double loads =
      cycles_per_line * (line_cost(geometry.a, problem.a.mn) + line_cost(geometry.b, problem.b.mn));
  const double step = std::max(products, loads) + exposed_share * std::min(products, loads);

  const Division division = tiling(spec, problem, machine).division;
  const auto rounds = static_cast<double>(
      ceil_div(division.whole_tiles + division.workers, resident_clusters(geometry, machine)));
  const auto steps = static_cast<double>(division.steps);
  const auto tile_results = static_cast<double>(std::min<std::int64_t>(tile.m, problem.a.mn) *
                                                std::min<std::int64_t>(tile.n, problem.b.mn));
  const double stores = tile_results * size_of(problem.c.type) / stored_bytes_per_cycle;
  return start_cycles + (rounds - 1) * std::max(steps * step, stores) + steps * step + stores;
}

}  // namespace andesite::detail::gemm::hopper
