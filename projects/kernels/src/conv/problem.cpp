// What makes a problem valid. This runs for every plan, so it allocates only to refuse.
#include "andesite/conv/problem.hpp"

#include <string_view>

#include "../gemm/fail.hpp"
#include "andesite/conv/operation.hpp"
#include "tensors.hpp"

namespace andesite::detail::conv {
namespace {

using enum ErrorKind;
using gemm::fail;

constexpr std::array<std::string_view, spatial_rank> axis_names{"depth", "height", "width"};

void validate_size(std::string_view name, std::string_view axis, std::int64_t size,
                   std::int64_t least) {
  const std::string_view along = axis.empty() ? "" : " along the ";
  if (size < least) {
    fail(invalid_argument, "{}{}{} is {}, but must be at least {}", name, along, axis, size, least);
  }
  if (size > max_count) {
    fail(unsupported, "{}{}{} is {}, and kernels count to {}", name, along, axis, size, max_count);
  }
}

void validate_axis(const Axis& axis, std::string_view name) {
  validate_size("the input", name, axis.input, 1);
  validate_size("the filter", name, axis.filter, 1);
  validate_size("the stride", name, axis.stride, 1);
  validate_size("the dilation", name, axis.dilation, 1);
  validate_size("the padding before", name, axis.padding_before, 0);
  validate_size("the padding after", name, axis.padding_after, 0);
  validate_size("the padded input", name, axis.padded(), 1);
  if (axis.filter - 1 > (axis.padded() - 1) / axis.dilation) {
    fail(invalid_argument,
         "along the {}, a filter of {} with a dilation of {} is wider than the padded input of {}",
         name, axis.filter, axis.dilation, axis.padded());
  }
}

void validate_channels(std::string_view name, std::int64_t channels, std::int64_t groups) {
  validate_size(name, "", channels, 0);
  if (channels % groups == 0) return;
  fail(invalid_argument, "{} is {}, which {} groups do not divide", name, channels, groups);
}

// A first factor of 0 does not excuse the others, which are multiplied by themselves too.
void validate_count(std::string_view factors, std::int64_t first, const Problem& problem,
                    std::int64_t (*size_along)(const Axis&)) {
  auto count = static_cast<double>(first == 0 ? 1 : first);
  for (const Axis& axis : problem.axes) count *= static_cast<double>(size_along(axis));
  if (count <= max_count) return;
  fail(unsupported, "{} is {:.0f}, and kernels count to {}", factors, count, max_count);
}

// The result's type and the epilogue follow GEMM's rules.
void validate_arithmetic(const Problem& problem) {
  const auto [a, b, result] = problem.roles();
  const DataType type = problem.tensor(a).type;
  if (type != problem.tensor(b).type || !is_input_of(problem.direction, type)) {
    fail(unsupported,
         "{} is {} and {} is {}, but they must both be f32, f16 or bf16, or forward also i8",
         name_of(a), name_of(type), name_of(b), name_of(problem.tensor(b).type));
  }
  gemm::validate_result(name_of(result), problem.tensor(result).type, type);
  gemm::validate_epilogue(problem.epilogue, "result", problem.tensor(result).type);
}

void validate_sizes(const Problem& problem) {
  validate_size("batch", "", problem.batch, 0);
  validate_size("groups", "", problem.groups, 1);
  validate_channels("in_channels", problem.in_channels, problem.groups);
  validate_channels("out_channels", problem.out_channels, problem.groups);
  for (int index = 0; index < spatial_rank; ++index) {
    validate_axis(problem.axes[index], axis_names[index]);
  }

  const auto filter = [](const Axis& axis) { return axis.filter; };
  if (problem.direction == Direction::backward_data) {
    validate_count("the batch times the input's positions", problem.batch, problem,
                   [](const Axis& axis) { return axis.input; });
    validate_count("out_channels / groups times the filter's taps",
                   problem.out_channels / problem.groups, problem, filter);
  } else {
    validate_count("the batch times the output's positions", problem.batch, problem,
                   [](const Axis& axis) { return axis.output(); });
    validate_count("in_channels / groups times the filter's taps",
                   problem.in_channels / problem.groups, problem, filter);
  }
}

}  // namespace

void Operation::validate(const Problem& problem) {
  validate_sizes(problem);
  validate_arithmetic(problem);
  const Operands unknown;
  for_each_input(problem, unknown,
                 [](const StridedTensor& input, bool /*may_be_result*/) { validate_span(input); });
  const StridedTensor result = result_of(problem, unknown);
  validate_span(result);
  validate_as_output(result);
}

bool Operation::is_empty(const Problem& problem) {
  const PerIndex shape = problem.shape(problem.roles().result);
  return shape[0] == 0 || shape[1] == 0;
}

}  // namespace andesite::detail::conv
