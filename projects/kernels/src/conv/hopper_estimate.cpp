// What a launch of the Hopper loop costs, in cycles. The rates were fitted to an H200's times for
// every kernel and split, on 130 layers in each direction.
#include <algorithm>
#include <cmath>
#include <initializer_list>
#include <utility>

#include "../gemm/hopper/launch.hpp"
#include "../gemm/splitting.hpp"
#include "andesite/conv/hopper/geometry.hpp"
#include "hopper.hpp"
#include "hopper_maps.hpp"

namespace andesite::detail::conv::hopper {
namespace {

namespace loop = gemm::hopper;

// The time of things that overlap, though not perfectly.
double overlapped(std::initializer_list<double> cycles) {
  double sum = 0;
  for (const double each : cycles) sum += each * each * each * each;
  return std::sqrt(std::sqrt(sum));
}

double as_real(std::int64_t count) { return static_cast<double>(count); }

// What one workgroup's stage takes of A and of B.
std::pair<double, double> lines_of(const loop::Geometry& geometry) {
  return {as_real(geometry.a.bytes()) / loop::line_bytes,
          as_real(geometry.stage_bytes() - geometry.a.bytes()) / loop::line_bytes};
}

// Of the lines of an operand that is `extent` long along M or N, those without made-up zeros.
// Panels that lie wholly outside are fetched from inside.
double whole_share(const loop::OperandTile& tile, std::int64_t extent) {
  const double tiles = as_real(gemm::ceil_div(extent, tile.mn));
  if (!tile.mn_major) return as_real(extent) / (tiles * tile.mn);
  return extent % tile.line_inputs() == 0 ? 1 : 1 - 1 / (tiles * tile.panels());
}

double product_cycles(const Spec& spec, const gemm::Oriented& product, const Machine& machine) {
  constexpr double cycles_per_square = 22;
  const Algorithm& algorithm = spec.algorithm;
  const Tile tile = algorithm.tile;
  const double busy_rows = product.a.mn > loop::wgmma_rows ? tile.m : loop::wgmma_rows;
  if (diagonal_side(algorithm) != 0) {
    return cycles_per_square * busy_rows / loop::wgmma_rows * tile.k / algorithm.instruction.k;
  }
  return 2 * busy_rows * tile.n * tile.k /
         machine.processor->flops_per_cycle(algorithm.instruction, spec.signature.type);
}

// TMA is slow to make up zeros, be they a whole line or the end of one.
double load_cycles(const loop::Geometry& geometry, const Pass& pass,
                   const gemm::Oriented& product) {
  constexpr double cycles_per_line = 0.86;
  constexpr double cycles_per_made_up_line = 3.8;
  // Where taps are summed, the last line of the channels may be partial.
  const bool sums_taps = pass.summed == Summed::taps;
  const double whole_terms =
      sums_taps && geometry.diagonal_side == 0
          ? as_real(pass.taps[3] / line_inputs(pass)) / as_real(panels_of(pass)[3])
          : 1;
  const auto cycles_of = [&](double lines, double share) {
    return lines * std::lerp(cycles_per_made_up_line, cycles_per_line, whole_terms * share);
  };
  const auto [a_lines, b_lines] = lines_of(geometry);
  return cycles_of(a_lines, sums_taps ? 1 : whole_share(geometry.a, product.a.mn)) +
         cycles_of(b_lines, whole_share(geometry.b, product.b.mn));
}

double step_cycles(const Spec& spec, const Pass& pass, const gemm::Oriented& product,
                   const Machine& machine) {
  constexpr double memory_latency = 1400;
  constexpr double cluster_factor = 1.03;
  const loop::Geometry geometry = geometry_of(spec.signature, spec.algorithm);
  return overlapped({product_cycles(spec, product, machine), load_cycles(geometry, pass, product),
                     memory_latency / (geometry.stages - 1)}) *
         (geometry.cluster_size() > 1 ? cluster_factor : 1);
}

bool has_second_pieces(const gemm::Division& division) {
  return division.pieces() > division.workers;
}

// Workgroups that ask for a line at about the same time mostly share one read of the cache. Those
// of different parts of a split never do, and stream-K's drift apart.
double cache_bytes(const loop::Geometry& geometry, const gemm::Oriented& product,
                   const gemm::Tiling& tiling, double clusters) {
  constexpr double least_share = 0.21;
  constexpr double chance_to_share = 0.164;
  constexpr double drift_factor = 0.63;
  constexpr double overlap_factor = 0.235;
  const gemm::Division& division = tiling.division;
  const double parts =
      division.whole_tiles == 0 ? as_real(division.workers) / division.shared_tiles : 1;
  const double together = std::max(clusters / parts, 1.0);
  const double rows = tiling.schedule.rows;
  const double band = std::min<double>(rows, gemm::Schedule::band_rows);
  const double across = geometry.diagonal_side != 0
                            ? 1
                            : std::clamp<double>(together / band, 1, tiling.schedule.columns);
  const double down = std::clamp(together / across, 1.0, rows);

  // Where positions are summed, the tiles of other taps read the same lines too.
  const auto readers = [&](const gemm::Input& input, double same_tile, double other_tiles) {
    const double places = geometry.a.mn_major ? std::min(1 / input.distinct_share, other_tiles) : 1;
    return same_tile * std::lerp(1.0, places, overlap_factor);
  };
  const double chance = chance_to_share * (has_second_pieces(division) ? drift_factor : 1);
  const auto share_for = [&](double count) {
    return std::lerp(least_share, 1.0, 1 / (1 + (count - 1) * chance));
  };
  const auto [a_lines, b_lines] = lines_of(geometry);
  return as_real(tiling.schedule.size()) * division.steps * loop::line_bytes *
         (a_lines * geometry.b.sharers * share_for(readers(product.a, across, down)) +
          b_lines * share_for(readers(product.b, down, across)));
}

// Each input is read once. The passes share their windows.
double memory_bytes(std::span<const Pass> passes) {
  const Pass& first = passes.front();
  double inputs = as_real(first.positions[0]) * as_real(first.taps[3] * first.groups);
  for (int index = 0; index < spatial_rank; ++index) {
    inputs *= std::min(as_real(first.a.axes[index].extent),
                       as_real(first.positions[1 + index]) * as_real(first.taps[index]));
  }
  double results = 0;
  for (const Pass& pass : passes) {
    const double columns = as_real(pass.columns * pass.groups);
    inputs += as_real(count_of(pass.terms())) * columns;
    results += as_real(count_of(pass.rows())) * columns / as_real(pass.merged_groups);
  }
  return inputs * size_of(first.a.type) + results * size_of(first.c.type);
}

// The slots of merged groups are read one after another.
double finishing_cycles(const Pass& pass, const gemm::Oriented& product, const gemm::Tiling& tiling,
                        const Machine& machine) {
  constexpr double launch_cycles = 5800;
  constexpr double unit_bytes_per_cycle = 9;
  const double cycles_per_slot = pass.merged_groups > 1 ? 1000 : 130;
  return launch_cycles + cycles_per_slot * tiling.division.slots() / tiling.division.shared_tiles +
         static_cast<double>(gemm::slot_bytes(tiling, product)) /
             (unit_bytes_per_cycle * machine.compute_units);
}

}  // namespace

// The busiest workgroup, the cache and memory all work at once. Only the first loads and the last
// stores are not hidden.
double Passes::cycles(const gemm::Oriented& product, const Machine& machine) const {
  constexpr double start_cycles = 14600;
  constexpr double cycles_per_tile = 1140;
  constexpr double cycles_per_uneven_byte = 0.03;
  // For one compute unit, when all of them are at work.
  constexpr double stored_bytes_per_cycle = 18;
  constexpr double last_bytes_per_cycle = 32;
  constexpr double slot_bytes_per_cycle = 52;
  constexpr double cache_bytes_per_cycle = 33.5;
  constexpr double memory_bytes_per_cycle = 18;

  const Pass& first = passes_.front();
  const loop::Geometry geometry = geometry_of(spec_.signature, spec_.algorithm);
  const gemm::Tiling tiling =
      loop::tiling(product_spec(spec_.signature, spec_.algorithm), product, machine);
  const gemm::Division& division = tiling.division;
  const double clusters = loop::resident_clusters(geometry, machine);
  const double whole_rounds = std::ceil(division.whole_tiles / clusters);
  const double shared_rounds = std::ceil(division.workers / clusters);
  const double pieces = shared_rounds * (has_second_pieces(division) ? 2 : 1);
  const double steps = whole_rounds * division.steps +
                       shared_rounds * (division.share + (division.longer != 0 ? 1 : 0));

  const double results = std::min<double>(geometry.a.mn, as_real(product.a.mn)) *
                         std::min<double>(geometry.b.mn, as_real(product.b.mn));
  const double result_bytes = results * size_of(product.c.type);
  const double tile_cycles =
      cycles_per_tile + (has_even_rows() ? 0 : result_bytes * cycles_per_uneven_byte);
  const double busiest =
      overlapped({steps * step_cycles(spec_, first, product, machine) + whole_rounds * tile_cycles,
                  whole_rounds * result_bytes / stored_bytes_per_cycle}) +
      pieces * results * sizeof(float) / slot_bytes_per_cycle;
  const double cache = cache_bytes(geometry, product, tiling, clusters) / cache_bytes_per_cycle;
  const double memory = memory_bytes(all()) / memory_bytes_per_cycle;

  return start_cycles +
         overlapped({busiest, cache / machine.compute_units, memory / machine.compute_units}) +
         (division.workers == 0 ? result_bytes / last_bytes_per_cycle
                                : finishing_cycles(first, product, tiling, machine));
}

}  // namespace andesite::detail::conv::hopper
