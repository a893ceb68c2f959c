#include "conv_checks.hpp"

#include <algorithm>

#include "andesite/conv/operation.hpp"

namespace andesite::conformance {
namespace {

using conv::Operation;
using conv::Role;
using detail::reference::describe;
using detail::reference::result_of;
using detail::reference::shape_of;

bool is_offered(const conv::Spec& spec, const Case& given) {
  const conv::Loop loop = spec.algorithm.loop;
  if (given.loop) return loop == *given.loop;
  if (const int side = conv::diagonal_side(spec.algorithm)) {
    if (given.inputs != side || given.outputs != side) return false;
  }
  if (const int taps = conv::strip_taps(spec.signature, spec.algorithm); taps > 1) {
    const ConvAxis& width = given.axes.back();
    if (width.filter != taps || width.stride != 1 || width.dilation != 1) return false;
  }
  // The direct loop has a workgroup for each channel of a group, which takes long to simulate.
  if (loop == conv::Loop::direct && !is_on_hardware() && given.inputs * given.outputs > 128) {
    return false;
  }
  // Only a launch can refuse pointers.
  const bool is_aligned = given.trial.x_offset + given.trial.w_offset + given.trial.y_offset == 0;
  return is_aligned || Operation::accepts_any_operands(spec);
}

}  // namespace

ConvTensor lay_out(Order order, DataType type, const ConvShape& shape) {
  using enum Order;
  ConvShape whole = shape;
  const bool has_channels_last = order == channels_last || order == sliced || order == mirrored;
  if (order == sliced || order == mirrored || order == ragged) {
    for (std::int64_t& size : whole.sizes) size = order == ragged ? (size + 1) | 1 : size + 1;
    if (has_channels_last) whole.sizes[1] = (shape.sizes[1] / 16 + 1) * 16;
  }
  ConvTensor tensor = has_channels_last ? andesite::channels_last(type, whole)
                                        : andesite::channels_first(type, whole);
  for (std::size_t index = 0; index < shape.rank; ++index) {
    if (order == reversed || (order == mirrored && index != 1)) tensor.strides[index] *= -1;
  }
  return tensor;
}

ConvShape result_shape(const ConvProblem& problem) { return shape_of(problem, result_of(problem)); }

ConvTensor bias_for(const ConvProblem& problem) {
  return conv_epilogue::per_channel(problem.y.type == i32 ? i32 : f32);
}

ConvTensor tensor_for(const ConvProblem& problem, Order order) {
  return lay_out(order, problem.y.type == i32 ? i32 : bf16, result_shape(problem));
}

ConvProblem make_problem(const Case& given, ConvDirection direction, DataType type) {
  ConvProblem problem{direction,
                      static_cast<int>(given.axes.size()),
                      given.batch,
                      given.groups * given.inputs,
                      given.groups * given.outputs,
                      given.groups};
  std::ranges::copy(given.axes, problem.axes.begin());
  const DataType result = given.result != none ? given.result : type == i8 ? i32 : f32;
  for (const Role role : {Role::x, Role::w, Role::y}) {
    const ConvShape shape = shape_of(problem, role);
    member_for(role, problem) = role == result_of(problem)
                                    ? lay_out(given.result_order, result, shape)
                                    : lay_out(given.input_order, type, shape);
  }
  // The second place stays empty, which kernels are not told of.
  const Order other = given.result_order == Order::channels_first ? Order::sliced : Order::ragged;
  if (given.epilogue_ops > 0) problem.epilogue[0] = conv_epilogue::add(bias_for(problem));
  if (given.epilogue_ops > 1)
    problem.epilogue[2] = conv_epilogue::add(tensor_for(problem, other), 3);
  if (given.epilogue_ops > 2) problem.epilogue[3] = conv_epilogue::relu();
  if (given.change_problem) given.change_problem(problem);
  return problem;
}

std::int64_t wide_channels() { return processor().has_tensor_copies ? 128 : 16; }

std::vector<conv::Spec> kernels_for(const ConvProblem& problem) {
  return kernels_of<Operation>(detail::reference::to_internal(problem));
}

void expect_right(ConvTrial& trial, const Result<ConvPlan>& plan, const PlanOptions& options) {
  expect_run(trial, plan, options, describe(trial.problem(), options));
}

void expect_right(const ConvProblem& problem, const PlanOptions& plan,
                  const ConvTrialOptions& options) {
  ConvTrial trial(problem, options);
  expect_right(trial, ConvPlan::create(problem, plan), plan);
}

std::vector<PlanOptions> RoutedTest::plans_for(const Case& given, const ConvProblem& problem) {
  if (GetParam() == Route::selected && !given.loop) return {given.plan};
  std::vector<PlanOptions> plans;
  for (const conv::Spec& spec : kernels_for(problem)) {
    if (!is_offered(spec, given)) continue;
    const PlanOptions options = forcing(spec, given.plan);
    offered_.insert(*options.kernel);
    if (is_refusal(ConvPlan::create(problem, options).status())) continue;
    taken_.insert(*options.kernel);
    plans.push_back(options);
  }
  EXPECT_FALSE(plans.empty()) << "no kernel takes " << describe(problem, given.plan);
  return plans;
}

void RoutedTest::expect_right(const Case& given) {
  for (const ConvDirection direction : given.directions) {
    for (const DataType type : given.types) {
      if (type == i8 && direction != forward) continue;
      ConvTrial trial(make_problem(given, direction, type), given.trial);
      if (given.change_inputs) given.change_inputs(trial);
      for (const PlanOptions& options : plans_for(given, trial.problem())) {
        conformance::expect_right(trial, ConvPlan::create(trial.problem(), options), options);
      }
    }
  }
}

void RoutedTest::expect_right_on_any_channels(Case given) {
  offered_.clear();
  taken_.clear();
  expect_right(given);
  given.inputs = given.outputs = wide_channels();
  expect_right(given);
  for (const std::string& kernel : offered_) {
    EXPECT_TRUE(taken_.contains(kernel))
        << kernel << " refuses " << describe(make_problem(given, forward, bf16), given.plan);
  }
}

}  // namespace andesite::conformance
