// Which GEMMs are repacked and split, and within what workspace, with the kernels that each target
// ships.
#include "routing.hpp"

#include <gtest/gtest.h>

#include "andesite/gemm/operation.hpp"
#include "andesite/gemm/repack/operation.hpp"

namespace andesite::detail::dispatch {
namespace {

using gemm::Operation;
using gemm::Problem;

Problem along_k(std::int64_t m, std::int64_t n, std::int64_t k, std::int64_t batch = 1) {
  constexpr DataType type = DataType::bf16;
  return {m, n, k, batch, {type, k, 1, m * k}, {type, 1, k, n * k}, {type, n, 1, m * n}};
}

runtime::Manifest pack_for(const char* target) {
  runtime::Manifest manifest{.target = parse_target_id(target)};
  for (const gemm::Spec& spec : Operation::instances(*manifest.target.processor)) {
    manifest.kernels.push_back({name_of(spec)});
  }
  for (const auto& spec : gemm::repack::Operation::instances(*manifest.target.processor)) {
    manifest.kernels.push_back({name_of(spec)});
  }
  return manifest;
}

std::string refusal_of(auto action) {
  try {
    static_cast<void>(action());
  } catch (const Error& error) {
    return error.kind() == ErrorKind::unsupported ? error.what() : "another kind of error";
  }
  return "none";
}

class Routing : public ::testing::TestWithParam<const char*> {
 protected:
  [[nodiscard]] std::size_t workspace_for(const Problem& problem) const {
    return router.select(problem).copy_bytes();
  }

  runtime::Manifest manifest = pack_for(GetParam());
  Machine machine{manifest.target.processor, 128};
  Router<Operation> router{manifest, machine};
};

INSTANTIATE_TEST_SUITE_P(, Routing,
                         ::testing::Values("gfx942", "gfx950", "gfx1201", "gfx1250", "sm_90a"));

TEST_P(Routing, TakesOddSizesToAFastKernel) {
  const Problem problem = along_k(4095, 4097, 4099);
  EXPECT_EQ(workspace_for(problem), (4095U + 4097) * 4160 * 2);
  EXPECT_FALSE(Operation::accepts_any_operands(router.select(problem).kernel.spec));
}

TEST_P(Routing, CopiesOnlyTheInputThatNeedsItAndARepeatedMatrixOnce) {
  Problem problem = along_k(1024, 2048, 4096, 3);
  problem.b.column_stride += 1;
  EXPECT_EQ(workspace_for(problem), 3U * 2048 * 4096 * 2);
  problem.b.batch_stride = 0;
  EXPECT_EQ(workspace_for(problem), 2048U * 4096 * 2);
}

TEST_P(Routing, PadsShortLinesToNoMoreThan32Bytes) {
  const auto fast = router.select(along_k(64, 64, 64)).kernel;
  EXPECT_EQ(router.force(fast, along_k(3, 3, 3, 1000)).copy_bytes(), 2U * 1000 * 3 * 32);
}

TEST_P(Routing, LeavesAlignedSmallAndHugeProblemsAsTheyAre) {
  EXPECT_EQ(workspace_for(along_k(4096, 4096, 4096)), 0U);
  EXPECT_EQ(workspace_for(along_k(19, 21, 7)), 0U);
  EXPECT_EQ(workspace_for(along_k(19, 21, 0)), 0U);
  EXPECT_EQ(workspace_for(along_k(65536, 65536, 4095)), gemm::Repacking::max_workspace_bytes);
  EXPECT_EQ(workspace_for(along_k(65537, 65536, 4095)), 0U);
}

TEST_P(Routing, ForAForcedKernelRepacksOnlyWhatNoFastKernelTakes) {
  const Problem odd = along_k(19, 21, 7);
  const auto strided = router.select(odd).kernel;
  const auto fast = router.select(along_k(64, 64, 64)).kernel;
  EXPECT_FALSE(router.force(strided, odd).repacking.has_value());
  EXPECT_TRUE(router.force(fast, odd).repacking.has_value());

  Problem other_layout = along_k(64, 64, 64);
  std::swap(other_layout.a.row_stride, other_layout.a.column_stride);
  EXPECT_THROW(static_cast<void>(router.force(fast, other_layout)), Error);
}

TEST_P(Routing, CopiesAnInputWhosePointerMayBeMisaligned) {
  Problem problem = along_k(4096, 2048, 1024);
  problem.flags.unaligned_a = true;
  EXPECT_EQ(workspace_for(problem), 4096U * 1024 * 2);
  std::swap(problem.flags.unaligned_a, problem.flags.unaligned_b);
  EXPECT_EQ(workspace_for(problem), 2048U * 1024 * 2);
  problem.c = {problem.c.type, 1, problem.m};
  EXPECT_EQ(workspace_for(problem), 2048U * 1024 * 2);
}

// No fp8 kernel reads B along N.
TEST_P(Routing, CopiesAnFp8InputToReachAMatrixInstructionOfItsType) {
  const bool is_fnuz = machine.processor->fp8 == Fp8Encoding::fnuz;
  Problem problem = along_k(4096, 4096, 4096);
  problem.a.type = is_fnuz ? DataType::f8_e4m3_fnuz : DataType::f8_e4m3;
  problem.b = {problem.a.type, 4096, 1};
  EXPECT_EQ(workspace_for(problem), 4096U * 4096);
  EXPECT_EQ(router.select(problem).kernel.spec.signature.a, problem.a.type);
}

// Only the kernel that widens to bf16 takes these strides.
TEST_P(Routing, CopiesPastAFastKernelForAMuchFasterOne) {
  const bool is_fnuz = machine.processor->fp8 == Fp8Encoding::fnuz;
  Problem problem = along_k(8192, 8192, 8192);
  problem.a.type = problem.b.type = is_fnuz ? DataType::f8_e4m3_fnuz : DataType::f8_e4m3;
  problem.a.row_stride += 8;
  EXPECT_FALSE(
      Operation::accepts_any_operands(router.catalog().select(problem, machine).best->spec));
  EXPECT_EQ(workspace_for(problem), 8192U * 8192);
  const auto chosen = router.select(problem).kernel;
  EXPECT_TRUE(router.force(chosen, problem).repacking.has_value());
}

TEST_P(Routing, CopiesNothingForACallWithoutAWorkspace) {
  Problem problem = along_k(4095, 4097, 4099);
  problem.flags.without_workspace = true;
  EXPECT_EQ(workspace_for(problem), 0U);
}

TEST_P(Routing, CopiesGroupedRowsThatRunAlongM) {
  Problem problem = along_k(4096, 4096, 1024, 8);
  problem.a = {problem.a.type, 1, 4096};
  problem.c.batch_stride = 0;
  problem.flags.grouped_rows = true;
  EXPECT_EQ(workspace_for(problem), 4096U * 1024 * 2);
}

// The leading dimensions of column-major matrices follow M.
TEST_P(Routing, KeepsToOneOrderOfSumsForBatchInvariance) {
  using enum DataType;
  for (const DataType type : {bf16, f32, f8_e4m3, f8_e5m2_fnuz}) {
    std::vector<gemm::Spec> specs;
    for (const std::int64_t m : {1, 2, 16, 17, 64, 1000, 8191}) {
      for (const int layouts : {0, 1, 2, 3, 4, 5, 6, 7}) {
        constexpr std::int64_t n = 72;
        constexpr std::int64_t k = 1040;
        const auto matrix = [&](DataType of, int bit, std::int64_t rows, std::int64_t columns) {
          return (layouts & bit) != 0 ? gemm::Matrix{of, 1, rows, rows * columns}
                                      : gemm::Matrix{of, columns, 1, rows * columns};
        };
        Problem problem{
            m, n, k, 1 + m % 3, matrix(type, 1, m, k), matrix(type, 2, k, n), matrix(f32, 4, m, n)};
        problem.flags.batch_invariant = true;
        const Route<Operation> best = router.select(problem);
        specs.push_back(best.kernel.spec);
        if (const auto other = router.fallback_for(best, problem))
          specs.push_back(other->kernel.spec);
      }
    }
    for (const gemm::Spec& spec : specs) {
      EXPECT_TRUE(Operation::sums_alike(spec, specs.front()))
          << name_of(spec) << " and " << name_of(specs.front());
    }
  }
}

TEST_P(Routing, TakesInvariantRowsWithoutAnyGroup) {
  for (const DataType type : {DataType::bf16, DataType::f8_e4m3, DataType::f8_e4m3_fnuz}) {
    Problem problem{64, 64, 64, 0, {type, 64, 1}, {type, 1, 64}, {DataType::f32, 64, 1}};
    problem.flags.grouped_rows = problem.flags.batch_invariant = true;
    EXPECT_EQ(workspace_for(problem), 0U);
  }
}

TEST_P(Routing, HasADecodeTileForEveryNarrowType) {
  using enum DataType;
  for (const DataType type : {f16, i8, f8_e4m3, f8_e5m2, f8_e4m3_fnuz, f8_e5m2_fnuz}) {
    Problem problem = along_k(8, 4096, 4096);
    problem.a.type = problem.b.type = type;
    EXPECT_TRUE(std::ranges::any_of(router.catalog().candidates(), [&](const auto& candidate) {
      return candidate.spec.algorithm.tile.m == 16 && !Operation::supports(candidate.spec, problem);
    })) << name_of(type);
  }
}

TEST_P(Routing, ExplainsARefusalByTheKernelsOfTheProblemsTypes) {
  const std::string message =
      refusal_of([&] { return router.select(along_k(1LL << 40, 1LL << 20, 8)); });
  EXPECT_NE(message.find("it would take more than"), std::string::npos) << message;
  EXPECT_EQ(message.find("it multiplies"), std::string::npos) << message;
}

// Each limit is one byte less than the last choice took, so it rules out just that choice.
TEST_P(Routing, GivesUpSplitsAndCopiesAsTheLimitFalls) {
  for (const Problem& problem :
       {along_k(16, 72, 65536), along_k(16, 72, 65535), along_k(4095, 4097, 4099)}) {
    std::size_t bytes = router.select(problem).workspace_bytes();
    EXPECT_GT(bytes, 0U);
    EXPECT_EQ(router.select(problem, bytes).workspace_bytes(), bytes);
    while (bytes != 0) {
      const Route<Operation> route = router.select(problem, bytes - 1);
      ASSERT_LT(route.workspace_bytes(), bytes);
      bytes = route.workspace_bytes();
      const auto fallback = router.fallback_for(route, problem, bytes);
      EXPECT_EQ(fallback.has_value(), !Operation::accepts_any_operands(route.kernel.spec));
      EXPECT_LE(fallback ? fallback->workspace_bytes() : 0, bytes);
    }
  }
}

TEST_P(Routing, RefusesALimitBelowWhatWasAskedForAndSaysWhatWouldDo) {
  Problem split = along_k(64, 64, 4096);
  split.split = {gemm::Split::Kind::even, 4};
  const std::string message = refusal_of([&] { return router.select(split, 100); });
  const std::string start = "the thriftiest kernel for the problem needs a workspace of ";
  ASSERT_TRUE(message.starts_with(start) && message.ends_with("the limit is 100")) << message;
  const std::size_t least = std::stoul(message.substr(start.size()));
  EXPECT_EQ(router.select(split, least).workspace_bytes(), least);
  EXPECT_NE(refusal_of([&] { return router.select(split, least - 1); }), "none");

  const auto fast = router.select(along_k(64, 64, 64)).kernel;
  EXPECT_EQ(refusal_of([&] { return router.force(fast, along_k(3, 3, 3, 1000), 191999); }),
            fast.name() + " needs a workspace of 192000 bytes, but the limit is 191999");
}

TEST_P(Routing, TakesTheSameRouteToItsOwnChoiceByName) {
  for (const Problem& problem : {along_k(16, 72, 65536), along_k(4096, 72, 4096),
                                 along_k(4095, 4097, 4099), along_k(19, 21, 7)}) {
    const Route<Operation> selected = router.select(problem);
    const Route<Operation> forced =
        router.force(router.catalog().named(selected.kernel.name()), problem);
    EXPECT_EQ(forced.split, selected.split);
    EXPECT_EQ(forced.workspace_bytes(), selected.workspace_bytes());
  }
}

runtime::Manifest gfx942_with_generated(const char* kernel) {
  runtime::Manifest manifest = pack_for("gfx942");
  manifest.kernels.push_back({.name = kernel, .object = "/mine/gfx942/kernel-1.co"});
  return manifest;
}

TEST(GeneratedKernels, RuleOutNoCopyForTheOthers) {
  const runtime::Manifest manifest = gfx942_with_generated(
      "gemm.v1.a-bf16.b-bf16.la-k_major.lb-strided.loop-portable.tile-32x32x32.waves-1x1"
      ".op-mfma_16x16x16.stages-1");
  const Router<Operation> router(manifest, {manifest.target.processor, 80});
  Problem problem = along_k(4096, 4096, 4096);
  problem.b.column_stride += 1;
  const Route<Operation> best = router.select(problem);
  EXPECT_EQ(best.copy_bytes(), 4096U * 4096 * 2);
  EXPECT_EQ(best.kernel.spec.signature.b_layout, gemm::Layout::k_major);
}

TEST(GeneratedKernels, AreChosenButChangeNoOrderOfSums) {
  const runtime::Manifest plain = pack_for("gfx942");
  const runtime::Manifest extended = gfx942_with_generated(
      "gemm.v1.a-f32.b-f32.la-k_major.lb-k_major.loop-portable.tile-128x128x16.waves-2x2"
      ".op-mfma_16x16x4.stages-2");
  const Machine machine{plain.target.processor, 80};
  const Router<Operation> router(extended, machine);
  Problem problem = along_k(4096, 4096, 4096);
  problem.a.type = problem.b.type = problem.c.type = DataType::f32;
  ASSERT_EQ(router.select(problem).kernel.record, &extended.kernels.back());

  problem.flags.batch_invariant = true;
  const Route<Operation> best = router.select(problem);
  EXPECT_EQ(best.kernel.name(), Router<Operation>(plain, machine).select(problem).kernel.name());
  EXPECT_TRUE(router.fallback_for(best, problem).has_value());
}

TEST(Invariance, TellsKernelsApartByTheirArithmeticAndNotTheirTile) {
  const gemm::Spec spec = Operation::instances(*find_processor("gfx942")).front();
  const auto is_alike_after = [&](auto change) {
    gemm::Spec other = spec;
    change(other);
    return Operation::sums_alike(spec, other);
  };
  EXPECT_TRUE(is_alike_after([](auto& s) { s.algorithm.tile.m *= 2; }));
  EXPECT_FALSE(is_alike_after([](auto& s) { s.algorithm.tile.k *= 2; }));
  EXPECT_FALSE(is_alike_after([](auto& s) { s.algorithm.instruction.k *= 2; }));
  EXPECT_FALSE(is_alike_after([](auto& s) { s.algorithm.loop = gemm::Loop::hopper; }));
  EXPECT_FALSE(is_alike_after([](auto& s) { s.signature.a = DataType::i8; }));
  EXPECT_FALSE(is_alike_after([](auto& s) { s.signature.scaling = gemm::Scaling::blocks; }));
  EXPECT_FALSE(is_alike_after([](auto& s) { s.signature.precision = gemm::Precision::reduced; }));
}

// The whole matrix is copied for its odd stride, so a row that was cut from it may start anywhere.
TEST(Invariance, CopiesALoneRowWithAnOddStrideAndNothingElse) {
  const runtime::Manifest manifest = pack_for("sm_90a");
  const Router<Operation> router(manifest, {manifest.target.processor, 132});
  const auto bytes_copied = [&](std::int64_t row_stride, std::int64_t b_batch_stride) {
    Problem problem = along_k(1, 64, 128);
    problem.a.row_stride = row_stride;
    problem.b.batch_stride = b_batch_stride;
    problem.flags.batch_invariant = true;
    return router.select(problem).copy_bytes();
  };
  EXPECT_EQ(bytes_copied(136, 0), 0U);
  EXPECT_EQ(bytes_copied(131, 0), 128U * 2);
  EXPECT_EQ(bytes_copied(136, 8193), 0U);
}

TEST(Invariance, IsRefusedWhereItWouldTakeTooLargeACopy) {
  const runtime::Manifest manifest = pack_for("sm_90a");
  Problem problem = along_k(1 << 20, 64, 4095);
  problem.flags.batch_invariant = true;
  const Router<Operation> router(manifest, {manifest.target.processor, 132});
  const std::string message = refusal_of([&] { return router.select(problem); });
  EXPECT_TRUE(message.starts_with("batch invariance needs")) << message;
}

TEST(Keys, TellAnEpiloguesShapeButNotItsNumbers) {
  Problem problem = along_k(8, 8, 8);
  const auto plain = Operation::key_of(problem);
  problem.epilogue[0] = {.kind = gemm::EpilogueKind::scale, .factor = 2};
  const auto scaled = Operation::key_of(problem);
  problem.epilogue[0].factor = 3;
  EXPECT_TRUE(Operation::key_of(problem) == scaled);
  EXPECT_FALSE(plain == scaled);
}

TEST_P(Routing, DoesWithoutAKernelThatThePackLacks) {
  runtime::Manifest partial = manifest;
  std::erase_if(partial.kernels,
                [](const auto& kernel) { return kernel.name == "repack.v1.bits-16"; });
  EXPECT_FALSE(
      Router<Operation>(partial, machine).select(along_k(4095, 4097, 4099)).repacking.has_value());
}

}  // namespace
}  // namespace andesite::detail::dispatch
