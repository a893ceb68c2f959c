// How a problem is dealt to threads, so that neighbours read and write neighbouring bytes.
#include <algorithm>
#include <array>
#include <bit>
#include <cstdlib>
#include <utility>

#include "andesite/quantize/arguments.hpp"
#include "andesite/quantize/operation.hpp"

namespace andesite::detail::quantize {
namespace {

using gemm::ceil_div;
using gemm::scale_block;

// A workgroup that reads across the rows takes enough of them to use whole 32-byte sectors.
constexpr std::uint32_t least_rows_across = 16;

// The stride of an axis that is never stepped along may be anything, and becomes zero.
template <class Byte>
View<Byte> view_of(Byte* data, const gemm::Matrix& matrix, std::int64_t rows, std::int64_t columns,
                   std::int64_t batch) {
  if (columns == 0) return {};
  const int bytes = size_of(matrix.type);
  View<Byte> view{data, rows > 1 ? matrix.row_stride * bytes : 0,
                  columns > 1 ? matrix.column_stride * bytes : 0,
                  batch > 1 ? matrix.batch_stride * bytes : 0};
  const std::uint64_t steps =
      reinterpret_cast<std::uintptr_t>(data) | view.row_stride | view.batch_stride;
  view.wide = view.column_stride == bytes && steps % 16 == 0;
  return view;
}

bool lies_across(const gemm::Matrix& matrix, const Problem& problem) {
  return problem.rows > 1 && problem.columns > 1 && matrix.row_stride != 0 &&
         std::abs(matrix.row_stride) < std::abs(matrix.column_stride);
}

Problem transposed(Problem problem) {
  std::swap(problem.rows, problem.columns);
  std::swap(problem.input.row_stride, problem.input.column_stride);
  std::swap(problem.output.row_stride, problem.output.column_stride);
  std::swap(problem.scale.rows, problem.scale.columns);
  std::swap(problem.scale.row_stride, problem.scale.column_stride);
  return problem;
}

std::uint32_t threads_for(std::int64_t items, std::int64_t most) {
  return std::bit_ceil(static_cast<std::uint32_t>(std::clamp<std::int64_t>(items, 1, most)));
}

void deal_threads(Arguments& arguments) {
  Digit& team = arguments.team;
  Digit& row = arguments.row;
  Digit& run = arguments.run;
  const std::int64_t runs = ceil_div(arguments.block_columns, run_length);
  if (arguments.across) {
    row.count = threads_for(arguments.block_rows, workgroup_threads);
    run.count = threads_for(runs, workgroup_threads / std::max(row.count, least_rows_across));
  } else {
    run.count = threads_for(runs, workgroup_threads);
    row.count = threads_for(arguments.block_rows, workgroup_threads / run.count);
  }
  team.count = workgroup_threads / run.count / row.count;

  std::uint32_t shift = 0;
  for (Digit* digit :
       arguments.across ? std::array{&row, &team, &run} : std::array{&run, &row, &team}) {
    digit->shift = shift;
    shift += std::countr_zero(digit->count);
  }
}

}  // namespace

runtime::Launch Operation::launch(const Problem& problem, const Operands& operands) {
  // Square blocks are the same either way round, so their runs can follow the output.
  const bool square = problem.scale.rows != problem.rows;
  const Problem oriented =
      square && lies_across(problem.output, problem) ? transposed(problem) : problem;
  const auto& [rows, columns, batch, input, output, scale] = oriented;
  const gemm::Matrix factors{DataType::f32, scale.row_stride, scale.column_stride,
                             scale.batch_stride};
  Arguments arguments{
      .input = view_of(static_cast<const std::byte*>(operands.input), input, rows, columns, batch),
      .output = view_of(static_cast<std::byte*>(operands.output), output, rows, columns, batch),
      .scale = view_of(static_cast<std::byte*>(operands.scale), factors, scale.rows, scale.columns,
                       batch),
      .output_type = output.type,
      .rows = rows,
      .columns = columns,
      .block_rows = square ? std::min<std::int64_t>(rows, scale_block) : 1,
      .block_columns = scale.columns == 1 ? columns : scale_block,
      .scale_rows = static_cast<std::uint32_t>(scale.rows),
      .scale_columns = static_cast<std::uint32_t>(scale.columns),
      .blocks = static_cast<std::uint32_t>(batch * scale.rows * scale.columns),
      .across = lies_across(input, oriented)};
  deal_threads(arguments);

  const auto workgroups =
      static_cast<std::uint32_t>(ceil_div(arguments.blocks, arguments.team.count));
  const runtime::Dim3 grid{std::min(workgroups, grid_width),
                           static_cast<std::uint32_t>(ceil_div(workgroups, grid_width))};
  return runtime::Launch::of({.grid = grid, .block = workgroup_threads}, arguments);
}

}  // namespace andesite::detail::quantize
