// The problems on which `andesite verify` tries a kernel.
#include "andesite/gemm/operation.hpp"

namespace andesite::detail::gemm {
namespace {

constexpr std::int64_t wide = 8;  // elements of a 16-byte load

std::int64_t round_up(std::int64_t size) { return ceil_div(size, wide) * wide; }

// Lines are padded, so a kernel that reads past the end of one meets what the caller put there.
Matrix lay_out_a(DataType type, Layout layout, std::int64_t m, std::int64_t k) {
  switch (layout) {
    case Layout::k_major: return {type, k + wide, 1, m * (k + wide)};
    case Layout::mn_major: return {type, 1, m + wide, k * (m + wide)};
    default: return {type, 2 * k + 1, 2, m * (2 * k + 1)};
  }
}

// The smallest problem of at least these sizes that has the spec's layouts.
Problem problem_for(const Signature& signature, Tile sizes, std::int64_t batch) {
  const bool k_is_wide =
      signature.a_layout == Layout::k_major || signature.b_layout == Layout::k_major;
  Problem problem{.m = signature.a_layout == Layout::mn_major ? round_up(sizes.m) : sizes.m,
                  .n = signature.b_layout == Layout::mn_major ? round_up(sizes.n) : sizes.n,
                  .k = k_is_wide ? round_up(sizes.k) : sizes.k,
                  .batch = batch};
  problem.a = lay_out_a(signature.a, signature.a_layout, problem.m, problem.k);
  problem.b = lay_out_a(signature.b, signature.b_layout, problem.n, problem.k);
  std::swap(problem.b.row_stride, problem.b.column_stride);
  return problem;
}

}  // namespace

std::vector<Problem> Operation::probes(const Spec& spec) {
  const auto& [signature, algorithm] = spec;
  const Tile tile = algorithm.tile;

  // Just past a tile each way, through every stage and into a partial step; wide stores.
  Problem ragged = problem_for(signature,
                               {tile.m * algorithm.cluster.m + 1, tile.n * algorithm.cluster.n + 1,
                                tile.k * (algorithm.stages + 1) + 1},
                               1);
  ragged.c = {signature.a, round_up(ragged.n) + wide, 1, 0};

  // One whole tile and step, into the other 16-bit type, with gaps between the elements.
  Problem exact = problem_for(signature, tile, 1);
  const DataType other = signature.a == DataType::f16 ? DataType::bf16 : DataType::f16;
  exact.c = {other, 2 * exact.n + 1, 2, 0};

  // A batch of the smallest matrices.
  Problem tiny = problem_for(signature, {1, 1, 1}, 2);
  tiny.c = {DataType::f32, tiny.n, 1, tiny.m * tiny.n};

  return {ragged, exact, tiny};
}

}  // namespace andesite::detail::gemm
