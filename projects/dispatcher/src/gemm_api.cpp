// GEMM's part of the C interface.
#include <string>

#include "andesite/gemm/operation.hpp"
#include "plan.hpp"
#include "public_types.hpp"

namespace andesite::detail::dispatch {
namespace {

using GemmPlan = Plan<gemm::Operation>;

gemm::Matrix read_matrix(const andesite_matrix& matrix, const std::string& name) {
  if (matrix.type == ANDESITE_TYPE_NONE) {
    throw Error(ErrorKind::invalid_argument, "the type of " + name + " is not set");
  }
  const DataType type = read_type(matrix.type, "the type of " + name);
  if (matrix.reserved != 0) {
    throw Error(ErrorKind::invalid_argument, "`reserved` of " + name + " must be 0");
  }
  return {type, matrix.row_stride, matrix.column_stride, matrix.batch_stride};
}

gemm::Scale read_scale(const andesite_scale& scale) {
  return {scale.rows, scale.columns, scale.row_stride, scale.column_stride, scale.batch_stride};
}

gemm::Problem read_problem(const andesite_gemm_problem* given) {
  const andesite_gemm_problem problem = read_struct(given, "problem");
  const auto has = [&](std::uint64_t flag) { return (problem.flags & flag) != 0; };
  gemm::Problem read{.m = problem.m,
                     .n = problem.n,
                     .k = problem.k,
                     .batch = problem.batch,
                     .a = read_matrix(problem.a, "A"),
                     .b = read_matrix(problem.b, "B"),
                     .c = read_matrix(problem.c, "C"),
                     .a_scale = read_scale(problem.a_scale),
                     .b_scale = read_scale(problem.b_scale),
                     .flags = {has(ANDESITE_GEMM_GROUPED_ROWS), has(ANDESITE_GEMM_BATCH_INVARIANT),
                               has(ANDESITE_GEMM_FAST_ACCUMULATION), has(ANDESITE_GEMM_ALLOW_TF32),
                               has(ANDESITE_GEMM_UNALIGNED_A), has(ANDESITE_GEMM_UNALIGNED_B)}};
  for (std::size_t index = 0; index < read.epilogue.size(); ++index) {
    const andesite_epilogue_op& op = problem.epilogue[index];
    read.epilogue[index] = {static_cast<gemm::EpilogueKind>(op.kind), op.factor, op.low, op.high};
    if (read.epilogue[index].has_tensor())
      read.epilogue[index].tensor = read_matrix(op.tensor, "a tensor");
  }
  return read;
}

gemm::Operands read_operands(const andesite_gemm_operands* given) {
  const andesite_gemm_operands operands = read_struct(given, "operands");
  return {.a = operands.a,
          .b = operands.b,
          .c = operands.c,
          .a_scale = operands.a_scale,
          .b_scale = operands.b_scale,
          .tensors = std::to_array(operands.tensors),
          .offsets = operands.offsets};
}

}  // namespace
}  // namespace andesite::detail::dispatch

using namespace andesite::detail::dispatch;

andesite_status andesite_gemm_plan_create(const andesite_gemm_problem* problem,
                                          const andesite_plan_options* options,
                                          andesite_plan** plan) {
  return guarded([&] {
    *require(plan, "plan") = nullptr;
    *plan = new GemmPlan(read_problem(problem), options);
  });
}

andesite_status andesite_gemm_launch(const andesite_plan* plan,
                                     const andesite_gemm_operands* operands, void* workspace,
                                     size_t workspace_bytes, andesite_stream stream) {
  return guarded([&] {
    const auto& typed = plan_as<GemmPlan>(plan, "gemm");
    typed.launch(read_operands(operands), workspace, workspace_bytes, stream);
  });
}
