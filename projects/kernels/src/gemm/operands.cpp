// What makes the pointers of a valid problem valid. This runs for every launch, so it allocates
// only to refuse.
#include "andesite/gemm/operation.hpp"
#include "andesite/gemm/tensors.hpp"
#include "fail.hpp"

namespace andesite::detail::gemm {
namespace {

using enum ErrorKind;

// Such a pointer shows that the problem lacks something that the caller thinks it has.
void refuse_stray_pointers(const Problem& problem, const Operands& operands) {
  const auto expect_null = [](const void* data, std::string_view name) {
    if (data == nullptr) return;
    fail(invalid_argument, "the pointer to {} is {}, but must be null: the problem has none", name,
         data);
  };
  if (problem.a_scale.is_absent()) expect_null(operands.a_scale, "the scale of A");
  if (problem.b_scale.is_absent()) expect_null(operands.b_scale, "the scale of B");
  for (std::size_t index = 0; index < problem.epilogue.size(); ++index) {
    if (problem.epilogue[index].has_tensor()) continue;
    expect_null(operands.tensors[index], epilogue_tensor_names[index]);
  }
  if (!problem.flags.grouped_rows) expect_null(operands.offsets, "`offsets`");
}

bool is_in_place(const Tensor& input, const Tensor& c) {
  return input.may_be_output && input.data == c.data && input.matrix.type == c.matrix.type &&
         (input.rows == 1 || input.matrix.row_stride == c.matrix.row_stride) &&
         (input.columns == 1 || input.matrix.column_stride == c.matrix.column_stride) &&
         (input.batch == 1 || input.matrix.batch_stride == c.matrix.batch_stride);
}

}  // namespace

void validate_pointer(const Tensor& tensor) {
  if (tensor.footprint().is_empty()) return;
  if (tensor.data == nullptr) {
    fail(invalid_argument, "the pointer to {} is null", tensor.describe());
  }
  const int element_bytes = size_of(tensor.matrix.type);
  if (reinterpret_cast<std::uintptr_t>(tensor.data) % element_bytes != 0) {
    fail(invalid_argument, "the pointer to {} is {}, which is not a multiple of {}",
         tensor.describe(), tensor.data, element_bytes);
  }
}

void Operation::validate(const Problem& problem, const Operands& operands) {
  if (is_empty(problem)) return;
  const Tensor c = output_of(problem, operands);
  validate_pointer(c);
  for_each_input(problem, operands, [&](const Tensor& input) {
    validate_pointer(input);
    if (is_in_place(input, c) || !overlap(input.footprint(), input.data, c.footprint(), c.data)) {
      return;
    }
    fail(
        invalid_argument, "the output {} at {} overlaps the input {} at {}{}", c.describe(), c.data,
        input.describe(), input.data,
        input.may_be_output ? ": to be C itself, it needs the same pointer, type and strides" : "");
  });
  refuse_stray_pointers(problem, operands);
}

void Operation::validate_workspace(const Problem& problem, const Operands& operands,
                                   const void* workspace, std::size_t bytes) {
  const Footprint used{1, {{{static_cast<std::int64_t>(bytes), 1}}}};
  const auto expect_apart = [&](const Tensor& tensor) {
    if (!overlap(tensor.footprint(), tensor.data, used, workspace)) return;
    fail(invalid_argument, "{} at {} overlaps the {} bytes of workspace at {}", tensor.describe(),
         tensor.data, bytes, workspace);
  };
  for_each_input(problem, operands, expect_apart);
  expect_apart(output_of(problem, operands));
}

}  // namespace andesite::detail::gemm
