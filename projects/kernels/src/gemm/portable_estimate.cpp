// What a kernel of the portable loop costs. The rates are round figures that suit every target, and
// none is measured on an AMD card.
#include <algorithm>
#include <cmath>
#include <cstdint>

#include "andesite/gemm/portable/geometry.hpp"
#include "portable.hpp"

namespace andesite::detail::gemm::portable {
namespace {

// For one compute unit.
constexpr double cached_bytes_per_cycle = 64;
constexpr double memory_bytes_per_cycle = 10;  // its share, when all of them draw on memory
constexpr double lane_operations_per_cycle = 64;
constexpr double memory_latency = 600;

// One workgroup's step along K.
struct Step {
  double busy = 0;     // on the busiest part of the compute unit, which neighbours cannot share
  double exposed = 0;  // what a neighbour's work can hide, but the workgroup's own cannot
  double least = 0;    // until its loads have come
};

double copy_cycles(const Input& input, Layout layout, int elements) {
  // A load of one element takes as long as a wide one.
  const int bytes = layout == Layout::strided ? device::chunk_bytes : size_of(input.type);
  return elements * bytes / cached_bytes_per_cycle;
}

// The ordinary arithmetic of a step.
double lane_cycles(const Spec& spec, const Oriented& problem) {
  constexpr double operations_to_widen = 3;
  const auto& [signature, algorithm] = spec;
  const Tile tile = algorithm.tile;
  double operations = 0;
  if (problem.a.type != signature.a) operations += operations_to_widen * tile.m * tile.k;
  if (problem.b.type != signature.b) operations += operations_to_widen * tile.n * tile.k;
  if (signature.scaling == Scaling::blocks) operations += 2.0 * tile.m * tile.n;
  return operations / lane_operations_per_cycle;
}

Step step_of(const Spec& spec, const Oriented& problem, const Processor& processor) {
  constexpr double exposed_share_of_copies = 0.5;
  const auto& [signature, algorithm] = spec;
  const Tile tile = algorithm.tile;
  const Grid2 waves = algorithm.waves;

  const double busy_simds = std::min(1.0, 1.0 * waves.size() / simds_per_unit);
  const double products = 2.0 * tile.m * tile.n * tile.k /
                          processor.flops_per_cycle(algorithm.instruction, signature.a);
  const double arithmetic = products + lane_cycles(spec, problem);
  const auto depth = static_cast<int>(std::min<std::int64_t>(tile.k, problem.k));
  const double copies = copy_cycles(problem.a, signature.a_layout, tile.m * depth) +
                        copy_cycles(problem.b, signature.b_layout, tile.n * depth);
  // Each line is written to LDS once, and read by a whole row or column of waves.
  const double lds = (tile.m * (waves.n + 1.0) + tile.n * (waves.m + 1.0)) * tile.k *
                     size_of(signature.a) / (4.0 * processor.lds_banks);

  const int filling = std::max(algorithm.stages - 1, 1);
  const double exposed = exposed_share_of_copies * copies / filling;
  return {.busy = std::max({arithmetic, copies, lds}) + exposed / 2,
          .exposed = exposed / 2,
          .least = std::max(memory_latency / filling, arithmetic / busy_simds)};
}

// The tiles that have work to do. Grouped rows are taken to fill their groups evenly.
Schedule busy_tiles(const Oriented& problem, const Tiling& tiling) {
  if (!problem.flags.grouped_rows) return tiling.schedule;
  const std::int64_t groups = std::clamp<std::int64_t>(problem.batch, 1, problem.a.mn);
  const std::int64_t rows = ceil_div(problem.a.mn / groups, tiling.tile.m);
  return {static_cast<std::uint32_t>(rows), tiling.schedule.columns,
          static_cast<std::uint32_t>(groups)};
}

// The tiles in flight share their inputs in the cache. Each later set of them reads memory again.
double memory_bytes(const Oriented& problem, const Schedule& tiles, double in_flight) {
  const double band = std::min(tiles.rows, Schedule::band_rows);
  const auto bytes = [&](const Input& input, double matrices, double reads) {
    return static_cast<double>(input.mn) * static_cast<double>(problem.k) * size_of(input.type) *
           input.distinct_share * (input.batch_stride == 0 ? 1 : matrices) * std::max(reads, 1.0);
  };
  const double results = static_cast<double>(problem.a.mn) * static_cast<double>(problem.b.mn) *
                         (problem.flags.grouped_rows ? 1 : tiles.batches);
  return bytes(problem.a, tiles.batches, tiles.columns / std::max(in_flight / band, 1.0)) +
         bytes(problem.b, tiles.batches, tiles.rows / std::max(in_flight / tiles.columns, band)) +
         results * size_of(problem.c.type);
}

}  // namespace

int occupancy(const Spec& spec, const Processor& processor) {
  constexpr int other_registers = 32;
  constexpr int most_simd_waves = 8;
  const Geometry geometry = geometry_of(spec, processor);
  const int simd_waves = std::min(
      processor.register_file / (geometry.least_registers() + other_registers), most_simd_waves);
  return std::max(1, std::min(processor.lds_bytes / geometry.lds_bytes(),
                              simd_waves * simds_per_unit / spec.algorithm.waves.size()));
}

// The busiest compute unit works through its workgroups in rounds, of which the last may be partly
// filled. A tile over an edge costs as much as any other. Memory is busy at the same time.
double estimate(const Spec& spec, const Oriented& problem, const Machine& machine) {
  constexpr double start_cycles = 800;
  constexpr double exposed_share = 0.25;  // of the shorter of the two
  // A second piece that has to wait for a free place may get it late.
  constexpr double queued_pieces_factor = 1.5;

  const Tiling cut = tiling(spec, problem, machine);
  const Division& division = cut.division;
  const Step step = step_of(spec, problem, *machine.processor);
  const double output =
      2.0 * cut.tile.m * cut.tile.n * size_of(sum_type_of(problem.a.type)) / cached_bytes_per_cycle;
  const std::int64_t resident = occupancy(spec, *machine.processor);
  const std::int64_t places = resident * machine.compute_units;

  const auto cycles_of = [&](std::int64_t workgroups, double steps) {
    const auto round = [&](std::int64_t together) {
      if (together == 0) return 0.0;
      const auto count = static_cast<double>(together);
      return steps * std::max(count * step.busy + step.exposed, step.least) + count * output +
             2 * memory_latency;
    };
    const std::int64_t own = ceil_div(workgroups, machine.compute_units);
    const std::int64_t full_rounds = own / resident;
    return static_cast<double>(full_rounds) * round(resident) + round(own % resident);
  };

  const Schedule tiles = busy_tiles(problem, cut);
  const bool queues = division.pieces() > std::max<std::int64_t>(division.workers, places);
  const double share = division.share + (division.longer != 0 ? 1 : 0);
  const double units = cycles_of(tiles.size() - division.shared_tiles, division.steps) +
                       (queues ? queued_pieces_factor * cycles_of(division.workers, share)
                               : cycles_of(division.pieces(), share));
  const double memory = memory_bytes(problem, tiles, static_cast<double>(places)) /
                        (memory_bytes_per_cycle * machine.compute_units);
  return start_cycles + std::max(units, memory) + exposed_share * std::min(units, memory);
}

}  // namespace andesite::detail::gemm::portable
