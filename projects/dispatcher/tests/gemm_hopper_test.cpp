// What only a persistent kernel can get wrong: the state that it carries from one tile to the next.
#include "andesite/gemm/operation.hpp"
#include "gemm_checks.hpp"

namespace andesite::conformance {
namespace {

using detail::gemm::Loop;
using detail::gemm::Operation;
using detail::gemm::Spec;

std::vector<std::string> hopper_kernels() {
  std::vector<std::string> names;
  for (const Spec& spec : Operation::instances(*detail::find_processor("sm_90a"))) {
    if (spec.algorithm.loop == Loop::hopper) names.push_back(detail::name_of(spec));
  }
  return names;
}

class HopperKernel : public ::testing::TestWithParam<std::string> {
 protected:
  // A batch of one-tile products, so long that every workgroup gets at least three.
  void expect_right(std::int64_t m, std::int64_t n, int steps, DataType output) const {
    const int units = device_info(current_device().value())->compute_units;
    GemmProblem problem =
        make_problem({m, n, steps * tile().k - 5, 3 * units / spec_.algorithm.cluster.size() + 1},
                     spec_, output);
    problem.b.batch_stride = 0;
    conformance::expect_right({.kernel = GetParam(), .split_k = 1}, problem,
                              {.values = Values::integers});
  }

  [[nodiscard]] detail::Tile tile() const { return spec_.algorithm.tile; }

 private:
  Spec spec_ = detail::parse_name<Spec>(GetParam());
};

INSTANTIATE_TEST_SUITE_P(, HopperKernel, ::testing::ValuesIn(hopper_kernels()),
                         [](const auto& each) {
                           return detail::symbol_of(detail::parse_name<Spec>(each.param));
                         });

// A held panel leaves in each step but the first, and there are at most four.
TEST_P(HopperKernel, SendsHeldResultsHoweverFewStepsTheNextTileHas) {
  for (const int steps : {1, 3, 5}) expect_right(19, tile().n, steps, bf16);
}

TEST_P(HopperKernel, AlternatesBetweenTmaAndLanesWhenRowsHaveAnOddEnd) {
  expect_right(19, tile().n - 3, 1, f16);
  expect_right(19, tile().n - 3, 1, f32);
}

TEST_P(HopperKernel, KeepsEveryWarpsPanelsApart) { expect_right(tile().m + 1, 72, 2, bf16); }

}  // namespace
}  // namespace andesite::conformance
