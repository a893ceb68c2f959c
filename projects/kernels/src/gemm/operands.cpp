// What makes the pointers of a valid problem valid. This runs for every launch, so it allocates
// only to refuse.
#include "andesite/gemm/operation.hpp"
#include "andesite/gemm/tensors.hpp"

namespace andesite::detail::gemm {
namespace {

void refuse_stray_pointers(const Problem& problem, const Operands& operands) {
  if (problem.a_scale.is_absent()) validate_absent("the scale of A", operands.a_scale);
  if (problem.b_scale.is_absent()) validate_absent("the scale of B", operands.b_scale);
  for (std::size_t index = 0; index < problem.epilogue.size(); ++index) {
    if (problem.epilogue[index].has_tensor()) continue;
    validate_absent(epilogue_tensor_names[index], operands.tensors[index]);
  }
  if (!problem.flags.grouped_rows) validate_absent("`offsets`", operands.offsets);
}

bool is_in_place(const Tensor& input, const Tensor& c) {
  return input.may_be_output && input.data == c.data && input.matrix.type == c.matrix.type &&
         (input.rows == 1 || input.matrix.row_stride == c.matrix.row_stride) &&
         (input.columns == 1 || input.matrix.column_stride == c.matrix.column_stride) &&
         (input.batch == 1 || input.matrix.batch_stride == c.matrix.batch_stride);
}

}  // namespace

void Operation::validate(const Problem& problem, const Operands& operands) {
  if (is_empty(problem)) return;
  const Tensor c = output_of(problem, operands);
  validate_pointer(c);
  for_each_input(problem, operands, [&](const Tensor& input) {
    validate_pointer(input);
    if (is_in_place(input, c)) return;
    validate_apart(
        c, input,
        input.may_be_output ? ": to be C itself, it needs the same pointer, type and strides" : "");
  });
  refuse_stray_pointers(problem, operands);
}

void Operation::validate_workspace(const Problem& problem, const Operands& operands,
                                   const void* workspace, std::size_t bytes) {
  const auto expect_apart = [&](const Tensor& tensor) { validate_apart(tensor, workspace, bytes); };
  for_each_input(problem, operands, expect_apart);
  expect_apart(output_of(problem, operands));
}

}  // namespace andesite::detail::gemm
