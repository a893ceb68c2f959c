#include "output.hpp"

#include <algorithm>
#include <cstdint>
#include <limits>

namespace andesite::detail::gemm {
namespace {

constexpr std::int64_t factor_bytes = size_of(DataType::f32);

TensorArguments tensor_arguments(const Matrix& matrix, const void* data) {
  const int bytes = size_of(matrix.type);
  TensorArguments tensor{.data = static_cast<std::byte*>(const_cast<void*>(data)),
                         .row_stride = matrix.row_stride * bytes,
                         .column_stride = matrix.column_stride * bytes,
                         .batch_stride = matrix.batch_stride * bytes,
                         .type = matrix.type};
  const int alignment = std::min(run_length * bytes, 16);
  tensor.takes_runs = matrix.column_stride == 1 && tensor.row_stride % alignment == 0 &&
                      tensor.batch_stride % alignment == 0 &&
                      reinterpret_cast<std::uintptr_t>(data) % alignment == 0;
  return tensor;
}

LineScaleArguments line_scale_arguments(const InputScale& scale, const void* data) {
  if (scale.kind != InputScale::Kind::lines) return {};
  const Matrix row{DataType::f32, 0, scale.mn_stride, scale.batch_stride};
  const TensorArguments tensor = tensor_arguments(row, data);
  return {tensor.data, tensor.column_stride, tensor.batch_stride, tensor.takes_runs};
}

Number number_for(DataType c, double value) {
  const DataType type = epilogue_type(c);
  if (type == DataType::f64) return {.f64 = value};
  if (type == DataType::f32) return {.f32 = static_cast<float>(value)};
  return {.i32 = static_cast<std::int32_t>(std::clamp<double>(value, INT32_MIN, INT32_MAX))};
}

OpArguments op_arguments(const EpilogueOp& op, const void* tensor, DataType c) {
  const bool is_relu = op.kind == EpilogueKind::relu;
  const double first = is_relu ? 0 : op.kind == EpilogueKind::clamp ? op.low : op.factor;
  return {.tensor = op.has_tensor() ? tensor_arguments(op.tensor, tensor) : TensorArguments{},
          .first = number_for(c, first),
          .second = number_for(c, is_relu ? std::numeric_limits<double>::infinity() : op.high),
          .kind = op.kind};
}

}  // namespace

OutputArguments output_arguments(const Oriented& problem, const Operands& operands) {
  OutputArguments output{.c = tensor_arguments(problem.c, operands.c),
                         .rows = problem.a.mn,
                         .columns = problem.b.mn,
                         .row_scale = line_scale_arguments(problem.a.scale, operands.a_scale),
                         .column_scale = line_scale_arguments(problem.b.scale, operands.b_scale),
                         .ops = {}};
  for (std::size_t index = 0; index < problem.epilogue.size(); ++index) {
    const EpilogueOp& op = problem.epilogue[index];
    if (op.does_nothing()) continue;
    // Any thread may read a repeated row, so it must not be C, as a single row can be.
    const bool repeats = op.has_tensor() && op.tensor.row_stride == 0 && output.rows > 1;
    if (repeats && output.repeated_op < 0) output.repeated_op = output.op_count;
    output.ops[output.op_count++] = op_arguments(op, operands.tensors[index], problem.c.type);
  }
  return output;
}

BlockScaleArguments block_scale_arguments(const InputScale& scale, const void* data) {
  if (scale.kind != InputScale::Kind::blocks) return {};
  return {static_cast<const std::byte*>(data), scale.mn_stride * factor_bytes,
          scale.k_stride * factor_bytes, scale.batch_stride * factor_bytes};
}

Groups groups_of(const Oriented& problem, const Operands& operands) {
  if (!problem.flags.grouped_rows) return {};
  return {static_cast<const std::int32_t*>(operands.offsets),
          static_cast<std::int32_t>(problem.batch), static_cast<std::int32_t>(problem.a.mn)};
}

}  // namespace andesite::detail::gemm
