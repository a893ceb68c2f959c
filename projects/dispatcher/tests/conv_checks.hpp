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
#include "andesite/conv/product_spec.hpp"
#include "andesite/reference/conv_trial.hpp"
#include "trial_checks.hpp"

namespace andesite::conformance {

namespace conv = detail::conv;
using detail::reference::ConvTrial;
using detail::reference::ConvTrialOptions;
using enum ConvDirection;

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

// ---- Checks ----

// Those of the pack, for the problem's direction and type.
std::vector<conv::Spec> kernels_for(const ConvProblem& problem);

void expect_right(ConvTrial& trial, const Result<ConvPlan>& plan, const PlanOptions& options = {});
void expect_right(const ConvProblem& problem, const PlanOptions& plan = {},
                  const ConvTrialOptions& options = {.values = Values::integers});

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

}  // namespace andesite::conformance
