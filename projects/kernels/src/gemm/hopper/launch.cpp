#include "launch.hpp"

#include <algorithm>
#include <string>

#include "../narrow.hpp"
#include "../output.hpp"
#include "andesite/gemm/hopper/arguments.hpp"
#include "tensor.hpp"

namespace andesite::detail::gemm::hopper {
namespace {

constexpr std::int64_t max_patches = std::int64_t{1} << 31;

Tensor input_tensor(const Input& input, const OperandTile& tile, const Oriented& problem) {
  const Axis mn{input.mn, input.mn_stride};
  const Axis k{problem.k, input.k_stride};
  return {.element_bytes = tile.input_bytes,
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

Schedule schedule_of(const Geometry& geometry, const Oriented& problem) {
  const int height = geometry.patch().m;
  const std::uint32_t columns = narrow(ceil_div(problem.b.mn, geometry.patch().n));
  if (!problem.flags.grouped_rows)
    return {narrow(ceil_div(problem.a.mn, height)), columns, narrow(problem.batch)};
  return {narrow(groups_of(problem, {}).most_tiles(height)), columns, 1};
}

}  // namespace

Refusal supports(const Spec& spec, const Oriented& problem) {
  if (problem.k == 0) return "K is 0, and TMA cannot describe a matrix without elements";
  if (problem.batch == 0)
    return "there are no groups, and TMA cannot describe a B without elements";
  if (std::max({problem.a.mn, problem.b.mn, problem.k, problem.batch}) > max_extent) {
    return "a size is over " + std::to_string(max_extent) + ", too much for TMA's coordinates";
  }
  const Geometry geometry = geometry_of(spec);
  const Schedule schedule = schedule_of(geometry, problem);
  if (std::int64_t{schedule.rows} * schedule.columns > max_patches / schedule.batches) {
    return "C has more than 2^31 tiles";
  }
  if (problem.flags.grouped_rows && geometry.a.mn_major) {
    return "a group may start at any row, and TMA reads A along M only from multiples of 16 bytes";
  }
  if (Refusal refusal = refusal_of(problem.a, geometry.a, problem)) return refusal;
  return refusal_of(problem.b, geometry.b, problem);
}

Finish finish_of(const Oriented& problem) {
  const auto does_something = [](const EpilogueOp& op) { return !op.does_nothing(); };
  const auto is_bias = [](const EpilogueOp& op) {
    return op.kind == EpilogueKind::add && op.factor == 1 && op.tensor.row_stride == 0 &&
           op.tensor.type != DataType::i32;
  };
  const auto ops = std::ranges::count_if(problem.epilogue, does_something);
  if (is_fp8(problem.c.type) || ops > 1 ||
      (ops == 1 && std::ranges::none_of(problem.epilogue, is_bias))) {
    return Finish::general;
  }
  const bool has_scales = problem.a.scale.kind == InputScale::Kind::lines ||
                          problem.b.scale.kind == InputScale::Kind::lines;
  return has_scales || ops == 1 ? Finish::factors : Finish::nothing;
}

Output output_of(const Oriented& problem, const Operands& operands, const Tiling& tiling,
                 Finish finish, const runtime::TensorMapEncoder& encoder) {
  Output output{.map = {},
                .finish = finish,
                .general = output_arguments(problem, operands),
                .partials = tiling.partials(problem, operands.partials)};

  // A TMA store would overrun a row's odd end, so the map stops short of it.
  const Matrix& c = problem.c;
  const std::int64_t piece = tma_alignment / size_of(c.type);
  const Tensor tensor{.element_bytes = size_of(c.type),
                      .along = {problem.b.mn / piece * piece, c.column_stride},
                      .across = {problem.a.mn, c.row_stride},
                      .batch = {c.batch_stride == 0 ? 1 : problem.batch, c.batch_stride}};
  if (output.finish != Finish::general && tensor.along.extent > 0 && tensor.obstacle().empty() &&
      reinterpret_cast<std::uintptr_t>(operands.c) % tma_alignment == 0) {
    output.map = encoder.encode(tensor.layout(operands.c, warp_rows));
    output.mapped_columns = static_cast<int>(tensor.along.extent);
  }
  return output;
}

std::uint32_t resident_clusters(const Geometry& geometry, const Machine& machine) {
  return static_cast<std::uint32_t>(std::max(machine.compute_units / geometry.cluster_size(), 1));
}

Tiling tiling(const Spec& spec, const Oriented& problem, const Machine& machine) {
  const Geometry geometry = geometry_of(spec);
  const Schedule schedule = schedule_of(geometry, problem);
  const auto steps = narrow(ceil_div(problem.k, geometry.a.k));
  return {
      schedule, geometry.patch(),
      Division::of(problem.split, schedule.size(), steps, resident_clusters(geometry, machine))};
}

runtime::Launch launch(const Spec& spec, const Oriented& problem, const Operands& operands,
                       const Machine& machine, const runtime::TensorMapEncoder& encoder) {
  const Geometry geometry = geometry_of(spec);
  const Tiling cut = tiling(spec, problem, machine);
  const Arguments arguments{
      .inputs = inputs_of(geometry, problem, operands, encoder),
      .output = output_of(problem, operands, cut, finish_of(problem), encoder),
      .course = {cut.schedule, cut.division, groups_of(problem, operands),
                 static_cast<int>(problem.a.mn)},
      .block_scales = {block_scale_arguments(problem.a.scale, operands.a_scale),
                       block_scale_arguments(problem.b.scale, operands.b_scale)}};
  return launch_persistent(geometry, cut.division, machine, arguments);
}

}  // namespace andesite::detail::gemm::hopper
