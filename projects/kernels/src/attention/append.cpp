// Appending to a cache: what makes a call valid, and its launch.
#include <algorithm>

#include "../gemm/fail.hpp"
#include "../gemm/narrow.hpp"
#include "andesite/attention/append/arguments.hpp"
#include "andesite/attention/append/operation.hpp"
#include "andesite/gemm/problem.hpp"
#include "tensors.hpp"

namespace andesite::detail::attention::append {
namespace {

using gemm::narrow;

// The places in a list of the operands. K and V are the outputs.
enum Name : std::uint8_t { k, v, k_descale, v_descale, new_k, new_v, slots, count };
constexpr std::size_t outputs = 2;

std::array<Operand, count> list_of(const Problem& problem, const Operands& operands) {
  const KvCache& cache = problem.cache;
  std::array<Operand, count> all;
  std::ranges::copy(
      operands_of(cache, operands.k, operands.v, operands.k_descale, operands.v_descale),
      all.begin());
  all[new_k] = {
      "new_k", operands.new_k, problem.new_k, 3, {problem.tokens, cache.heads, cache.k_dim}};
  all[new_v] = {
      "new_v", operands.new_v, problem.new_v, 3, {problem.tokens, cache.heads, cache.v_dim}};
  all[slots] = {"slots", operands.slots, problem.slots, 1, {problem.tokens}};
  return all;
}

}  // namespace

void Operation::validate(const Problem& problem) {
  validate_count("`tokens`", problem.tokens, 0);
  validate_cache(problem.cache);
  validate_count("`tokens` times the cache's heads", problem.tokens * problem.cache.heads, 0);
  validate_float("new_k", problem.new_k);
  validate_float("new_v", problem.new_v);
  if (const DataType type = problem.slots.type; type != DataType::i32 && type != DataType::i64) {
    gemm::fail(ErrorKind::unsupported, "slots is {}, but must be i32 or i64", name_of(type));
  }
  validate_layouts(list_of(problem, {}), outputs);
}

void Operation::validate(const Problem& problem, const Operands& operands) {
  validate_pointers(list_of(problem, operands), outputs);
}

runtime::Launch Operation::launch(const Problem& problem, const Operands& operands) {
  constexpr std::int64_t most_workgroups = 1 << 16;
  const KvCache& cache = problem.cache;
  const std::array<Operand, count> all = list_of(problem, operands);
  const auto moves_runs = [&](Name name) {
    return has_aligned_runs(all[name]) && is_aligned(all[name].data);
  };

  const std::int64_t rows = problem.tokens * cache.heads;
  const std::uint32_t shift = run_shift(std::max(cache.k_dim, cache.v_dim));
  const std::uint32_t workgroups =
      narrow(std::min(gemm::ceil_div(rows << shift, workgroup_threads), most_workgroups));
  return runtime::Launch::of(
      {.grid = {workgroups, 2}, .block = workgroup_threads},
      Arguments{.cache = cache_arguments(cache, std::span(all).first<4>()),
                .k = {token_tensor(all[new_k]), moves_runs(new_k), moves_runs(k)},
                // The contiguous elements of a vectorized V belong to different tokens.
                .v = {token_tensor(all[new_v]), moves_runs(new_v),
                      cache.layout == Layout::linear && moves_runs(v)},
                .slots = token_tensor(all[slots], {.head = -1, .place = -1}),
                .rows = narrow(rows),
                .row_shift = shift,
                .workgroups = workgroups});
}

}  // namespace andesite::detail::attention::append
