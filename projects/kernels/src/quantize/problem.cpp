// What makes a problem and its pointers valid. This allocates only to refuse.
#include <array>
#include <limits>

#include "../gemm/fail.hpp"
#include "andesite/gemm/tensors.hpp"
#include "andesite/quantize/operation.hpp"

namespace andesite::detail::quantize {
namespace {

using enum ErrorKind;
using gemm::fail;
using gemm::Tensor;

constexpr std::int64_t max_factors = std::numeric_limits<std::int32_t>::max();

std::array<Tensor, 3> tensors_of(const Problem& problem, const Operands& operands) {
  const auto& [rows, columns, batch, input, output, scale] = problem;
  const gemm::Matrix factors{DataType::f32, scale.row_stride, scale.column_stride,
                             scale.batch_stride};
  return {{{"the input", input, rows, columns, batch, operands.input},
           {"the output", output, rows, columns, batch, operands.output},
           {"the scale", factors, scale.rows, scale.columns, batch, operands.scale}}};
}

void validate_scale_shape(const Problem& problem) {
  const std::int64_t block_rows = gemm::ceil_div(problem.rows, gemm::scale_block);
  const std::int64_t block_columns = gemm::ceil_div(problem.columns, gemm::scale_block);
  const gemm::Scale& scale = problem.scale;
  if (scale.rows == problem.rows && scale.columns == 1) return;
  if ((scale.rows == problem.rows || scale.rows == block_rows) && scale.columns == block_columns) {
    return;
  }
  fail(invalid_argument,
       "the scale is {} x {}, but for an input of {} x {} it must be {} x 1 for rows, {} x {} for "
       "blocks of 1 x 128, or {} x {} for blocks of 128 x 128",
       scale.rows, scale.columns, problem.rows, problem.columns, problem.rows, problem.rows,
       block_columns, block_rows, block_columns);
}

void validate_types(const Problem& problem) {
  if (const Rule rule = first_broken_rule(Operation::spec_for(problem)); rule != Rule::none) {
    fail(unsupported, "the input is {}, but {}", name_of(problem.input.type), explain(rule));
  }
  if (!is_fp8(problem.output.type) && problem.output.type != DataType::i8) {
    fail(unsupported, "the output is {}, but must be an fp8 type or i8",
         name_of(problem.output.type));
  }
}

}  // namespace

bool Operation::is_empty(const Problem& problem) {
  return problem.batch == 0 || problem.scale.rows == 0 || problem.scale.columns == 0;
}

void Operation::validate(const Problem& problem) {
  if (problem.rows < 0 || problem.columns < 0 || problem.batch < 0) {
    fail(invalid_argument, "a size is negative: rows = {}, columns = {}, batch = {}", problem.rows,
         problem.columns, problem.batch);
  }
  validate_scale_shape(problem);
  validate_types(problem);
  const auto [input, output, scale] = tensors_of(problem, {});
  for (const Tensor& tensor : {input, output, scale}) validate_span(tensor);
  for (const Tensor& tensor : {output, scale}) validate_as_output(tensor);
  if (!is_empty(problem) && scale.rows > max_factors / scale.columns / scale.batch) {
    fail(unsupported, "{} has more than {} factors", scale.describe(), max_factors);
  }
}

void Operation::validate(const Problem& problem, const Operands& operands) {
  const auto tensors = tensors_of(problem, operands);
  for (const Tensor* tensor = tensors.begin(); tensor != tensors.end(); ++tensor) {
    validate_pointer(*tensor);
    for (const Tensor* other = tensors.begin(); other != tensor; ++other) {
      if (!overlap(tensor->footprint(), tensor->data, other->footprint(), other->data)) continue;
      fail(invalid_argument, "{} at {} overlaps {} at {}", tensor->describe(), tensor->data,
           other->describe(), other->data);
    }
  }
}

}  // namespace andesite::detail::quantize
