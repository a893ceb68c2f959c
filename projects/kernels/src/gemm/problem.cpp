// What makes a problem valid. This runs for every plan, so it allocates only to refuse.
#include "andesite/gemm/problem.hpp"

#include <cmath>
#include <limits>

#include "andesite/gemm/operation.hpp"
#include "andesite/gemm/tensors.hpp"
#include "fail.hpp"
#include "output.hpp"

namespace andesite::detail::gemm {
namespace {

using enum DataType;
using enum ErrorKind;

constexpr std::int64_t max_i32 = std::numeric_limits<std::int32_t>::max();

bool is_16_or_32_bit_float(DataType type) { return type == f16 || type == bf16 || type == f32; }

void validate_types(const Problem& problem) {
  const DataType a = problem.a.type;
  const DataType b = problem.b.type;
  const bool is_input = is_16_or_32_bit_float(a) || a == f64 || a == i8 || a == i32;
  const bool is_pair = is_fp8(a) ? is_fp8(b) : is_input && a == b;
  if (!is_pair) {
    fail(unsupported,
         "A is {} and B is {}, but they must both be f16, bf16, f32, f64, i8 or i32, or each be "
         "an fp8 type",
         name_of(a), name_of(b));
  }
  validate_result("C", problem.c.type, a);
}

struct Shape {
  std::int64_t rows = 0;
  std::int64_t columns = 0;

  friend bool operator==(const Shape&, const Shape&) = default;
};

void validate_scale(const Problem& problem, std::string_view input, const Scale& scale, Shape lines,
                    Shape blocks) {
  const Shape shape{scale.rows, scale.columns};
  if (scale.is_absent()) {
    // The blocks of an empty input have this shape too.
    if (scale == Scale{} || shape == blocks) return;
    fail(invalid_argument,
         "the scale of {} is 0 x 0, which means none, but it has strides: batch {}, row {}, "
         "column {}",
         input, scale.batch_stride, scale.row_stride, scale.column_stride);
  }
  const bool is_of_blocks = shape != Shape{1, 1} && shape != lines;
  if (is_of_blocks && shape != blocks) {
    fail(invalid_argument,
         "the scale of {} is {} x {}, but with m = {}, n = {}, k = {} it must be 1 x 1 for the "
         "tensor, {} x {} for its {}, or {} x {} for blocks",
         input, shape.rows, shape.columns, problem.m, problem.n, problem.k, lines.rows,
         lines.columns, input == "A" ? "rows" : "columns", blocks.rows, blocks.columns);
  }
  if (is_of_blocks && !is_fp8(problem.a.type)) {
    fail(unsupported, "the scale of {} is of blocks, {} x {}, which is for fp8 inputs and not {}",
         input, shape.rows, shape.columns, name_of(problem.a.type));
  }
  if (epilogue_type(problem.c.type) != f32) {
    fail(unsupported, "{} has a scale, which a C of {} does not take: scales are applied in f32",
         input, name_of(problem.c.type));
  }
}

void validate_scales(const Problem& problem) {
  const std::int64_t k_blocks = ceil_div(problem.k, scale_block);
  validate_scale(problem, "A", problem.a_scale, {problem.m, 1}, {problem.m, k_blocks});
  validate_scale(problem, "B", problem.b_scale, {1, problem.n},
                 {k_blocks, ceil_div(problem.n, scale_block)});
}

// An infinite bound is how a clamp leaves one side open, so it counts as whole.
void validate_number(std::size_t index, std::string_view member, double value, DataType type,
                     std::string_view result) {
  if (std::isnan(value)) fail(invalid_argument, "`{}` of epilogue[{}] is NaN", member, index);
  if (type == i32 && value != std::trunc(value)) {
    fail(invalid_argument, "`{}` of epilogue[{}] is {}, but a {} of i32 needs a whole number",
         member, index, value, result);
  }
}

void validate_factor(std::size_t index, double factor, DataType type, std::string_view result) {
  validate_number(index, "factor", factor, type, result);
  const bool overflows_f32 =
      std::isfinite(factor) && std::abs(factor) > std::numeric_limits<float>::max();
  const bool overflows_i32 = factor < -max_i32 - 1 || factor > max_i32;
  if ((type == f32 && overflows_f32) || (type == i32 && overflows_i32)) {
    fail(invalid_argument,
         "`factor` of epilogue[{}] is {}, which is out of the range of {}, the epilogue's type",
         index, factor, name_of(type));
  }
  constexpr double half_of_least_f32 = 0x1p-150;
  if (type == f32 && factor != 0 && std::abs(factor) <= half_of_least_f32) {
    fail(invalid_argument,
         "`factor` of epilogue[{}] is {}, which rounds to zero in f32, the epilogue's type", index,
         factor);
  }
}

void validate_bounds(std::size_t index, const EpilogueOp& op, DataType type,
                     std::string_view result) {
  validate_number(index, "low", op.low, type, result);
  validate_number(index, "high", op.high, type, result);
  if (op.low > op.high) {
    fail(invalid_argument, "epilogue[{}] clamps between low = {} and high = {}, which is less",
         index, op.low, op.high);
  }
}

void validate_op(std::size_t index, const EpilogueOp& op, DataType c, std::string_view result) {
  const DataType type = epilogue_type(c);
  switch (op.kind) {
    case EpilogueKind::none:
    case EpilogueKind::multiply:
    case EpilogueKind::relu: break;
    case EpilogueKind::scale:
    case EpilogueKind::add: validate_factor(index, op.factor, type, result); break;
    case EpilogueKind::clamp: validate_bounds(index, op, type, result); break;
    case EpilogueKind::gelu:
    case EpilogueKind::gelu_tanh:
    case EpilogueKind::silu:
      if (type != i32) break;
      fail(unsupported, "epilogue[{}] is {}, which a {} of i32 does not take", index,
           name_of(op.kind), result);
  }

  if (!op.has_tensor() || op.tensor.type == type) return;
  if (type == f32 && is_16_or_32_bit_float(op.tensor.type)) return;
  fail(unsupported, "{} is {}, but with a {} of {} it must be {}", epilogue_tensor_names[index],
       name_of(op.tensor.type), result, name_of(c),
       type == f32 ? "f32, f16 or bf16" : name_of(type));
}

void validate_groups(const Problem& problem) {
  for (const auto& [name, matrix] : {std::pair{"A", problem.a}, std::pair{"C", problem.c}}) {
    if (matrix.batch_stride == 0) continue;
    fail(invalid_argument, "grouped rows share one {}, so its batch stride must be 0, but it is {}",
         name, matrix.batch_stride);
  }
  if (problem.m > max_i32 || problem.batch > max_i32) {
    fail(unsupported, "grouped rows are counted in i32, which m = {} and batch = {} must both fit",
         problem.m, problem.batch);
  }
}

void validate_split(const Problem& problem) {
  const Split split = problem.split;
  const bool streams = split.kind == Split::Kind::stream;
  if (!streams && (split.kind != Split::Kind::even || split.parts == 1)) return;
  const std::string_view option = streams ? "stream_k" : "split_k";
  if (problem.flags.grouped_rows) {
    fail(unsupported, "`{}` is set, but grouped rows are never split along K", option);
  }
  if (problem.flags.batch_invariant) {
    fail(invalid_argument,
         "`{}` cuts K at places that depend on m, so the result cannot be batch-invariant", option);
  }
}

void validate_spans(const Problem& problem) {
  const Operands unknown;
  for_each_input(problem, unknown, [](const Tensor& input) { validate_span(input); });
  const Tensor c = output_of(problem, unknown);
  validate_span(c);
  validate_as_output(c);
}

}  // namespace

void validate_result(std::string_view name, DataType result, DataType input) {
  if (can_store(input, result)) return;
  const DataType sum = sum_type_of(input);
  fail(unsupported, "{} is {}, but the product of {} must be stored as {}", name, name_of(result),
       name_of(input),
       sum == f64   ? "f64"
       : sum == i32 ? "i32, f32, f16, bf16 or an fp8 type"
                    : "f32, f16, bf16 or an fp8 type");
}

void validate_epilogue(const Epilogue& epilogue, std::string_view name, DataType result) {
  for (std::size_t index = 0; index < epilogue.size(); ++index) {
    validate_op(index, epilogue[index], result, name);
  }
}

std::string Tensor::describe() const {
  return fmt::format("{} ({} x {} x {} {}, with strides batch {}, row {}, column {})", name, batch,
                     rows, columns, name_of(matrix.type), matrix.batch_stride, matrix.row_stride,
                     matrix.column_stride);
}

bool Operation::is_empty(const Problem& problem) {
  return problem.m == 0 || problem.n == 0 || problem.batch_of_a_and_c() == 0;
}

void Operation::validate(const Problem& problem) {
  if (problem.m < 0 || problem.n < 0 || problem.k < 0 || problem.batch < 0) {
    fail(invalid_argument, "a size is negative: m = {}, n = {}, k = {}, batch = {}", problem.m,
         problem.n, problem.k, problem.batch);
  }
  validate_types(problem);
  validate_scales(problem);
  validate_epilogue(problem.epilogue, "C", problem.c.type);
  if (problem.flags.grouped_rows) validate_groups(problem);
  validate_split(problem);
  validate_spans(problem);
}

}  // namespace andesite::detail::gemm
