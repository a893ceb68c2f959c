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

// A group can end anywhere, so its box is a guess at what short groups need.
int short_lines_of(const OperandTile& tile, std::int64_t extent, bool is_grouped) {
  constexpr int short_group = 32;
  const int whole = tile.share_lines();
  if (tile.mn_major) return 0;
  if (is_grouped && extent >= whole) return short_group < whole ? short_group : 0;
  return static_cast<int>(extent % whole);
}

// `readers` is how many patches need each line.
Reading reading_of(const Tensor& tensor, int short_lines, std::int64_t readers) {
  const double bytes = static_cast<double>(tensor.along.extent * tensor.across.extent) *
                       static_cast<double>(tensor.batch.extent * tensor.element_bytes);
  return {short_lines, tensor.batch.extent > 1, readers == 1 && bytes > cache_bytes};
}

Inputs inputs_of(const Geometry& geometry, const Oriented& problem, const Operands& operands,
                 const Schedule& schedule, const runtime::TensorMapEncoder& encoder) {
  const Tensor a = input_tensor(problem.a, geometry.a, problem);
  const Tensor b = input_tensor(problem.b, geometry.b, problem);
  const bool is_grouped = problem.flags.grouped_rows;
  const int short_a = short_lines_of(geometry.a, problem.a.mn, is_grouped);
  const int short_b = short_lines_of(geometry.b, problem.b.mn, false);
  const auto map = [&](const Tensor& tensor, const void* data, int lines) {
    return lines == 0 ? runtime::TensorMap{} : encoder.encode(tensor.layout(data, lines));
  };
  // Groups of less than half a patch seldom have a second.
  const std::int64_t b_readers =
      is_grouped ? ceil_div(2 * problem.a.mn, problem.batch * geometry.patch().m)
                 : schedule.rows * (schedule.batches / b.batch.extent);
  const std::int64_t a_readers = schedule.columns * ceil_div(schedule.batches, a.batch.extent);
  return {.a = map(a, operands.a, geometry.a.share_lines()),
          .b = map(b, operands.b, geometry.b.share_lines()),
          .short_a = map(a, operands.a, short_a),
          .short_b = map(b, operands.b, short_b),
          .of_a = reading_of(a, short_a, a_readers),
          .of_b = reading_of(b, short_b, b_readers),
          .columns = static_cast<int>(problem.b.mn)};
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
  int ops = 0;
  int biases = 0;
  int tensors = 0;
  for (const EpilogueOp& op : problem.epilogue) {
    if (op.does_nothing()) continue;
    if (op.has_tensor() && op.tensor.row_stride != 0) return Finish::general;
    ++ops;
    tensors += op.has_tensor() ? 1 : 0;
    biases += op.kind == EpilogueKind::add && op.factor == 1 ? 1 : 0;
  }
  if (is_fp8(problem.c.type) || tensors > 1 || (ops > 0 && problem.c.type == DataType::i32)) {
    return Finish::general;
  }
  if (ops > biases) return Finish::operations;
  const bool has_scales = problem.a.scale.kind == InputScale::Kind::lines ||
                          problem.b.scale.kind == InputScale::Kind::lines;
  return has_scales || biases == 1 ? Finish::factors : Finish::nothing;
}

Output output_of(const Oriented& problem, const Operands& operands, const Tiling& tiling,
                 Finish finish, const runtime::TensorMapEncoder& encoder) {
  Output output{.map = {},
                .finish = finish,
                .general = output_arguments(problem, operands),
                .partials = tiling.partials(problem, operands.partials)};
  for (int index = 0; index < output.general.op_count; ++index) {
    const EpilogueKind kind = output.general.ops[index].kind;
    if (EpilogueOp{kind}.has_tensor()) output.row_op = static_cast<std::int8_t>(index);
  }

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

Machine evened(const Machine& machine, const Geometry& geometry, const Division& division) {
  if (division.workers != 0) return machine;
  const std::int64_t rounds = ceil_div(division.whole_tiles, resident_clusters(geometry, machine));
  Machine part = machine;
  part.compute_units =
      static_cast<int>(ceil_div(division.whole_tiles, rounds)) * geometry.cluster_size();
  return part;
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
      .inputs = inputs_of(geometry, problem, operands, cut.schedule, encoder),
      .course = {cut.schedule, cut.division, groups_of(problem, operands),
                 static_cast<int>(problem.a.mn)},
      .output = output_of(problem, operands, cut, finish_of(problem), encoder),
      .block_scales = {block_scale_arguments(problem.a.scale, operands.a_scale),
                       block_scale_arguments(problem.b.scale, operands.b_scale)}};
  return launch_persistent(
      geometry, cut.division,
      problem.flags.grouped_rows ? machine : evened(machine, geometry, cut.division), arguments);
}

}  // namespace andesite::detail::gemm::hopper
