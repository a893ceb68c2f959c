// Quantizing. Part of <andesite/andesite.hpp>.
#pragma once

#include <andesite/andesite.h>
#include <andesite/api/device.hpp>
#include <andesite/api/matrix.hpp>
#include <andesite/api/plan.hpp>

#include <cstdint>
#include <utility>

namespace andesite {

struct QuantizeProblem {
  std::int64_t rows = 0;
  std::int64_t columns = 0;
  std::int64_t batch = 1;
  Matrix input{};
  Matrix output{};
  Scale scale{};
};

struct QuantizeOperands {
  const void* input = nullptr;
  void* output = nullptr;
  void* scale = nullptr;
};

class QuantizePlan : public detail::PlanBase {
 public:
  static Result<QuantizePlan> create(const QuantizeProblem& problem,
                                     const PlanOptions& options = {}) {
    andesite_quantize_problem c_problem = ANDESITE_QUANTIZE_PROBLEM_INIT;
    c_problem.rows = problem.rows;
    c_problem.columns = problem.columns;
    c_problem.batch = problem.batch;
    c_problem.input = detail::to_c(problem.input);
    c_problem.output = detail::to_c(problem.output);
    c_problem.scale = detail::to_c(problem.scale);
    const andesite_plan_options c_options = detail::to_c(options);

    andesite_plan* plan = nullptr;
    Status status(andesite_quantize_plan_create(&c_problem, &c_options, &plan));
    return {std::move(status), QuantizePlan(plan)};
  }

  Status launch(const QuantizeOperands& operands, Workspace workspace,
                andesite_stream stream = nullptr) const {
    andesite_quantize_operands c_operands = ANDESITE_QUANTIZE_OPERANDS_INIT;
    c_operands.input = operands.input;
    c_operands.output = operands.output;
    c_operands.scale = operands.scale;
    return Status(
        andesite_quantize_launch(handle(), &c_operands, workspace.data, workspace.size, stream));
  }

 private:
  explicit QuantizePlan(andesite_plan* plan) : PlanBase(plan) {}
};

}  // namespace andesite
