// What the packs hold, for every processor of the table, and which of it the estimates prefer.
#include <algorithm>
#include <optional>

#include "support.hpp"

namespace andesite::detail::gemm {
namespace {

using enum Layout;

Spec cheapest(const Problem& problem, const Machine& machine, std::optional<Loop> loop = {}) {
  std::vector<Spec> specs = Operation::instances(*machine.processor);
  std::erase_if(specs, [&](const Spec& spec) { return Operation::supports(spec, problem); });
  if (loop) std::erase_if(specs, [&](const Spec& spec) { return spec.algorithm.loop != *loop; });
  if (specs.empty()) throw std::runtime_error("no kernel supports the problem");
  return std::ranges::min(
      specs, {}, [&](const Spec& spec) { return Operation::estimate(spec, problem, machine); });
}

TEST(Instances, PassTheirChecksAndSupportTheirProbes) {
  for (const Processor& processor : processors) {
    for (const Spec& spec : Operation::instances(processor)) {
      SCOPED_TRACE(std::string(processor.name) + " " + name_of(spec));
      EXPECT_EQ(spelling(Operation::check(spec, processor)), "none");
      for (const Problem& probe : Operation::probes(spec)) {
        EXPECT_NO_THROW(Operation::validate(probe));
        EXPECT_EQ(Operation::supports(spec, probe).value_or(""), "");
      }
    }
  }
}

TEST(Instances, ServeEveryTypeAndLayoutWithWideLoadsAndMatrixInstructions) {
  for (const Processor& processor : processors) {
    SCOPED_TRACE(processor.name);
    for (const DataType type : {DataType::f16, DataType::bf16}) {
      for (const auto& [a, b] : {std::pair{k_major, k_major}, std::pair{k_major, mn_major},
                                 std::pair{mn_major, k_major}, std::pair{mn_major, mn_major}}) {
        const Signature signature{type, type, a, b};
        const Spec spec =
            cheapest(test::dense_problem(signature, 4096, 4096, 4096), {&processor, 80});
        EXPECT_TRUE(spec.signature == signature) << name_of(spec);
        EXPECT_EQ(spec.algorithm.instruction.kind == MatrixKind::fma,
                  processor.matrix_layout == MatrixLayout::none);

        const Spec odd = cheapest(test::dense_problem(signature, 95, 97, 99), {&processor, 80});
        EXPECT_TRUE(Operation::accepts_any_operands(odd)) << name_of(odd);
      }
    }
  }
}

// test_budgets.py holds this very spec to its instruction count.
TEST(Instances, OnGfx942TheLeanestLoopTakesLargeProblems) {
  const Signature signature{DataType::bf16, DataType::bf16};
  for (const int compute_units : {80, 304}) {
    const Machine machine{find_processor("gfx942"), compute_units};
    const Spec spec = cheapest(test::dense_problem(signature, 4096, 4096, 4096), machine);
    EXPECT_PRED2(test::contains, name_of(spec), "tile-224x256x64.waves-2x2.op-mfma_16x16x16");
    const Tile tile =
        cheapest(test::dense_problem(signature, 256, 256, 4096), machine).algorithm.tile;
    EXPECT_LE(tile.m * tile.n, 128 * 80);
  }
}

TEST(Instances, OnHopperTheBestPortableKernelForLargeProblemsHasThreeStages) {
  const Machine machine{find_processor("sm_90a"), 132};
  const Problem problem = test::dense_problem({DataType::bf16, DataType::bf16}, 4096, 4096, 4096);
  EXPECT_PRED2(test::contains, name_of(cheapest(problem, machine, Loop::portable)),
               "tile-128x128x64.waves-2x2.op-mma_16x16x16.stages-3");
}

}  // namespace
}  // namespace andesite::detail::gemm
