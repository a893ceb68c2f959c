// Convolution, in three directions. Part of <andesite/andesite.hpp>.
#pragma once

#include <andesite/andesite.h>
#include <andesite/api/device.hpp>
#include <andesite/api/epilogue.hpp>
#include <andesite/api/plan.hpp>

#include <array>
#include <cstddef>
#include <cstdint>
#include <utility>

namespace andesite {

enum class ConvDirection : std::uint8_t {
  forward = ANDESITE_CONV_FORWARD,
  backward_data = ANDESITE_CONV_BACKWARD_DATA,
  backward_weight = ANDESITE_CONV_BACKWARD_WEIGHT,
};

struct ConvAxis {
  std::int64_t input = 0;
  std::int64_t filter = 0;
  std::int64_t stride = 1;
  std::int64_t dilation = 1;
  std::int64_t padding_before = 0;
  std::int64_t padding_after = 0;

  /// It is 0 for an axis that a plan would refuse.
  [[nodiscard]] constexpr std::int64_t output() const noexcept {
    constexpr std::int64_t limit = (std::int64_t{1} << 32) - (1 << 16);
    for (const std::int64_t size : {input, filter, stride, dilation}) {
      if (size < 1 || size > limit) return 0;
    }
    for (const std::int64_t size : {padding_before, padding_after}) {
      if (size < 0 || size > limit) return 0;
    }
    const std::int64_t last = padding_before + input + padding_after - 1;
    if (last >= limit) return 0;
    return filter - 1 > last / dilation ? 0 : (last - dilation * (filter - 1)) / stride + 1;
  }
};

/// The sizes of a tensor: two of the batch and the channels, and then one for each axis.
struct ConvShape {
  std::size_t rank = 0;
  std::array<std::int64_t, 2 + ANDESITE_CONV_AXES> sizes{};

  [[nodiscard]] constexpr std::int64_t elements() const noexcept {
    std::uint64_t count = 1;
    for (std::size_t index = 0; index < rank; ++index)
      count *= static_cast<std::uint64_t>(sizes[index]);
    return static_cast<std::int64_t>(count);
  }
};

/// An operand's element type, and a stride in elements for each index of its shape.
struct ConvTensor {
  DataType type = DataType::none;
  std::array<std::int64_t, 2 + ANDESITE_CONV_AXES> strides{};
};

/// Without gaps, and with the last axis contiguous: NCHW.
[[nodiscard]] constexpr ConvTensor channels_first(DataType type, const ConvShape& shape) noexcept {
  ConvTensor tensor{type};
  std::uint64_t stride = 1;
  for (std::size_t index = shape.rank; index-- > 0;) {
    tensor.strides[index] = static_cast<std::int64_t>(stride);
    stride *= static_cast<std::uint64_t>(shape.sizes[index]);
  }
  return tensor;
}

/// Without gaps, and with the channels contiguous: NHWC. This is the fast layout.
[[nodiscard]] constexpr ConvTensor channels_last(DataType type, const ConvShape& shape) noexcept {
  ConvShape stored = shape;
  for (std::size_t index = 1; index < shape.rank; ++index) {
    stored.sizes[index] = shape.sizes[index + 1 < shape.rank ? index + 1 : 1];
  }
  const ConvTensor packed = channels_first(type, stored);
  ConvTensor tensor = packed;
  for (std::size_t index = 1; index < shape.rank; ++index) {
    tensor.strides[index + 1 < shape.rank ? index + 1 : 1] = packed.strides[index];
  }
  return tensor;
}

struct ConvEpilogueOp {
  EpilogueKind kind = EpilogueKind::none;
  double factor = 0;
  double low = 0;
  double high = 0;
  ConvTensor tensor{};
};

/// The operations of `epilogue`, with tensors of the result's shape.
namespace conv_epilogue {

[[nodiscard]] constexpr ConvEpilogueOp scale(double factor) noexcept {
  return {EpilogueKind::scale, factor};
}
[[nodiscard]] constexpr ConvEpilogueOp add(const ConvTensor& tensor, double factor = 1) noexcept {
  return {EpilogueKind::add, factor, 0, 0, tensor};
}
[[nodiscard]] constexpr ConvEpilogueOp multiply(const ConvTensor& tensor) noexcept {
  return {EpilogueKind::multiply, 0, 0, 0, tensor};
}
[[nodiscard]] constexpr ConvEpilogueOp clamp(double low, double high) noexcept {
  return {EpilogueKind::clamp, 0, low, high};
}
[[nodiscard]] constexpr ConvEpilogueOp relu() noexcept { return {EpilogueKind::relu}; }
[[nodiscard]] constexpr ConvEpilogueOp gelu() noexcept { return {EpilogueKind::gelu}; }
[[nodiscard]] constexpr ConvEpilogueOp gelu_tanh() noexcept { return {EpilogueKind::gelu_tanh}; }
[[nodiscard]] constexpr ConvEpilogueOp silu() noexcept { return {EpilogueKind::silu}; }

/// A tensor that is broadcast: one value for each channel, as a bias is.
[[nodiscard]] constexpr ConvTensor per_channel(DataType type) noexcept { return {type, {0, 1}}; }

}  // namespace conv_epilogue

/// See andesite_conv_problem.
struct ConvProblem {
  ConvDirection direction = ConvDirection::forward;
  int dimensions = 0;
  std::int64_t batch = 1;
  std::int64_t in_channels = 0;
  std::int64_t out_channels = 0;
  std::int64_t groups = 1;
  std::array<ConvAxis, ANDESITE_CONV_AXES> axes{};
  ConvTensor x{};
  ConvTensor w{};
  ConvTensor y{};
  std::array<ConvEpilogueOp, ANDESITE_EPILOGUE_OPS> epilogue{};

  [[nodiscard]] constexpr ConvShape x_shape() const noexcept {
    return shape(batch, in_channels, [](const ConvAxis& axis) { return axis.input; });
  }
  [[nodiscard]] constexpr ConvShape w_shape() const noexcept {
    return shape(out_channels, groups > 0 ? in_channels / groups : 0,
                 [](const ConvAxis& axis) { return axis.filter; });
  }
  [[nodiscard]] constexpr ConvShape y_shape() const noexcept {
    return shape(batch, out_channels, [](const ConvAxis& axis) { return axis.output(); });
  }

 private:
  template <typename Size>
  [[nodiscard]] constexpr ConvShape shape(std::int64_t first, std::int64_t second,
                                          Size size) const noexcept {
    ConvShape shape{2, {first, second}};
    for (int index = 0; index < dimensions && index < ANDESITE_CONV_AXES; ++index) {
      shape.sizes[shape.rank++] = size(axes[static_cast<std::size_t>(index)]);
    }
    return shape;
  }
};

/// The one of x, w and y that the direction computes stays null: it is `result`.
struct ConvOperands {
  const void* x = nullptr;
  const void* w = nullptr;
  const void* y = nullptr;
  void* result = nullptr;
  std::array<const void*, ANDESITE_EPILOGUE_OPS> tensors{};
};

namespace detail {

constexpr andesite_conv_tensor to_c(const ConvTensor& tensor) noexcept {
  andesite_conv_tensor c_tensor = ANDESITE_CONV_TENSOR_INIT;
  c_tensor.type = static_cast<andesite_data_type>(tensor.type);
  for (std::size_t index = 0; index < tensor.strides.size(); ++index) {
    c_tensor.strides[index] = tensor.strides[index];
  }
  return c_tensor;
}

constexpr andesite_conv_problem to_c(const ConvProblem& problem) noexcept {
  andesite_conv_problem c_problem = ANDESITE_CONV_PROBLEM_INIT;
  c_problem.direction = static_cast<andesite_conv_direction>(problem.direction);
  c_problem.dimensions = problem.dimensions;
  c_problem.batch = problem.batch;
  c_problem.in_channels = problem.in_channels;
  c_problem.out_channels = problem.out_channels;
  c_problem.groups = problem.groups;
  for (std::size_t index = 0; index < problem.axes.size(); ++index) {
    const ConvAxis& axis = problem.axes[index];
    c_problem.axes[index] = {axis.input,    axis.filter,         axis.stride,
                             axis.dilation, axis.padding_before, axis.padding_after};
  }
  c_problem.x = to_c(problem.x);
  c_problem.w = to_c(problem.w);
  c_problem.y = to_c(problem.y);
  for (std::size_t index = 0; index < problem.epilogue.size(); ++index) {
    const ConvEpilogueOp& op = problem.epilogue[index];
    c_problem.epilogue[index] = {static_cast<andesite_epilogue_kind>(op.kind),
                                 0,
                                 op.factor,
                                 op.low,
                                 op.high,
                                 to_c(op.tensor)};
  }
  return c_problem;
}

constexpr andesite_conv_operands to_c(const ConvOperands& operands) noexcept {
  andesite_conv_operands c_operands = ANDESITE_CONV_OPERANDS_INIT;
  c_operands.x = operands.x;
  c_operands.w = operands.w;
  c_operands.y = operands.y;
  c_operands.result = operands.result;
  for (std::size_t index = 0; index < operands.tensors.size(); ++index) {
    c_operands.tensors[index] = operands.tensors[index];
  }
  return c_operands;
}

template <auto>
struct BuiltConvKernel;

}  // namespace detail

class ConvPlan : public detail::PlanBase {
 public:
  static Result<ConvPlan> create(const ConvProblem& problem, const PlanOptions& options = {}) {
    const andesite_conv_problem c_problem = detail::to_c(problem);
    const andesite_plan_options c_options = detail::to_c(options);

    andesite_plan* plan = nullptr;
    Status status(andesite_conv_plan_create(&c_problem, &c_options, &plan));
    return {std::move(status), ConvPlan(plan)};
  }

  Status launch(const ConvOperands& operands, Workspace workspace,
                andesite_stream stream = nullptr) const {
    const andesite_conv_operands c_operands = detail::to_c(operands);
    return Status(
        andesite_conv_launch(handle(), &c_operands, workspace.data, workspace.size, stream));
  }

 private:
  template <auto>
  friend struct detail::BuiltConvKernel;

  explicit ConvPlan(andesite_plan* plan) : PlanBase(plan) {}
};

}  // namespace andesite
