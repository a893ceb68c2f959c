// The host side of the Hopper loop: what it refuses, what it tells TMA, and which tile it picks.
#include <gtest/gtest.h>

#include <algorithm>
#include <cstring>
#include <tuple>

#include "andesite/gemm/hopper/arguments.hpp"
#include "andesite/gemm/operation.hpp"

namespace andesite::detail::gemm {
namespace {

constexpr DataType bf16 = DataType::bf16;
constexpr Machine machine{find_processor("sm_90a"), 132};

constexpr Spec single{{bf16, bf16},
                      {Loop::hopper, {64, 128, 64}, {1, 2}, {MatrixKind::wgmma, 64, 64, 16}, 8}};
constexpr Spec paired{
    {bf16, bf16},
    {Loop::hopper, {128, 256, 64}, {2, 1}, {MatrixKind::wgmma, 64, 256, 16}, 4, {2, 1}}};

Problem dense(std::int64_t m, std::int64_t n, std::int64_t k, std::int64_t batch = 1) {
  return {m, n, k, batch, {bf16, k, 1, m * k}, {bf16, 1, k, n * k}, {bf16, n, 1, m * n}};
}

std::string refusal(const Problem& problem) {
  return Operation::supports(single, problem).value_or("");
}

// Plans a launch, and keeps the layouts that it had encoded: A, B, any short boxes, and perhaps C.
struct Planned : runtime::TensorMapEncoder {
  Planned(const Spec& spec, const Problem& problem, std::uintptr_t c = 0x3000) {
    const Operands operands{reinterpret_cast<void*>(0x1000), reinterpret_cast<void*>(0x2000),
                            reinterpret_cast<void*>(c)};
    const runtime::Launch launch = Operation::launch(spec, problem, operands, machine, *this);
    shape = launch.shape;
    std::memcpy(&arguments, launch.arguments.data(), sizeof(arguments));
  }

  runtime::TensorMap encode(const runtime::TensorMapLayout& layout) const override {
    layouts.push_back(layout);
    return {};
  }

  hopper::Arguments arguments{};
  mutable std::vector<runtime::TensorMapLayout> layouts;
  runtime::LaunchShape shape;
};

TEST(HopperSupports, TakesAnySizesIfTheStridesAreAligned) {
  Problem problem = dense(3, 5, 8, 2);
  problem.k = 7;
  EXPECT_EQ(refusal(problem), "");
  problem.b.batch_stride = 0;
  EXPECT_EQ(refusal(problem), "");
  EXPECT_EQ(refusal(dense(1, 1, 7)), "") << "strides that are never used need no alignment";
}

TEST(HopperSupports, NamesTheStrideThatTmaCannotFollow) {
  const auto with = [](Matrix a) {
    Problem problem = dense(4, 4, 8, 2);
    problem.a = a;
    return refusal(problem);
  };
  const std::string unaligned =
      "A has a stride that is not a multiple of 16 bytes, which TMA cannot follow";
  const std::string not_positive = "A has a stride that is not positive, which TMA cannot follow";
  EXPECT_EQ(with({bf16, 12, 1, 64}), unaligned);
  EXPECT_EQ(with({bf16, 8, 1, 36}), unaligned);
  EXPECT_EQ(with({bf16, 0, 1, 64}), not_positive);
  EXPECT_EQ(with({bf16, 8, 1, -64}), not_positive);
  EXPECT_EQ(with({bf16, 1, 8, 64}), "A is not contiguous the way this kernel reads");
  EXPECT_EQ(with({bf16, (1LL << 39) - 8, 1, 64}), "");
  EXPECT_EQ(with({bf16, 1LL << 39, 1, 64}),
            "A has a stride of 2^40 bytes or more, which TMA cannot follow");
}

TEST(HopperSupports, UsesTheCallersNamesWhenTheProblemIsTransposed) {
  Problem problem = dense(4, 4, 8);
  problem.b.column_stride = 9;
  problem.c = {bf16, 1, 4, 0};
  EXPECT_TRUE(refusal(problem).starts_with("B has a stride")) << refusal(problem);
}

TEST(HopperSupports, RefusesSizesOutsideItsCounters) {
  EXPECT_TRUE(refusal(dense(4, 4, 0)).starts_with("K is 0"));
  EXPECT_TRUE(refusal(dense(1LL << 31, 4, 8)).starts_with("a size is over"));
  EXPECT_EQ(refusal(dense(1 << 22, 1 << 22, 8)), "");
  EXPECT_EQ(refusal(dense(1 << 22, 1 << 22, 8, 2)), "C has more than 2^31 tiles");
}

TEST(HopperLaunch, HasWholeClustersAndAtMostAWorkgroupForEachUnit) {
  EXPECT_EQ(Planned(paired, dense(1, 8, 8)).shape.grid.x, 2);
  EXPECT_EQ(Planned(paired, dense(257, 257, 8)).shape.grid.x, 8);
  EXPECT_EQ(Planned(paired, dense(11 * 256, 18 * 256, 8)).shape.grid.x, 132);
}

TEST(HopperLaunch, LeavesOutTheUnitsThatWouldSaveNoRound) {
  EXPECT_EQ(Planned(paired, dense(4096, 4096, 8)).shape.grid.x, 128);
  EXPECT_EQ(Planned(single, dense(64, 133 * 128, 8)).shape.grid.x, 67);
}

TEST(HopperLaunch, HasAShortBoxForTheEndOfEachOperand) {
  const Planned thin(single, dense(3, 1000, 64));
  EXPECT_EQ(thin.layouts[0].box[1], 64);
  EXPECT_EQ(thin.layouts[1].box[1], 128);
  EXPECT_EQ(thin.layouts[2].box[1], 3);
  EXPECT_EQ(thin.layouts[3].box[1], 1000 % 128);
  EXPECT_EQ(thin.arguments.inputs.of_a.short_lines, 3);
  EXPECT_EQ(thin.arguments.inputs.of_b.short_lines, 1000 % 128);

  const Planned shared(paired, dense(1024, 136, 64));
  EXPECT_EQ(shared.layouts[1].box[1], 128) << "each workgroup of the pair fetches half of B";
  EXPECT_EQ(shared.layouts[2].box[1], 8);
  EXPECT_EQ(shared.arguments.inputs.of_a.short_lines, 0);
}

TEST(HopperLaunch, KeepsOutOfTheCacheOnlyWhatIsLargeAndReadOnce) {
  const auto is_streamed = [](const Problem& problem) {
    const hopper::Inputs inputs = Planned(single, problem).arguments.inputs;
    EXPECT_FALSE(inputs.of_a.is_read_once);
    return inputs.of_b.is_read_once;
  };
  EXPECT_TRUE(is_streamed(dense(64, 8192, 8192)));
  EXPECT_FALSE(is_streamed(dense(65, 8192, 8192)));
  EXPECT_FALSE(is_streamed(dense(64, 1024, 1024)));
  Problem repeated = dense(64, 8192, 8192, 2);
  EXPECT_TRUE(is_streamed(repeated));
  repeated.b.batch_stride = 0;
  EXPECT_FALSE(is_streamed(repeated));
}

TEST(HopperLaunch, KeepsTmaOffThePartsOfCThatItWouldOverrun) {
  const auto mapped = [](Matrix c, std::int64_t n, std::uintptr_t address = 0x3000) {
    Problem problem = dense(4, n, 8);
    problem.c = c;
    return Planned(single, problem, address).arguments.output.mapped_columns;
  };
  EXPECT_EQ(mapped({bf16, 32, 1}, 24), 24);
  EXPECT_EQ(mapped({bf16, 32, 1}, 23), 16);
  EXPECT_EQ(mapped({DataType::f32, 32, 1}, 23), 20);
  EXPECT_EQ(mapped({bf16, 32, 1}, 7), 0);
  EXPECT_EQ(mapped({bf16, 33, 1}, 24), 0);
  EXPECT_EQ(mapped({bf16, 64, 2}, 24), 0);
  EXPECT_EQ(mapped({bf16, -32, 1}, 24), 0);
  EXPECT_EQ(mapped({bf16, 32, 1}, 24, 0x3002), 0);
}

TEST(HopperLaunch, FinishesInRegistersWhatNeedsOneRowAtMost) {
  using hopper::Finish;
  const auto finish = [](const Epilogue& epilogue, Scale a_scale = {}, DataType c = bf16) {
    Problem problem = dense(4, 8, 8);
    problem.epilogue = epilogue;
    problem.a_scale = a_scale;
    problem.c.type = c;
    return Planned(single, problem).arguments.output.finish;
  };
  const auto add = [](Matrix tensor, double factor = 1) {
    return EpilogueOp{.kind = EpilogueKind::add, .factor = factor, .tensor = tensor};
  };
  const Matrix bias{bf16, 0, 1};
  EXPECT_EQ(finish({}), Finish::nothing);
  EXPECT_EQ(finish({add(bias, 0)}), Finish::nothing);
  EXPECT_EQ(finish({}, {4, 1, 1}), Finish::factors);
  EXPECT_EQ(finish({EpilogueOp{}, add(bias)}, {1, 1}), Finish::factors);
  EXPECT_EQ(finish({add(bias, 2)}), Finish::operations);
  EXPECT_EQ(finish({add({bf16, 1, 0})}), Finish::general);
  EXPECT_EQ(finish({add(bias), {EpilogueKind::relu}}), Finish::operations);
  EXPECT_EQ(finish({EpilogueOp{EpilogueKind::gelu}}), Finish::operations);
  EXPECT_EQ(finish({add(bias), add(bias)}), Finish::general);
  EXPECT_EQ(finish({}, {}, DataType::f8_e4m3), Finish::general);
}

TEST(HopperLaunch, HasAWorkgroupForEachWorkerOfASplitOrGroupOfRows) {
  Problem problem = dense(64, 256, 1024);
  problem.split = {Split::Kind::even, 4};
  EXPECT_EQ(Planned(single, problem).shape.grid.x, 2 * 4);

  problem = dense(64, 128, 64, 9);
  problem.a.batch_stride = problem.c.batch_stride = 0;
  problem.flags.grouped_rows = true;
  const Planned grouped(single, problem);
  EXPECT_EQ(grouped.shape.grid.x, 9 + 1) << "the rows after the last group are a tile too";
  EXPECT_EQ(grouped.layouts[1].extents[2], 9) << "each group has its own B";
  EXPECT_EQ(grouped.layouts.back().extents[2], 1) << "and all share C";
}

// The kernel that adds up a split finds its tiles by the schedule.
TEST(HopperOrder, IsTheSchedules) {
  const auto place = [](TilePlace tile) { return std::tuple(tile.row, tile.column, tile.batch); };
  for (const std::uint32_t rows : {1, 3, 7, 8, 9, 16, 21, 32771}) {
    for (const std::uint32_t columns : {1, 2, 7, 21841}) {
      const Schedule schedule{rows, columns, 3};
      const hopper::PatchOrder order(schedule);
      for (std::uint32_t left = schedule.size(); left > 0; left -= left / 1000 + 1) {
        for (const std::uint32_t index : {left - 1, schedule.size() - left}) {
          ASSERT_EQ(place(order[index]), place(schedule[index])) << rows << "x" << columns;
        }
      }
    }
  }
}

// Each of these was the fastest shipped kernel for its shape on an H200.
Spec cheapest(const Problem& problem) {
  std::vector<Spec> specs = Operation::instances(*machine.processor);
  std::erase_if(specs, [&](const Spec& spec) { return Operation::supports(spec, problem); });
  return std::ranges::min(
      specs, {}, [&](const Spec& each) { return Operation::estimate(each, problem, machine); });
}

TEST(HopperEstimate, PairsShareBOnlyInLongGroups) {
  const auto cluster = [](std::int64_t groups, std::int64_t m, std::int64_t n, std::int64_t k) {
    Problem problem = dense(groups * m, n, k, groups);
    problem.a.batch_stride = problem.c.batch_stride = 0;
    problem.flags.grouped_rows = true;
    return text::spell(cheapest(problem).algorithm.cluster);
  };
  EXPECT_EQ(cluster(8, 1024, 14336, 4096), "2x1");
  EXPECT_EQ(cluster(32, 128, 4096, 7168), "1x2");
}

TEST(HopperEstimate, PicksTheMeasuredBest) {
  const auto best = [](const Problem& problem) {
    const Spec spec = cheapest(problem);
    return std::string(detail::name_of(spec.algorithm.loop)) + " " +
           text::spell(spec.algorithm.tile);
  };
  EXPECT_EQ(best(dense(4096, 4096, 4096)), "hopper 128x256x64");
  EXPECT_EQ(best(dense(8192, 8192, 8192)), "hopper 128x256x64");
  EXPECT_EQ(best(dense(128, 14336, 4096)), "hopper 128x112x64");
  EXPECT_EQ(best(dense(1024, 1024, 1024)), "hopper 128x64x64");
  EXPECT_EQ(best(dense(16, 8192, 8192)), "hopper 64x64x128");
  EXPECT_EQ(best(dense(8192, 72, 4096)), "hopper 64x80x128");
  EXPECT_EQ(best(dense(7181, 448, 2856)), "hopper 128x256x64") << "its lines straddle sectors";
  EXPECT_EQ(best(dense(568, 2176, 16000)), "hopper 128x96x64") << "stream-K would miss the cache";
}

}  // namespace
}  // namespace andesite::detail::gemm
