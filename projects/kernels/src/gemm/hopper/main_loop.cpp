// The kernels of the Hopper loop that are shipped, and what each costs.
#include "../main_loop.hpp"

#include <algorithm>

#include "andesite/gemm/hopper/rules.hpp"
#include "launch.hpp"

namespace andesite::detail::gemm::hopper {
namespace {

struct Shape {
  Tile tile;
  Grid2 consumers;
  int stages = 0;
  Grid2 cluster;
  bool every_layout = false;  // or only K-major A and B, which is how models keep their weights
};

// Each has as many stages as shared memory holds.
constexpr Shape shapes[] = {
    {.tile = {128, 256, 64},
     .consumers = {2, 1},
     .stages = 4,
     .cluster = {2, 1},
     .every_layout = true},
    {.tile = {128, 128, 64}, .consumers = {2, 1}, .stages = 6},
    {.tile = {64, 128, 64}, .consumers = {1, 2}, .stages = 8, .every_layout = true},
    {.tile = {64, 64, 128}, .consumers = {1, 1}, .stages = 6},
};

std::vector<Spec> instances(const Processor& processor) {
  std::vector<Spec> specs;
  if (!processor.has_tensor_copies) return specs;
  for (const DataType type : {DataType::f16, DataType::bf16}) {
    for (const Shape& shape : shapes) {
      const Algorithm algorithm{.loop = Loop::hopper,
                                .tile = shape.tile,
                                .waves = shape.consumers,
                                .instruction = {MatrixKind::wgmma, wgmma_rows,
                                                shape.tile.n / shape.consumers.n, wgmma_depth},
                                .stages = shape.stages,
                                .cluster = shape.cluster};
      for (const Layout a : {Layout::k_major, Layout::mn_major}) {
        for (const Layout b : {Layout::k_major, Layout::mn_major}) {
          if (shape.every_layout || (a == Layout::k_major && b == Layout::k_major)) {
            specs.push_back({{type, type, a, b}, algorithm});
          }
        }
      }
    }
  }
  return specs;
}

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

  const Schedule schedule = schedule_of(geometry, problem);
  const auto rounds =
      static_cast<double>(ceil_div(schedule.size(), grid_clusters(geometry, schedule, machine)));
  const auto steps = static_cast<double>(ceil_div(problem.k, tile.k));
  const auto tile_results = static_cast<double>(std::min<std::int64_t>(tile.m, problem.a.mn) *
                                                std::min<std::int64_t>(tile.n, problem.b.mn));
  const double stores = tile_results * size_of(problem.c.type) / stored_bytes_per_cycle;
  return start_cycles + (rounds - 1) * std::max(steps * step, stores) + steps * step + stores;
}

}  // namespace

const MainLoop main_loop{
    .recipe = {.family = "gemm-hopper",
               .header = "andesite/gemm/hopper/kernel.hpp",
               .spec_type = "gemm::Spec",
               .kernel_template = "gemm::hopper::Kernel"},
    .instances = instances,
    .check = check,
    .supports = supports,
    .tiling = nullptr,
    .estimate = estimate,
    .launch = launch,
};

}  // namespace andesite::detail::gemm::hopper
