// The problems on which `andesite verify` tries a kernel.
#include <array>
#include <cmath>

#include "andesite/attention/append/operation.hpp"
#include "andesite/attention/operation.hpp"
#include "andesite/attention/schedule/arguments.hpp"

namespace andesite::detail::attention {
namespace {

using enum DataType;
using gemm::Split;

// Lines are padded, so a kernel that reads past the end of one meets what the caller put there.
// `step` is the last index's stride.
Tensor lay_out(DataType type, const PerIndex& shape, int rank, int step = 1) {
  constexpr int padding = 16;  // which keeps runs of any type aligned
  Tensor tensor{type};
  std::int64_t stride = step;
  for (int index = rank - 1; index >= 0; --index) {
    tensor.strides[index] = stride;
    stride = stride * shape[index] + (index == rank - 1 ? padding : 0);
  }
  return tensor;
}

// With fp8, K has a descale for each page and head, and V one for all.
KvCache filled_in(KvCache cache, DataType type, int step) {
  const int rank = cache.layout == Layout::linear ? 4 : 5;
  cache.k.type = type;
  cache.k = lay_out(type, cache.k_shape(), rank, step);
  cache.v = lay_out(type, cache.v_shape(), rank, step);
  if (is_fp8(type)) {
    cache.k_descale = lay_out(f32, {cache.pages, cache.heads}, 2);
    cache.v_descale = Tensor{f32};
  }
  return cache;
}

struct Types {
  DataType q = f16;
  DataType cache = f16;
  DataType out = f16;
};

// The problem has its sizes, but for the pool's. That gets a page for each entry, and one more.
Problem filled_in(Problem problem, Types types, int step = 1) {
  PageTable& table = problem.table;
  const bool has_blocks = table.kind == TableKind::blocks;
  table.row_stride = has_blocks ? table.entries + 1 : 0;
  problem.cache.pages = (has_blocks ? problem.batch : 1) * table.entries + 1;
  problem.cache = filled_in(problem.cache, types.cache, step);
  problem.q = lay_out(types.q, {problem.tokens, problem.heads, problem.cache.k_dim}, 3, step);
  problem.out = lay_out(types.out, {problem.tokens, problem.heads, problem.cache.v_dim}, 3, step);
  problem.lse = lay_out(f32, {problem.heads, problem.tokens}, 2);
  if (is_fp8(types.q)) problem.q_descale = lay_out(f32, {problem.tokens, problem.heads}, 2);
  problem.scale = 1 / std::sqrt(static_cast<double>(problem.cache.k_dim));
  return problem;
}

// In three turns, the two kernels that differ only in their type meet every fp8 type.
DataType cache_type(const Signature& signature, int turn) {
  constexpr std::array fp8{f8_e4m3, f8_e5m2_fnuz, f8_e4m3_fnuz, f8_e5m2};
  const bool is_same =
      signature.cache == CacheKind::same || (signature.cache == CacheKind::any && turn == 0);
  return is_same ? signature.type : fp8[(turn + (signature.type == bf16 ? 2 : 0)) % fp8.size()];
}

// A kernel that refuses the richer form is never given it.
Problem richer_if_supported(const Spec& spec, const Problem& richer, const Problem& plainer) {
  return Operation::supports(spec, richer) ? plainer : richer;
}

// Causal, with the largest heads: just past a tile of rows, through every stage and into a partial
// step.
Problem ragged(const Spec& spec) {
  const auto& [signature, algorithm] = spec;
  constexpr int group = 3;
  constexpr int page_size = 8;
  return filled_in(
      {.batch = 1,
       .tokens = algorithm.tile.m / group + 1,
       .heads = group,
       .cache = {.page_size = page_size, .k_dim = signature.k_dim, .v_dim = signature.v_dim},
       .table = {.entries = algorithm.tile.n * (algorithm.stages + 1) / page_size + 1},
       .mask = {.right = 0},
       .split = {Split::Kind::none}},
      {signature.type, cache_type(signature, 0), signature.type});
}

// Several requests with smaller heads and odd pages, through a window, a cap, a bias and both
// sinks.
Problem featured(const Spec& spec) {
  const auto& [signature, algorithm] = spec;
  constexpr int page_size = 5;
  Problem problem = filled_in({.batch = 3,
                               .tokens = 9,
                               .heads = 4,
                               .cache = {.page_size = page_size,
                                         .heads = 2,
                                         .k_dim = signature.k_dim - run_length,
                                         .v_dim = signature.v_dim - 3 * run_length},
                               .table = {TableKind::indptr, 2 * algorithm.tile.n / page_size + 3},
                               .mask = {.left = 11, .right = 1, .sink_keys = 2},
                               .soft_cap = 2,
                               .sinks = Tensor{f32, {1}},
                               .split = {Split::Kind::none}},
                              {signature.type, cache_type(signature, 1), f32},
                              algorithm.transfer == Transfer::elements ? 2 : 1);
  Problem biased = problem;
  biased.bias_keys = problem.max_keys();
  biased.bias = lay_out(signature.type, {problem.heads, problem.tokens, biased.bias_keys}, 3);
  return richer_if_supported(spec, biased, problem);
}

// Decoding from a vectorized cache with no mask, in two parts; of fp8 queries where those fit.
Problem split(const Spec& spec) {
  const auto& [signature, algorithm] = spec;
  constexpr int page_size = 16;
  const DataType cache = cache_type(signature, 2);
  const Types types{is_fp8(cache) && signature.type == bf16 ? cache : signature.type, cache,
                    signature.type};
  const Problem linear{
      .batch = 2,
      .tokens = 2,
      .cache = {.page_size = page_size, .k_dim = signature.k_dim, .v_dim = signature.v_dim},
      .table = {.entries = algorithm.tile.n / page_size + 1},
      .split = {Split::Kind::even, 2}};
  Problem vectorized = linear;
  vectorized.cache.layout = Layout::vectorized;
  return richer_if_supported(spec, filled_in(vectorized, types), filled_in(linear, types));
}

}  // namespace

std::vector<Problem> Operation::probes(const Spec& spec) {
  return {ragged(spec), featured(spec), split(spec)};
}

// More requests than the schedule has threads; parts of uneven length, with a sink and gaps in the
// output; and keys so many that the device chooses to split them.
std::vector<Problem> Operation::helper_probes() {
  const Problem crowded{.batch = schedule::workgroup_threads + 3,
                        .tokens = 11,
                        .cache = {.page_size = 3},
                        .table = {.entries = 2},
                        .split = {Split::Kind::none}};
  const Problem even{.batch = 2,
                     .tokens = 3,
                     .heads = 4,
                     .cache = {.page_size = 16, .heads = 2, .v_dim = 40},
                     .table = {.entries = 9},
                     .sinks = Tensor{f32, {1}},
                     .split = {Split::Kind::even, 3}};
  const Problem streamed{.batch = 2,
                         .tokens = 5,
                         .cache = {.page_size = 64},
                         .table = {.entries = 9},
                         .mask = {.right = 0},
                         .split = {Split::Kind::stream}};
  return {filled_in(crowded, {}), filled_in(even, {.out = f32}, 2), filled_in(streamed, {})};
}

// Each layout as it is and quantized, with wide accesses and without.
std::vector<append::Problem> append::Operation::probes(const Spec& /*spec*/) {
  const auto probe = [](const KvCache& sizes, DataType from, DataType to, int step) {
    constexpr int tokens = 19;
    return Problem{.tokens = tokens,
                   .new_k = lay_out(from, {tokens, sizes.heads, sizes.k_dim}, 3, step),
                   .new_v = lay_out(from, {tokens, sizes.heads, sizes.v_dim}, 3, step),
                   .slots = {step == 1 ? i32 : i64, {step}},
                   .cache = filled_in(sizes, to, step)};
  };
  const KvCache linear{.pages = 7, .page_size = 5, .heads = 3, .k_dim = 72, .v_dim = max_dim};
  const KvCache vectorized{Layout::vectorized, 3, 16, 2, 48, 24};
  return {probe(linear, bf16, bf16, 1),        probe(linear, f16, f8_e4m3_fnuz, 1),
          probe(linear, f32, f8_e5m2, 2),      probe(vectorized, f32, f16, 1),
          probe(vectorized, bf16, f8_e4m3, 1), probe(vectorized, f16, bf16, 2)};
}

}  // namespace andesite::detail::attention
