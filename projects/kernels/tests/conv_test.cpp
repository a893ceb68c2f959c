// Every direction, on every kernel that takes it, against the definition. All sums are exact, so
// results must have the reference's bits, and the gaps of a sliced result must keep theirs.
#include <gtest/gtest.h>

#include <algorithm>
#include <set>
#include <string>

#include "andesite/runtime/gpu_test.hpp"
#include "conv_kernels.hpp"
#include "conv_reference.hpp"

namespace andesite::detail::conv::test {
namespace {

using gpu_test::GuardedBuffer;
using enum Direction;
using enum Order;

constexpr std::array directions{forward, backward_data, backward_weight};

constexpr gemm::Split unsplit{gemm::Split::Kind::none};

struct Case {
  std::int64_t batch = 1;
  std::int64_t group_inputs = 8;
  std::int64_t group_outputs = 8;
  std::int64_t groups = 1;
  std::array<Axis, spatial_rank> axes{};
  Order inputs = channels_last;
  Order result = channels_last;
  int epilogue_ops = 0;    // of a bias, a residual in the other order, and a ReLU
  bool is_narrow = false;  // the result is bf16, and not f32
  gemm::Split split = unsplit;
  bool is_only_direct = false;
  bool merges = false;  // groups, which only backward weight can
};

constexpr std::array<Axis, spatial_rank> line(Axis axis) { return {Axis{}, Axis{}, axis}; }
constexpr std::array<Axis, spatial_rank> square(Axis axis) { return {Axis{}, axis, axis}; }

class Trial {
 public:
  Trial(const Case& given, Direction direction)
      : case_(given),
        problem_{direction,
                 given.batch,
                 given.groups * given.group_inputs,
                 given.groups * given.group_outputs,
                 given.groups,
                 given.axes},
        x_(shape(given.batch, problem_.in_channels, [](const Axis& axis) { return axis.input; }),
           order_in(backward_data)),
        w_(shape(problem_.out_channels, given.group_inputs,
                 [](const Axis& axis) { return axis.filter; }),
           order_in(backward_weight)),
        y_(shape(given.batch, problem_.out_channels,
                 [](const Axis& axis) { return axis.output(); }),
           order_in(forward)),
        bias_({1, result().shape[1], 1, 1, 1}, channels_last),
        residual_(result().shape, given.result == channels_first ? sliced : channels_first) {
    std::mt19937 random(3);  // NOLINT(bugprone-random-generator-seed)
    for (HostTensor* tensor : {&a(), &b(), &bias_, &residual_}) tensor->fill(random);
    convolve(problem_, x_, w_, y_);
    add_epilogue();
  }

  // False if the kernel does not take the problem.
  bool run(const gpu_test::TestModule& module, int number, const PassSpec& spec) {
    const DataType input = spec.product.signature.a;
    const DataType output = case_.is_narrow ? DataType::bf16 : DataType::f32;
    const Direction direction = problem_.direction;
    if (input == DataType::i8 && (direction != forward || case_.split != unsplit)) return false;
    // Large groups on the direct kernel, or many on the others, take long to simulate.
    if (spec.is_direct ? case_.group_inputs * case_.group_outputs > 128 : case_.is_only_direct)
      return false;
    problem_.x = {direction == backward_data ? output : input, x_.strides};
    problem_.w = {direction == backward_weight ? output : input, w_.strides};
    problem_.y = {direction == forward ? output : input, y_.strides};
    validate_shape(problem_);
    std::vector<Pass> passes;
    for (std::int64_t index = 0; index < count_passes(problem_); ++index) {
      const Pass pass = pass_of(problem_, index);
      passes.push_back(case_.merges ? merge_groups(pass, 64).value_or(pass) : pass);
      if (case_.merges != (passes.back().merged_groups > 1) || supports(spec, passes.back()))
        return false;
    }

    const std::vector<std::uint8_t> expected = result().bytes_as(output);
    const GuardedBuffer left(a().bytes_as(input));
    const GuardedBuffer right(b().bytes_as(input));
    const GuardedBuffer bias(bias_.bytes_as(DataType::f32));
    const GuardedBuffer residual(residual_.bytes_as(DataType::bf16));
    const GuardedBuffer got(expected.size());
    for (const Pass& pass : passes) {
      const Launches launches(spec, pass, case_.split, {gpu_test::target().processor, 6});
      const GuardedBuffer slots(launches.workspace_bytes());
      const gemm::Operands operands{.a = left.data(),
                                    .b = right.data(),
                                    .c = got.data(),
                                    .tensors = {bias.data(), nullptr, residual.data()},
                                    .partials = slots.data()};
      module.run("conv_" + std::to_string(number), launches.main(operands, runtime::driver()));
      if (launches.workspace_bytes() != 0) {
        module.run(case_.merges ? "conv_merged_finish" : "conv_finish",
                   launches.finishing(operands));
      }
    }
    EXPECT_TRUE(got.download<std::uint8_t>() == expected)
        << "direction " << static_cast<int>(direction) << " by kernel " << number;
    return true;
  }

 private:
  [[nodiscard]] Index shape(std::int64_t first, std::int64_t second,
                            std::int64_t (*size)(const Axis&)) const {
    return {first, second, size(case_.axes[0]), size(case_.axes[1]), size(case_.axes[2])};
  }
  [[nodiscard]] Order order_in(Direction that_makes_it) const {
    return problem_.direction == that_makes_it ? case_.result : case_.inputs;
  }

  HostTensor& a() { return problem_.direction == backward_data ? y_ : x_; }
  HostTensor& b() { return problem_.direction == backward_weight ? y_ : w_; }
  HostTensor& result() {
    return problem_.direction == forward ? y_ : problem_.direction == backward_data ? x_ : w_;
  }

  // The second place is left empty, which kernels are not told of.
  void add_epilogue() {
    using Kind = gemm::EpilogueKind;
    const int ops = case_.epilogue_ops;
    if (ops > 0) problem_.epilogue[0] = {.kind = Kind::add, .factor = 1, .tensor = {DataType::f32}};
    if (ops > 1)
      problem_.epilogue[2] = {.kind = Kind::add, .factor = 3, .tensor = {DataType::bf16}};
    if (ops > 2) problem_.epilogue[3] = {.kind = Kind::relu};
    problem_.epilogue_strides[0] = {0, 1};
    problem_.epilogue_strides[2] = residual_.strides;
    for_each_index(result().shape, [&](const Index& index) {
      double& value = result()[index];
      if (ops > 0) value += bias_[{0, index[1]}];
      if (ops > 1) value += 3 * residual_[index];
      if (ops > 2) value = std::max(value, 0.0);
    });
  }

  Case case_;
  Problem problem_;
  HostTensor x_;
  HostTensor w_;
  HostTensor y_;
  HostTensor bias_;
  HostTensor residual_;
};

class Convolution : public ::testing::Test {
 protected:
  void expect_right(const Case& given) {
    const Processor& processor = *gpu_test::target().processor;
    for (const Direction direction : directions) {
      if (given.merges && direction != backward_weight) continue;
      Trial trial(given, direction);
      bool has_run = false;
      for (int number = 0; number < kernel_count(); ++number) {
        const int beyond = number - portable_kernel_count;
        if (trial.run(module_, number,
                      beyond < 0 ? portable_kernel(number, processor) : hopper_kernel(beyond))) {
          has_run = true;
          kernels_run_.insert(number);
        }
      }
      EXPECT_TRUE(has_run);
    }
  }

  // With channels that only the slow kernels take, and then with those for the fast ones.
  void expect_right_on_every_kernel(Case given) {
    kernels_run_.clear();
    given.group_inputs = 3;
    given.group_outputs = 5;
    expect_right(given);
    given.group_inputs = given.group_outputs = 64;
    expect_right(given);
    EXPECT_EQ(std::ssize(kernels_run_), kernel_count());
  }

 private:
  static int kernel_count() {
    return portable_kernel_count +
           (gpu_test::target().processor->has_tensor_copies ? hopper_kernel_count : 0);
  }

  gpu_test::TestModule module_{"kernels_conv"};
  std::set<int> kernels_run_;
};

TEST_F(Convolution, InOneTwoAndThreeDimensions) {
  expect_right_on_every_kernel({.batch = 2, .axes = line({70, 3, 1, 2, 2, 1}), .is_narrow = true});
  expect_right_on_every_kernel(
      {.batch = 2, .axes = {{{}, {4, 2, 1, 1, 0, 1}, {5, 3, 1, 1, 1, 1}}}, .epilogue_ops = 1});
  expect_right_on_every_kernel(
      {.axes = {{{3, 2, 1, 1, 1, 0}, {2, 1}, {4, 2, 2}}}, .epilogue_ops = 3});
}

TEST_F(Convolution, WithAStrideThatLeavesARemainder) {
  expect_right_on_every_kernel({.batch = 2, .axes = square({6, 3, 2, 1, 1, 1}), .is_narrow = true});
  expect_right_on_every_kernel({.axes = line({11, 3, 3, 2, 0, 1}), .epilogue_ops = 2});
}

TEST_F(Convolution, WithDilationAndGroups) {
  expect_right_on_every_kernel({.groups = 2, .axes = line({9, 2, 1, 3, 1, 2}), .epilogue_ops = 1});
  expect_right({.group_inputs = 1, .group_outputs = 1, .groups = 3, .axes = square({5, 2, 1, 2})});
}

TEST_F(Convolution, WithPaddingWiderThanTheFilterOrAnOutputOfOne) {
  expect_right_on_every_kernel({.axes = line({2, 2, 1, 1, 5, 4})});
  expect_right_on_every_kernel({.axes = square({2, 1, 1, 1, 1, 1})});
  expect_right_on_every_kernel({.axes = square({2, 2})});
}

// Some inputs reach no output, and their gradient is the epilogue of zero.
TEST_F(Convolution, WithAStrideLargerThanTheFilter) {
  expect_right({.batch = 2, .axes = square({5, 1, 2}), .epilogue_ops = 2});
  expect_right({.axes = line({9, 2, 4})});
  expect_right({.group_inputs = 64, .group_outputs = 64, .axes = line({30, 2, 9})});
}

// Runs of groups are whole and aligned, partial, and strided by a multiplier of channels.
TEST_F(Convolution, Depthwise) {
  const auto depthwise = [](std::int64_t groups, std::int64_t outputs, const Axis& axis) {
    return Case{.batch = 2,
                .group_inputs = 1,
                .group_outputs = outputs,
                .groups = groups,
                .axes = square(axis),
                .epilogue_ops = 3,
                .is_only_direct = true};
  };
  expect_right(depthwise(72, 1, {7, 3, 1, 1, 1, 1}));
  expect_right(depthwise(11, 1, {6, 5, 2, 1, 2, 2}));
  expect_right(depthwise(16, 2, {4, 2}));
  Case long_sum = depthwise(8, 1, {20, 3, 1, 1, 1, 1});
  for (const gemm::Split split : {gemm::Split{}, gemm::Split{gemm::Split::Kind::even, 5}}) {
    long_sum.split = split;
    expect_right(long_sum);
  }
}

TEST_F(Convolution, BackwardWeightWithMergedGroups) {
  Case given{.batch = 3, .axes = line({47, 3, 1, 1, 1, 1}), .merges = true};
  for (const auto& [inputs, outputs, groups] :
       {std::array{16, 16, 8}, {4, 3, 16}, {1, 1, 64}, {32, 20, 2}}) {
    given.group_inputs = inputs;
    given.group_outputs = outputs;
    given.groups = groups;
    expect_right(given);
    given.epilogue_ops += 1;
    given.result = given.result == sliced ? channels_first : sliced;
    given.split = given.split == unsplit ? gemm::Split{gemm::Split::Kind::stream} : unsplit;
  }
}

TEST_F(Convolution, OfNoImagesHasAWeightGradientOfZeros) {
  expect_right({.batch = 0, .axes = square({4, 3})});
}

TEST_F(Convolution, InEveryOrderOfInputsAndResult) {
  for (const Order inputs : {channels_last, channels_first, sliced}) {
    for (const Order result : {channels_last, channels_first, sliced}) {
      expect_right({2, 8, 16, 2, square({3, 2, 1, 1, 1, 0}), inputs, result, 3});
    }
  }
  expect_right({2, 64, 72, 1, square({3, 2, 1, 1, 1, 0}), sliced, sliced, 1, true});
}

TEST_F(Convolution, WithItsSumsSplit) {
  using Kind = gemm::Split::Kind;
  for (const gemm::Split split :
       {gemm::Split{Kind::even, 3}, gemm::Split{Kind::stream}, gemm::Split{}}) {
    expect_right({.batch = 3,
                  .group_inputs = 64,
                  .group_outputs = 24,
                  .axes = line({70, 3, 1, 1, 1, 1}),
                  .result = channels_first,
                  .epilogue_ops = 3,
                  .split = split});
  }
}

TEST_F(Convolution, OfSeededShapes) {
  std::mt19937 random(8);  // NOLINT(bugprone-random-generator-seed)
  const auto draw = [&](int least, int most) {
    return least + static_cast<int>(random() % (most - least + 1));
  };
  const auto draw_channels = [&] { return std::array{1, 3, 8, 16, 24, 64}[draw(0, 5)]; };
  // A card has time for more.
  const int count = gpu_test::target().processor->vendor == Vendor::nvidia ? 400 : 12;
  for (int turn = 0; turn < count; ++turn) {
    SCOPED_TRACE(turn);
    Case given{draw(1, 3), draw_channels(), draw_channels(), draw(1, 2)};
    const int first = draw(0, spatial_rank - 1);
    for (int index = first; index < spatial_rank; ++index) {
      Axis& axis = given.axes[index];
      axis = {draw(1, 3 + 3 * first),
              draw(1, 2 + first),
              draw(1, 2 + first),
              draw(1, 2),
              draw(0, 2),
              draw(0, 2)};
      axis.input += std::max<std::int64_t>(axis.window() - axis.padded(), 0);
    }
    given.inputs = draw(0, 1) == 0 ? channels_last : static_cast<Order>(draw(0, 2));
    given.result = static_cast<Order>(draw(0, 2));
    given.epilogue_ops = draw(0, 3);
    given.is_narrow = draw(0, 1) == 0;
    if (draw(0, 3) == 0) given.split = {gemm::Split::Kind::even, 2};
    expect_right(given);
  }
}

}  // namespace
}  // namespace andesite::detail::conv::test
