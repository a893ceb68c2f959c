// Builds the three kernels of a convolutional layer for gfx942, runs them, and checks every
// element.
#include <andesite/builder.hpp>

#include <algorithm>
#include <cstdint>
#include <exception>
#include <iostream>
#include <random>
#include <variant>
#include <vector>

namespace {

using namespace andesite;

constexpr ConvSignature forward{.direction = ConvDirection::forward,
                                .dimensions = 1,
                                .type = DataType::f32,
                                .x = ConvLayout::channels_last,
                                .w = ConvLayout::channels_last,
                                .epilogue = {EpilogueKind::relu}};
using Forward = ConvKernel<"gfx942", forward>;

static_assert(Forward::describe().brief().starts_with("1D forward convolution of f32"));

using BackwardData =
    ConvKernel<"gfx942", {.direction = ConvDirection::backward_data, .type = DataType::f32}>;

// No pack has this algorithm, so the first plan compiles it.
constexpr ConvSignature gradient{.direction = ConvDirection::backward_weight,
                                 .type = DataType::f32};
constexpr ConvAlgorithm small_tiles{.tile = {32, 32, 16},
                                    .waves = {2, 2},
                                    .instruction = {MatrixKind::mfma, 16, 16, 4},
                                    .stages = 2};
using BackwardWeight = ConvKernel<"gfx942", gradient, small_tiles, ConvBackwardWeight{.split = 2}>;

constexpr std::int64_t length = 50;
constexpr std::int64_t taps = 3;
constexpr std::int64_t in_channels = 8;
constexpr std::int64_t out_channels = 12;

// All three are channels-last.
struct Tensors {
  std::vector<float> x = std::vector<float>(length * in_channels);
  std::vector<float> w = std::vector<float>(out_channels * taps * in_channels);
  std::vector<float> y = std::vector<float>((length - taps + 1) * out_channels);
};

// Sums of small integers are exact, so the check needs no tolerance.
Tensors random_integers() {
  Tensors tensors;
  std::mt19937 random(1);  // NOLINT(bugprone-random-generator-seed)
  std::uniform_int_distribution<int> integer(-4, 4);
  for (std::vector<float>* values : {&tensors.x, &tensors.w, &tensors.y}) {
    for (float& value : *values) value = static_cast<float>(integer(random));
  }
  return tensors;
}

// Each tensor, as computed from the other two.
Tensors on_host(const Tensors& given) {
  Tensors results;
  for (std::int64_t y = 0; y < std::ssize(given.y); ++y) {
    for (std::int64_t term = 0; term < taps * in_channels; ++term) {
      const std::int64_t x = y / out_channels * in_channels + term;
      const std::int64_t w = y % out_channels * taps * in_channels + term;
      results.y[y] += given.x[x] * given.w[w];
      results.x[x] += given.y[y] * given.w[w];
      results.w[w] += given.y[y] * given.x[x];
    }
    results.y[y] = std::max(results.y[y], 0.0F);
  }
  return results;
}

Buffer upload(const std::vector<float>& values) {
  auto buffer = Buffer::allocate(values.size() * sizeof(float)).value();
  copy_to_device(buffer.data(), values.data(), buffer.size()).throw_if_failed();
  return buffer;
}

ConvProblem problem_for(ConvDirection direction) {
  ConvProblem problem{.direction = direction,
                      .dimensions = 1,
                      .in_channels = in_channels,
                      .out_channels = out_channels};
  problem.axes[0] = {.input = length, .filter = taps};
  problem.x = channels_last(DataType::f32, problem.x_shape());
  problem.w = channels_last(DataType::f32, problem.w_shape());
  problem.y = channels_last(DataType::f32, problem.y_shape());
  if (direction == ConvDirection::forward) problem.epilogue[0] = conv_epilogue::relu();
  return problem;
}

template <class Kernel>
bool is_right(ConvOperands operands, const std::vector<float>& expected) {
  const auto result = Buffer::allocate(expected.size() * sizeof(float)).value();
  operands.result = result.data();

  const ConvPlan plan = Kernel::plan(problem_for(Kernel::spec.signature.direction)).value();
  const auto workspace = Buffer::allocate(plan.workspace_size()).value();
  plan.launch(operands, workspace.as_workspace()).throw_if_failed();

  std::vector<float> actual(expected.size());
  copy_to_host(actual.data(), result.data(), result.size()).throw_if_failed();

  const Description description = describe(plan.kernel_name()).value();
  const ConvTraits traits = description.conv_traits().value();
  std::cout << description.brief();
  if (const auto* own = std::get_if<ConvBackwardWeight>(&traits.own)) {
    std::cout << ", split in " << own->split;
  }
  std::cout << (actual == expected ? ": right\n" : ": wrong\n");
  return actual == expected;
}

}  // namespace

int main() try {
  const Tensors given = random_integers();
  const Tensors expected = on_host(given);
  const Buffer x = upload(given.x);
  const Buffer w = upload(given.w);
  const Buffer y = upload(given.y);
  const bool all_right = is_right<Forward>({.x = x.data(), .w = w.data()}, expected.y) &&
                         is_right<BackwardData>({.w = w.data(), .y = y.data()}, expected.x) &&
                         is_right<BackwardWeight>({.x = x.data(), .y = y.data()}, expected.w);
  return all_right ? 0 : 1;
} catch (const std::exception& error) {
  std::cerr << "layer: " << error.what() << '\n';
  return 1;
}
