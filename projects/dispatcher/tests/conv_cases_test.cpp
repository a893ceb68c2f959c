// The shapes, strides and numbers on which convolutions go wrong. Unless a test says otherwise its
// sums are exact, so a result must have the reference's bits.
#include <algorithm>
#include <array>
#include <cmath>
#include <limits>

#include "conv_checks.hpp"
#include "dice.hpp"

namespace andesite::conformance {
namespace {

using conv::Loop;
using conv::Role;
using detail::reference::result_of;
using detail::reference::shape_of;
namespace ops = conv_epilogue;

// An axis is {input, filter, stride, dilation, padding before, padding after}.
constexpr ConvAxis padded(std::int64_t input, std::int64_t stride = 1) {
  return {input, 3, stride, 1, 1, 1};
}

constexpr std::array roles{Role::x, Role::w, Role::y};
constexpr std::array orders{Order::channels_last, Order::channels_first, Order::sliced,
                            Order::ragged,        Order::mirrored,       Order::reversed};

MirroredTensor& operand(ConvTrial& trial, Role role) {
  return role == Role::x ? trial.x() : role == Role::w ? trial.w() : trial.y();
}

conv::Roles roles_of(const ConvTrial& trial) {
  return conv::roles_in(static_cast<conv::Direction>(trial.problem().direction));
}

ANDESITE_ROUTED_SUITE(Shapes);

TEST_P(Shapes, OfOneTwoAndThreeDimensions) {
  expect_right_on_any_channels({.axes = {{70, 3, 1, 2, 2, 1}}, .batch = 2, .result = bf16});
  expect_right_on_any_channels(
      {.axes = {{4, 2, 1, 1, 0, 1}, padded(5)}, .batch = 2, .epilogue_ops = 1});
  expect_right_on_any_channels(
      {.axes = {{3, 2, 1, 1, 1, 0}, {2, 1}, {4, 2, 2}}, .epilogue_ops = 3});
}

TEST_P(Shapes, WithOneOrThreeChannelsOrAnOddNumberInEachGroup) {
  expect_right({.axes = square(padded(4)), .inputs = 1, .outputs = 1});
  expect_right({.axes = square({9, 7, 2, 1, 3, 3}), .inputs = 3, .outputs = 16});
  expect_right({.axes = square(padded(3)), .inputs = 16, .outputs = 1});
  expect_right({.axes = {padded(6)}, .batch = 2, .groups = 3, .inputs = 17, .outputs = 7});
}

TEST_P(Shapes, WithAFilterOfOneAndAStrideOrPadding) {
  expect_right_on_any_channels({.axes = square({5, 1, 2}), .batch = 2});
  expect_right_on_any_channels({.axes = square({2, 1, 1, 1, 1, 1}), .epilogue_ops = 1});
  expect_right({.axes = {{4, 1, 2, 1, 1, 0}, {3, 1, 3, 1, 2, 2}}});
}

// Some inputs reach no output, and their gradient is the epilogue of zero.
TEST_P(Shapes, WithAStrideLargerThanTheFilter) {
  expect_right_on_any_channels({.axes = {{9, 2, 4}}, .batch = 2});
  expect_right({.axes = {{5, 1, 2}, {7, 2, 3}}, .groups = 2, .epilogue_ops = 2});
  expect_right({.axes = {{30, 2, 9}}, .inputs = wide_channels(), .outputs = wide_channels()});
}

// Only padding lies under most taps. The second filter is dilated, and misses some of the input.
TEST_P(Shapes, WithAStrideAndAFilterFarLongerThanTheInput) {
  expect_right({.axes = square({2, 300, 301, 1, 200, 500}),
                .inputs = 1,
                .outputs = 1,
                .directions = {backward_data},
                .types = {f16}});
  expect_right({.axes = {{6, 7, 22, 6, 31, 40}}, .epilogue_ops = 1, .directions = {backward_data}});
}

// On Hopper, four passes share a launch. They have different sizes, and end inside a tile.
TEST_P(Shapes, WhoseBackwardPassesHaveSeveralTilesEach) {
  Case given{.batch = is_on_hardware() ? 9 : 1, .directions = {backward_data}, .types = {bf16}};
  given.inputs = wide_channels() + 8;
  given.outputs = wide_channels();
  given.plan.split_k = 1;
  for (const std::vector<ConvAxis>& axes :
       {std::vector{padded(13, 2), padded(10, 2)}, {padded(4, 2), padded(3, 2), padded(14, 3)}}) {
    given.axes = axes;
    for (const auto& [result, ops] : {std::pair{bf16, 0}, {f32, 1}, {f16, 2}}) {
      given.result = result;
      given.epilogue_ops = ops;
      if (is_on_hardware() || ops == 1) expect_right(given);
    }
  }
}

// On Hopper, three taps along the width share their loads, and rows between those of the result are
// dropped. The gaps of a sliced result lie just where they would be stored.
TEST_P(Shapes, WithAFilterThreeWide) {
  Case given{
      .batch = 2, .outputs = 16, .directions = {forward, backward_data}, .types = {bf16, i8}};
  given.inputs = wide_channels() + 16;
  const std::int64_t rows = is_on_hardware() ? 41 : 3;
  for (const auto& [height, width, order] :
       {std::tuple{padded(rows), padded(5), Order::channels_last},
        {padded(rows, 2), ConvAxis{3, 3}, Order::sliced},
        {ConvAxis{2, 1}, ConvAxis{1, 3, 1, 1, 4, 0}, Order::channels_first}}) {
    given.axes = {height, width};
    given.result_order = order;
    given.result = order == Order::sliced ? none : f16;
    expect_right(given);
    given.epilogue_ops += 1;
  }
}

// On Hopper these end in a partial line, and each place of the window is a product of its own.
TEST_P(Shapes, WhoseWeightGradientHasChannelsThatAreNoMultipleOf64) {
  Case given{.batch = 2, .outputs = 24, .directions = {backward_weight}, .types = {f16}};
  for (const auto& [inputs, filter, parts] : {std::array{40, 2, 1}, {96, 1, 1}, {72, 3, 2}}) {
    given.axes = {{3, 1}, {17, filter}};
    given.inputs = inputs;
    given.plan.split_k = parts;
    expect_right(given);
    given.epilogue_ops += 1;
  }
}

TEST_P(Shapes, ThatTheStrideDoesNotDivide) {
  expect_right_on_any_channels({.axes = square(padded(6, 2)), .result = f16});
  expect_right_on_any_channels({.axes = {{11, 3, 3, 2, 0, 1}}, .epilogue_ops = 2});
  // The stride and the dilation share a factor, so every other input is never read.
  expect_right({.axes = {{14, 3, 4, 2, 1, 0}}});
}

TEST_P(Shapes, WithPaddingWiderThanTheFilter) {
  expect_right_on_any_channels({.axes = {{2, 2, 1, 1, 5, 4}}});
  // No window reaches the input at all.
  expect_right({.axes = {{1, 1, 2, 1, 1, 1}}, .epilogue_ops = 1});
}

// The padded input is the longest there can be, and the input lies under each of the four taps.
TEST_P(Shapes, WithCoordinatesOfAll32Bits) {
  constexpr std::int64_t stride = (std::int64_t{1} << 31) + 1;
  constexpr std::int64_t dilation = conv::max_count - stride - 1;
  constexpr std::int64_t padding = conv::max_count - 3;
  for (const std::int64_t before : {std::int64_t{0}, dilation - 1, stride - 1, padding}) {
    expect_right({.axes = {{3, 2, stride, dilation, before, padding - before}},
                  .inputs = wide_channels(),
                  .outputs = wide_channels(),
                  .types = {f16}});
  }
}

// Hopper's window maps share 16 bits among the axes, and take strides of up to 8.
TEST_P(Shapes, AtTheLimitsOfAWindowMapAndJustBeyond) {
  Case given{.inputs = wide_channels(), .outputs = wide_channels(), .types = {bf16}};
  for (const int dimensions : {1, 2, 3}) {
    const std::int64_t half = (std::int64_t{1} << 16 / dimensions) / 2;
    for (const std::int64_t beyond : {0, 1}) {
      // The middle tap reads the input, and the corner is `half` before it.
      const std::int64_t dilation = half - 1 + beyond;
      given.axes.assign(dimensions, {2, 1});
      given.axes[0] = {3, 3, 1, dilation, half, dilation};
      expect_right(given);
      if (dimensions == 1) continue;
      // The last corner is as far past the input as it can be.
      given.axes[0] = {2 - beyond, 1, 8, 1, 0, half - 1 + beyond};
      expect_right(given);
    }
  }
}

TEST_P(Shapes, WithDilationAndGroups) {
  expect_right_on_any_channels({.axes = {{9, 2, 1, 3, 1, 2}}, .groups = 2, .epilogue_ops = 1});
  expect_right({.axes = square({5, 2, 1, 2}), .groups = 3, .inputs = 1, .outputs = 1});
}

TEST_P(Shapes, WithAnOutputOfOne) {
  expect_right_on_any_channels({.axes = square({2, 2})});
  expect_right({.axes = {padded(1), {5, 3, 7, 2}, {3, 2, 2}}});
}

// The weight gradient of no images is zero, as is the output of no input channels.
TEST_P(Shapes, WithNoImagesOrNoChannels) {
  expect_right_on_any_channels({.axes = square({4, 3}), .batch = 0});
  expect_right({.axes = square({4, 3}), .batch = 0, .groups = 2, .epilogue_ops = 2});
  expect_right(
      {.axes = {padded(4)}, .inputs = 0, .result_order = Order::sliced, .epilogue_ops = 1});
  expect_right({.axes = {padded(4)}, .outputs = 0, .result_order = Order::sliced});
}

ANDESITE_ROUTED_SUITE(Strides);

TEST_P(Strides, OfSlicesChannelsFirstAndBackwards) {
  Case given{.axes = {{3, 2, 1, 1, 1, 0}, {4, 2, 2}}, .batch = 2, .epilogue_ops = 2};
  given.inputs = given.outputs = wide_channels();
  for (std::size_t turn = 0; turn < orders.size(); ++turn) {
    given.input_order = orders[turn];
    given.result_order = orders[(turn + 1) % orders.size()];
    given.groups = turn % 2 == 0 ? 1 : 2;
    expect_right(given);
  }
}

TEST_P(Strides, OfSlicesKeepTheWideLoads) {
  expect_right_on_any_channels({.axes = square({3, 2}),
                                .batch = 2,
                                .input_order = Order::sliced,
                                .result_order = Order::sliced,
                                .directions = {forward, backward_data}});
}

// With one channel, channels first and channels last differ only in a stride that is never used.
TEST_P(Strides, OfIndicesWithOneValueMeanNothing) {
  for (const std::int64_t stride : {std::int64_t{0}, std::int64_t{1}, -(std::int64_t{7} << 57)}) {
    const auto set_unused = [&](ConvProblem& problem) {
      for (const Role role : roles) {
        const ConvShape shape = shape_of(problem, role);
        for (std::size_t index = 0; index < shape.rank; ++index) {
          if (shape.sizes[index] == 1) member_for(role, problem).strides[index] = stride;
        }
      }
    };
    expect_right({.axes = {{1, 1}, padded(16)},
                  .inputs = stride == 0 ? wide_channels() : 1,
                  .outputs = stride == 1 ? wide_channels() : 1,
                  .change_problem = set_unused});
  }
}

TEST_P(Strides, OfZeroBroadcastAnInput) {
  for (const std::size_t index : {0, 1, 2}) {
    const auto broadcast = [&](ConvProblem& problem) {
      for (const Role role : roles) {
        if (role != result_of(problem)) member_for(role, problem).strides[index] = 0;
      }
    };
    expect_right({.axes = {padded(4)},
                  .batch = 2,
                  .groups = 2,
                  .inputs = wide_channels(),
                  .outputs = wide_channels(),
                  .change_problem = broadcast,
                  .types = {bf16, f32}});
  }
}

TEST_P(Strides, FromMisalignedPointers) {
  Case given{.axes = {padded(5)}, .result = f16, .epilogue_ops = 2, .types = {f16, i8}};
  for (int ConvTrialOptions::* offset :
       {&ConvTrialOptions::x_offset, &ConvTrialOptions::w_offset, &ConvTrialOptions::y_offset,
        &ConvTrialOptions::tensor_offset}) {
    given.trial = {.values = Values::integers};
    given.trial.*offset = 1;
    for (const bool is_depthwise : {false, true}) {
      given.groups = is_depthwise ? 16 : 1;
      given.inputs = given.outputs = is_depthwise ? 1 : wide_channels();
      expect_right(given);
    }
  }
}

// One index at a time takes each tensor past 2^31 elements, and with it past 4 GB.
TEST_P(Strides, ThatReachPastFourGigabytes) {
  for (const std::size_t index : {0, 1, 2, 3}) {
    const auto stretch = [&](ConvProblem& problem) {
      const auto stretch_one = [&](ConvTensor& tensor, const ConvShape& shape) {
        const std::int64_t reach = (std::int64_t{1} << 31) + (1 << 20);
        tensor.strides[index] = reach / (shape.sizes[index] - 1) / 16 * 16;
      };
      for (const Role role : roles) stretch_one(member_for(role, problem), shape_of(problem, role));
      stretch_one(problem.epilogue[2].tensor, result_shape(problem));
    };
    Case given{.axes = {{3, 2}, {4, 2, 1, 1, 1, 0}},
               .batch = 3,
               .result = bf16,
               .epilogue_ops = 2,
               .change_problem = stretch,
               .types = {bf16}};
    expect_right(given);
    given.inputs = given.outputs = wide_channels();
    expect_right(given);
  }
}

// The trial has three pairs of positions, far apart. The plan takes the same memory for a line
// without gaps, of which its stride reads just those.
TEST_P(Strides, OverAnInputOfMoreThan2To31Elements) {
  for (const std::int64_t channels : {std::int64_t{1}, wide_channels()}) {
    const std::int64_t stride = (std::int64_t{1} << 30) / channels + 1;
    const Case line{.axes = {{2 * stride + 2, 2, stride}}, .inputs = channels, .outputs = 16};
    Case pairs = line;
    pairs.axes = {{3, 1}, {2, 2}};
    pairs.change_problem = [&](ConvProblem& problem) { problem.x.strides[2] = stride * channels; };
    for (const ConvDirection direction : {forward, backward_weight}) {
      const ConvProblem dense = make_problem(line, direction, f16);
      ASSERT_GT(dense.x_shape().elements(), std::int64_t{1} << 31);
      ConvTrial trial(make_problem(pairs, direction, f16), line.trial);
      for (const PlanOptions& options : plans_for(line, dense)) {
        conformance::expect_right(trial, ConvPlan::create(dense, options), options);
      }
    }
  }
}

ANDESITE_ROUTED_SUITE(Groups);

// Runs of groups are whole and aligned, partial, and strided by a multiplier of channels.
TEST_P(Groups, OfOneChannelOnTheDirectLoop) {
  Case given{.batch = 2, .inputs = 1, .outputs = 1, .epilogue_ops = 3, .loop = Loop::direct};
  if (GetParam() == Route::selected) given.types = {bf16};
  for (const auto& [groups, outputs, axis] :
       {std::tuple{72, 1, padded(5)}, {11, 1, {6, 5, 2, 1, 2, 2}}, {16, 2, {4, 2}}}) {
    given.groups = groups;
    given.outputs = outputs;
    given.axes = square(axis);
    expect_right(given);
  }
}

// Groups of 2, 4 and 8 fill a run together, in a way of their own.
TEST_P(Groups, OfAFewChannelsOnTheDirectLoop) {
  Case given{.axes = {{3, 2, 2, 1, 1, 0}, padded(3)}, .epilogue_ops = 2, .loop = Loop::direct};
  if (GetParam() == Route::selected) given.types = {f16};
  for (const auto& [groups, inputs, outputs] :
       {std::array{36, 2, 2}, {7, 2, 2}, {18, 4, 4}, {3, 4, 4}, {9, 8, 8}, {5, 3, 3}, {4, 4, 2}}) {
    given.groups = groups;
    given.inputs = inputs;
    given.outputs = outputs;
    for (const Order order : {Order::channels_last, Order::ragged}) {
      given.input_order = given.result_order = order;
      expect_right(given);
    }
  }
}

// On Hopper, each has a wgmma of its own. The last tile has fewer groups than the others.
TEST_P(Groups, Of16And32Channels) {
  Case given{.directions = {forward, backward_data}, .types = {f16}};
  if (is_on_hardware()) given.types.push_back(bf16);
  for (const auto& [channels, stride, parts] : {std::array{16, 1, 1}, {32, 2, 1}, {16, 2, 2}}) {
    given.axes = {padded(is_on_hardware() ? 60 : 2), padded(6, stride)};
    given.groups = 80 / channels + 1;
    given.inputs = given.outputs = channels;
    given.result = stride == 1 ? none : f16;
    given.plan.split_k = parts;
    expect_right(given);
    given.epilogue_ops += 1;
  }
}

TEST_P(Groups, ShareATileOfTheWeightGradient) {
  Case given{.axes = {padded(47)}, .batch = 3, .directions = {backward_weight}};
  for (const auto& [groups, inputs, outputs] :
       {std::array{8, 16, 16}, {16, 4, 3}, {64, 1, 1}, {2, 32, 20}}) {
    given.groups = groups;
    given.inputs = inputs;
    given.outputs = outputs;
    expect_right(given);
    given.epilogue_ops += 1;
    given.result_order = given.result_order == Order::sliced ? Order::ragged : Order::sliced;
    given.plan.stream_k = !given.plan.stream_k;
  }
}

// A kernel that multiplied a neighbor's values by zero would turn them into NaNs.
TEST_P(Groups, KeepTheirInfinitiesAndNansToThemselves) {
  constexpr std::int64_t spoiled = 2;
  Case given{.axes = {{140, 2}}, .groups = 4, .types = {bf16, f32}};
  const auto spoil = [&](ConvTrial& trial, Role role, double value) {
    MirroredTensor& tensor = operand(trial, role);
    const std::size_t channels = role == Role::w ? 0 : 1;
    fill(tensor, [&](const Coordinates& index) {
      const bool is_spoiled =
          index[channels] * given.groups / tensor.extents()[channels] == spoiled;
      return is_spoiled ? value : tensor.get(index);
    });
  };
  for (const std::int64_t channels : {1, 4, 8, 16, 32}) {
    if (channels > 8 && !processor().has_tensor_copies) break;
    given.inputs = given.outputs = channels;
    for (const double value : {std::numeric_limits<double>::infinity(), std::nan("")}) {
      given.change_inputs = [&](ConvTrial& trial) {
        spoil(trial, roles_of(trial).a, value);
        spoil(trial, roles_of(trial).b, std::isnan(value) ? value : 2);
      };
      expect_right(given);
    }
  }
}

ANDESITE_ROUTED_SUITE(Sums);

TEST_P(Sums, OfRealsKeepEveryBitOfTheirInputs) {
  expect_right_on_any_channels({.axes = square(padded(3)), .trial = {.values = Values::reals}});
}

TEST_P(Sums, AreRoundedOnceToEveryTypeOfResult) {
  for (const DataType result : {f16, bf16, f32, f8_e4m3, f8_e5m2, f8_e4m3_fnuz, f8_e5m2_fnuz}) {
    expect_right({.axes = {{7, 2, 3}},
                  .inputs = 16,
                  .outputs = 16,
                  .result = result,
                  .epilogue_ops = 1,
                  .types = {f16, i8}});
  }
}

TEST_P(Sums, InPartsOnADirtyWorkspace) {
  const std::int64_t channels = std::max<std::int64_t>(wide_channels(), 64);
  for (const PlanOptions& plan : {PlanOptions{.split_k = 3}, {.stream_k = true}}) {
    expect_right({.axes = {{70, 5, 2, 1, 2, 2}},
                  .batch = 3,
                  .inputs = channels,
                  .outputs = 40,
                  .result_order = Order::channels_first,
                  .epilogue_ops = 3,
                  .plan = plan,
                  .types = {bf16, i8}});
  }
  expect_right({.axes = square(padded(12)),
                .groups = 8,
                .inputs = 1,
                .outputs = 1,
                .epilogue_ops = 2,
                .plan = {.split_k = 5},
                .loop = Loop::direct});
}

// The running sum climbs past two million, and comes back to 33 x 63. Sixteen bits hold neither it
// nor its parts.
TEST_P(Sums, ThatAreLongStayInF32) {
  constexpr std::int64_t length = 2064;
  const auto climb = [](ConvTrial& trial) {
    const ConvDirection direction = trial.problem().direction;
    const std::size_t summed = direction == forward ? 1 : direction == backward_data ? 0 : 2;
    fill(operand(trial, roles_of(trial).a), [](const Coordinates& /*index*/) { return 33; });
    fill(operand(trial, roles_of(trial).b), [&](const Coordinates& index) {
      return index[summed] < length / 2 ? 63 : index[summed] < length - 1 ? -63 : 0;
    });
  };
  for (const DataType type : {f16, bf16}) {
    for (const ConvDirection direction : {forward, backward_data, backward_weight}) {
      expect_right({.axes = {{direction == backward_weight ? length : 2, 1}},
                    .inputs = direction == forward ? length : 8,
                    .outputs = direction == backward_data ? length : 8,
                    .result = type,
                    .change_inputs = climb,
                    .plan = {.split_k = type == f16 ? 2 : 1},
                    .directions = {direction},
                    .types = {type}});
    }
  }
}

TEST_P(Sums, HaveTheSameBitsInEveryRun) {
  for (const auto& [groups, channels] : {std::array{1, 16}, {8, 2}}) {
    const Case given{
        .axes = {padded(300)}, .groups = groups, .inputs = channels, .outputs = channels};
    ConvTrial trial(make_problem(given, backward_weight, f16));
    for (PlanOptions options : plans_for(given, trial.problem())) {
      options.split_k = 4;
      const Result<ConvPlan> plan = ConvPlan::create(trial.problem(), options);
      EXPECT_GT(plan->workspace_size(), 0U);
      conformance::expect_right(trial, plan, options);
      const std::vector<std::uint64_t> first = bits_of(trial.result());
      conformance::expect_right(trial, plan, options);
      EXPECT_EQ(bits_of(trial.result()), first) << plan->kernel_name();
    }
  }
}

ANDESITE_ROUTED_SUITE(Epilogues);

// The stride leaves inputs without a gradient, whose epilogue another kernel computes.
const Case strided{.axes = {{3, 2}, {5, 1, 2}}, .batch = 2, .inputs = 16, .outputs = 16};

TEST_P(Epilogues, OfEightOperationsRunInOrder) {
  Case given = strided;
  given.change_problem = [](ConvProblem& problem) {
    ConvTensor per_image = bias_for(problem);
    per_image.strides = {1};
    problem.epilogue = {ops::scale(-2),
                        ops::add(bias_for(problem), 5),
                        ops::clamp(-300, 200),
                        ops::multiply(tensor_for(problem, Order::reversed)),
                        ops::add(tensor_for(problem, Order::channels_last), -1),
                        ops::relu(),
                        ops::multiply(per_image),
                        ops::add(tensor_for(problem, Order::sliced), 0)};
  };
  expect_right(given);
}

TEST_P(Epilogues, Activate) {
  Case given = strided;
  given.types = {f16};
  for (const ConvEpilogueOp& activation : {ops::gelu(), ops::gelu_tanh(), ops::silu()}) {
    given.change_problem = [&](ConvProblem& problem) {
      problem.epilogue = {ops::scale(1.0 / 64), ops::add(ops::per_channel(f16), 0.25), activation};
    };
    expect_right(given);
  }
}

// With a factor of 0 the result starts as NaNs, which must not be read.
TEST_P(Epilogues, AddTheResultToItselfInPlace) {
  Case given = strided;
  given.result_order = Order::sliced;
  given.trial.in_place = 1;
  given.types = {bf16, i8};
  for (const auto& [factor, parts] : {std::array{3, 1}, {-1, 2}, {0, 1}}) {
    given.batch = parts == 1 ? 2 : 24;
    given.inputs = given.outputs = parts == 1 ? 16 : 80;
    given.plan.split_k = parts;
    given.change_problem = [beta = factor](ConvProblem& problem) {
      problem.epilogue = {ops::scale(2), ops::add(member_for(result_of(problem), problem), beta)};
    };
    expect_right(given);
  }
}

// `size` is the most positions along an axis of a 2D input.
Case random_case(std::uint32_t seed, int size) {
  Dice dice(seed);
  const auto channels = [&] { return dice.pick(std::array{1, 3, 8, 16, 24, 64, 8 * size}); };
  const auto offset = [&] { return dice.one_in(8) ? dice.from(1, 7) : 0; };
  Case given{.batch = dice.from(1, 3), .groups = dice.from(1, 2), .inputs = channels()};
  given.outputs = channels();
  if (dice.one_in(4)) {
    given.groups = dice.from(3, 20);
    given.inputs = dice.pick(std::array{1, 1, 2, 3, 4, 8});
    given.outputs = dice.one_in(4) ? dice.from(1, 4) : given.inputs;
  }
  given.axes.resize(dice.from(1, 3));
  const int spare = 3 - static_cast<int>(given.axes.size());
  for (ConvAxis& axis : given.axes) {
    axis = {dice.from(1, (size << (2 * spare)) / 4 + 1),
            dice.from(1, 2 + spare),
            dice.from(1, 2 + spare),
            dice.from(1, 2),
            dice.from(0, 2),
            dice.from(0, 2)};
    while (axis.output() == 0) ++axis.input;
  }
  given.input_order = dice.one_in(2) ? Order::channels_last : dice.pick(orders);
  given.result_order = dice.one_in(2) ? Order::channels_last : dice.pick(orders);
  given.result = dice.pick(std::array{none, f16, bf16});
  given.epilogue_ops = dice.from(0, 3);
  given.trial = {dice.one_in(3) ? Values::reals : Values::integers,
                 seed,
                 offset(),
                 offset(),
                 offset(),
                 offset()};
  if (dice.one_in(3)) given.plan.split_k = dice.from(1, 4);
  given.plan.stream_k = given.plan.split_k == 0 && dice.one_in(6);
  given.types = {dice.pick(given.types)};
  return given;
}

ANDESITE_ROUTED_SUITE(Mixtures);

TEST_P(Mixtures, OfEverythingFromSeeds) {
  const std::uint32_t first = GetParam() == Route::selected ? 0 : 1000;
  const std::uint32_t count = is_on_hardware() ? 300 : GetParam() == Route::selected ? 40 : 150;
  for (std::uint32_t seed = first; seed < first + count; ++seed) {
    SCOPED_TRACE(seed);
    expect_right(random_case(seed, is_on_hardware() ? 16 : 5));
  }
}

// Several tiles along every axis of the product, each of several steps.
TEST(Long, ProblemsOfManyTiles) {
  Case given{.axes = square(padded(13)), .batch = 2, .inputs = 144, .outputs = 136, .result = bf16};
  given.epilogue_ops = 1;
  for (const ConvDirection direction : given.directions) {
    const ConvProblem problem = make_problem(given, direction, bf16);
    ConvTrial trial(problem, given.trial);
    for (const conv::Spec& spec : kernels_for(problem)) {
      if (spec.algorithm.loop == Loop::direct || conv::diagonal_side(spec.algorithm) != 0) continue;
      expect_right(trial, ConvPlan::create(problem, forcing(spec)));
    }
  }
}

TEST(Long, BackwardDataOfMoreThan65536Passes) {
  const Case given{.axes = {{256, 256, 256}, {257, 257, 257}}, .inputs = 1, .outputs = 1};
  expect_right(make_problem(given, backward_data, f16));
}

// One image is broadcast, so that only the result takes memory and the host's time.
TEST(Huge, ResultsOfMoreThan2To31Elements) {
  const auto broadcast = [](ConvProblem& problem) {
    (problem.direction == forward ? problem.x : problem.y).strides[0] = 0;
  };
  const Case given{.axes = square(padded(256)),
                   .batch = 513,
                   .inputs = 64,
                   .outputs = 64,
                   .result = f16,
                   .change_problem = broadcast};
  for (const ConvDirection direction : {forward, backward_data}) {
    const ConvProblem problem = make_problem(given, direction, f16);
    ASSERT_GT(result_shape(problem).elements(), std::int64_t{1} << 31);
    expect_right(problem);
  }
}

}  // namespace
}  // namespace andesite::conformance
