// What the conformance tests of convolution and attention share.
#pragma once

#include <gtest/gtest.h>

#include <cstdint>
#include <functional>
#include <string>
#include <vector>

#include "andesite/andesite.hpp"
#include "andesite/reference/fault.hpp"
#include "andesite/reference/gemm_trial.hpp"
#include "andesite/reference/mirrored_tensor.hpp"
#include "andesite/runtime/gpu_test.hpp"
#include "andesite/spec/text.hpp"

namespace andesite::conformance {

using detail::reference::Coordinates;
using detail::reference::MirroredTensor;
using detail::reference::Values;
using enum DataType;

inline const detail::Processor& processor() { return *detail::gpu_test::target().processor; }

// Simulated ones get smaller problems, and fewer.
inline bool is_on_hardware() { return !device_info(current_device().value())->simulated; }

inline void fill(MirroredTensor& tensor,
                 const std::function<double(const Coordinates&)>& value_at) {
  tensor.for_each_index([&](const Coordinates& index) { tensor.set(index, value_at(index)); });
}

inline std::vector<std::uint64_t> bits_of(const MirroredTensor& tensor) {
  std::vector<std::uint64_t> bits;
  tensor.for_each_index([&](const Coordinates& index) { bits.push_back(tensor.bits(index)); });
  return bits;
}

// Those of the pack, for the problem's types.
template <class Operation>
std::vector<typename Operation::Spec> kernels_of(const typename Operation::Problem& problem) {
  static const auto all = Operation::instances(processor());
  auto specs = all;
  std::erase_if(specs, [&](const auto& spec) { return !Operation::takes_types(spec, problem); });
  return specs;
}

// `options`, with that kernel, which the pack must hold.
PlanOptions forcing(const auto& spec, PlanOptions options = {}) {
  options.kernel = detail::name_of(spec);
  options.no_compile = true;
  return options;
}

// For a plan that was forced. Any other failure is a fault.
inline bool is_refusal(const Status& status) {
  return status.message().find(" refuses the problem: ") != std::string::npos;
}

// A refusal is a failure too. It does not throw, so a test goes on to its next problem.
template <class Plan>
void expect_run(auto& trial, const Result<Plan>& plan, const PlanOptions& options,
                const std::string& problem) {
  detail::reference::Fault fault;
  try {
    const Buffer workspace = Buffer::allocate(plan->workspace_size()).value();
    fault = trial.run(plan.value(), workspace.as_workspace());
    if (options.kernel && !plan->kernel_name().empty()) {
      EXPECT_EQ(plan->kernel_name(), *options.kernel);
    }
  } catch (const StatusError& error) {
    fault = error.what();
  }
  if (!fault) return;
  ADD_FAILURE() << *fault << "\n  for " << problem << "\n  by "
                << (plan ? plan->kernel_name() : "no plan");
}

// A case runs on the kernel that a plan selects, or on each one of the pack that takes it.
enum class Route : std::uint8_t { selected, forced };

inline std::string route_name(const ::testing::TestParamInfo<Route>& info) {
  return info.param == Route::selected ? "selected" : "forced";
}

}  // namespace andesite::conformance

// NOLINTBEGIN(bugprone-macro-parentheses): a class name takes none
#define ANDESITE_ROUTED_SUITE(Suite)  \
  class Suite : public RoutedTest {}; \
  INSTANTIATE_TEST_SUITE_P(, Suite, ::testing::Values(Route::selected, Route::forced), route_name)
// NOLINTEND(bugprone-macro-parentheses)
