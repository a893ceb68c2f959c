// What the packs hold, for every processor of the table, and which of it the estimates prefer.
#include <algorithm>
#include <map>
#include <optional>
#include <tuple>

#include "support.hpp"

namespace andesite::detail::gemm {
namespace {

using enum DataType;
using enum Layout;
using test::cheapest;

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

TEST(Instances, ServeEveryLayoutOf16BitsWithWideLoadsAndMatrixInstructions) {
  for (const Processor& processor : processors) {
    SCOPED_TRACE(processor.name);
    for (const DataType type : {f16, bf16}) {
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

std::vector<Signature> every_pair_of_types() {
  std::vector<Signature> pairs{{f16, f16}, {bf16, bf16}, {f32, f32},
                               {f64, f64}, {i8, i8},     {i32, i32}};
  constexpr std::array fp8{f8_e4m3, f8_e5m2, f8_e4m3_fnuz, f8_e5m2_fnuz};
  for (const DataType a : fp8) {
    for (const DataType b : fp8) pairs.push_back({a, b});
  }
  return pairs;
}

Problem summed_problem(const Signature& signature, std::int64_t m, std::int64_t n, std::int64_t k) {
  Problem problem = test::dense_problem(signature, m, n, k);
  problem.c.type = sum_type_of(signature.a);
  return problem;
}

TEST(Instances, ServeEveryPairOfTypesWithAnyOperands) {
  for (const Processor& processor : processors) {
    for (const Signature& types : every_pair_of_types()) {
      const Spec spec = cheapest(summed_problem(types, 95, 97, 99), {&processor, 80});
      EXPECT_TRUE(Operation::accepts_any_operands(spec)) << processor.name << " " << name_of(spec);
      EXPECT_EQ(spec.signature.precision, Precision::full);
    }
  }
}

TEST(Instances, MultiplyEachTypeByTheTargetsOwnInstruction) {
  const auto mfma = [](int k) { return MatrixInstruction{MatrixKind::mfma, 16, 16, k}; };
  const auto wmma = [](int k) { return MatrixInstruction{MatrixKind::wmma, 16, 16, k}; };
  const auto mma = [](int k) { return MatrixInstruction{MatrixKind::mma, 16, 16, k}; };
  const std::vector<std::tuple<std::string_view, Signature, MatrixInstruction>> cases{
      {"gfx90a", {f64, f64}, mfma(4)},
      {"gfx90a", {i8, i8}, mfma(16)},
      {"gfx942", {f32, f32}, mfma(4)},
      {"gfx942", {i8, i8}, mfma(32)},
      {"gfx942", {f8_e5m2_fnuz, f8_e4m3_fnuz}, mfma(32)},
      {"gfx950", {i8, i8}, mfma(64)},
      {"gfx950", {f8_e4m3, f8_e5m2}, mfma(128)},
      {"gfx1100", {i8, i8}, wmma(16)},
      {"gfx1201", {f8_e5m2, f8_e5m2}, wmma(16)},
      {"gfx1250", {f32, f32}, wmma(4)},
      {"gfx1250", {i8, i8}, wmma(64)},
      {"gfx1250", {f8_e4m3, f8_e4m3}, wmma(128)},
      {"sm_90a", {f64, f64}, mma(16)},
      {"sm_90a", {i8, i8}, mma(32)}};
  for (const auto& [target, signature, instruction] : cases) {
    const Spec spec = cheapest(summed_problem(signature, 4096, 4096, 4096),
                               {find_processor(target), 80}, Loop::portable);
    EXPECT_TRUE(spec.signature == signature && spec.algorithm.instruction == instruction)
        << target << " " << name_of(spec);
  }
}

TEST(Instances, ServeEveryLayoutOfF32AndF64WithWideLoads) {
  for (const Processor& processor : processors) {
    for (const DataType type : {f32, f64}) {
      for (const Layout a : {k_major, mn_major}) {
        for (const Layout b : {k_major, mn_major}) {
          const Signature signature{type, type, a, b};
          const Spec spec = cheapest(summed_problem(signature, 4096, 4096, 4096), {&processor, 80});
          EXPECT_TRUE(spec.signature == signature) << processor.name << " " << name_of(spec);
        }
      }
    }
  }
}

TEST(Instances, ReduceThePrecisionOfF32OnlyWhereAllowed) {
  for (const Processor& processor : processors) {
    Problem problem = summed_problem({f32, f32}, 4096, 4096, 4096);
    problem.flags.allow_tf32 = true;
    EXPECT_EQ(cheapest(problem, {&processor, 80}).signature.precision == Precision::reduced,
              processor.name == "gfx942" || processor.name == "sm_90a")
        << processor.name;
  }
}

TEST(Instances, FitDecodeAndNarrowShapes) {
  for (const std::string_view target : {"gfx942", "gfx950", "gfx1201", "gfx1250"}) {
    const Machine machine{find_processor(target), 80};
    const DataType fp8 = machine.processor->fp8 == Fp8Encoding::fnuz ? f8_e4m3_fnuz : f8_e4m3;
    for (const DataType type : {f16, bf16, fp8}) {
      for (const std::int64_t m : {1, 16}) {
        const Spec decode = cheapest(summed_problem({type, type}, m, 16384, 4096), machine);
        EXPECT_EQ(decode.algorithm.tile.m, 16) << target << " " << name_of(decode);
      }
      const Spec narrow = cheapest(summed_problem({type, type}, 65536, 72, 4096), machine);
      EXPECT_EQ(narrow.algorithm.tile.n, 80) << target << " " << name_of(narrow);
    }
  }
}

// A batch-invariant plan may choose only among kernels that do.
TEST(Instances, OfOneTypeSumInOneOrder) {
  for (const Processor& processor : processors) {
    std::map<std::pair<DataType, Precision>, Algorithm> firsts;
    for (const auto& [signature, algorithm] : Operation::instances(processor)) {
      if (algorithm.loop != Loop::portable) continue;
      const Algorithm& first =
          firsts.try_emplace({signature.a, signature.precision}, algorithm).first->second;
      EXPECT_TRUE(algorithm.tile.k == first.tile.k && algorithm.instruction == first.instruction)
          << processor.name << " " << name_of(Spec{signature, algorithm});
    }
  }
}

// test_budgets.py holds both to their instruction counts.
TEST(Instances, OnGfx942TheLeanestLoopsTakeLargeProblems) {
  const Signature signature{bf16, bf16};
  for (const auto& [compute_units, leanest] :
       {std::pair{80, "tile-256x256x64"}, std::pair{304, "tile-224x256x64"}}) {
    const Machine machine{find_processor("gfx942"), compute_units};
    const Spec spec = cheapest(test::dense_problem(signature, 4096, 4096, 4096), machine);
    EXPECT_PRED2(test::contains, name_of(spec), leanest);

    // Without a split, only small tiles give a small problem to many compute units.
    Problem small = test::dense_problem(signature, 256, 256, 4096);
    small.split = {Split::Kind::none};
    const Tile tile = cheapest(small, machine).algorithm.tile;
    EXPECT_LE(tile.m * tile.n, 64 * 64);
  }
}

TEST(Instances, OnHopperTheBestPortableKernelForLargeProblemsHasThreeStages) {
  const Machine machine{find_processor("sm_90a"), 132};
  const Problem problem = test::dense_problem({bf16, bf16}, 4096, 4096, 4096);
  EXPECT_PRED2(test::contains, name_of(cheapest(problem, machine, Loop::portable)),
               "tile-128x128x64.waves-2x2.op-mma_16x16x16.stages-3");
}

}  // namespace
}  // namespace andesite::detail::gemm
