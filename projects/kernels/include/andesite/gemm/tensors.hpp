// Everything in device memory that a problem reads or writes, as validation sees it.
#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <string_view>

#include "andesite/gemm/problem.hpp"
#include "andesite/tensor/validation.hpp"

namespace andesite::detail::gemm {

struct Tensor {
  std::string_view name;
  Matrix matrix;
  std::int64_t rows = 0;
  std::int64_t columns = 0;
  std::int64_t batch = 0;
  const void* data = nullptr;
  bool may_be_output = false;  // each element is read only for the element of C in its place

  [[nodiscard]] Footprint footprint() const {
    return {size_of(matrix.type),
            {{{rows, matrix.row_stride},
              {columns, matrix.column_stride},
              {batch, matrix.batch_stride}}}};
  }

  // Its name, sizes, type and strides, for a refusal.
  [[nodiscard]] std::string describe() const;
};

inline constexpr std::array<std::string_view, max_epilogue_ops> epilogue_tensor_names{
    "the tensor of epilogue[0]", "the tensor of epilogue[1]", "the tensor of epilogue[2]",
    "the tensor of epilogue[3]", "the tensor of epilogue[4]", "the tensor of epilogue[5]",
    "the tensor of epilogue[6]", "the tensor of epilogue[7]"};

inline Tensor output_of(const Problem& problem, const Operands& operands) {
  return {"C", problem.c, problem.m, problem.n, problem.batch_of_a_and_c(), operands.c};
}

// Any row may belong to any group, so scales and tensors of grouped rows count m rows a group.
template <class Visit>
void for_each_input(const Problem& problem, const Operands& operands, Visit visit) {
  const std::int64_t batch = problem.batch;
  visit(Tensor{"A", problem.a, problem.m, problem.k, problem.batch_of_a_and_c(), operands.a});
  visit(Tensor{"B", problem.b, problem.k, problem.n, batch, operands.b});

  const auto visit_scale = [&](std::string_view name, const Scale& scale, const void* data) {
    if (scale.is_absent()) return;
    const Matrix matrix{DataType::f32, scale.row_stride, scale.column_stride, scale.batch_stride};
    visit(Tensor{name, matrix, scale.rows, scale.columns, batch, data});
  };
  visit_scale("the scale of A", problem.a_scale, operands.a_scale);
  visit_scale("the scale of B", problem.b_scale, operands.b_scale);

  for (std::size_t index = 0; index < problem.epilogue.size(); ++index) {
    const EpilogueOp& op = problem.epilogue[index];
    if (!op.has_tensor() || op.does_nothing()) continue;
    visit(Tensor{epilogue_tensor_names[index], op.tensor, problem.m, problem.n, batch,
                 operands.tensors[index], /*may_be_output=*/true});
  }
  if (problem.flags.grouped_rows) {
    visit(Tensor{"`offsets`", {DataType::i32, 0, 1, 0}, 1, batch, 1, operands.offsets});
  }
}

}  // namespace andesite::detail::gemm
