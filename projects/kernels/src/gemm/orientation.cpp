// The form in which the main loops take a problem.
#include <utility>

#include "andesite/gemm/problem.hpp"

namespace andesite::detail::gemm {
namespace {

Matrix with_unused_strides_zero(const Matrix& matrix, std::int64_t rows, std::int64_t columns,
                                std::int64_t batch) {
  const bool used = rows != 0 && columns != 0 && batch != 0;
  return {.type = matrix.type,
          .row_stride = used && rows > 1 ? matrix.row_stride : 0,
          .column_stride = used && columns > 1 ? matrix.column_stride : 0,
          .batch_stride = used && batch > 1 ? matrix.batch_stride : 0};
}

// `scale` has a row for each line of the operand, or block of lines. It has a valid shape.
InputScale input_scale(const Scale& scale, std::int64_t mn, std::int64_t batch) {
  if (scale.rows == 0 || scale.columns == 0) return {};
  const bool is_of_lines = scale.columns == 1 && (scale.rows == 1 || scale.rows == mn);
  const Matrix strides = with_unused_strides_zero(
      {DataType::f32, scale.row_stride, scale.column_stride, scale.batch_stride}, scale.rows,
      scale.columns, batch);
  return {is_of_lines ? InputScale::Kind::lines : InputScale::Kind::blocks, strides.row_stride,
          strides.column_stride, strides.batch_stride};
}

Scale transposed(const Scale& scale) {
  return {scale.columns, scale.rows, scale.column_stride, scale.row_stride, scale.batch_stride};
}

}  // namespace

Oriented orient(const Problem& problem) {
  const std::int64_t m = problem.m;
  const std::int64_t n = problem.n;
  const std::int64_t batch = problem.batch;
  const Matrix a = with_unused_strides_zero(problem.a, m, problem.k, problem.batch_of_a_and_c());
  const Matrix b = with_unused_strides_zero(problem.b, problem.k, n, batch);
  Oriented oriented{.k = problem.k,
                    .batch = batch,
                    .a = {"A", m, a.row_stride, a.column_stride, a.batch_stride, a.type,
                          input_scale(problem.a_scale, m, batch)},
                    .b = {"B", n, b.column_stride, b.row_stride, b.batch_stride, b.type,
                          input_scale(transposed(problem.b_scale), n, batch)},
                    .c = with_unused_strides_zero(problem.c, m, n, problem.batch_of_a_and_c()),
                    .epilogue = problem.epilogue,
                    .flags = problem.flags,
                    .split = problem.split};
  // A lone row may have been cut from a matrix, at any multiple of its stride. An invariant plan
  // may have no slow kernel for that pointer, and must take a row if it takes the whole.
  oriented.flags.unaligned_a |= problem.flags.batch_invariant && m == 1 &&
                                problem.a.row_stride % (16 / size_of(problem.a.type)) != 0;
  oriented.transposed = oriented.c.row_stride == 1 && n > 1 && !problem.flags.grouped_rows &&
                        !problem.flags.batch_invariant && !oriented.has_block_scales();
  for (EpilogueOp& op : oriented.epilogue) {
    if (!op.has_tensor()) continue;
    op.tensor = with_unused_strides_zero(op.tensor, m, n, batch);
    if (oriented.transposed) std::swap(op.tensor.row_stride, op.tensor.column_stride);
  }
  if (oriented.transposed) {
    std::swap(oriented.a, oriented.b);
    std::swap(oriented.c.row_stride, oriented.c.column_stride);
    std::swap(oriented.flags.unaligned_a, oriented.flags.unaligned_b);
  }
  return oriented;
}

}  // namespace andesite::detail::gemm
