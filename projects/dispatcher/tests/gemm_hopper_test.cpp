// What only the Hopper loop can get wrong: the state that it carries from one tile to the next, its
// boxes, and its epilogue in registers.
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
    expect_right_once(problem);
  }

  void expect_right_once(const GemmProblem& problem, int split_k = 1) const {
    conformance::expect_right({.kernel = GetParam(), .split_k = split_k}, problem,
                              {.values = Values::integers});
  }

  [[nodiscard]] GemmProblem problem_of(const Shape& shape, DataType output) const {
    return make_problem(shape, spec_, output);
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

// In a pair, each workgroup fetches half of a shared tile.
TEST_P(HopperKernel, FetchesShortBoxesOnEitherSideOfEachShare) {
  for (const int past : {-8, 0, 8}) {
    for (const int halves : {1, 2, 3}) {
      const Shape shape{tile().m * halves / 2 + past, tile().n * halves / 2 + past, 3 * tile().k};
      expect_right_once(problem_of(shape, f32), past == 0 ? 1 : 2);
    }
  }
}

// Where a tile is not whole panels wide, its last panel overlaps the one before it.
TEST_P(HopperKernel, AddsTheBiasOnceToEachColumnOfItsLastTile) {
  for (const DataType output : {bf16, f16}) {
    for (const int missing : {0, 8, tile().n - 8}) {
      const GemmProblem problem =
          problem_of({tile().m + 1, 2 * tile().n - missing, tile().k}, output);
      expect_right_once(with_epilogue(problem, {epilogue::add(column_bias(problem))}));
    }
  }
}

TEST_P(HopperKernel, OperatesOnEveryColumnInItsRegisters) {
  for (const DataType output : {bf16, f32}) {
    const GemmProblem problem = problem_of({tile().m + 1, 2 * tile().n + 8, tile().k}, output);
    expect_right_once(with_epilogue(
        problem,
        {epilogue::scale(0.5), epilogue::add(column_bias(problem), -2), epilogue::clamp(-20, 35)}));
  }
}

}  // namespace
}  // namespace andesite::conformance
