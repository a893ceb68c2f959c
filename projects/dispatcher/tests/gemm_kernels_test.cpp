// Every kernel in the pack, by name, whether or not selection would choose it.
#include <set>

#include "andesite/gemm/operation.hpp"
#include "andesite/runtime/gpu_test.hpp"
#include "gemm_checks.hpp"

namespace andesite::conformance {
namespace {

namespace gemm = detail::gemm;
using gemm::Operation;

std::vector<std::string> kernel_names() {
  std::vector<std::string> names;
  for (const auto& kernel : manifest().kernels) names.push_back(kernel.name);
  return names;
}

TEST(Pack, HoldsExactlyTheGemmInstancesOfItsTarget) {
  EXPECT_EQ(manifest().target, detail::gpu_test::target());
  std::multiset<std::string> instances;
  for (const gemm::Spec& spec : Operation::instances(*manifest().target.processor)) {
    instances.insert(detail::name_of(spec));
  }
  const std::vector<std::string> names = kernel_names();
  ASSERT_FALSE(names.empty());
  EXPECT_EQ(std::multiset(names.begin(), names.end()), instances);
}

class EveryKernel : public ::testing::TestWithParam<std::string> {
 protected:
  // A group may start at any row, which wide loads along M cannot follow.
  [[nodiscard]] bool may_refuse_groups() const {
    return spec_.signature.a_layout == gemm::Layout::mn_major;
  }

  gemm::Spec spec_ = detail::parse_name<gemm::Spec>(GetParam());
  detail::Tile tile_ = spec_.algorithm.tile;
  DataType sum_type_ = sum_type_of(input_of(spec_));
  PlanOptions whole_{.kernel = GetParam(), .split_k = 1};
};

INSTANTIATE_TEST_SUITE_P(, EveryKernel, ::testing::ValuesIn(kernel_names()), [](const auto& each) {
  return detail::symbol_of(detail::parse_name<gemm::Spec>(each.param));
});

// With the kind of data that `andesite verify` does not give each probe.
TEST_P(EveryKernel, IsRightOnItsProbes) {
  const std::vector<gemm::Problem> probes = Operation::probes(spec_);
  ASSERT_GE(probes.size(), may_refuse_groups() ? 3U : 4U);
  int turn = 0;
  for (const gemm::Problem& probe : probes) {
    const GemmProblem problem = detail::reference::to_public(probe);
    const PlanOptions options = detail::reference::options_for(probe, GetParam());
    const GemmPlan plan = GemmPlan::create(problem, options).value();
    EXPECT_EQ(plan.workspace_size() != 0, options.split_k > 1);
    EXPECT_EQ(detail::reference::run_probe(plan, problem, ++turn).value_or(""), "")
        << detail::reference::describe(problem, options);
  }
}

// Each number of steps ends the pipeline in another state. The probes are the kernel's own idea of
// its edges; these shapes are not.
TEST_P(EveryKernel, IsRightJustShortOfItsTileAtEveryDepthOfItsPipeline) {
  const std::vector<DataType> outputs = outputs_of(input_of(spec_));
  for (int steps = 1; steps <= spec_.algorithm.stages + 1; ++steps) {
    const Shape shape{tile_.m - 1, tile_.n - 1, steps * tile_.k - 1};
    expect_right(whole_, make_problem(shape, spec_, outputs[(steps - 1) % outputs.size()]),
                 {.values = sum_type_ == i32 ? Values::integers : Values::reals});
  }
}

// TMA cannot describe an empty matrix, so the Hopper loop leaves K = 0 to the portable one.
TEST_P(EveryKernel, RunsItsEpilogueOnTheShortestKAndStoresBytes) {
  const int k = spec_.algorithm.loop == gemm::Loop::hopper ? 1 : 0;
  const GemmProblem problem = make_problem({5, 19, k}, spec_, sum_type_ == f64 ? f64 : f8_e4m3);
  expect_right(whole_, with_epilogue(problem, {epilogue::add(full_tensor(problem), 3)}), {});
}

// The second group starts within a tile of the first, and goes on past a tile of its own.
TEST_P(EveryKernel, IsRightOnGroupsThatStraddleItsTile) {
  const GemmProblem problem =
      with_grouped_rows(make_problem({tile_.m + 8, 9, tile_.k + 1, 2}, spec_, sum_type_));
  if (const auto refusal = Operation::supports(spec_, detail::reference::to_internal(problem))) {
    EXPECT_TRUE(may_refuse_groups()) << *refusal;
    return;
  }
  expect_right(whole_, problem, {.values = Values::integers, .group_ends = {3, tile_.m + 5}});
}

TEST_P(EveryKernel, IsRightOnAnArrayOrRefusesIt) {
  const std::vector problems{make_problem({3, 17, tile_.k + 1}, spec_, sum_type_),
                             make_problem({18, 2, 2 * tile_.k + 130}, spec_, sum_type_)};
  const PlanOptions plan{.kernel = GetParam()};
  if (spec_.algorithm.loop == gemm::Loop::hopper) {
    EXPECT_EQ(GemmArrayPlan::create(problems, plan).status().code(), ANDESITE_ERROR_UNSUPPORTED);
  } else {
    expect_right(plan, problems, {.values = Values::integers});
  }
}

}  // namespace
}  // namespace andesite::conformance
