// Everything in device memory that a convolution reads or writes, as validation sees it.
#pragma once

#include "andesite/conv/problem.hpp"
#include "andesite/gemm/tensors.hpp"
#include "andesite/tensor/strided.hpp"

namespace andesite::detail::conv {

// With only the axes that the caller gave.
inline StridedTensor strided(const Problem& problem, Role role, std::string_view name,
                             const Tensor& tensor, const void* data) {
  const PerIndex shape = problem.shape(role);
  StridedTensor strided{.name = name, .type = tensor.type, .data = data};
  for (int index = 0; index < tensor_rank; ++index) {
    if (index >= 2 && index < tensor_rank - problem.dimensions) continue;
    strided.axes[strided.rank++] = {shape[index], tensor.strides[index]};
  }
  return strided;
}

inline StridedTensor result_of(const Problem& problem, const Operands& operands) {
  const Role role = problem.roles().result;
  return strided(problem, role, name_of(role), problem.tensor(role), operands.result);
}

// Calls `visit(tensor, may_be_result)`.
template <class Visit>
void for_each_input(const Problem& problem, const Operands& operands, Visit visit) {
  const auto [a, b, result] = problem.roles();
  for (const Role role : {a, b}) {
    visit(strided(problem, role, name_of(role), problem.tensor(role), member_for(role, operands)),
          false);
  }
  for (std::size_t index = 0; index < problem.epilogue.size(); ++index) {
    const gemm::EpilogueOp& op = problem.epilogue[index];
    if (!op.has_tensor() || op.does_nothing()) continue;
    visit(strided(problem, result, gemm::epilogue_tensor_names[index],
                  {op.tensor.type, problem.epilogue_strides[index]}, operands.tensors[index]),
          true);
  }
}

}  // namespace andesite::detail::conv
