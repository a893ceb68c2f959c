// What makes a problem and its pointers valid. This runs for every plan and every launch, so it
// allocates only to refuse.
#include <cmath>
#include <limits>

#include "../gemm/fail.hpp"
#include "andesite/attention/operation.hpp"
#include "operands.hpp"

namespace andesite::detail::attention {
namespace {

using enum ErrorKind;
using gemm::fail;

void validate_sizes(const Problem& problem) {
  validate_count("`batch`", problem.batch, 0);
  validate_count("`tokens`", problem.tokens, 0);
  validate_count("`heads`", problem.heads, 1);
  validate_cache(problem.cache);
  if (problem.heads % problem.cache.heads != 0) {
    fail(invalid_argument, "`heads` is {}, which is not a multiple of the cache's {} heads",
         problem.heads, problem.cache.heads);
  }
  validate_count("`tokens` times `heads`", problem.tokens * problem.heads, 0);

  const PageTable& table = problem.table;
  validate_count("`entries` of the table", table.entries, 0);
  if (table.kind == TableKind::indptr && table.row_stride != 0) {
    fail(invalid_argument, "`row_stride` of the table is {}, but must be 0 with indptr",
         table.row_stride);
  }
  validate_count("`bias_keys`", problem.bias_keys, 0);
  if (!problem.bias && problem.bias_keys != 0) {
    fail(invalid_argument, "`bias_keys` is {}, but the type of the bias is not set",
         problem.bias_keys);
  }
  if (problem.mask.sink_keys < 0) {
    fail(invalid_argument, "`sink_keys` is {}, but must be at least 0", problem.mask.sink_keys);
  }
}

void validate_types(const Problem& problem) {
  const DataType q = problem.q.type;
  const DataType cache = problem.cache.k.type;
  if (q != DataType::f16 && q != DataType::bf16 && !is_fp8(q)) {
    fail(unsupported, "q is {}, but must be f16, bf16 or an fp8 type", name_of(q));
  }
  if (cache != q && !is_fp8(cache)) {
    fail(unsupported, "q is {} and the cache is {}, but a cache must have q's type or be fp8",
         name_of(q), name_of(cache));
  }
  if (problem.q_descale && !is_fp8(q)) {
    fail(invalid_argument, "q is {}, but has a descale, which is only for fp8", name_of(q));
  }
  validate_float("out", problem.out);
  validate_float("bias", problem.bias);
  validate_float("sinks", problem.sinks);
  validate_f32("q_descale", problem.q_descale);
  validate_f32("lse", problem.lse);
}

void validate_numbers(const Problem& problem) {
  // Kernels multiply by its reciprocal.
  constexpr double widest_cap = 0x1p100;
  if (!(std::abs(problem.scale) <= std::numeric_limits<float>::max())) {
    fail(invalid_argument,
         "`scale` is {}, but must be set to a finite f32, such as 1 / sqrt(k_dim)", problem.scale);
  }
  const double cap = problem.soft_cap;
  const bool is_in_range = cap >= 1 / widest_cap && cap <= widest_cap;
  if (cap != 0 && !is_in_range) {
    fail(invalid_argument, "`soft_cap` is {}, but must be 0 for none, or from 2^-100 to 2^100",
         cap);
  }
}

}  // namespace

void Operation::validate(const Problem& problem) {
  validate_sizes(problem);
  validate_types(problem);
  validate_numbers(problem);
  validate_layouts(OperandList(problem).all, OperandList::outputs);
}

void Operation::validate(const Problem& problem, const Operands& operands) {
  if (!is_empty(problem))
    validate_pointers(OperandList(problem, operands).all, OperandList::outputs);
}

void Operation::validate_workspace(const Problem& problem, const Operands& operands,
                                   const void* workspace, std::size_t bytes) {
  const OperandList list(problem, operands);
  for (const Operand& operand : list.all) {
    if (operand.tensor) validate_apart(operand.strided(), workspace, bytes);
  }
}

Operation::Key Operation::key_of(const Problem& problem) {
  return {{problem.batch, problem.tokens, problem.heads, problem.bias_keys},
          problem.q,
          problem.out,
          problem.cache,
          problem.table,
          problem.mask,
          {problem.scale > 0, problem.soft_cap > 0},
          {problem.q_descale, problem.bias, problem.sinks, problem.lse},
          problem.split};
}

bool Operation::is_empty(const Problem& problem) {
  return problem.batch == 0 || problem.tokens == 0;
}

}  // namespace andesite::detail::attention
