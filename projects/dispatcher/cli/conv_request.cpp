#include "conv_request.hpp"

#include <fmt/format.h>

#include "andesite/conv/problem.hpp"
#include "words.hpp"

namespace andesite::detail::cli {
namespace {

// One value serves every axis.
template <class Value>
Value along(std::size_t axis, std::size_t axes, const std::vector<Value>& values,
            std::string_view option) {
  if (values.size() == 1) return values.front();
  if (values.size() == axes) return values[axis];
  refuse_request(fmt::format("{} has {} axes, but --input has {}", option, values.size(), axes));
}

// So that the output is the input divided by the stride, rounded up. An odd element goes after.
Padding same_padding(const ConvAxis& axis) {
  std::int64_t reach = 0;
  if (__builtin_mul_overflow(axis.filter - 1, axis.dilation, &reach)) {
    refuse_request("the dilated filter is too large");
  }
  const std::int64_t total = std::max<std::int64_t>(reach - (axis.input - 1) % axis.stride, 0);
  return {total / 2, total - total / 2};
}

void set_axes(ConvProblem& problem, const ConvRequest& request, bool simulated) {
  const auto inputs = parse_sizes(request.input.value_or(simulated ? "14x14" : "56x56"));
  const auto paddings = parse_padding(request.padding.value_or("0"));
  problem.dimensions = static_cast<int>(inputs.size());
  for (std::size_t index = 0; index < inputs.size(); ++index) {
    const auto size = [&](const std::string& text, std::string_view option) {
      return along(index, inputs.size(), parse_sizes(text), option);
    };
    ConvAxis& axis = problem.axes[index];
    axis = {.input = inputs[index],
            .filter = size(request.filter.value_or("3"), "--filter"),
            .stride = size(request.stride.value_or("1"), "--stride"),
            .dilation = size(request.dilation.value_or("1"), "--dilation")};
    const auto [before, after] =
        paddings.empty() ? same_padding(axis) : along(index, inputs.size(), paddings, "--padding");
    axis.padding_before = before;
    axis.padding_after = after;
  }
}

ConvTensor dense(std::string_view name, andesite::DataType type, const ConvShape& shape,
                 bool is_channels_last) {
  std::int64_t elements = 1;
  for (std::size_t index = 0; index < shape.rank; ++index) {
    if (__builtin_mul_overflow(elements, shape.sizes[index], &elements)) {
      refuse_request(fmt::format("{} is too large", name));
    }
  }
  return is_channels_last ? channels_last(type, shape) : channels_first(type, shape);
}

}  // namespace

ConvDirection parse_direction(std::string_view text) {
  return static_cast<ConvDirection>(parse_enumerator<conv::Direction>(text));
}

std::vector<std::int64_t> parse_sizes(std::string_view text) {
  std::vector<std::int64_t> sizes;
  for (const std::string_view part : split_at('x', text)) {
    const std::optional<std::int64_t> size = number_in(part, 1, conv::max_count);
    if (!size || sizes.size() == ANDESITE_CONV_AXES) {
      refuse_request(fmt::format("'{}' is not one to three sizes from 1 to {}, as 3 or 56x56", text,
                                 conv::max_count));
    }
    sizes.push_back(*size);
  }
  return sizes;
}

std::vector<Padding> parse_padding(std::string_view text) {
  std::vector<Padding> paddings;
  if (text == "same") return paddings;
  for (const std::string_view part : split_at('x', text)) {
    const std::vector<std::string_view> sides = split_at(':', part);
    const std::optional<std::int64_t> before = number_in(sides.front(), 0, conv::max_count);
    const std::optional<std::int64_t> after = number_in(sides.back(), 0, conv::max_count);
    if (!before || !after || sides.size() > 2 || paddings.size() == ANDESITE_CONV_AXES) {
      refuse_request(fmt::format("'{}' is not a padding, such as 1, 1x2, 0:1x0:1 or same", text));
    }
    paddings.push_back({*before, *after});
  }
  return paddings;
}

std::vector<bool> parse_layouts(std::string_view text) {
  std::vector<std::string_view> names = split_at(',', text);
  if (names.size() == 1) names.assign(3, text);
  const auto count = [&](std::string_view name) { return std::ranges::count(names, name); };
  if (names.size() != 3 || count("channels_last") + count("channels_first") != 3) {
    refuse_request(fmt::format(
        "'{}' is not channels_last or channels_first, or three of them for x, w and y", text));
  }
  return {names[0] == "channels_last", names[1] == "channels_last", names[2] == "channels_last"};
}

std::vector<std::string> conv_epilogue_names() {
  std::vector<std::string> names;
  for (const NamedOperation& named : named_operations) {
    if (named.tensor != NamedOperation::Tensor::rows) names.emplace_back(named.name);
  }
  return names;
}

ConvProblem conv_problem_of(const ConvRequest& request, bool simulated) {
  const std::int64_t in_channels = request.in_channels.value_or(64);
  ConvProblem problem{.direction = parse_direction(request.direction.value_or("forward")),
                      .batch = request.batch.value_or(simulated ? 1 : 128),
                      .in_channels = in_channels,
                      .out_channels = request.out_channels.value_or(in_channels),
                      .groups = request.groups.value_or(1)};
  set_axes(problem, request, simulated);

  const andesite::DataType type = parse_type(request.type.value_or("bf16"));
  const std::vector<bool> is_last = parse_layouts(request.layout.value_or("channels_last"));
  problem.x = dense("x", type, problem.x_shape(), is_last[0]);
  problem.w = dense("w", type, problem.w_shape(), is_last[1]);
  problem.y = dense("y", type, problem.y_shape(), is_last[2]);

  const auto direction = static_cast<conv::Direction>(problem.direction);
  ConvTensor& result = conv::member_for(conv::roles_in(direction).result, problem);
  if (type == andesite::DataType::i8) result.type = andesite::DataType::i32;
  if (request.out_type) result.type = parse_type(*request.out_type);

  const ConvTensor whole{epilogue_tensor_type(result.type), result.strides};
  set_epilogue(problem.epilogue, request.epilogue, [&](NamedOperation::Tensor tensor) {
    if (tensor == NamedOperation::Tensor::rows) refuse_request("a convolution has no row_bias");
    return tensor == NamedOperation::Tensor::all ? whole : conv_epilogue::per_channel(whole.type);
  });
  return problem;
}

}  // namespace andesite::detail::cli
