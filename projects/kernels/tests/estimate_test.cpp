// What the portable loop's estimate counts, and which splits follow from it.
#include <algorithm>
#include <map>

#include "support.hpp"

namespace andesite::detail::gemm {
namespace {

using enum Split::Kind;

const Machine mi300{find_processor("gfx942"), 304};

Spec portable(Tile tile, int stages = 1) {
  return {{}, {Loop::portable, tile, {2, 2}, {MatrixKind::mfma, 16, 16, 16}, stages}};
}
const Spec large = portable({224, 256, 64});
const Spec small = portable({64, 64, 64}, 2);

Problem dense(std::int64_t m, std::int64_t n, std::int64_t k, Split split = {}) {
  Problem problem = test::dense_problem({}, m, n, k);
  problem.split = split;
  return problem;
}

double unsplit(const Spec& spec, Problem problem, const Machine& machine = mi300) {
  problem.split = {none};
  return Operation::estimate(spec, problem, machine);
}

TEST(Estimate, CountsAPartlyFilledRoundAndPadding) {
  const double one_round = unsplit(large, dense(19 * 224, 16 * 256, 8192));
  EXPECT_GT(unsplit(large, dense(19 * 224 + 1, 16 * 256, 8192)), 1.8 * one_round);
  EXPECT_GT(unsplit(large, dense(18 * 224 + 1, 15 * 256 + 1, 8192)), 0.95 * one_round);
  EXPECT_GT(unsplit(large, dense(19 * 224, 16 * 256, 8192), {mi300.processor, 303}),
            1.8 * one_round);
}

// Two workgroups of this kernel fit the LDS of gfx942, and five that of gfx950.
TEST(Estimate, CountsOccupancy) {
  const Spec narrow = portable({32, 32, 256});
  const Problem problem = dense(32, 32 * 10, 65536, {stream});
  const auto slots = [&](const char* target) {
    return Operation::workspace_bytes(narrow, problem, {find_processor(target), 100}) / 32 / 32 / 4;
  };
  EXPECT_EQ(slots("gfx942"), 2U * 100 + 10);
  EXPECT_GT(slots("gfx950"), slots("gfx942"));
}

TEST(Estimate, CountsMemoryTraffic) {
  Problem problem = dense(64, 64, 4096);
  problem.batch = 6080;
  Problem repeated = problem;
  repeated.a.batch_stride = repeated.b.batch_stride = 0;
  EXPECT_GT(unsplit(small, problem), 2 * unsplit(small, repeated));
}

TEST(Estimate, PresumesEvenlyFilledGroups) {
  Problem batch = dense(128, 4096, 4096);
  batch.batch = 32;
  Problem grouped = batch;
  grouped.m *= 32;
  grouped.a.batch_stride = grouped.c.batch_stride = 0;
  grouped.flags.grouped_rows = true;
  EXPECT_DOUBLE_EQ(unsplit(small, grouped), unsplit(small, batch));
}

// On an H200 the best portable kernel has 0.6 of the speed. Routes compare the two loops' cycles.
TEST(Estimate, IsOnTheScaleOfTheHopperLoops) {
  const Machine machine{find_processor("sm_90a"), 132};
  const Problem problem = test::dense_problem({DataType::bf16, DataType::bf16}, 4096, 4096, 4096);
  std::map<Loop, double> least;
  for (const Spec& spec : Operation::instances(*machine.processor)) {
    if (Operation::supports(spec, problem)) continue;
    const double cycles = Operation::estimate(spec, problem, machine);
    double& known = least.try_emplace(spec.algorithm.loop, cycles).first->second;
    known = std::min(known, cycles);
  }
  EXPECT_NEAR(least.at(Loop::hopper) / least.at(Loop::portable), 0.6, 0.12);
}

TEST(Splits, AreChosenForAClearGainOnly) {
  const auto kind = [](const Spec& spec, const Problem& problem) {
    return Operation::split_for(spec, problem, mi300).kind;
  };
  EXPECT_NE(kind(small, dense(64, 256, 16384)), none);
  EXPECT_EQ(kind(small, dense(64, 256, 256)), none);
  EXPECT_EQ(kind(large, dense(4096, 4096, 4096)), none);
  // One round of tiles, and a few more.
  EXPECT_EQ(kind(large, dense(20 * 224, 16 * 256, 16384)), stream);
  EXPECT_LT(Operation::estimate(small, dense(64, 256, 16384), mi300),
            unsplit(small, dense(64, 256, 16384)) / 4);
}

TEST(Splits, AreNotChosenWhereAFlagForbidsThem) {
  for (const auto flag :
       {&Flags::grouped_rows, &Flags::batch_invariant, &Flags::without_workspace}) {
    Problem problem = dense(64, 256, 16384);
    problem.flags.*flag = true;
    EXPECT_EQ(Operation::split_for(small, problem, mi300).kind, none);
  }
}

TEST(Splits, KeepToTheirRoomUnlessTheCallerAskedForThem) {
  for (const std::size_t room : {0, 200'000, 1'000'000}) {
    Problem problem = dense(64, 256, 16384);
    problem.split = Operation::split_for(small, problem, mi300, room);
    EXPECT_LE(Operation::workspace_bytes(small, problem, mi300), room);
    EXPECT_EQ(problem.split.kind == none, room == 0);
  }
  EXPECT_EQ(Operation::split_for(small, dense(64, 256, 128, {even, 2}), mi300, 0).parts, 2U);
  EXPECT_EQ(Operation::split_for(small, dense(64, 256, 64, {even, 2}), mi300).kind, none);
}

TEST(Splits, HaveSlotsOfNoMoreRowsThanC) {
  EXPECT_EQ(Operation::workspace_bytes(small, dense(3, 64, 1024, {even, 4}), mi300),
            (4U + 1) * 3 * 64 * 4);
}

}  // namespace
}  // namespace andesite::detail::gemm
