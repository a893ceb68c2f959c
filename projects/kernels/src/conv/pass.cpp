#include "andesite/conv/pass.hpp"

#include <algorithm>
#include <numeric>

namespace andesite::detail::conv {
namespace {

using Strides = std::array<std::int64_t, tensor_rank>;

// The indices `first`, `first` + `step`... of an axis.
struct Slice {
  std::int64_t count = 1;
  std::int64_t first = 0;
  std::int64_t step = 1;
};

using Slices = std::array<Slice, spatial_rank>;

std::int64_t stride_of(std::int64_t count, std::int64_t step, std::int64_t stride) {
  return count > 1 ? step * stride : 0;
}

// For x or y, whose digits are positions and whose columns are a group's channels.
View by_positions(DataType type, const Strides& strides, const Pass& pass, const Slices& slices) {
  View view{.type = type,
            .strides = {stride_of(pass.positions[0], 1, strides[0])},
            .column_stride = stride_of(pass.columns, 1, strides[1]),
            .group_stride = stride_of(pass.groups, pass.columns, strides[1])};
  for (int index = 0; index < spatial_rank; ++index) {
    const auto [count, first, step] = slices[index];
    view.origin += first * strides[2 + index];
    view.strides[1 + index] = stride_of(count, step, strides[2 + index]);
  }
  return view;
}

// For w, whose digits are taps. Its first axis has the groups, and the columns unless those are x's
// channels.
View by_taps(DataType type, const Strides& strides, const Pass& pass, const Slices& slices,
             bool columns_are_of_x = false) {
  const std::int64_t channels = pass.taps[3];
  View view{.type = type,
            .column_stride = stride_of(pass.columns, 1, strides[columns_are_of_x ? 1 : 0]),
            .group_stride =
                stride_of(pass.groups, columns_are_of_x ? channels : pass.columns, strides[0])};
  view.strides[3] = stride_of(channels, 1, strides[columns_are_of_x ? 0 : 1]);
  for (int index = 0; index < spatial_rank; ++index) {
    const auto [count, first, step] = slices[index];
    view.origin += first * strides[2 + index];
    view.strides[index] = stride_of(count, step, strides[2 + index]);
  }
  return view;
}

// The elements of dx that a pass has along an axis, the taps that reach them, and where in dy.
struct Phase {
  Slice positions;
  Slice taps;
  WindowAxis window;
};

std::int64_t count_phases(const Axis& axis) { return std::min(axis.stride, axis.input); }

Phase forward_phase(const Axis& axis) {
  return {.positions = {axis.output()},
          .taps = {axis.filter},
          .window = {.extent = axis.input,
                     .start = -axis.padding_before,
                     .position_step = axis.stride,
                     .tap_step = axis.dilation}};
}

// Tap t takes dy[o] to dx[i] where i + padding = o * stride + t * dilation.
Phase backward_phase(const Axis& axis, std::int64_t remainder) {
  const std::int64_t divisor = std::gcd(axis.stride, axis.dilation);
  const std::int64_t period = axis.stride / divisor;
  const auto distance = [&](std::int64_t tap) {
    return remainder + axis.padding_before - tap * axis.dilation;
  };
  Phase phase{
      .positions = {gemm::ceil_div(axis.input - remainder, axis.stride), remainder, axis.stride},
      .taps = {0},
      .window = {.extent = axis.output(), .tap_step = -axis.dilation / divisor}};
  for (std::int64_t tap = 0; tap < std::min(period, axis.filter); ++tap) {
    if (distance(tap) % axis.stride != 0) continue;
    phase.taps = {gemm::ceil_div(axis.filter - tap, period), tap, period};
    phase.window.start = distance(tap) / axis.stride;
    break;
  }
  return phase;
}

}  // namespace

std::int64_t count_passes(const Problem& problem) {
  switch (problem.direction) {
    case Direction::forward: return problem.batch > 0 && problem.out_channels > 0 ? 1 : 0;
    case Direction::backward_weight:
      return problem.in_channels > 0 && problem.out_channels > 0 ? 1 : 0;
    case Direction::backward_data: break;
  }
  std::int64_t count = problem.batch > 0 && problem.in_channels > 0 ? 1 : 0;
  for (const Axis& axis : problem.axes) count *= count_phases(axis);
  return count;
}

Pass pass_of(const Problem& problem, std::int64_t number) {
  const bool is_of_data = problem.direction == Direction::backward_data;
  const bool is_of_weight = problem.direction == Direction::backward_weight;
  const Tensor& a = is_of_data ? problem.y : problem.x;
  const std::int64_t channels =
      (is_of_data ? problem.out_channels : problem.in_channels) / problem.groups;
  Pass pass{.summed = is_of_weight ? Summed::positions : Summed::taps,
            .positions = {problem.batch},
            .taps = {0, 0, 0, channels},
            .columns = (is_of_data ? problem.in_channels : problem.out_channels) / problem.groups,
            .groups = problem.groups,
            .a = {.type = a.type,
                  .image_stride = stride_of(problem.batch, 1, a.strides[0]),
                  .channel_stride = stride_of(channels, 1, a.strides[1]),
                  .group_stride = stride_of(problem.groups, channels, a.strides[1])},
            .epilogue = problem.epilogue};

  Slices positions;
  Slices taps;
  for (int index = spatial_rank - 1; index >= 0; --index) {
    const Axis& axis = problem.axes[index];
    Phase phase =
        is_of_data ? backward_phase(axis, number % count_phases(axis)) : forward_phase(axis);
    number /= count_phases(axis);
    phase.window.stride = stride_of(phase.window.extent, 1, a.strides[2 + index]);
    pass.a.axes[index] = phase.window;
    pass.positions[1 + index] = phase.positions.count;
    pass.taps[index] = phase.taps.count;
    positions[index] = phase.positions;
    taps[index] = phase.taps;
  }

  const auto like_result = [&](DataType type, const Strides& strides) {
    return is_of_weight ? by_taps(type, strides, pass, taps)
                        : by_positions(type, strides, pass, positions);
  };
  const Tensor& result = is_of_weight ? problem.w : is_of_data ? problem.x : problem.y;
  pass.b = is_of_weight ? by_positions(problem.y.type, problem.y.strides, pass, positions)
                        : by_taps(problem.w.type, problem.w.strides, pass, taps, is_of_data);
  pass.c = like_result(result.type, result.strides);
  for (std::size_t index = 0; index < pass.tensors.size(); ++index) {
    const gemm::EpilogueOp& op = problem.epilogue[index];
    if (!op.has_tensor() || op.does_nothing()) continue;
    pass.tensors[index] = like_result(op.tensor.type, problem.epilogue_strides[index]);
  }
  return pass;
}

std::optional<Pass> merge_groups(Pass pass, std::int64_t channels) {
  const std::int64_t own = pass.taps[3];
  const std::int64_t members = channels / own;
  if (pass.summed != Summed::positions || members < 2 || channels % own != 0 ||
      pass.groups % members != 0) {
    return std::nullopt;
  }
  pass.merged_groups = members;
  pass.groups /= members;
  pass.a.channel_stride = pass.a.group_stride / own;
  pass.a.group_stride = stride_of(pass.groups, members, pass.a.group_stride);
  pass.b.column_stride = pass.b.group_stride / pass.columns;
  pass.b.group_stride = stride_of(pass.groups, members, pass.b.group_stride);
  pass.taps[3] = channels;
  pass.columns *= members;
  return pass;
}

}  // namespace andesite::detail::conv
