#include "launch.hpp"

#include <algorithm>
#include <string>

#include "andesite/gemm/hopper/arguments.hpp"
#include "tensor.hpp"

namespace andesite::detail::gemm::hopper {
namespace {

// Coordinates are signed 32-bit numbers, and run past an edge by less than a patch.
constexpr std::int64_t max_extent = (std::int64_t{1} << 31) - (1 << 16);
constexpr std::int64_t max_patches = std::int64_t{1} << 31;

Tensor input_tensor(const Input& input, const OperandTile& tile, const Oriented& problem) {
  const Axis mn{input.mn, input.mn_stride};
  const Axis k{problem.k, input.k_stride};
  return {.element_bytes = input_bytes,
          .along = tile.mn_major ? mn : k,
          .across = tile.mn_major ? k : mn,
          .batch = {input.batch_stride == 0 ? 1 : problem.batch, input.batch_stride}};
}

Refusal refusal_of(const Input& input, const OperandTile& tile, const Oriented& problem) {
  const std::string_view obstacle = input_tensor(input, tile, problem).obstacle();
  if (obstacle.empty()) return std::nullopt;
  return std::string(input.name).append(" ").append(obstacle);
}

Inputs inputs_of(const Geometry& geometry, const Oriented& problem, const Operands& operands,
                 const runtime::TensorMapEncoder& encoder) {
  const Tensor a = input_tensor(problem.a, geometry.a, problem);
  const Tensor b = input_tensor(problem.b, geometry.b, problem);
  const int a_lines = geometry.a.fetched_lines(problem.a.mn);
  const int b_lines = geometry.b.fetched_lines(problem.b.mn);
  return {
      .a = encoder.encode(a.layout(operands.a, a_lines / geometry.a.sharers)),
      .b = encoder.encode(b.layout(operands.b, b_lines / geometry.b.sharers)),
      .a_is_batched = a.batch.extent > 1,
      .b_is_batched = b.batch.extent > 1,
      .stage_bytes = (a_lines * geometry.a.panels() + b_lines * geometry.b.panels()) * line_bytes};
}

Output output_of(const Oriented& problem, void* c, const runtime::TensorMapEncoder& encoder) {
  Output output{.map = {},
                .type = problem.c.type,
                .rows = static_cast<int>(problem.a.mn),
                .columns = static_cast<int>(problem.b.mn),
                .data = c,
                .row_stride = problem.c.row_stride,
                .column_stride = problem.c.column_stride,
                .batch_stride = problem.c.batch_stride};

  // A TMA store would overrun a row's odd end, so the map stops short of it.
  const int element_bytes = size_of(output.type);
  const std::int64_t piece = tma_alignment / element_bytes;
  const Tensor tensor{.element_bytes = element_bytes,
                      .along = {output.columns / piece * piece, output.column_stride},
                      .across = {output.rows, output.row_stride},
                      .batch = {problem.batch, output.batch_stride}};
  if (tensor.along.extent > 0 && tensor.obstacle().empty() &&
      reinterpret_cast<std::uintptr_t>(c) % tma_alignment == 0) {
    output.map = encoder.encode(tensor.layout(c, warp_rows));
    output.mapped_columns = static_cast<int>(tensor.along.extent);
  }
  return output;
}

}  // namespace

Refusal supports(const Spec& spec, const Oriented& problem) {
  if (problem.k == 0) return "K is 0, and TMA cannot describe a matrix without elements";
  if (std::max({problem.a.mn, problem.b.mn, problem.k, problem.batch}) > max_extent) {
    return "a size is over " + std::to_string(max_extent) + ", too much for TMA's coordinates";
  }
  const Geometry geometry = geometry_of(spec);
  const Schedule schedule = schedule_of(geometry, problem);
  if (std::int64_t{schedule.rows} * schedule.columns > max_patches / problem.batch) {
    return "C has more than 2^31 tiles";
  }
  if (Refusal refusal = refusal_of(problem.a, geometry.a, problem)) return refusal;
  return refusal_of(problem.b, geometry.b, problem);
}

Schedule schedule_of(const Geometry& geometry, const Oriented& problem) {
  const int patch_height = geometry.a.mn * geometry.b.sharers;
  const int patch_width = geometry.b.mn * geometry.a.sharers;
  return {.rows = static_cast<std::uint32_t>(ceil_div(problem.a.mn, patch_height)),
          .columns = static_cast<std::uint32_t>(ceil_div(problem.b.mn, patch_width)),
          .batches = static_cast<std::uint32_t>(problem.batch)};
}

std::uint32_t grid_clusters(const Geometry& geometry, const Schedule& schedule,
                            const Machine& machine) {
  const int resident = std::max(machine.compute_units / geometry.cluster_size(), 1);
  return std::min(schedule.size(), static_cast<std::uint32_t>(resident));
}

runtime::Launch launch(const Spec& spec, const Oriented& problem, const Operands& operands,
                       const Machine& machine, const runtime::TensorMapEncoder& encoder) {
  const Geometry geometry = geometry_of(spec);
  const Arguments arguments{.inputs = inputs_of(geometry, problem, operands, encoder),
                            .output = output_of(problem, operands.c, encoder),
                            .schedule = schedule_of(geometry, problem),
                            .steps = static_cast<int>(ceil_div(problem.k, geometry.a.k))};
  const std::uint32_t clusters = grid_clusters(geometry, arguments.schedule, machine);
  return runtime::Launch::of(
      {.grid = {.x = clusters * static_cast<std::uint32_t>(geometry.cluster_size())},
       .block = static_cast<std::uint32_t>(geometry.threads()),
       .dynamic_lds_bytes = static_cast<std::uint32_t>(geometry.shared_bytes())},
      arguments);
}

}  // namespace andesite::detail::gemm::hopper
