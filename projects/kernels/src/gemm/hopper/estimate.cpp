#include "estimate.hpp"

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <initializer_list>

#include "launch.hpp"

namespace andesite::detail::gemm::hopper {
namespace {

// Round figures for an H200. `selection_benchmark --splits` gives the times to fit them to.
constexpr double start_cycles = 2500;
constexpr double cluster_start_cycles = 500;
constexpr double cycles_per_line = 2;
constexpr double made_up_line = 3;  // of zeros past an edge, in real lines
constexpr double memory_latency = 1200;
constexpr double promotion_factor = 1.15;
constexpr double block_scale_factor = 1.05;
constexpr double stored_bytes_per_cycle = 24;
constexpr double general_cycles_per_result = 0.2;
// For one compute unit, when all of them draw on these.
constexpr double cache_bytes_per_cycle = 36;
constexpr double memory_bytes_per_cycle = 18;
// The cache is this much faster for overlapping windows: see `torch_conv.py --every-kernel`.
constexpr double window_cache_factor = 1.5;

// The time of things that overlap, though not perfectly.
double overlapped(std::initializer_list<double> cycles) {
  double sum = 0;
  for (const double each : cycles) sum += std::pow(each, 4);
  return std::sqrt(std::sqrt(sum));
}

double real(std::int64_t count) { return static_cast<double>(count); }

// Of tiles `size` long, the part that lies inside.
double filled_share(double extent, int size) { return extent / (std::ceil(extent / size) * size); }

// What one step's loads cost, in fetched lines.
double line_cost(const OperandTile& tile, std::int64_t extent) {
  if (!tile.mn_major && tile.sharers == 1 && extent < tile.mn) return real(extent) * tile.panels();
  const double lines = tile.lines() * tile.panels();
  const double share = filled_share(real(extent), tile.mn);
  return lines * (share + (1 - share) * made_up_line);
}

// `rows` is of one matrix or group. A consumer without rows issues no wgmma.
double step_cycles(const Spec& spec, const Oriented& problem, double rows, const Machine& machine) {
  const Geometry geometry = geometry_of(spec);
  const Tile tile = spec.algorithm.tile;
  const double busy_rows = rows > wgmma_rows ? tile.m : wgmma_rows;
  const double products =
      2 * busy_rows * tile.n * tile.k * (geometry.promotes ? promotion_factor : 1) *
      (spec.signature.scaling == Scaling::blocks ? block_scale_factor : 1) /
      machine.processor->flops_per_cycle(spec.algorithm.instruction, spec.signature.a);
  const double loads =
      cycles_per_line * (line_cost(geometry.a, problem.a.mn) + line_cost(geometry.b, problem.b.mn));
  return overlapped({products, loads, memory_latency / (geometry.stages - 1)});
}

}  // namespace

// The busiest workgroup, the cache and memory all work at once. Only the first loads and the last
// stores are not hidden.
double estimate(const Spec& spec, const Oriented& problem, const Machine& machine) {
  const Geometry geometry = geometry_of(spec);
  const Tile tile = spec.algorithm.tile;
  const Tiling cut = tiling(spec, problem, machine);
  const Division& division = cut.division;
  const double clusters = resident_clusters(geometry, machine);

  // Groups are taken to differ in size, so that each ends in half a patch.
  const bool is_grouped = problem.flags.grouped_rows;
  const double matrices = real(is_grouped ? std::min(problem.batch, problem.a.mn) : problem.batch);
  const double rows = real(problem.a.mn) / (is_grouped ? matrices : 1);
  const double patches =
      is_grouped ? std::max(rows / cut.tile.m + 0.5, 1.0) * cut.schedule.columns * matrices
                 : cut.schedule.size();

  const double whole_rounds = std::ceil((patches - division.shared_tiles) / clusters);
  const double shared_rounds = std::ceil(division.workers / clusters);
  const double steps = whole_rounds * division.steps +
                       shared_rounds * (division.share + (division.longer != 0 ? 1 : 0));
  const double tiles =
      whole_rounds + shared_rounds * (division.pieces() > division.workers ? 2 : 1);

  const double results =
      std::min<double>(tile.m, rows) * std::min<double>(tile.n, real(problem.b.mn));
  const int result_bytes = division.workers != 0 ? size_of(DataType::f32) : size_of(problem.c.type);
  const double stores = results * result_bytes / stored_bytes_per_cycle;
  const double finishing =
      finish_of(problem) == Finish::general ? results * general_cycles_per_result : 0;
  const double busiest =
      overlapped({steps * step_cycles(spec, problem, rows, machine), (tiles - 1) * stores}) +
      tiles * finishing;

  const double line_length = real(problem.k) * size_of(problem.a.type);
  const double patch_lines = std::min<double>(cut.tile.m, real(problem.a.mn)) +
                             std::min<double>(cut.tile.n, real(problem.b.mn));
  const double cache = patches * patch_lines * line_length / cache_bytes_per_cycle /
                       (problem.a.distinct_share < 1 ? window_cache_factor : 1);
  const auto lines_of = [&](const Input& input) {
    return real(input.mn) * input.distinct_share * (input.batch_stride == 0 ? 1 : matrices);
  };
  const double memory =
      (lines_of(problem.a) + lines_of(problem.b)) * line_length / memory_bytes_per_cycle;

  return start_cycles + (geometry.cluster_size() > 1 ? cluster_start_cycles : 0) +
         overlapped({busiest, cache / machine.compute_units, memory / machine.compute_units}) +
         stores;
}

}  // namespace andesite::detail::gemm::hopper
