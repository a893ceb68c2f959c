// What the parts of the convolution's conformance test share. All GPU work uses the public
// interface.
#pragma once

#include <gtest/gtest.h>

#include <cstdint>
#include <functional>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "andesite/andesite.hpp"
#include "andesite/conv/spec.hpp"
#include "andesite/reference/conv_trial.hpp"

namespace andesite::conformance {

namespace conv = detail::conv;
using detail::reference::ConvTrial;
using detail::reference::ConvTrialOptions;
using detail::reference::Coordinates;
using detail::reference::MirroredTensor;
using detail::reference::Values;
using enum ConvDirection;
using enum DataType;

// ---- Problems ----

enum class Order : std::uint8_t {
  channels_last,
  channels_first,
  sliced,    // channels last, with gaps after every index that keep 16 bytes' alignment
  ragged,    // channels first, with odd gaps
  mirrored,  // sliced, and backwards along all but the channels
  reversed,  // channels first, and backwards along everything
};

ConvTensor lay_out(Order order, DataType type, const ConvShape& shape);

// A convolution in several directions and types.
struct Case {
  std::vector<ConvAxis> axes{};
  std::int64_t batch = 1;
  std::int64_t groups = 1;
  std::int64_t inputs = 3;  // channels of a group, as are the next
  std::int64_t outputs = 5;
  Order input_order = Order::channels_last;
  Order result_order = Order::channels_last;
  DataType result = none;  // none is the type of the sums, which hides least
  // How many it has of a bias, a residual in another order, and a ReLU.
  int epilogue_ops = 0;
  std::function<void(ConvProblem&)> change_problem{};
  std::function<void(ConvTrial&)> change_inputs{};
  ConvTrialOptions trial{.values = Values::integers};
  PlanOptions plan{};
  std::vector<ConvDirection> directions{forward, backward_data, backward_weight};
  std::vector<DataType> types{f16, bf16, f32, i8};  // i8 is only tried forward
  std::optional<conv::Loop> loop{};                 // if set, its kernels alone, on either route
};

inline std::vector<ConvAxis> square(const ConvAxis& axis) { return {axis, axis}; }

ConvProblem make_problem(const Case& given, ConvDirection direction, DataType type);

ConvShape result_shape(const ConvProblem& problem);
// Of the result's shape, and of a type that the epilogue takes.
ConvTensor bias_for(const ConvProblem& problem);
ConvTensor tensor_for(const ConvProblem& problem, Order order);

// The fewest channels in a group that every kernel of the target takes.
std::int64_t wide_channels();
// Simulated ones get smaller problems, and fewer.
bool is_on_hardware();

// ---- Checks ----

// Those of the pack, for the problem's direction and type.
std::vector<conv::Spec> kernels_for(const ConvProblem& problem);
// `options`, with that kernel, which the pack must hold.
PlanOptions forcing(const conv::Spec& spec, PlanOptions options = {});

std::vector<std::uint64_t> bits_of(const MirroredTensor& tensor);

// A refusal is a failure too. Neither throws, so a test goes on to its next problem.
void expect_right(ConvTrial& trial, const Result<ConvPlan>& plan, const PlanOptions& options = {});
void expect_right(const ConvProblem& problem, const PlanOptions& plan = {},
                  const ConvTrialOptions& options = {.values = Values::integers});

// A case runs on the kernel that a plan selects, or on each one of the pack that takes it.
enum class Route : std::uint8_t { selected, forced };

class RoutedTest : public ::testing::TestWithParam<Route> {
 protected:
  void expect_right(const Case& given);
  // With channels that only the slow kernels take, and then with those for the fast ones. On the
  // forced route, no kernel may have refused both.
  void expect_right_on_any_channels(Case given);
  // The options of each plan that the route has for the problem. There is at least one.
  std::vector<PlanOptions> plans_for(const Case& given, const ConvProblem& problem);

 private:
  std::set<std::string> offered_;
  std::set<std::string> taken_;
};

inline std::string route_name(const ::testing::TestParamInfo<Route>& info) {
  return info.param == Route::selected ? "selected" : "forced";
}

}  // namespace andesite::conformance

// NOLINTBEGIN(bugprone-macro-parentheses): a class name takes none
#define ANDESITE_ROUTED_SUITE(Suite)  \
  class Suite : public RoutedTest {}; \
  INSTANTIATE_TEST_SUITE_P(, Suite, ::testing::Values(Route::selected, Route::forced), route_name)
// NOLINTEND(bugprone-macro-parentheses)
