// GEMM, and arrays of GEMMs. Part of <andesite/andesite.hpp>.
#pragma once

#include <andesite/andesite.h>
#include <andesite/api/device.hpp>
#include <andesite/api/epilogue.hpp>
#include <andesite/api/plan.hpp>

#include <array>
#include <cstddef>
#include <cstdint>
#include <utility>
#include <vector>

namespace andesite {

/// C = epilogue(A * B), `batch` times. A is m by k, B is k by n, and C is m by n.
struct GemmProblem {
  std::int64_t m = 0;
  std::int64_t n = 0;
  std::int64_t k = 0;
  std::int64_t batch = 1;
  Matrix a{};
  Matrix b{};
  Matrix c{};
  Scale a_scale{};
  Scale b_scale{};
  std::array<EpilogueOp, ANDESITE_EPILOGUE_OPS> epilogue{};
  /// Each is the flag ANDESITE_GEMM_... of that name.
  bool grouped_rows = false;
  bool batch_invariant = false;
  bool fast_accumulation = false;
  bool allow_tf32 = false;
  bool unaligned_a = false;
  bool unaligned_b = false;
};

struct GemmOperands {
  const void* a = nullptr;
  const void* b = nullptr;
  void* c = nullptr;
  const void* a_scale = nullptr;
  const void* b_scale = nullptr;
  std::array<const void*, ANDESITE_EPILOGUE_OPS> tensors{};
  const void* offsets = nullptr;
};

namespace detail {

constexpr andesite_gemm_problem to_c(const GemmProblem& problem) noexcept {
  andesite_gemm_problem c_problem = ANDESITE_GEMM_PROBLEM_INIT;
  c_problem.m = problem.m;
  c_problem.n = problem.n;
  c_problem.k = problem.k;
  c_problem.batch = problem.batch;
  c_problem.a = to_c(problem.a);
  c_problem.b = to_c(problem.b);
  c_problem.c = to_c(problem.c);
  c_problem.a_scale = to_c(problem.a_scale);
  c_problem.b_scale = to_c(problem.b_scale);
  for (std::size_t index = 0; index < problem.epilogue.size(); ++index) {
    const EpilogueOp& op = problem.epilogue[index];
    c_problem.epilogue[index] = {static_cast<andesite_epilogue_kind>(op.kind),
                                 0,
                                 op.factor,
                                 op.low,
                                 op.high,
                                 to_c(op.tensor)};
  }
  c_problem.flags = (problem.grouped_rows ? ANDESITE_GEMM_GROUPED_ROWS : 0) |
                    (problem.batch_invariant ? ANDESITE_GEMM_BATCH_INVARIANT : 0) |
                    (problem.fast_accumulation ? ANDESITE_GEMM_FAST_ACCUMULATION : 0) |
                    (problem.allow_tf32 ? ANDESITE_GEMM_ALLOW_TF32 : 0) |
                    (problem.unaligned_a ? ANDESITE_GEMM_UNALIGNED_A : 0) |
                    (problem.unaligned_b ? ANDESITE_GEMM_UNALIGNED_B : 0);
  return c_problem;
}

constexpr andesite_gemm_operands to_c(const GemmOperands& operands) noexcept {
  andesite_gemm_operands c_operands = ANDESITE_GEMM_OPERANDS_INIT;
  c_operands.a = operands.a;
  c_operands.b = operands.b;
  c_operands.c = operands.c;
  c_operands.a_scale = operands.a_scale;
  c_operands.b_scale = operands.b_scale;
  for (std::size_t index = 0; index < operands.tensors.size(); ++index) {
    c_operands.tensors[index] = operands.tensors[index];
  }
  c_operands.offsets = operands.offsets;
  return c_operands;
}

template <typename T>
auto to_c(const std::vector<T>& items) {
  std::vector<decltype(to_c(T{}))> c_items;
  c_items.reserve(items.size());
  for (const T& item : items) {
    c_items.push_back(to_c(item));
  }
  return c_items;
}

}  // namespace detail

class GemmPlan : public detail::PlanBase {
 public:
  static Result<GemmPlan> create(const GemmProblem& problem, const PlanOptions& options = {}) {
    const andesite_gemm_problem c_problem = detail::to_c(problem);
    const andesite_plan_options c_options = detail::to_c(options);

    andesite_plan* plan = nullptr;
    Status status(andesite_gemm_plan_create(&c_problem, &c_options, &plan));
    return {std::move(status), GemmPlan(plan)};
  }

  Status launch(const GemmOperands& operands, Workspace workspace,
                andesite_stream stream = nullptr) const {
    const andesite_gemm_operands c_operands = detail::to_c(operands);
    return Status(
        andesite_gemm_launch(handle(), &c_operands, workspace.data, workspace.size, stream));
  }

 private:
  explicit GemmPlan(andesite_plan* plan) : PlanBase(plan) {}
};

/// Unrelated products in one launch.
class GemmArrayPlan : public detail::PlanBase {
 public:
  static Result<GemmArrayPlan> create(const std::vector<GemmProblem>& problems,
                                      const PlanOptions& options = {}) {
    const auto c_problems = detail::to_c(problems);
    const andesite_plan_options c_options = detail::to_c(options);

    andesite_plan* plan = nullptr;
    Status status(
        andesite_gemm_array_plan_create(c_problems.data(), c_problems.size(), &c_options, &plan));
    return {std::move(status), GemmArrayPlan(plan)};
  }

  Status launch(const std::vector<GemmOperands>& operands, Workspace workspace,
                andesite_stream stream = nullptr) const {
    const auto c_operands = detail::to_c(operands);
    return Status(andesite_gemm_array_launch(handle(), c_operands.data(), c_operands.size(),
                                             workspace.data, workspace.size, stream));
  }

 private:
  explicit GemmArrayPlan(andesite_plan* plan) : PlanBase(plan) {}
};

}  // namespace andesite
