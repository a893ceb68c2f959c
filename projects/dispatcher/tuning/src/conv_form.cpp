#include "andesite/tuning/conv_form.hpp"

#include <utility>

#include "fields.hpp"

namespace andesite::detail::tuning {
namespace {

using conv::Axis;
using conv::Role;
using conv::tensor_rank;
using files::JsonObject;
using files::JsonValue;
using AxisMember = std::int64_t Axis::*;

constexpr std::array roles{Role::x, Role::w, Role::y};
constexpr std::string_view channels_last = "channels_last";
constexpr std::string_view channels_first = "channels_first";
constexpr auto layout_names =
    std::to_array<std::string_view>({channels_last, channels_first, "strided"});

// A list with a number for each axis. One that is left out repeats `otherwise`, or else a default.
struct AxisList {
  std::string_view key;
  AxisMember member;
  std::int64_t least = 1;
  bool is_required = false;
  AxisMember otherwise = nullptr;

  [[nodiscard]] std::int64_t implied_by(const Axis& axis) const {
    return otherwise != nullptr ? axis.*otherwise : Axis{}.*member;
  }
  [[nodiscard]] bool is_implied(const std::vector<Axis>& axes) const {
    return !is_required && std::ranges::all_of(axes, [&](const Axis& axis) {
      return axis.*member == implied_by(axis);
    });
  }
};

constexpr std::array axis_lists{AxisList{"input", &Axis::input, 1, /*is_required=*/true},
                                AxisList{"filter", &Axis::filter, 1, /*is_required=*/true},
                                AxisList{"stride", &Axis::stride},
                                AxisList{"dilation", &Axis::dilation},
                                AxisList{"padding", &Axis::padding_before, 0},
                                AxisList{"padding_after", &Axis::padding_after, 0,
                                         /*is_required=*/false, &Axis::padding_before}};

Numbers numbers_of(const std::vector<Axis>& axes, AxisMember member) {
  Numbers numbers;
  numbers.reserve(axes.size());
  for (const Axis& axis : axes) numbers.push_back(axis.*member);
  return numbers;
}

std::string joined(const Numbers& numbers) {
  std::string text;
  for (const std::int64_t number : numbers)
    text.append(text.empty() ? "" : "x").append(std::to_string(number));
  return text;
}

// The record and the log spell the direction and the sizes alike.
JsonObject write_sizes(const ConvForm& form, std::int64_t batch) {
  JsonObject json;
  json.add("direction", name_of(form.direction)).add("batch", batch);
  json.add("in_channels", form.in_channels).add("out_channels", form.out_channels);
  if (form.groups != 1) json.add("groups", form.groups);
  for (const AxisList& list : axis_lists) {
    if (!list.is_implied(form.axes)) json.add(list.key, numbers_of(form.axes, list.member));
  }
  return json;
}

ConvForm read_sizes(const JsonValue& json, Keys other_keys) {
  std::vector<std::string_view> keys{"direction", "batch", "in_channels", "out_channels", "groups"};
  for (const AxisList& list : axis_lists) keys.push_back(list.key);
  keys.insert(keys.end(), other_keys);
  json.expect_only(keys);

  const JsonValue* groups = json.find("groups");
  ConvForm form{read_enumerator<conv::Direction>(json.at("direction")),
                read_size(json.at("in_channels")), read_size(json.at("out_channels")),
                groups != nullptr ? read_size(*groups) : 1};
  const JsonValue& input = json.at("input");
  if (input.items().empty() || input.items().size() > conv::spatial_rank) {
    input.refuse("'input' must have a size for each of 1 to 3 axes");
  }
  form.axes.resize(input.items().size());
  for (const AxisList& list : axis_lists) {
    const JsonValue* given = list.is_required ? &json.at(list.key) : json.find(list.key);
    const Numbers numbers =
        given != nullptr ? read_numbers(*given, form.axes.size(), list.least) : Numbers();
    for (std::size_t index = 0; index < form.axes.size(); ++index) {
      Axis& axis = form.axes[index];
      axis.*list.member = given != nullptr ? numbers[index] : list.implied_by(axis);
    }
  }
  return form;
}

ConvForm sizes_of(const conv::Problem& problem) {
  return {problem.direction,
          problem.in_channels,
          problem.out_channels,
          problem.groups,
          {problem.axes.end() - problem.dimensions, problem.axes.end()}};
}

// An index with one value is contiguous whatever its stride, so a tensor may have both layouts.
bool has_layout(const conv::Problem& problem, Role role, std::string_view layout) {
  const conv::PerIndex shape = problem.shape(role);
  int index = layout == channels_last ? 1 : tensor_rank - 1;
  while (index > 2 && shape[index] == 1) --index;
  return layout == "strided" || shape[index] <= 1 || problem.tensor(role).strides[index] == 1;
}

// The one that all three have, if there is one.
Words layouts_of(const conv::Problem& problem) {
  for (const std::string_view layout : {channels_last, channels_first}) {
    if (std::ranges::all_of(roles, [&](Role role) { return has_layout(problem, role, layout); })) {
      return Words(roles.size(), std::string(layout));
    }
  }
  Words layouts;
  for (const Role role : roles) {
    layouts.emplace_back(*std::ranges::find_if(
        layout_names, [&](std::string_view layout) { return has_layout(problem, role, layout); }));
  }
  return layouts;
}

bool is_misaligned(const conv::Problem& problem, Role role) {
  const conv::PerIndex shape = problem.shape(role);
  const auto& [type, strides] = problem.tensor(role);
  const std::int64_t unit = 16 / size_of(type);
  if (strides[1] != 1 || shape[1] % unit != 0) return false;
  for (int index = 0; index < tensor_rank; ++index) {
    if (index != 1 && shape[index] > 1 && strides[index] % unit != 0) return true;
  }
  return false;
}

std::string_view operation_name(const conv::Problem& problem, std::size_t operation) {
  const gemm::EpilogueKind kind = problem.epilogue[operation].kind;
  if (kind != gemm::EpilogueKind::add) return name_of(kind);
  const conv::PerIndex shape = problem.shape(problem.roles().result);
  for (int index = 0; index < tensor_rank; ++index) {
    const bool varies = shape[index] > 1 && problem.epilogue_strides[operation][index] != 0;
    if (varies && index != 1) return "residual";
  }
  return "bias";
}

bool has_one_layout(const ConvForm& form) {
  return std::ranges::count(form.layouts, form.layouts.front()) == std::ssize(form.layouts);
}

Words read_layouts(const JsonValue& json) {
  Words layouts;
  for (std::size_t index = 0; index < roles.size(); ++index) {
    const bool is_list = json.kind() == JsonValue::Kind::list;
    layouts.emplace_back(layout_names[read_choice(
        is_list ? exactly(roles.size(), json)[index] : json, layout_names)]);
  }
  return layouts;
}

// With the strides that the caller gave, whose axes are the last ones here.
JsonObject tensor_json(const conv::Tensor& tensor, int dimensions) {
  Numbers strides{tensor.strides[0], tensor.strides[1]};
  strides.insert(strides.end(), tensor.strides.end() - dimensions, tensor.strides.end());
  return JsonObject().add("type", name_of(tensor.type)).add("strides", strides);
}

conv::Tensor read_tensor(const JsonValue& json, int dimensions) {
  conv::Tensor tensor{read_enumerator<DataType>(json.at("type"))};
  const Numbers strides = read_numbers(json.at("strides"), 2 + dimensions, -max_size);
  std::copy_n(strides.begin(), 2, tensor.strides.begin());
  std::copy_backward(strides.begin() + 2, strides.end(), tensor.strides.end());
  return tensor;
}

}  // namespace

Shape shape_of(const conv::Problem& problem) {
  ConvForm form = sizes_of(problem);
  form.type = problem.tensor(problem.roles().a).type;
  form.result_type = problem.tensor(problem.roles().result).type;
  form.layouts = layouts_of(problem);
  for (const Role role : roles) {
    if (is_misaligned(problem, role)) form.misaligned.emplace_back(name_of(role));
  }
  std::ranges::sort(form.misaligned);

  Shape shape{problem.batch, std::move(form)};
  for (std::size_t index = 0; index < problem.epilogue.size(); ++index) {
    if (problem.epilogue[index].does_nothing()) continue;
    shape.epilogue.emplace_back(operation_name(problem, index));
  }
  return shape;
}

JsonObject ConvForm::write(const Shape& shape) const {
  JsonObject json = write_sizes(*this, shape.size);
  json.add("dtype", name_of(type)).add("out_dtype", name_of(result_type));
  if (has_one_layout(*this)) {
    json.add("layout", layouts.front());
  } else {
    json.add("layout", layouts);
  }
  if (!misaligned.empty()) json.add("misaligned", misaligned);
  if (!shape.epilogue.empty()) json.add("epilogue", shape.epilogue);
  return json;
}

Shape ConvForm::read(const JsonValue& json) {
  ConvForm form = read_sizes(json, {"dtype", "out_dtype", "layout", "misaligned", "epilogue"});
  form.type = read_enumerator<DataType>(json.at("dtype"));
  form.result_type = read_enumerator<DataType>(json.at("out_dtype"));
  form.layouts = read_layouts(json.at("layout"));
  form.misaligned = read_words(json, "misaligned", enumerator_names(Role{}));
  std::ranges::sort(form.misaligned);
  return {read_size(json.at("batch")), std::move(form),
          read_words(json, "epilogue", epilogue_words)};
}

std::string ConvForm::text(const Shape& shape) const {
  std::string line = "conv " + std::string(name_of(direction)) + " " +
                     joined({shape.size, in_channels}) + "x" +
                     joined(numbers_of(axes, &Axis::input)) + " * " +
                     joined({out_channels, in_channels / groups}) + "x" +
                     joined(numbers_of(axes, &Axis::filter)) + " ";
  line.append(name_of(type)).append("->").append(name_of(result_type)).append(" ");
  line += has_one_layout(*this) ? layouts[0] : layouts[0] + "/" + layouts[1] + "/" + layouts[2];
  if (groups != 1) line += ", groups " + std::to_string(groups);
  for (const AxisList& list : axis_lists) {
    if (list.is_required || list.is_implied(axes)) continue;
    line.append(", ").append(list.key).append(" ").append(joined(numbers_of(axes, list.member)));
  }
  for (const std::string& word : shape.epilogue) line += ", " + word;
  return line;
}

JsonObject ConvForm::write_call(const Problem& problem) {
  JsonObject json = write_sizes(sizes_of(problem), problem.batch);
  for (const Role role : roles) {
    json.add(name_of(role), tensor_json(problem.tensor(role), problem.dimensions));
  }
  write_epilogue(json, problem.epilogue, [&](std::size_t index) {
    return tensor_json({problem.epilogue[index].tensor.type, problem.epilogue_strides[index]},
                       problem.dimensions);
  });
  return json;
}

conv::Problem ConvForm::read_call(const JsonValue& json) {
  const ConvForm sizes = read_sizes(json, {"x", "w", "y", "epilogue"});
  Problem problem{.direction = sizes.direction,
                  .dimensions = static_cast<int>(sizes.axes.size()),
                  .batch = read_size(json.at("batch")),
                  .in_channels = sizes.in_channels,
                  .out_channels = sizes.out_channels,
                  .groups = sizes.groups};
  std::ranges::copy_backward(sizes.axes, problem.axes.end());
  for (const Role role : roles) {
    member_for(role, problem) = read_tensor(json.at(name_of(role)), problem.dimensions);
  }
  problem.epilogue = read_epilogue(json, [&](std::size_t index, const JsonValue& given) {
    const conv::Tensor tensor = read_tensor(given, problem.dimensions);
    problem.epilogue_strides[index] = tensor.strides;
    return gemm::Matrix{tensor.type};
  });
  return problem;
}

}  // namespace andesite::detail::tuning
