#include <gtest/gtest.h>

#include <algorithm>
#include <random>
#include <string>
#include <utility>
#include <vector>

#include "andesite/conv/algorithms.hpp"
#include "andesite/conv/operation.hpp"
#include "andesite/conv/pass.hpp"
#include "andesite/targets/error.hpp"

namespace andesite::detail::conv {
namespace {

TEST(Divisor, IsExactAtEveryEdge) {
  std::mt19937 random(2);  // NOLINT(bugprone-random-generator-seed)
  for (int turn = 0; turn < 4000; ++turn) {
    const std::uint32_t power = 1U << turn % 32;
    for (const std::uint32_t value :
         {power, power + 1, 2 * power - 1, std::uint32_t(random() % power + 1)}) {
      const std::uint32_t top = UINT32_MAX / value * value;
      for (const std::uint32_t number :
           {0U, value - 1, value, top - 1, top, UINT32_MAX, std::uint32_t(random())}) {
        ASSERT_EQ(Divisor::of(value).quotient(number), number / value) << number << " / " << value;
      }
    }
  }
}

std::string refusal_after(void (*change)(Problem&)) {
  Problem problem{.in_channels = 6,
                  .out_channels = 4,
                  .axes = {{{}, {8, 3}, {8, 3}}},
                  .y = {.strides = {144, 1, 0, 24, 4}}};
  change(problem);
  try {
    Operation::validate(problem);
  } catch (const Error& error) {
    return error.what();
  }
  return "";
}

TEST(ConvolutionShapes, ThatCannotFitAreRefusedByName) {
  EXPECT_EQ(refusal_after([](Problem&) {}), "");
  EXPECT_EQ(refusal_after([](Problem& p) { p.groups = 4; }),
            "in_channels is 6, which 4 groups do not divide");
  EXPECT_EQ(refusal_after([](Problem& p) { p.axes[2].stride = 0; }),
            "the stride along the width is 0, but must be at least 1");
  EXPECT_EQ(
      refusal_after([](Problem& p) { p.axes[1].dilation = 4; }),
      "along the height, a filter of 3 with a dilation of 4 is wider than the padded input of 8");
  EXPECT_EQ(
      refusal_after([](Problem& p) { p.batch = 1 << 27; }),
      "the batch times the output's positions is 4831838208, and kernels count to 4294901760");
  EXPECT_EQ(refusal_after([](Problem& p) { p.w.type = DataType::f32; }),
            "x is f16 and w is f32, but they must both be f32, f16 or bf16, or forward also i8");
}

TEST(ConvolutionInstances, KeepTheRulesAndIncludeTheDefaultsOnEveryProcessor) {
  for (const Processor& processor : processors) {
    const std::vector<Spec> specs = Operation::instances(processor);
    for (const Spec& spec : specs) {
      EXPECT_EQ(spelling(check(spec, processor)), "none") << processor.name << " " << name_of(spec);
      const Spec by_default =
          code_of(spec_of(spec.signature, default_algorithm(spec.signature, processor)));
      EXPECT_EQ(std::ranges::count(specs, by_default), 1) << processor.name << " " << name_of(spec);
    }
  }
}

TEST(BackwardData, MultipliesEachTapInOnePassAlone) {
  const Problem problem{.direction = Direction::backward_data,
                        .axes = {{{}, {28, 3, 2, 1, 1, 1}, {27, 5, 3, 2}}}};
  ASSERT_EQ(count_passes(problem), 6);
  std::int64_t taps = 0;
  std::int64_t positions = 0;
  for (int number = 0; number < 6; ++number) {
    taps += count_of(pass_of(problem, number).taps);
    positions += count_of(pass_of(problem, number).positions);
  }
  EXPECT_EQ(taps, 3 * 5);
  EXPECT_EQ(positions, 28 * 27);
}

TEST(BackwardData, FindsTheFirstTapThatReachesEachCoordinate) {
  std::mt19937 random(3);  // NOLINT(bugprone-random-generator-seed)
  for (int turn = 0; turn < 2000; ++turn) {
    const auto draw = [&](std::int64_t most) {
      return 1 + static_cast<std::int64_t>(random()) % most;
    };
    const std::int64_t scale = turn % 4 == 0 ? (1 << 25) + 1 : 1;
    const Axis axis{draw(20), draw(20), draw(30) * scale, draw(12), draw(40) - 1};
    for (std::uint32_t coordinate = 0; coordinate < axis.input; ++coordinate) {
      std::int64_t tap = 0;
      while (tap < axis.filter &&
             (coordinate + axis.padding_before - tap * axis.dilation) % axis.stride != 0) {
        ++tap;
      }
      ASSERT_EQ(std::min<std::int64_t>(reach_of(axis).first_tap(coordinate), axis.filter), tap);
    }
  }
}

TEST(BackwardData, HasNoMorePassesThanAnImageHasPositions) {
  constexpr std::int64_t huge = std::int64_t{1} << 31;
  const Problem problem{.direction = Direction::backward_data,
                        .axes = {{{}, {}, {3, huge, huge, 1, 5, huge}}}};
  ASSERT_EQ(count_passes(problem), 3);
  EXPECT_FALSE(has_empty_sums(problem));
}

TEST(ConvolutionNames, SayWhichDirectionHasAFieldOfAnother) {
  const std::string name = name_of(Operation::instances(processors.front()).front());
  for (const auto& [field, why] :
       {std::pair{".split-2", "only backward_weight has the field 'split'"},
        {".merge-2", "only backward_weight has the field 'merge'"},
        {".spilt-2", "this release has no field 'spilt'"}}) {
    std::string cause;
    EXPECT_FALSE(text::read_name<Spec>(name + field, cause));
    EXPECT_EQ(cause, why);
  }
}

TEST(BackwardWeight, MergesGroupsOnlyWithinTheBoundOfTheSlots) {
  for (const Processor& processor : processors) {
    const Machine machine{&processor, 132};
    for (const Spec& spec : Operation::instances(processor)) {
      if (spec.signature.direction != Direction::backward_weight) continue;
      for (const std::int64_t filter : {9, 49, 170, 171, 961, 8192}) {
        const Tensor tensor{spec.signature.type, {0, 1, 0, 0, 1024}};
        Problem depthwise{.direction = Direction::backward_weight,
                          .in_channels = 1024,
                          .out_channels = 1024,
                          .groups = 1024,
                          .axes = {{{}, {}, {16384, filter}}},
                          .x = tensor,
                          .w = tensor,
                          .y = tensor};
        SCOPED_TRACE(name_of(spec) + " for " + std::to_string(filter));
        if (Operation::supports(spec, depthwise)) {
          EXPECT_GT(filter, 9);
          continue;
        }
        depthwise.split = Operation::split_for(spec, depthwise, machine);
        EXPECT_LE(Operation::workspace_bytes(spec, depthwise, machine), Operation::max_slot_bytes);
      }
    }
  }
}

// bf16 and channels-last, with square images and filters, and half a filter of padding.
Problem layer(Direction direction, std::int64_t channels, std::int64_t size, std::int64_t stride,
              std::int64_t groups) {
  constexpr std::int64_t filter = 3;
  const auto tensor = [](std::int64_t inner, std::int64_t side) {
    return Tensor{DataType::bf16, {side * side * inner, 1, 0, side * inner, inner}};
  };
  const Axis axis{size, filter, stride, 1, filter / 2, filter / 2};
  return {.direction = direction,
          .batch = 64,
          .in_channels = channels,
          .out_channels = channels,
          .groups = groups,
          .axes = {{{}, axis, axis}},
          .x = tensor(channels, size),
          .w = tensor(channels / groups, filter),
          .y = tensor(channels, (size - 1) / stride + 1)};
}

const Processor& hopper_processor() { return *find_processor("sm_90a"); }

double microseconds_on_h200(const Spec& spec, Problem problem) {
  constexpr double cycles_per_microsecond = 1755;
  const Machine machine{&hopper_processor(), 132};
  problem.split = Operation::split_for(spec, problem, machine);
  return Operation::estimate(spec, problem, machine) / cycles_per_microsecond;
}

Spec cheapest_on_hopper(const Problem& problem) {
  std::vector<Spec> specs = Operation::instances(hopper_processor());
  std::erase_if(specs, [&](const Spec& spec) { return bool(Operation::supports(spec, problem)); });
  return std::ranges::min(specs, {},
                          [&](const Spec& spec) { return microseconds_on_h200(spec, problem); });
}

TEST(ConvolutionEstimates, ChooseStripsOnlyForFewColumns) {
  const auto strip_of = [](const Problem& problem) {
    const Spec spec = cheapest_on_hopper(problem);
    return strip_taps(spec.signature, spec.algorithm);
  };
  for (const Direction direction : {Direction::forward, Direction::backward_data}) {
    EXPECT_EQ(strip_of(layer(direction, 64, 56, 1, 1)), 3);
    EXPECT_EQ(strip_of(layer(direction, 512, 14, 1, 32)), 3);
    EXPECT_EQ(strip_of(layer(direction, 512, 14, 1, 1)), 1);
    EXPECT_EQ(strip_of(layer(direction, 64, 56, 2, 1)), 1);
  }
}

TEST(ConvolutionEstimates, OfTheDirectKernelAreNearTheMeasuredTimes) {
  for (const auto& [problem, microseconds] :
       {std::pair{layer(Direction::forward, 384, 14, 1, 384), 32.0},
        {layer(Direction::backward_data, 96, 112, 2, 96), 279.0},
        {layer(Direction::backward_weight, 384, 14, 1, 384), 31.0},
        {layer(Direction::backward_weight, 96, 112, 2, 96), 158.0}}) {
    const Spec spec =
        spec_of({.direction = problem.direction, .type = DataType::bf16},
                direct::algorithm_for(summed_in(problem.direction), hopper_processor()));
    EXPECT_NEAR(microseconds_on_h200(spec, problem), microseconds, 0.35 * microseconds);
  }
}

TEST(ConvolutionProbes, SuitEveryInstanceAndSplitWhereTheyAskTo) {
  for (const Processor& processor : processors) {
    for (const Spec& spec : Operation::instances(processor)) {
      SCOPED_TRACE(std::string(processor.name) + " " + name_of(spec));
      std::int64_t merged_groups = 1;
      for (const Problem& probe : Operation::probes(spec)) {
        ASSERT_NO_THROW(Operation::validate(probe));
        ASSERT_EQ(Operation::supports(spec, probe).value_or(""), "");
        EXPECT_EQ(Operation::split_for(spec, probe, {&processor, 80}), probe.split);
        merged_groups = std::max(merged_groups, Operation::merged_groups(spec, probe));
      }
      EXPECT_EQ(merged_groups > 1, spec.signature.direction == Direction::backward_weight &&
                                       spec.algorithm.loop != Loop::direct);
    }
  }
}

}  // namespace
}  // namespace andesite::detail::conv
