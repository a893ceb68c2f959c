// The problems on which `andesite verify` tries a kernel.
#include <algorithm>
#include <array>
#include <initializer_list>

#include "andesite/conv/finish/operation.hpp"
#include "andesite/conv/operation.hpp"

namespace andesite::detail::conv {
namespace {

using gemm::ceil_div;
using gemm::EpilogueKind;
using gemm::Split;

// Elements of a 16-byte access.
std::int64_t wide(DataType type) { return 16 / size_of(type); }

std::int64_t round_up(std::int64_t size, std::int64_t unit) { return ceil_div(size, unit) * unit; }

// A tensor's indices from the fastest to the slowest, and the stride of the fastest.
struct Storage {
  std::array<int, tensor_rank> order;
  int step = 1;
};

constexpr Storage channels_last{{1, 4, 3, 2, 0}};
constexpr Storage filters_last{{0, 1, 4, 3, 2}};
constexpr Storage channels_first{{4, 3, 2, 1, 0}};
constexpr Storage with_gaps{{4, 3, 2, 1, 0}, 2};

// A problem in a kernel's terms, which are those of pass.hpp.
struct Sketch {
  int dimensions = 2;
  std::array<Axis, spatial_rank> axes{};
  std::int64_t batch = 2;
  std::int64_t groups = 1;
  std::int64_t channels = 1;  // of a group of A
  std::int64_t columns = 1;   // of a group
  Storage a = channels_last;
  Storage b = channels_last;
  Storage result = channels_last;
  DataType result_type = DataType::f32;
  Split split{Split::Kind::none};
};

// Lines are padded, so a kernel that reads past the end of one meets what the caller put there.
Tensor lay_out(const Problem& problem, Role role, DataType type, const Storage& storage) {
  const PerIndex shape = problem.shape(role);
  Tensor tensor{type};
  std::int64_t stride = storage.step;
  for (const int index : storage.order) {
    if (index >= 2 && index < tensor_rank - problem.dimensions) continue;
    tensor.strides[index] = stride;
    stride *= std::max<std::int64_t>(shape[index], 1);
    if (index == storage.order.front()) stride = round_up(stride, wide(type)) + wide(type);
  }
  return tensor;
}

Problem problem_of(Direction direction, DataType type, const Sketch& sketch) {
  const bool is_of_data = direction == Direction::backward_data;
  Problem problem{.direction = direction,
                  .dimensions = sketch.dimensions,
                  .batch = sketch.batch,
                  .in_channels = sketch.groups * (is_of_data ? sketch.columns : sketch.channels),
                  .out_channels = sketch.groups * (is_of_data ? sketch.channels : sketch.columns),
                  .groups = sketch.groups,
                  .axes = sketch.axes,
                  .split = sketch.split};
  const auto [a, b, result] = problem.roles();
  member_for(a, problem) = lay_out(problem, a, type, sketch.a);
  member_for(b, problem) = lay_out(problem, b, type, sketch.b);
  member_for(result, problem) = lay_out(problem, result, sketch.result_type, sketch.result);
  return problem;
}

// An `add` is a bias, and a `multiply` has a value for each element.
Problem with_epilogue(Problem problem, std::initializer_list<EpilogueKind> kinds) {
  const Role result = problem.roles().result;
  const DataType type = problem.tensor(result).type;
  std::size_t index = 0;
  for (const EpilogueKind kind : kinds) {
    gemm::EpilogueOp& op = problem.epilogue[index];
    op.kind = kind;
    if (kind != EpilogueKind::multiply) op.factor = kind == EpilogueKind::scale ? -3 : 1;
    if (op.has_tensor()) {
      op.tensor.type = type;
      problem.epilogue_strides[index] = kind == EpilogueKind::add
                                            ? PerIndex{0, 1}
                                            : lay_out(problem, result, type, channels_last).strides;
    }
    ++index;
  }
  return problem;
}

// Its output is as long as its input.
constexpr Axis padded_axis(std::int64_t input, std::int64_t filter = 3, std::int64_t before = 1) {
  return {.input = input,
          .filter = filter,
          .padding_before = before,
          .padding_after = filter - 1 - before};
}

// The smallest problem of at least the sketch's sizes that the kernel can read. What it reads by
// elements is stored as `loose`.
Problem fitted(const Spec& spec, Sketch sketch, const Storage& loose) {
  const auto& [signature, algorithm, own] = spec;
  const std::int64_t chunk = wide(signature.type);
  if (const int taps = strip_taps(signature, algorithm); taps > 1) {
    sketch.axes.back() = padded_axis(sketch.axes.back().input, taps);
    sketch.split = {Split::Kind::none};
  }
  if (const int side = diagonal_side(algorithm)) {
    sketch.groups = std::max(sketch.groups, ceil_div(sketch.columns, side));
    sketch.channels = sketch.columns = side;
  } else if (algorithm.a == Transfer::chunks) {
    const bool needs_lines =
        algorithm.loop == Loop::hopper &&
        (sketch.groups > 1 || signature.direction == Direction::backward_weight);
    sketch.channels = round_up(
        sketch.channels, needs_lines ? gemm::hopper::line_bytes / size_of(signature.type) : chunk);
  } else {
    sketch.a = loose;
  }
  if (algorithm.b == Transfer::chunks) {
    std::int64_t& line =
        signature.direction == Direction::forward ? sketch.channels : sketch.columns;
    line = round_up(line, chunk);
  } else {
    sketch.b = loose;
  }
  return problem_of(signature.direction, signature.type, sketch);
}

bool sums_taps(const Spec& spec) { return summed_in(spec.signature.direction) == Summed::taps; }

// Just past a tile each way, through every stage and into a partial step; wide stores. Windows meet
// padding on every side but one.
Problem ragged(const Spec& spec) {
  const Algorithm& algorithm = spec.algorithm;
  const DataType type = spec.signature.type;
  const int rows = algorithm.tile.m * algorithm.cluster.m + 1;
  const int terms = algorithm.tile.k * (algorithm.stages + 1) + 1;
  const int positions = sums_taps(spec) ? rows : terms;
  const int taps = sums_taps(spec) ? terms : rows;
  constexpr int batch = 2;
  constexpr int width = 7;
  Sketch sketch{
      .axes = {{{}, padded_axis(ceil_div(positions, batch * width)), padded_axis(width, 3, 2)}},
      .batch = batch,
      .channels = ceil_div(taps, 9),
      .result_type = size_of(type) == 2 ? type : sum_type_of(type)};
  if (algorithm.loop != Loop::direct) {
    sketch.columns = algorithm.tile.n + 1;
    return fitted(spec, sketch, channels_first);
  }
  // Its columns are groups. Depthwise, they are loaded in runs, of which the last is partial.
  sketch.groups = algorithm.tile.n + 3;
  if (sums_taps(spec)) {
    sketch.b = filters_last;
  } else {
    sketch.channels = 1;
    sketch.axes[1].filter = 4;
  }
  return problem_of(spec.signature.direction, type, sketch);
}

// Three axes with a stride and a dilation, two groups, an epilogue, and gaps between the elements.
Problem finished(const Spec& spec) {
  const DataType type = spec.signature.type;
  const Sketch sketch{.dimensions = 3,
                      .axes = {{padded_axis(2, 2),
                                {.input = 5, .filter = 2, .stride = 2, .padding_after = 1},
                                {.input = 4, .filter = 2, .dilation = 2, .padding_before = 1}}},
                      .batch = 1,
                      .groups = 2,
                      .channels = 3,
                      .columns = 5,
                      .result = with_gaps,
                      .result_type = type == DataType::f16    ? DataType::bf16
                                     : type == DataType::bf16 ? DataType::f16
                                                              : DataType::f32};
  return with_epilogue(fitted(spec, sketch, with_gaps),
                       {EpilogueKind::add, EpilogueKind::multiply});
}

// One axis, and each sum in two parts. Where positions are summed, the groups are merged.
Problem split(const Spec& spec, std::int64_t groups) {
  const int terms = spec.algorithm.tile.k + 1;
  const Sketch sketch{.dimensions = 1,
                      .axes = {{{}, {}, padded_axis(sums_taps(spec) ? 5 : terms)}},
                      .batch = 1,
                      .groups = groups,
                      .channels = sums_taps(spec) ? ceil_div(terms, 3) : 3,
                      .columns = 7,
                      .result_type = sum_type_of(spec.signature.type),
                      .split = {Split::Kind::even, 2}};
  return with_epilogue(fitted(spec, sketch, channels_last),
                       {EpilogueKind::scale, EpilogueKind::add});
}

// The direct loop has code for each width of group that fills a run. The widest has more weights
// than LDS holds at once.
Problem in_whole_runs(const Spec& spec, int width) {
  return problem_of(spec.signature.direction, spec.signature.type,
                    {.dimensions = 1,
                     .axes = {{{}, {}, padded_axis(6, width + 3)}},
                     .groups = 3,
                     .channels = width,
                     .columns = width,
                     .result_type = sum_type_of(spec.signature.type)});
}

}  // namespace

std::vector<Problem> Operation::probes(const Spec& spec) {
  const Spec code = code_of(spec);
  std::vector<Problem> probes{ragged(code), finished(code), split(code, 1)};
  if (!sums_taps(code)) {
    probes.push_back(split(code, 4));
  } else if (code.algorithm.loop == Loop::direct) {
    for (const int width : {2, 4, 8}) probes.push_back(in_whole_runs(code, width));
  }
  return probes;
}

// Slots come from more than one tile, and their steps do not divide evenly among the workers.
std::vector<Problem> finish::Operation::probes(const Spec& spec) {
  using enum Direction;
  const bool is_integer = spec.sums == DataType::i32;
  const auto probe = [&](Direction direction, Sketch sketch) {
    sketch.result_type = spec.sums;
    return with_epilogue(problem_of(is_integer ? forward : direction,
                                    is_integer ? DataType::i8 : DataType::f16, sketch),
                         {EpilogueKind::add, EpilogueKind::multiply});
  };
  const std::array<Axis, spatial_rank> axes{{{}, padded_axis(5), padded_axis(7)}};
  constexpr Split even{Split::Kind::even, 2};

  if (spec.job == Job::slots) {
    const Sketch sketch{.axes = axes, .channels = 15, .columns = 19, .split = even};
    Sketch streamed = sketch;
    streamed.result = with_gaps;
    streamed.split = {Split::Kind::stream};
    return {probe(forward, sketch), probe(backward_weight, streamed)};
  }
  if (spec.job == Job::merged_slots) {
    return {
        probe(backward_weight,
              {.axes = axes, .groups = 6, .channels = 3, .columns = 5, .split = even}),
        probe(backward_weight,
              {.axes = axes, .groups = 2, .columns = 9, .result = with_gaps, .split = even}),
        probe(backward_weight,
              {.dimensions = 1, .axes = {{{}, {}, padded_axis(35)}}, .groups = 70, .split = even})};
  }
  const Problem without_channels = probe(forward, {.axes = axes, .channels = 0, .columns = 11});
  if (is_integer) return {without_channels};
  const Axis strided{.input = 8, .filter = 2, .stride = 3, .padding_before = 1};
  return {without_channels,
          probe(backward_data, {.axes = {{{}, padded_axis(2), strided}}, .columns = 11}),
          probe(backward_weight, {.axes = axes, .batch = 0, .channels = 3, .result = with_gaps})};
}

}  // namespace andesite::detail::conv
