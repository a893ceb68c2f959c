// What makes the pointers of a valid problem valid. This runs for every launch, so it allocates
// only to refuse.
#include "../gemm/fail.hpp"
#include "andesite/conv/operation.hpp"
#include "tensors.hpp"

namespace andesite::detail::conv {

void Operation::validate(const Problem& problem, const Operands& operands) {
  const Role computed = problem.roles().result;
  if (const void* data = member_for(computed, operands)) {
    gemm::fail(ErrorKind::invalid_argument,
               "`{0}` is {1}, but must be null: in the direction {2}, {0} is `result`",
               name_of(computed), data, name_of(problem.direction));
  }
  if (is_empty(problem)) return;
  const StridedTensor result = result_of(problem, operands);
  validate_pointer(result);
  for_each_input(problem, operands, [&](const StridedTensor& input, bool may_be_result) {
    validate_pointer(input);
    if (may_be_result && input.is_same_as(result)) return;
    validate_apart(result, input,
                   may_be_result
                       ? ": to be the result itself, it needs the same pointer, type and strides"
                       : "");
  });
  for (std::size_t index = 0; index < problem.epilogue.size(); ++index) {
    if (problem.epilogue[index].has_tensor()) continue;
    validate_absent(gemm::epilogue_tensor_names[index], operands.tensors[index]);
  }
}

void Operation::validate_workspace(const Problem& problem, const Operands& operands,
                                   const void* workspace, std::size_t bytes) {
  for_each_input(problem, operands, [&](const StridedTensor& input, bool /*may_be_result*/) {
    validate_apart(input, workspace, bytes);
  });
  validate_apart(result_of(problem, operands), workspace, bytes);
}

}  // namespace andesite::detail::conv
