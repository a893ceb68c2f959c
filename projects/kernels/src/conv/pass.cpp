#include "andesite/conv/pass.hpp"

#include <algorithm>
#include <numeric>
#include <utility>

#include "../gemm/narrow.hpp"

namespace andesite::detail::conv {
namespace {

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
View by_positions(DataType type, const PerIndex& strides, const Pass& pass, const Slices& slices) {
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
View by_taps(DataType type, const PerIndex& strides, const Pass& pass, const Slices& slices,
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

Phase forward_phase(const Axis& axis) {
  return {.positions = {axis.output()},
          .taps = {axis.filter},
          .window = {.extent = axis.input,
                     .start = -axis.padding_before,
                     .position_step = axis.stride,
                     .tap_step = axis.dilation}};
}

// How many of the first taps reach different remainders. The later ones reach the same again.
std::int64_t count_first_taps(const Axis& axis) {
  return std::min(axis.filter, axis.stride / std::gcd(axis.stride, axis.dilation));
}

// There is one for each of those taps, or for each coordinate of dx if those are fewer.
std::int64_t count_phases(const Axis& axis) { return std::min(count_first_taps(axis), axis.input); }

// By Euclid's extended algorithm. The two have no common factor.
std::int64_t inverse_of(std::int64_t number, std::int64_t modulus) {
  std::int64_t inverse = 1;
  std::int64_t next = 0;
  for (std::int64_t divisor = modulus; divisor != 0;) {
    inverse = std::exchange(next, inverse - number / divisor * next);
    number = std::exchange(divisor, number % divisor);
  }
  return modulus == 1 ? 1 : (inverse + modulus) % modulus;
}

// Tap t takes dy[o] to dx[i] where i + padding = o * stride + t * dilation.
Phase backward_phase(const Axis& axis, std::int64_t number) {
  const std::int64_t first_tap =
      axis.input < count_first_taps(axis) ? reach_of(axis).first_tap(gemm::narrow(number)) : number;
  if (first_tap >= axis.filter) return {.positions = {0}, .taps = {}, .window = {}};
  const std::int64_t divisor = std::gcd(axis.stride, axis.dilation);
  const std::int64_t period = axis.stride / divisor;
  const std::int64_t offset = first_tap * axis.dilation - axis.padding_before;
  const std::int64_t remainder = (offset % axis.stride + axis.stride) % axis.stride;
  const std::int64_t reached = std::max<std::int64_t>(axis.input - remainder, 0);
  return {
      .positions = {gemm::ceil_div(reached, axis.stride), reached > 0 ? remainder : 0, axis.stride},
      .taps = {gemm::ceil_div(axis.filter - first_tap, period), first_tap, period},
      .window = {.extent = axis.output(),
                 .start = (remainder - offset) / axis.stride,
                 .tap_step = -axis.dilation / divisor}};
}

bool reaches_every_input(const Axis& axis) {
  std::int64_t reached = 0;
  for (std::int64_t number = 0; number < count_phases(axis); ++number) {
    reached += backward_phase(axis, number).positions.count;
  }
  return reached == axis.input;
}

// The views of C, and of the epilogue's tensors.
void view_result(Pass& pass, const Problem& problem, const Slices& rows) {
  const auto view = [&](DataType type, const PerIndex& strides) {
    return pass.summed == Summed::positions ? by_taps(type, strides, pass, rows)
                                            : by_positions(type, strides, pass, rows);
  };
  const Tensor& result = problem.tensor(problem.roles().result);
  pass.c = view(result.type, result.strides);
  pass.epilogue = problem.epilogue;
  for (std::size_t index = 0; index < pass.tensors.size(); ++index) {
    const gemm::EpilogueOp& op = problem.epilogue[index];
    if (!op.has_tensor() || op.does_nothing()) continue;
    pass.tensors[index] = view(op.tensor.type, problem.epilogue_strides[index]);
  }
}

}  // namespace

bool has_terms(const Problem& problem) {
  return problem.batch > 0 && problem.in_channels > 0 && problem.out_channels > 0;
}

bool has_empty_sums(const Problem& problem) {
  return !has_terms(problem) || (problem.direction == Direction::backward_data &&
                                 !std::ranges::all_of(problem.axes, reaches_every_input));
}

Pass whole_result(const Problem& problem) {
  const auto [first, second, depth, height, width] = problem.shape(problem.roles().result);
  const Summed summed = summed_in(problem.direction);
  Pass pass{.summed = summed, .positions = {1, 1, 1, 1}, .taps = {1, 1, 1, 1}, .groups = 1};
  if (summed == Summed::taps) {
    pass.positions = {first, depth, height, width};
    pass.columns = second;
  } else {
    pass.taps = {depth, height, width, second};
    pass.columns = first;
  }
  view_result(pass, problem, {{{depth}, {height}, {width}}});
  return pass;
}

Reach reach_of(const Axis& axis) {
  using gemm::narrow;
  const std::int64_t common = std::gcd(axis.stride, axis.dilation);
  const std::int64_t period = axis.stride / common;
  return {.common = Divisor::of(narrow(common)),
          .period = Divisor::of(narrow(period)),
          .inverse = narrow(inverse_of(axis.dilation / common, period)),
          .padding = narrow(axis.padding_before),
          .filter = narrow(axis.filter)};
}

std::int64_t count_passes(const Problem& problem) {
  if (!has_terms(problem)) return 0;
  std::int64_t count = 1;
  if (problem.direction == Direction::backward_data) {
    for (const Axis& axis : problem.axes) count *= count_phases(axis);
  }
  return count;
}

Pass pass_of(const Problem& problem, std::int64_t number) {
  const bool is_of_data = problem.direction == Direction::backward_data;
  const bool is_of_weight = problem.direction == Direction::backward_weight;
  const Tensor& a = problem.tensor(problem.roles().a);
  const std::int64_t channels =
      (is_of_data ? problem.out_channels : problem.in_channels) / problem.groups;
  Pass pass{.summed = summed_in(problem.direction),
            .positions = {problem.batch},
            .taps = {0, 0, 0, channels},
            .columns = (is_of_data ? problem.in_channels : problem.out_channels) / problem.groups,
            .groups = problem.groups,
            .a = {.type = a.type,
                  .image_stride = stride_of(problem.batch, 1, a.strides[0]),
                  .channel_stride = stride_of(channels, 1, a.strides[1]),
                  .group_stride = stride_of(problem.groups, channels, a.strides[1])}};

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

  pass.b = is_of_weight ? by_positions(problem.y.type, problem.y.strides, pass, positions)
                        : by_taps(problem.w.type, problem.w.strides, pass, taps, is_of_data);
  view_result(pass, problem, is_of_weight ? taps : positions);
  return pass;
}

Pass merge_groups(Pass pass, std::int64_t members) {
  if (members == 1) return pass;
  const std::int64_t own = pass.taps[3];
  pass.merged_groups = members;
  pass.groups /= members;
  pass.a.channel_stride = pass.a.group_stride / own;
  pass.a.group_stride = stride_of(pass.groups, members, pass.a.group_stride);
  pass.b.column_stride = pass.b.group_stride / pass.columns;
  pass.b.group_stride = stride_of(pass.groups, members, pass.b.group_stride);
  pass.taps[3] *= members;
  pass.columns *= members;
  return pass;
}

}  // namespace andesite::detail::conv
