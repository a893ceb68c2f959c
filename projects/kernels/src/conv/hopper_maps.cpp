#include "hopper_maps.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <initializer_list>

#include "../gemm/hopper/tensor.hpp"
#include "../gemm/narrow.hpp"
#include "andesite/conv/product_spec.hpp"
#include "andesite/runtime/window_map.hpp"
#include "product.hpp"

namespace andesite::detail::conv::hopper {
namespace {

using gemm::hopper::line_bytes;
using MapAxis = gemm::hopper::Axis;

constexpr std::int64_t max_position_step = 8;

// An axis of the windows as TMA has it: taps lie at or beyond a corner.
struct Sliding {
  std::int64_t before = 0;
  std::int64_t after = 0;
  std::int64_t step = 1;
  std::int64_t reach = 0;  // from the corner to the farthest tap
};

Sliding sliding_of(const Pass& pass, int index) {
  const WindowAxis& axis = pass.a.axes[index];
  const std::int64_t positions = pass.positions[1 + index];
  const std::int64_t span = (pass.taps[index] - 1) * axis.tap_step;
  const std::int64_t before = axis.start + std::min<std::int64_t>(span, 0);
  const std::int64_t step = positions > 1 ? axis.position_step : 1;
  return {before, before + (positions - 1) * step + 1 - axis.extent, step, std::abs(span)};
}

// Each axis that a map does without leaves more bits for the corners of the others.
int count_mapped_axes(const Pass& pass) {
  int index = 0;
  for (; index < spatial_rank - 1; ++index) {
    const Sliding sliding = sliding_of(pass, index);
    if (pass.a.axes[index].extent > 1 || sliding.before != 0 || sliding.after != 0 ||
        sliding.reach != 0) {
      break;
    }
  }
  return spatial_rank - index;
}

// From the contiguous axis outwards.
struct Map {
  std::array<MapAxis, runtime::TensorMapLayout::max_rank> axes{};
  std::uint32_t rank = 0;

  void add(MapAxis axis) { axes[rank++] = axis; }

  [[nodiscard]] Refusal refusal(std::string_view name, DataType type) const {
    for (std::uint32_t index = 1; index < rank; ++index) {
      const gemm::hopper::Tensor plane{size_of(type), axes[0], axes[index], {1}};
      if (!plane.obstacle().empty()) return fmt::format("{} {}", name, plane.obstacle());
      if (std::max(axes[0].extent, axes[index].extent) > gemm::hopper::max_extent) {
        return fmt::format("{} has a size that is too much for TMA's coordinates", name);
      }
    }
    return std::nullopt;
  }

  [[nodiscard]] runtime::TensorMapLayout layout(const void* base, DataType type, int lines) const {
    const gemm::hopper::Tensor plane{size_of(type), axes[0], axes[1], {1}};
    runtime::TensorMapLayout whole = plane.layout(base, lines);
    whole.rank = rank;
    for (std::uint32_t index = 2; index < rank; ++index) {
      whole.extents[index] = static_cast<std::uint64_t>(axes[index].extent);
      whole.byte_strides[index - 1] = plane.byte_stride(axes[index]);
      whole.box[index] = 1;
    }
    return whole;
  }
};

Map map_of_a(const Pass& pass) {
  Map map;
  map.add({pass.groups * pass.taps[3], pass.a.channel_stride});
  for (int index = spatial_rank - 1; index >= spatial_rank - count_mapped_axes(pass); --index) {
    map.add({pass.a.axes[index].extent, pass.a.axes[index].stride});
  }
  map.add({pass.positions[0], pass.a.image_stride});
  return map;
}

// B's groups follow one another along its columns, or else along its channels.
bool has_groups_along_columns(const Pass& pass) {
  return pass.groups == 1 || pass.b.group_stride == pass.columns * pass.b.column_stride;
}

// Its lines are the terms only in the forward direction.
bool has_lines_of_terms(const Spec& spec) { return spec.signature.direction == Direction::forward; }

Map map_of_b(const Spec& spec, const Pass& pass) {
  const View& b = pass.b;
  const bool sums_taps = pass.summed == Summed::taps;
  MapAxis columns{pass.columns, b.column_stride};
  MapAxis terms = sums_taps ? MapAxis{pass.taps[3], b.strides[3]}
                            : MapAxis{count_of(pass.positions),
                                      even_stride(pass.positions, b.strides).value_or(0)};
  (has_groups_along_columns(pass) ? columns : terms).extent *= pass.groups;

  Map map;
  const bool along_k = has_lines_of_terms(spec);
  map.add(along_k ? terms : columns);
  map.add(along_k ? columns : terms);
  for (int index = spatial_rank - 1; index >= 0; --index) {
    const int in_strip = index == spatial_rank - 1 ? strip_taps(spec.signature, spec.algorithm) : 1;
    map.add({sums_taps ? pass.taps[index] * in_strip : 1, b.strides[index]});
  }
  return map;
}

Refusal refuse_sliding(const Pass& pass) {
  // The map has 16 bits for the corners of all its axes, and a copy as many for the tap.
  const std::int64_t range = std::int64_t{1} << 16 / count_mapped_axes(pass);
  for (int index = 0; index < spatial_rank; ++index) {
    const auto [before, after, step, reach] = sliding_of(pass, index);
    if (step > max_position_step) {
      return fmt::format("a stride is {}, and TMA takes at most {}", step, max_position_step);
    }
    if (std::min(before, after) < -range / 2 || std::max(before, after) >= range / 2 ||
        reach >= range) {
      return fmt::format("TMA takes windows of at most {}, and padding of half that", range);
    }
  }
  return std::nullopt;
}

// The lines of a diagonal's squares are as short as a group.
runtime::TensorMap encode_matrix(const Spec& spec, const Pass& pass, const void* data, int lines,
                                 const runtime::TensorMapEncoder& encoder) {
  runtime::TensorMapLayout layout = map_of_b(spec, pass).layout(data, pass.b.type, lines);
  if (const int side = diagonal_side(spec.algorithm)) {
    layout.box[0] = gemm::narrow(side);
    layout.swizzle_bytes = layout.box[0] * layout.element_bytes;
  }
  return encoder.encode(layout);
}

Radix radix_of_panels(const Pass& pass) {
  PerDigit panels = panels_of(pass);
  if (pass.summed == Summed::taps) std::ranges::rotate(panels, panels.end() - 1);
  return radix_of(panels);
}

}  // namespace

std::int64_t line_inputs(const Pass& pass) { return line_bytes / size_of(pass.a.type); }

PerDigit panels_of(const Pass& pass) {
  PerDigit panels = pass.taps;
  panels[3] = gemm::ceil_div(panels[3], line_inputs(pass));
  return panels;
}

Refusal refuse_maps(const Spec& spec, const Pass& pass) {
  if (pass.summed == Summed::positions && !even_stride(pass.positions, pass.b.strides)) {
    return "the positions of B are not evenly spaced";
  }
  if (pass.groups > 1 && pass.columns == 1) return "a group has only one column";
  constexpr std::int64_t alignment = gemm::hopper::tma_alignment;
  const bool has_groups_in_line = has_groups_along_columns(pass) != has_lines_of_terms(spec);
  for (const std::int64_t start : {pass.b.origin, has_groups_in_line ? pass.b.group_stride : 0}) {
    if (start * size_of(pass.b.type) % alignment == 0) continue;
    return fmt::format("a part of B does not start at a multiple of {} bytes", alignment);
  }
  if (diagonal_side(spec.algorithm) != 0 && pass.groups > 1 && has_groups_in_line) {
    return "the groups of B lie along its lines";
  }
  if (Refusal refusal = refuse_sliding(pass)) return refusal;
  if (Refusal refusal = map_of_a(pass).refusal("A", pass.a.type)) return refusal;
  return map_of_b(spec, pass).refusal("B", pass.b.type);
}

runtime::TensorMap encode_windows(const Pass& pass, const void* data, int lines,
                                  const runtime::TensorMapEncoder& encoder) {
  runtime::WindowMapLayout layout{map_of_a(pass).layout(data, pass.a.type, lines)};
  for (int index = 0; index < count_mapped_axes(pass); ++index) {
    const Sliding sliding = sliding_of(pass, spatial_rank - 1 - index);
    layout.before[index] = static_cast<int>(sliding.before);
    layout.after[index] = static_cast<int>(sliding.after);
    layout.steps[index] = gemm::narrow(sliding.step);
  }
  return dynamic_cast<const runtime::WindowMapEncoder&>(encoder).encode_windows(layout);
}

PassArguments pass_arguments(const Spec& spec, const Pass& pass, const gemm::Operands& operands,
                             Boxes boxes, const runtime::TensorMapEncoder& encoder) {
  PassArguments arguments{.windows = encode_windows(pass, operands.a, boxes.windows, encoder),
                          .matrix = encode_matrix(spec, pass, operands.b, boxes.matrix, encoder),
                          .positions = radix_of(pass.positions),
                          .panels = radix_of_panels(pass),
                          .axes = {},
                          .mapped_axes = count_mapped_axes(pass),
                          .panel_count = static_cast<int>(count_of(panels_of(pass))),
                          .matrix_line = static_cast<int>(map_of_b(spec, pass).axes[0].extent)};
  for (int index = 0; index < spatial_rank; ++index) {
    const WindowAxis& axis = pass.a.axes[index];
    const Sliding sliding = sliding_of(pass, index);
    arguments.axes[index] = {.corner = static_cast<int>(sliding.before),
                             .position_step = static_cast<int>(sliding.step),
                             .first_tap = static_cast<int>(axis.start - sliding.before),
                             .tap_step = static_cast<int>(axis.tap_step)};
  }
  return arguments;
}

BatchSteps steps_between_groups(const Pass& pass) {
  const auto channels = static_cast<int>(pass.taps[3]);
  const bool along_columns = has_groups_along_columns(pass);
  return {.channels = channels,
          .columns = along_columns ? static_cast<int>(pass.columns) : 0,
          .terms = along_columns ? 0 : channels};
}

}  // namespace andesite::detail::conv::hopper
