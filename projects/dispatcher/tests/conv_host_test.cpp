// What needs no GPU: the convolutions that are refused, and the kernels that others get.
#include <gtest/gtest.h>

#include <limits>
#include <string>

#include "andesite/conv/spec.hpp"
#include "andesite/reference/conv_trial.hpp"
#include "andesite/spec/text.hpp"
#include "benchmarks.hpp"

namespace andesite::conformance {
namespace {

using enum ConvDirection;
using enum DataType;
using Problem = ConvProblem;

Problem valid_problem() { return square_layer(forward, 2, 6, 8, 4, 3, 1); }

// An explanation gives the same words: as an error, or as the refusal in its report.
void expect_refused(andesite_status code, const std::string& message, void (*change)(Problem&)) {
  Problem problem = valid_problem();
  change(problem);
  const Status status = ConvPlan::create(problem).status();
  EXPECT_EQ(status.code(), code) << message;
  EXPECT_EQ(status.message(), message);
  const Result<std::string> explanation = explain_conv(problem, {}, "gfx942");
  const std::string words = explanation ? explanation.value() : explanation.status().message();
  EXPECT_NE(words.find(message), std::string::npos) << words;
}

void expect_invalid(const std::string& message, void (*change)(Problem&)) {
  expect_refused(ANDESITE_ERROR_INVALID_ARGUMENT, message, change);
}

void expect_unsupported(const std::string& message, void (*change)(Problem&)) {
  expect_refused(ANDESITE_ERROR_UNSUPPORTED, message, change);
}

TEST(Convolutions, WithoutAMeaningAreRefusedNamingTheDimension) {
  expect_invalid("`dimensions` is 0, but must be 1, 2 or 3", [](Problem& p) { p.dimensions = 0; });
  expect_invalid("`dimensions` is 4, but must be 1, 2 or 3", [](Problem& p) { p.dimensions = 4; });
  expect_invalid("`input` and `filter` of axes[1] must be 0, as `dimensions` is 1",
                 [](Problem& p) { p.dimensions = 1; });
  expect_invalid("`strides[4]` of w must be 0, as `dimensions` is 2",
                 [](Problem& p) { p.w.strides[4] = 1; });
  expect_invalid("batch is -1, but must be at least 0", [](Problem& p) { p.batch = -1; });
  expect_invalid("groups is 0, but must be at least 1", [](Problem& p) { p.groups = 0; });
  expect_invalid("in_channels is -6, but must be at least 0",
                 [](Problem& p) { p.in_channels = -6; });
  expect_invalid("in_channels is 6, which 4 groups do not divide",
                 [](Problem& p) { p.groups = 4; });
  expect_invalid("out_channels is 4, which 3 groups do not divide",
                 [](Problem& p) { p.groups = 3; });
  expect_invalid("the input along the height is 0, but must be at least 1",
                 [](Problem& p) { p.axes[0].input = 0; });
  expect_invalid("the filter along the width is 0, but must be at least 1",
                 [](Problem& p) { p.axes[1].filter = 0; });
  expect_invalid("the stride along the height is 0, but must be at least 1",
                 [](Problem& p) { p.axes[0].stride = 0; });
  expect_invalid("the dilation along the width is -1, but must be at least 1",
                 [](Problem& p) { p.axes[1].dilation = -1; });
  expect_invalid("the padding before along the width is -1, but must be at least 0",
                 [](Problem& p) { p.axes[1].padding_before = -1; });
  expect_invalid("the padding after along the height is -2, but must be at least 0",
                 [](Problem& p) { p.axes[0].padding_after = -2; });
  expect_invalid(
      "along the depth, a filter of 3 with a dilation of 5 is wider than the padded input of 10",
      [](Problem& p) {
        p.dimensions = 3;
        p.axes[2] = {1, 1};
        p.axes[0].dilation = 5;
      });
}

TEST(Convolutions, ThatKernelsCannotCountAreRefusedNamingTheDimension) {
  expect_unsupported(
      "the input along the width is 9223372036854775807, and kernels count to 4294901760",
      [](Problem& p) { p.axes[1].input = std::numeric_limits<std::int64_t>::max(); });
  expect_unsupported(
      "the padded input along the height is 4294967304, and kernels count to 4294901760",
      [](Problem& p) { p.axes[0].padding_before = p.axes[0].padding_after = 1LL << 31; });
  expect_unsupported(
      "the batch times the output's positions is 4294967296, and kernels count to 4294901760",
      [](Problem& p) { p.batch = 1 << 26; });
  expect_unsupported(
      "in_channels / groups times the filter's taps is 4831838208, and kernels count to 4294901760",
      [](Problem& p) { p.in_channels = 1 << 29; });
}

// An overflow would not be a constant.
static_assert(ConvAxis{std::numeric_limits<std::int64_t>::min(), 1}.output() == 0);
static_assert(ConvAxis{4294901760, 1}.output() == 4294901760);
static_assert(ConvAxis{4294901760, 1, 1, 1, 1}.output() == 0);

TEST(Convolutions, OfOtherTypesAreRefused) {
  expect_invalid("the type of x is not set", [](Problem& p) { p.x.type = none; });
  expect_unsupported("`direction` is 3, which is no andesite_conv_direction of this version",
                     [](Problem& p) { p.direction = static_cast<ConvDirection>(3); });  // NOLINT
  const std::string rule = ", but they must both be f32, f16 or bf16, or forward also i8";
  expect_unsupported("x is bf16 and w is f16" + rule, [](Problem& p) { p.w.type = f16; });
  expect_unsupported("x is f64 and w is f64" + rule, [](Problem& p) { p.x.type = p.w.type = f64; });
  expect_unsupported("y is i8 and w is i8" + rule, [](Problem& p) {
    p.direction = backward_data;
    p.y.type = p.w.type = i8;
  });
  expect_unsupported(
      "y is i32, but the product of bf16 must be stored as f32, f16, bf16 or an fp8 type",
      [](Problem& p) { p.y.type = i32; });
}

TEST(Convolutions, WithStridesOrAnEpilogueThatCannotBeAreRefused) {
  expect_invalid(
      "y (2 x 4 x 8 x 8 bf16, with strides 0, 1, 32, 4) overlaps itself: two of its elements have "
      "one address",
      [](Problem& p) { p.y.strides[0] = 0; });
  expect_invalid(
      "x (2 x 6 x 8 x 8 bf16, with strides -9223372036854775808, 1, 48, 6) spans more than any "
      "address space",
      [](Problem& p) { p.x.strides[0] = std::numeric_limits<std::int64_t>::min(); });
  expect_invalid("`strides[4]` of the tensor of epilogue[1] must be 0, as `dimensions` is 2",
                 [](Problem& p) { p.epilogue[1] = conv_epilogue::add({f32, {0, 0, 0, 0, 1}}); });
  expect_invalid("`tensor` of epilogue[2] must be 0, as its kind is relu", [](Problem& p) {
    p.epilogue[2] = {EpilogueKind::relu, 0, 0, 0, {none, {0, 0, 1}}};
  });
  expect_invalid("epilogue[0] clamps between low = 1 and high = 0, which is less",
                 [](Problem& p) { p.epilogue[0] = conv_epilogue::clamp(1, 0); });
  expect_unsupported(
      "the tensor of epilogue[0] is i32, but with a result of bf16 it must be f32, f16 or bf16",
      [](Problem& p) { p.epilogue[0] = conv_epilogue::add(conv_epilogue::per_channel(i32)); });
}

// gemm_banks_test.cpp shows that the code of these kernels does as their names say.
TEST(Convolutions, OfTheBenchmarksGetMatrixInstructionsAndWideLoads) {
  namespace conv = detail::conv;
  using enum detail::MatrixKind;
  for (const auto& [target, kind] : {std::pair{"gfx942", mfma},
                                     {"gfx950", mfma},
                                     {"gfx1201", wmma},
                                     {"gfx1250", wmma},
                                     {"sm_90a", wgmma}}) {
    for (const ConvProblem& problem : benchmark_convolutions()) {
      const std::string name = chosen_kernel(explain_conv(problem, {}, target).value());
      SCOPED_TRACE(target + (": " + name + " for " + detail::reference::describe(problem)));
      const conv::Algorithm algorithm = detail::parse_name<conv::Spec>(name).algorithm;
      EXPECT_EQ(algorithm.instruction.kind, kind);
      EXPECT_EQ(algorithm.a, conv::Transfer::chunks);
      EXPECT_EQ(algorithm.b, conv::Transfer::chunks);
    }
  }
}

}  // namespace
}  // namespace andesite::conformance
