#include "conv_structs.hpp"

#include <algorithm>
#include <string>

#include "andesite/targets/error.hpp"
#include "boundary.hpp"
#include "gemm_structs.hpp"

namespace andesite::detail::dispatch {
namespace {

using conv::spatial_rank;

static_assert(spatial_rank == ANDESITE_CONV_AXES);
static_assert(static_cast<int>(conv::Direction::backward_weight) == ANDESITE_CONV_BACKWARD_WEIGHT);

[[noreturn]] void refuse_beyond(int dimensions, const std::string& member) {
  throw Error(ErrorKind::invalid_argument,
              member + " must be 0, as `dimensions` is " + std::to_string(dimensions));
}

// The caller's axes become the last ones. `name` is called only to refuse.
conv::PerIndex read_strides(const andesite_conv_tensor& tensor, int dimensions, auto name) {
  conv::PerIndex strides{tensor.strides[0], tensor.strides[1]};
  std::copy_n(tensor.strides + 2, dimensions, strides.end() - dimensions);
  for (int index = 2 + dimensions; index < conv::tensor_rank; ++index) {
    if (tensor.strides[index] == 0) continue;
    refuse_beyond(dimensions, "`strides[" + std::to_string(index) + "]` of " + name());
  }
  return strides;
}

// Its type and `reserved` follow a matrix's rules, and its strides are zero only if all are.
andesite_matrix as_matrix(const andesite_conv_tensor& tensor) {
  const bool has_strides =
      std::ranges::any_of(tensor.strides, [](std::int64_t stride) { return stride != 0; });
  return {tensor.type, tensor.reserved, has_strides ? 1 : 0, 0, 0};
}

conv::Tensor read_tensor(const andesite_conv_tensor& tensor, int dimensions, const char* name) {
  return {read_matrix(as_matrix(tensor), name).type,
          read_strides(tensor, dimensions, [&] { return name; })};
}

conv::Direction read_direction(andesite_conv_direction direction) {
  const auto number = static_cast<std::uint32_t>(direction);
  if (number < conv::directions.size()) return conv::directions[number];
  throw Error(ErrorKind::unsupported, "`direction` is " + std::to_string(number) +
                                          ", which is no andesite_conv_direction of this version");
}

std::array<conv::Axis, spatial_rank> read_axes(const andesite_conv_problem& problem) {
  const int dimensions = problem.dimensions;
  if (dimensions < 1 || dimensions > spatial_rank) {
    throw Error(ErrorKind::invalid_argument,
                "`dimensions` is " + std::to_string(dimensions) + ", but must be 1, 2 or 3");
  }
  std::array<conv::Axis, spatial_rank> axes{};
  for (int index = 0; index < spatial_rank; ++index) {
    const auto [input, filter, stride, dilation, before, after] = problem.axes[index];
    if (index < dimensions) {
      axes[spatial_rank - dimensions + index] = {input, filter, stride, dilation, before, after};
    } else if (input != 0 || filter != 0) {
      refuse_beyond(dimensions, "`input` and `filter` of axes[" + std::to_string(index) + "]");
    }
  }
  return axes;
}

}  // namespace

conv::Problem read_problem(const andesite_conv_problem* given) {
  const andesite_conv_problem problem = read_struct(given, "problem");
  const int dimensions = problem.dimensions;
  conv::Problem read{.direction = read_direction(problem.direction),
                     .dimensions = dimensions,
                     .batch = problem.batch,
                     .in_channels = problem.in_channels,
                     .out_channels = problem.out_channels,
                     .groups = problem.groups,
                     .axes = read_axes(problem),
                     .x = read_tensor(problem.x, dimensions, "x"),
                     .w = read_tensor(problem.w, dimensions, "w"),
                     .y = read_tensor(problem.y, dimensions, "y")};
  for (std::size_t index = 0; index < read.epilogue.size(); ++index) {
    const auto& [kind, reserved, factor, low, high, tensor] = problem.epilogue[index];
    gemm::EpilogueOp& op = read.epilogue[index];
    op = read_epilogue_op({kind, reserved, factor, low, high, as_matrix(tensor)}, index);
    if (!op.has_tensor()) continue;
    op.tensor = {op.tensor.type};
    read.epilogue_strides[index] = read_strides(tensor, dimensions, [&] {
      return "the tensor of epilogue[" + std::to_string(index) + "]";
    });
  }
  return read;
}

conv::Operands read_operands(const andesite_conv_operands* given) {
  const andesite_conv_operands operands = read_struct(given, "operands");
  return {operands.x, operands.w, operands.y, operands.result, std::to_array(operands.tensors)};
}

}  // namespace andesite::detail::dispatch
