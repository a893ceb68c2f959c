// What only a persistent kernel can get wrong: the state that it carries from one tile to the next.
#include <gtest/gtest.h>

#include "andesite/gemm/operation.hpp"
#include "andesite/reference/gemm_trial.hpp"

namespace andesite::detail::gemm {
namespace {

std::vector<std::string> hopper_kernels() {
  std::vector<std::string> names;
  for (const Spec& spec : Operation::instances(*find_processor("sm_90a"))) {
    if (spec.algorithm.loop == Loop::hopper) names.push_back(detail::name_of(spec));
  }
  return names;
}

// Lines are padded to the next multiple of 8 elements.
Matrix lay_out(DataType type, bool row_major, std::int64_t rows, std::int64_t columns) {
  const std::int64_t pitch = ceil_div(row_major ? columns : rows, 8) * 8;
  return row_major ? Matrix{type, pitch, 1, pitch * rows} : Matrix{type, 1, pitch, pitch * columns};
}

class HopperKernel : public ::testing::TestWithParam<std::string> {
 protected:
  // A batch of one-tile products, so long that every workgroup gets at least three.
  void expect_right(std::int64_t m, std::int64_t n, int steps, DataType output) const {
    const auto& [signature, algorithm] = spec_;
    const std::int64_t k = steps * algorithm.tile.k - 5;
    const int units = device_info(current_device().value())->compute_units;
    const GemmProblem problem = reference::to_public(
        {.m = m,
         .n = n,
         .k = k,
         .batch = 3 * units / algorithm.cluster.size() + 1,
         .a = lay_out(signature.a, signature.a_layout == Layout::k_major, m, k),
         .b = broadcast(lay_out(signature.b, signature.b_layout == Layout::mn_major, k, n)),
         .c = lay_out(output, true, m, n)});
    reference::GemmTrial trial(problem, {.values = reference::Values::integers});
    EXPECT_EQ(trial.run(GemmPlan::create(problem, {.kernel = GetParam()}).value()), std::nullopt)
        << reference::describe(problem);
  }

  [[nodiscard]] Tile tile() const { return spec_.algorithm.tile; }

 private:
  static Matrix broadcast(Matrix matrix) {
    matrix.batch_stride = 0;
    return matrix;
  }

  Spec spec_ = parse_name<Spec>(GetParam());
};

INSTANTIATE_TEST_SUITE_P(, HopperKernel, ::testing::ValuesIn(hopper_kernels()),
                         [](const auto& each) {
                           return detail::symbol_of(parse_name<Spec>(each.param));
                         });

// A held panel leaves in each step but the first, and there are at most four.
TEST_P(HopperKernel, SendsHeldResultsHoweverFewStepsTheNextTileHas) {
  for (const int steps : {1, 3, 5}) expect_right(19, tile().n, steps, DataType::bf16);
}

TEST_P(HopperKernel, AlternatesBetweenTmaAndLanesWhenRowsHaveAnOddEnd) {
  expect_right(19, tile().n - 3, 1, DataType::f16);
  expect_right(19, tile().n - 3, 1, DataType::f32);
}

TEST_P(HopperKernel, KeepsEveryWarpsPanelsApart) {
  expect_right(tile().m + 1, 72, 2, DataType::bf16);
}

}  // namespace
}  // namespace andesite::detail::gemm
