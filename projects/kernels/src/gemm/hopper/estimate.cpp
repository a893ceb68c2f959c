#include "estimate.hpp"

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <initializer_list>

#include "launch.hpp"

namespace andesite::detail::gemm::hopper {
namespace {

// Round figures for an H200, in cycles of its highest clock. `selection_benchmark --splits` gives
// the times to fit them to.
constexpr double start_cycles = 2900;
constexpr double cluster_start_cycles = 500;
constexpr double tile_cycles = 1900;
constexpr double split_cycles = 1700;
constexpr double made_up_line_cycles = 6;  // of zeros past an edge; a real line takes 1
constexpr double memory_latency = 1700;
constexpr double promotion_factor = 1.07;
constexpr double lone_promotion_factor = 1.9;  // no other consumer multiplies while this one adds
constexpr double block_scale_factor = 1.05;
constexpr double power_factor = 1.2;  // the clock falls when all the tensor cores work
// A pair that shares A, and not the larger B, reads more of the cache. Over long groups that costs
// more power than the other kind's idle halves cost time.
constexpr double wide_pair_factor = 1.03;
constexpr int long_group_tiles = 4;
constexpr double stored_bytes_per_cycle = 20;
constexpr double general_cycles_per_result = 0.2;
// For one compute unit, when all of them draw on these.
constexpr double cache_bytes_per_cycle = 72;
constexpr double memory_bytes_per_cycle = 18.5;
// Of the loads of workers that are at different steps, if the inputs do not fit in the cache.
constexpr double staggered_miss_share = 0.45;

// The time of things that overlap, though not perfectly.
double overlapped(std::initializer_list<double> cycles) {
  double sum = 0;
  for (const double each : cycles) sum += std::pow(each, 4);
  return std::sqrt(std::sqrt(sum));
}

double real(std::int64_t count) { return static_cast<double>(count); }

// How much slower lines are to fetch if they straddle the cache's, or even its sectors.
double straddling_factor(const Input& input, const OperandTile& tile) {
  constexpr int sector_bytes = 32;
  const std::int64_t stride = (tile.mn_major ? input.k_stride : input.mn_stride) * tile.input_bytes;
  return stride % sector_bytes != 0 ? 2.9 : stride % line_bytes != 0 ? 1.4 : 1;
}

// Of a workgroup's share of one step. Only an mn_major operand has no short box at its end.
double load_cycles(const Input& input, const OperandTile& tile, double extent) {
  const double lines = tile.share_lines() * tile.panels();
  const double real_share = tile.mn_major ? extent / (std::ceil(extent / tile.mn) * tile.mn)
                                          : std::min(extent / tile.mn, 1.0);
  return lines * (real_share * straddling_factor(input, tile) +
                  (tile.mn_major ? (1 - real_share) * made_up_line_cycles : 0));
}

// Of one step, for the rows of one wgmma.
double product_cycles(const Spec& spec, const Machine& machine) {
  const Tile tile = spec.algorithm.tile;
  return 2.0 * wgmma_rows * tile.n * tile.k /
         machine.processor->flops_per_cycle(spec.algorithm.instruction, spec.signature.a);
}

// `rows` is of one matrix or group. A consumer without rows issues no wgmma.
double step_cycles(const Spec& spec, const Oriented& problem, double rows, const Machine& machine) {
  const Geometry geometry = geometry_of(spec);
  const Grid2 busy{rows > wgmma_rows ? spec.algorithm.waves.m : 1, spec.algorithm.waves.n};
  double products = busy.m * product_cycles(spec, machine);
  if (geometry.promotes) products *= busy.size() > 1 ? promotion_factor : lone_promotion_factor;
  if (spec.signature.scaling == Scaling::blocks) products *= block_scale_factor;
  const double loads = load_cycles(problem.a, geometry.a, rows) +
                       load_cycles(problem.b, geometry.b, real(problem.b.mn));
  return overlapped({products, loads, memory_latency / (geometry.stages - 1)});
}

}  // namespace

// The busiest workgroup, the cache, memory and the card's power all limit at once. Only the first
// loads and the last stores are not hidden.
double estimate(const Spec& spec, const Oriented& problem, const Machine& machine) {
  const Geometry geometry = geometry_of(spec);
  const Tile tile = spec.algorithm.tile;
  const Tiling cut = tiling(spec, problem, machine);
  const Division& division = cut.division;
  const double clusters = resident_clusters(geometry, machine);

  // Groups are taken to differ in size, so that each ends half way down a patch.
  const bool is_grouped = problem.flags.grouped_rows;
  const double matrices = real(is_grouped ? std::min(problem.batch, problem.a.mn) : problem.batch);
  const double rows = real(problem.a.mn) / (is_grouped ? matrices : 1);
  const auto count_down = [&](int height) {
    return matrices * (is_grouped ? std::max(rows / height + 0.5, 1.0) : std::ceil(rows / height));
  };
  const double patches = count_down(cut.tile.m) * cut.schedule.columns;

  const double whole_rounds = std::ceil((patches - division.shared_tiles) / clusters);
  const double shared_rounds = std::ceil(division.workers / clusters);
  const double steps = whole_rounds * division.steps +
                       shared_rounds * (division.share + (division.longer != 0 ? 1 : 0));
  const bool is_staggered = division.pieces() > division.workers;
  const double tiles = whole_rounds + shared_rounds * (is_staggered ? 2 : 1);

  const double results =
      std::min<double>(tile.m, rows) * std::min<double>(tile.n, real(problem.b.mn));
  const int result_bytes = division.workers != 0 ? size_of(DataType::f32) : size_of(problem.c.type);
  const double stores = results * result_bytes / stored_bytes_per_cycle;
  const double finishing =
      finish_of(problem) == Finish::general ? results * general_cycles_per_result : 0;
  const double busiest =
      overlapped({steps * step_cycles(spec, problem, rows, machine), (tiles - 1) * stores}) +
      tiles * (tile_cycles + finishing);
  const double power = power_factor * count_down(wgmma_rows) *
                       real(ceil_div(problem.b.mn, tile.n)) * division.steps *
                       product_cycles(spec, machine);

  const double line_length = real(problem.k) * size_of(problem.a.type);
  const double a_bytes = std::min<double>(cut.tile.m, rows) * line_length;
  const double b_bytes = std::min<double>(cut.tile.n, real(problem.b.mn)) * line_length;
  const double cache = patches / cache_bytes_per_cycle *
                       (a_bytes * straddling_factor(problem.a, geometry.a) +
                        b_bytes * straddling_factor(problem.b, geometry.b));
  const auto lines_of = [&](const Input& input) {
    return real(input.mn) * (input.batch_stride == 0 ? 1 : matrices);
  };
  const double input_bytes = (lines_of(problem.a) + lines_of(problem.b)) * line_length;
  const double missed_bytes =
      is_staggered && input_bytes > cache_bytes
          ? staggered_miss_share * division.shared_tiles * (a_bytes + b_bytes)
          : 0;
  const double memory = std::max(input_bytes, missed_bytes) / memory_bytes_per_cycle;

  const double units = machine.compute_units;
  const bool is_wasteful =
      is_grouped && geometry.a.sharers > 1 && tile.n > tile.m && rows >= long_group_tiles * tile.m;
  const double working = overlapped({busiest, cache / units, memory / units, power / units}) *
                         (is_wasteful ? wide_pair_factor : 1);
  return start_cycles + (geometry.cluster_size() > 1 ? cluster_start_cycles : 0) +
         (division.workers != 0 ? split_cycles : 0) + working + stores;
}

}  // namespace andesite::detail::gemm::hopper
