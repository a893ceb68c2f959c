// Attention of ragged requests over a paged cache. Part of <andesite/andesite.hpp>.
#pragma once

#include <andesite/andesite.h>
#include <andesite/api/device.hpp>
#include <andesite/api/kv_cache.hpp>
#include <andesite/api/plan.hpp>

#include <cstdint>
#include <limits>
#include <utility>

namespace andesite {

enum class PageTableKind : std::uint8_t {
  blocks = ANDESITE_PAGE_TABLE_BLOCKS,
  indptr = ANDESITE_PAGE_TABLE_INDPTR,
};

/// See andesite_page_table.
struct PageTable {
  PageTableKind kind = PageTableKind::blocks;
  std::int64_t entries = 0;
  std::int64_t row_stride = 0;
};

enum class Diagonal : std::uint8_t {
  bottom_right = ANDESITE_DIAGONAL_BOTTOM_RIGHT,
  top_left = ANDESITE_DIAGONAL_TOP_LEFT,
};

/// See andesite_attention_mask. As it starts out, it masks nothing.
struct AttentionMask {
  Diagonal diagonal = Diagonal::bottom_right;
  std::int64_t left = -1;
  std::int64_t right = -1;
  std::int64_t sink_keys = 0;
};

[[nodiscard]] constexpr AttentionMask causal_mask(
    Diagonal diagonal = Diagonal::bottom_right) noexcept {
  return {diagonal, -1, 0};
}

/// See andesite_attention_problem.
struct AttentionProblem {
  std::int64_t batch = 0;
  std::int64_t tokens = 0;
  std::int64_t heads = 0;
  AttentionTensor q{};
  AttentionTensor out{};
  KvCache cache{};
  PageTable table{};
  AttentionMask mask{};
  /// It must be set, usually to 1 / sqrt(k_dim).
  double scale = std::numeric_limits<double>::quiet_NaN();
  double soft_cap = 0;
  AttentionTensor q_descale{};
  AttentionTensor bias{};
  std::int64_t bias_keys = 0;
  AttentionTensor sinks{};
  AttentionTensor lse{};
};

/// See andesite_attention_operands.
struct AttentionOperands {
  const void* q = nullptr;
  const void* k = nullptr;
  const void* v = nullptr;
  void* out = nullptr;
  const void* q_offsets = nullptr;
  const void* page_indices = nullptr;
  const void* kv_lens = nullptr;
  const void* kv_indptr = nullptr;
  const void* last_page_lens = nullptr;
  const void* q_descale = nullptr;
  const void* k_descale = nullptr;
  const void* v_descale = nullptr;
  const void* bias = nullptr;
  const void* sinks = nullptr;
  void* lse = nullptr;
};

namespace detail {

constexpr andesite_attention_problem to_c(const AttentionProblem& problem) noexcept {
  const PageTable& table = problem.table;
  const AttentionMask& mask = problem.mask;
  andesite_attention_problem c_problem = ANDESITE_ATTENTION_PROBLEM_INIT;
  c_problem.batch = problem.batch;
  c_problem.tokens = problem.tokens;
  c_problem.heads = problem.heads;
  c_problem.q = to_c(problem.q);
  c_problem.out = to_c(problem.out);
  c_problem.cache = to_c(problem.cache);
  c_problem.table = {static_cast<andesite_page_table_kind>(table.kind), 0, table.entries,
                     table.row_stride};
  c_problem.mask = {static_cast<andesite_diagonal>(mask.diagonal), 0, mask.left, mask.right,
                    mask.sink_keys};
  c_problem.scale = problem.scale;
  c_problem.soft_cap = problem.soft_cap;
  c_problem.q_descale = to_c(problem.q_descale);
  c_problem.bias = to_c(problem.bias);
  c_problem.bias_keys = problem.bias_keys;
  c_problem.sinks = to_c(problem.sinks);
  c_problem.lse = to_c(problem.lse);
  return c_problem;
}

constexpr andesite_attention_operands to_c(const AttentionOperands& operands) noexcept {
  andesite_attention_operands c_operands = ANDESITE_ATTENTION_OPERANDS_INIT;
  c_operands.q = operands.q;
  c_operands.k = operands.k;
  c_operands.v = operands.v;
  c_operands.out = operands.out;
  c_operands.q_offsets = operands.q_offsets;
  c_operands.page_indices = operands.page_indices;
  c_operands.kv_lens = operands.kv_lens;
  c_operands.kv_indptr = operands.kv_indptr;
  c_operands.last_page_lens = operands.last_page_lens;
  c_operands.q_descale = operands.q_descale;
  c_operands.k_descale = operands.k_descale;
  c_operands.v_descale = operands.v_descale;
  c_operands.bias = operands.bias;
  c_operands.sinks = operands.sinks;
  c_operands.lse = operands.lse;
  return c_operands;
}

}  // namespace detail

class AttentionPlan : public detail::PlanBase {
 public:
  static Result<AttentionPlan> create(const AttentionProblem& problem,
                                      const PlanOptions& options = {}) {
    const andesite_attention_problem c_problem = detail::to_c(problem);
    const andesite_plan_options c_options = detail::to_c(options);

    andesite_plan* plan = nullptr;
    Status status(andesite_attention_plan_create(&c_problem, &c_options, &plan));
    return {std::move(status), AttentionPlan(plan)};
  }

  Status launch(const AttentionOperands& operands, Workspace workspace,
                andesite_stream stream = nullptr) const {
    const andesite_attention_operands c_operands = detail::to_c(operands);
    return Status(
        andesite_attention_launch(handle(), &c_operands, workspace.data, workspace.size, stream));
  }

 private:
  explicit AttentionPlan(andesite_plan* plan) : PlanBase(plan) {}
};

/// Names the first offset, length or used page index that is out of range. It waits for `stream`.
inline Status check_attention(const AttentionProblem& problem, const AttentionOperands& operands,
                              andesite_stream stream = nullptr) {
  const andesite_attention_problem c_problem = detail::to_c(problem);
  const andesite_attention_operands c_operands = detail::to_c(operands);
  return Status(andesite_attention_check(&c_problem, &c_operands, stream));
}

}  // namespace andesite
