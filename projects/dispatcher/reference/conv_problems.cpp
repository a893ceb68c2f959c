// A convolution in its public form, in the kernels' form, and in words.
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <span>

#include "andesite/reference/conv_trial.hpp"
#include "problem_words.hpp"
#include "public_types.hpp"

namespace andesite::detail::reference {
namespace {

using conv::Role;
using conv::spatial_rank;

// The public form has its axes first, and the kernels' form last.
ConvTensor converted(DataType type, const conv::PerIndex& strides, int dimensions) {
  ConvTensor tensor{detail::to_public(type), {strides[0], strides[1]}};
  std::copy(strides.end() - dimensions, strides.end(), tensor.strides.begin() + 2);
  return tensor;
}

conv::Tensor converted(const ConvTensor& tensor, int dimensions) {
  conv::Tensor own{read_type(static_cast<andesite_data_type>(tensor.type), "a type"),
                   {tensor.strides[0], tensor.strides[1]}};
  std::copy_n(tensor.strides.begin() + 2, dimensions, own.strides.end() - dimensions);
  return own;
}

template <class To>
To with_sizes_of(const auto& from, int first_from, int first_to) {
  To to{static_cast<decltype(To::direction)>(from.direction),
        from.dimensions,
        from.batch,
        from.in_channels,
        from.out_channels,
        from.groups};
  for (int index = 0; index < from.dimensions; ++index) {
    const auto [input, filter, stride, dilation, before, after] = from.axes[first_from + index];
    to.axes[first_to + index] = {input, filter, stride, dilation, before, after};
  }
  for (std::size_t index = 0; index < to.epilogue.size(); ++index) {
    const auto& op = from.epilogue[index];
    using Kind = decltype(to.epilogue[index].kind);
    to.epilogue[index] = {static_cast<Kind>(op.kind), op.factor, op.low, op.high};
  }
  return to;
}

}  // namespace

ConvProblem to_public(const conv::Problem& problem) {
  const int dimensions = problem.dimensions;
  auto to = with_sizes_of<ConvProblem>(problem, spatial_rank - dimensions, 0);
  for (const Role role : {Role::x, Role::w, Role::y}) {
    const auto& [type, strides] = problem.tensor(role);
    member_for(role, to) = converted(type, strides, dimensions);
  }
  for (std::size_t index = 0; index < to.epilogue.size(); ++index) {
    const gemm::EpilogueOp& op = problem.epilogue[index];
    if (!op.has_tensor()) continue;
    to.epilogue[index].tensor =
        converted(op.tensor.type, problem.epilogue_strides[index], dimensions);
  }
  return to;
}

conv::Problem to_internal(const ConvProblem& problem) {
  const int dimensions = problem.dimensions;
  auto to = with_sizes_of<conv::Problem>(problem, 0, spatial_rank - dimensions);
  for (const Role role : {Role::x, Role::w, Role::y}) {
    member_for(role, to) = converted(member_for(role, problem), dimensions);
  }
  for (std::size_t index = 0; index < to.epilogue.size(); ++index) {
    if (!to.epilogue[index].has_tensor()) continue;
    const auto [type, strides] = converted(problem.epilogue[index].tensor, dimensions);
    to.epilogue[index].tensor = {type};
    to.epilogue_strides[index] = strides;
  }
  return to;
}

ConvShape shape_of(const ConvProblem& problem, Role role) {
  if (role == Role::x) return problem.x_shape();
  return role == Role::w ? problem.w_shape() : problem.y_shape();
}

Role result_of(const ConvProblem& problem) {
  return conv::roles_in(static_cast<conv::Direction>(problem.direction)).result;
}

double multiplications(const ConvProblem& problem) {
  auto product = static_cast<double>(problem.w_shape().elements());
  for (const ConvAxis& axis : std::span(problem.axes).first(problem.dimensions)) {
    product *= static_cast<double>(axis.output());
  }
  return product * static_cast<double>(problem.batch);
}

std::string describe(const ConvProblem& problem, const PlanOptions& options) {
  const auto along_axes = [&](std::int64_t ConvAxis::* member) {
    std::string words;
    for (const ConvAxis& axis : std::span(problem.axes).first(problem.dimensions)) {
      words += fmt::format("{}{}", words.empty() ? "" : "x", axis.*member);
    }
    return words;
  };
  const auto words_for = [&](const ConvTensor& tensor) {
    return fmt::format("{} with strides ({})", type_name(tensor.type),
                       fmt::join(std::span(tensor.strides).first(2 + problem.dimensions), ", "));
  };
  return fmt::format(
      "{} N={} C={} K={} groups={} input={} filter={} stride={} dilation={} padding={},{}; "
      "x {}; w {}; y {}{}{}",
      enumerator_names(conv::Direction{})[static_cast<std::size_t>(problem.direction)],
      problem.batch, problem.in_channels, problem.out_channels, problem.groups,
      along_axes(&ConvAxis::input), along_axes(&ConvAxis::filter), along_axes(&ConvAxis::stride),
      along_axes(&ConvAxis::dilation), along_axes(&ConvAxis::padding_before),
      along_axes(&ConvAxis::padding_after), words_for(problem.x), words_for(problem.w),
      words_for(problem.y), words_for_epilogue(problem, words_for), words_for_split(options));
}

}  // namespace andesite::detail::reference
