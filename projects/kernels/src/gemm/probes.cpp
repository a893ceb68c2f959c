// The problems on which `andesite verify` tries a kernel.
#include <algorithm>
#include <array>
#include <utility>

#include "andesite/gemm/operation.hpp"

namespace andesite::detail::gemm {
namespace {

// Elements of a 16-byte access.
std::int64_t wide(DataType type) { return 16 / size_of(type); }

std::int64_t round_up(std::int64_t size, DataType type) {
  return ceil_div(size, wide(type)) * wide(type);
}

// Lines are padded, so a kernel that reads past the end of one meets what the caller put there.
Matrix lay_out_a(DataType type, Layout layout, std::int64_t m, std::int64_t k) {
  switch (layout) {
    case Layout::k_major: return {type, k + wide(type), 1, m * (k + wide(type))};
    case Layout::mn_major: return {type, 1, m + wide(type), k * (m + wide(type))};
    default: return {type, 2 * k + 1, 2, m * (2 * k + 1)};
  }
}

// In four turns, a kernel for any fp8 meets each type on each side.
std::pair<DataType, DataType> input_types(const Signature& signature, int turn) {
  constexpr std::array fp8{DataType::f8_e4m3, DataType::f8_e5m2_fnuz, DataType::f8_e4m3_fnuz,
                           DataType::f8_e5m2};
  if (signature.source == Source::same) return {signature.a, signature.b};
  return {fp8[turn % 4], fp8[(turn + 1) % 4]};
}

// The smallest problem of at least these sizes that has the spec's types and layouts.
Problem problem_for(const Signature& signature, Tile sizes, std::int64_t batch, int turn) {
  const auto [a, b] = input_types(signature, turn);
  const bool k_is_wide =
      signature.a_layout == Layout::k_major || signature.b_layout == Layout::k_major;
  Problem problem{.m = signature.a_layout == Layout::mn_major ? round_up(sizes.m, a) : sizes.m,
                  .n = signature.b_layout == Layout::mn_major ? round_up(sizes.n, b) : sizes.n,
                  .k = k_is_wide ? round_up(sizes.k, a) : sizes.k,
                  .batch = batch,
                  .split = {Split::Kind::none}};
  problem.a = lay_out_a(a, signature.a_layout, problem.m, problem.k);
  problem.b = lay_out_a(b, signature.b_layout, problem.n, problem.k);
  std::swap(problem.b.row_stride, problem.b.column_stride);
  if (signature.precision == Precision::reduced) {
    (is_fp8(a) ? problem.flags.fast_accumulation : problem.flags.allow_tf32) = true;
  }
  return problem;
}

// Rows are padded, and aligned for wide stores.
void set_output(Problem& problem, DataType type) {
  const std::int64_t pitch = round_up(problem.n, type) + wide(type);
  problem.c = {type, pitch, 1, problem.m * pitch};
}

// Of blocks if the kernel takes them, and otherwise of lines, if the type of C allows any.
void add_scales(Problem& problem, Scaling scaling) {
  if (problem.c.type == DataType::f64 || problem.c.type == DataType::i32) return;
  const bool blocks = scaling == Scaling::blocks;
  const std::int64_t depth = blocks ? ceil_div(problem.k, scale_block) : 1;
  const std::int64_t width = blocks ? ceil_div(problem.n, scale_block) : problem.n;
  problem.a_scale = {problem.m, depth, depth, 1, problem.m * depth};
  problem.b_scale = {depth, width, width, 1, depth * width};
}

EpilogueOp bias(const Problem& problem) {
  const DataType type = problem.c.type;
  return {.kind = EpilogueKind::add, .factor = 1, .tensor = {type, 0, 1, problem.n}};
}

// Enough of K or N for a second block of scales, where the kernel has them.
int reach(const Spec& spec, int size) {
  return spec.signature.scaling == Scaling::blocks ? std::max(size, scale_block) : size;
}

// Just past a tile each way, through every stage and into a partial step; wide stores.
Problem ragged(const Spec& spec) {
  const auto& [signature, algorithm] = spec;
  const Tile tile = algorithm.tile;
  Problem problem =
      problem_for(signature,
                  {tile.m * algorithm.cluster.m + 1, reach(spec, tile.n * algorithm.cluster.n) + 1,
                   reach(spec, tile.k * (algorithm.stages + 1)) + 1},
                  1, 0);
  const DataType input = problem.a.type;
  set_output(problem, is_fp8(input)         ? DataType::bf16
                      : size_of(input) == 2 ? input
                                            : sum_type_of(input));
  if (signature.scaling == Scaling::blocks) add_scales(problem, Scaling::blocks);
  return problem;
}

// One whole tile and step, through scales and an epilogue, with gaps between the elements of C.
Problem finished(const Spec& spec) {
  Problem problem = problem_for(spec.signature, spec.algorithm.tile, 1, 1);
  const DataType input = problem.a.type;
  const DataType output = input == DataType::f64                 ? input
                          : input == DataType::f16               ? DataType::bf16
                          : is_fp8(input) || size_of(input) == 2 ? DataType::f16
                                                                 : DataType::f32;
  problem.c = {output, 2 * problem.n + 1, 2, 0};
  add_scales(problem, Scaling::epilogue);
  problem.epilogue = {bias(problem),
                      {.kind = EpilogueKind::multiply, .tensor = {output, problem.n + 1, 1, 0}}};
  return problem;
}

// A batch of small matrices, each in two parts along K.
Problem split(const Spec& spec) {
  Problem problem =
      problem_for(spec.signature, {3, 9, reach(spec, spec.algorithm.tile.k) + 1}, 2, 2);
  set_output(problem, sum_type_of(problem.a.type));
  add_scales(problem, spec.signature.scaling);
  problem.epilogue = {EpilogueOp{.kind = EpilogueKind::scale, .factor = -3}, bias(problem)};
  problem.split = {Split::Kind::even, 2};
  return problem;
}

// Three groups of the least K, whose offsets the caller chooses.
Problem grouped(const Spec& spec) {
  Problem problem = problem_for(spec.signature, {17, 11, reach(spec, 0) + 1}, 3, 3);
  set_output(problem, sum_type_of(problem.a.type));
  add_scales(problem, spec.signature.scaling);
  problem.epilogue = {bias(problem)};
  problem.a.batch_stride = problem.c.batch_stride = problem.a_scale.batch_stride = 0;
  problem.flags.grouped_rows = true;
  return problem;
}

}  // namespace

std::vector<Problem> Operation::probes(const Spec& spec) {
  std::vector<Problem> probes{ragged(spec), finished(spec)};
  // A kernel that refuses one of these forms is never given it.
  for (const Problem& probe : {split(spec), grouped(spec)}) {
    if (!supports(spec, probe).has_value()) probes.push_back(probe);
  }
  return probes;
}

}  // namespace andesite::detail::gemm
