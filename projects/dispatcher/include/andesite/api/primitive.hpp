// The precompiled primitives. Part of <andesite/andesite.hpp>.
#pragma once

#include <andesite/andesite.h>
#include <andesite/api/device.hpp>
#include <andesite/api/matrix.hpp>
#include <andesite/api/plan.hpp>

#include <cstdint>
#include <utility>

namespace andesite {

enum class Algorithm : std::uint8_t {
  none = ANDESITE_ALGORITHM_NONE,
  reduce = ANDESITE_ALGORITHM_REDUCE,
  arg_reduce = ANDESITE_ALGORITHM_ARG_REDUCE,
  inclusive_scan = ANDESITE_ALGORITHM_INCLUSIVE_SCAN,
  exclusive_scan = ANDESITE_ALGORITHM_EXCLUSIVE_SCAN,
  sort = ANDESITE_ALGORITHM_SORT,
  segmented_reduce = ANDESITE_ALGORITHM_SEGMENTED_REDUCE,
  segmented_inclusive_scan = ANDESITE_ALGORITHM_SEGMENTED_INCLUSIVE_SCAN,
  segmented_exclusive_scan = ANDESITE_ALGORITHM_SEGMENTED_EXCLUSIVE_SCAN,
  segmented_sort = ANDESITE_ALGORITHM_SEGMENTED_SORT,
  reduce_by_key = ANDESITE_ALGORITHM_REDUCE_BY_KEY,
  inclusive_scan_by_key = ANDESITE_ALGORITHM_INCLUSIVE_SCAN_BY_KEY,
  exclusive_scan_by_key = ANDESITE_ALGORITHM_EXCLUSIVE_SCAN_BY_KEY,
  select = ANDESITE_ALGORITHM_SELECT,
  partition = ANDESITE_ALGORITHM_PARTITION,
  unique = ANDESITE_ALGORITHM_UNIQUE,
  run_length_encode = ANDESITE_ALGORITHM_RUN_LENGTH_ENCODE,
  top_k = ANDESITE_ALGORITHM_TOP_K,
  histogram = ANDESITE_ALGORITHM_HISTOGRAM,
  merge = ANDESITE_ALGORITHM_MERGE,
  lower_bound = ANDESITE_ALGORITHM_LOWER_BOUND,
  upper_bound = ANDESITE_ALGORITHM_UPPER_BOUND,
  adjacent_difference = ANDESITE_ALGORITHM_ADJACENT_DIFFERENCE,
};

enum class Operator : std::uint8_t {
  none = ANDESITE_OPERATOR_NONE,
  sum = ANDESITE_OPERATOR_SUM,
  product = ANDESITE_OPERATOR_PRODUCT,
  min = ANDESITE_OPERATOR_MIN,
  max = ANDESITE_OPERATOR_MAX,
};

/// Set the members that the algorithm takes, and no others.
struct PrimitiveProblem {
  Algorithm algorithm = Algorithm::none;
  Operator op = Operator::none;
  std::int64_t count = 0;
  DataType key_type = DataType::none;
  DataType value_type = DataType::none;
  DataType result_type = DataType::none;
  DataType offset_type = DataType::none;
  std::int64_t segments = 0;
  std::int64_t other_count = 0;
  std::int64_t k = 0;
  bool descending = false;
  int begin_bit = 0;
  int end_bit = 0;
};

struct PrimitiveOperands {
  const void* keys = nullptr;
  const void* values = nullptr;
  const void* flags = nullptr;
  const void* offsets = nullptr;
  const void* other_keys = nullptr;
  const void* other_values = nullptr;
  void* keys_out = nullptr;
  void* values_out = nullptr;
  void* indices_out = nullptr;
  void* totals_out = nullptr;
  void* count_out = nullptr;
};

class PrimitivePlan : public detail::PlanBase {
 public:
  static Result<PrimitivePlan> create(const PrimitiveProblem& problem,
                                      const PlanOptions& options = {}) {
    andesite_primitive_problem c_problem = ANDESITE_PRIMITIVE_PROBLEM_INIT;
    c_problem.algorithm = static_cast<andesite_algorithm>(problem.algorithm);
    c_problem.op = static_cast<andesite_operator>(problem.op);
    c_problem.count = problem.count;
    c_problem.key_type = static_cast<andesite_data_type>(problem.key_type);
    c_problem.value_type = static_cast<andesite_data_type>(problem.value_type);
    c_problem.result_type = static_cast<andesite_data_type>(problem.result_type);
    c_problem.offset_type = static_cast<andesite_data_type>(problem.offset_type);
    c_problem.segments = problem.segments;
    c_problem.other_count = problem.other_count;
    c_problem.k = problem.k;
    c_problem.descending = problem.descending ? 1 : 0;
    c_problem.begin_bit = problem.begin_bit;
    c_problem.end_bit = problem.end_bit;
    const andesite_plan_options c_options = detail::to_c(options);

    andesite_plan* plan = nullptr;
    Status status(andesite_primitive_plan_create(&c_problem, &c_options, &plan));
    return {std::move(status), PrimitivePlan(plan)};
  }

  Status launch(const PrimitiveOperands& operands, Workspace workspace,
                andesite_stream stream = nullptr) const {
    andesite_primitive_operands c_operands = ANDESITE_PRIMITIVE_OPERANDS_INIT;
    c_operands.keys = operands.keys;
    c_operands.values = operands.values;
    c_operands.flags = operands.flags;
    c_operands.offsets = operands.offsets;
    c_operands.other_keys = operands.other_keys;
    c_operands.other_values = operands.other_values;
    c_operands.keys_out = operands.keys_out;
    c_operands.values_out = operands.values_out;
    c_operands.indices_out = operands.indices_out;
    c_operands.totals_out = operands.totals_out;
    c_operands.count_out = operands.count_out;
    return Status(
        andesite_primitive_launch(handle(), &c_operands, workspace.data, workspace.size, stream));
  }

 private:
  explicit PrimitivePlan(andesite_plan* plan) : PlanBase(plan) {}
};

}  // namespace andesite
