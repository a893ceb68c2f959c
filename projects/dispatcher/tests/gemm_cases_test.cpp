// Any size, stride, alignment and value gives the right answer.
#include <array>
#include <cmath>
#include <limits>
#include <random>

#include "gemm_checks.hpp"

namespace andesite::conformance {
namespace {

// Sizes that wide loads can take, and sizes that they cannot.
constexpr Shape even_shape{72, 88, 104};
constexpr Shape odd_shape{67, 45, 39};

// Between them, these reach the kernels with wide loads and those without.
std::vector<GemmProblem> problems_of_both_kinds(const Storage& storage = {},
                                                std::int64_t batch = 1) {
  return {make_problem({even_shape.m, even_shape.n, even_shape.k, batch}, storage),
          make_problem({odd_shape.m, odd_shape.n, odd_shape.k, batch}, storage)};
}

constexpr Matrix GemmProblem::* every_matrix[] = {&GemmProblem::a, &GemmProblem::b,
                                                  &GemmProblem::c};

ANDESITE_ROUTED_SUITE(Sizes);

TEST_P(Sizes, EveryMixOfZeroOneOddAndAroundATile) {
  int turn = 0;
  for (const int m : {0, 1, 19, 127, 128, 129}) {
    for (const int n : {0, 1, 21, 127, 128, 129}) {
      for (const int k : {0, 1, 7, 63, 64, 65}) {
        // The periods share no factor, so that sizes meet many storages.
        ++turn;
        expect_right(make_problem({m, n, k}, {.layouts = every_layout[turn % 8],
                                              .input = input_types[turn % 7 % 2],
                                              .output = output_types[turn % 11 % 3],
                                              .pitch = turn % 5 < 3 ? 8 : 1}));
      }
    }
  }
}

TEST_P(Sizes, KShorterThanAnyPipeline) {
  for (const int k : {2, 3, 8, 16, 24, 32, 40, 96}) expect_right(make_problem({40, 48, k}));
}

TEST_P(Sizes, ZeroKGivesPositiveZeros) {
  for (const DataType output : output_types) {
    const GemmProblem problem = make_problem({33, 40, 0, 2}, {.output = output});
    GemmTrial trial(problem);
    ASSERT_EQ(trial.operands().a, nullptr);
    expect_right(problem, trial);
    trial.c().for_each_index([&](const Index& index) { ASSERT_EQ(trial.c().bits(index), 0U); });
  }
}

TEST_P(Sizes, DecodeAndNarrowShapes) {
  for (const Shape shape : {Shape{1, 520, 264}, {16, 264, 520}, {520, 72, 136}, {520, 1, 264}}) {
    expect_right(make_problem(shape));
  }
}

TEST_P(Sizes, SeededRandomProblems) {
  std::mt19937 random(20260101);  // NOLINT(bugprone-random-generator-seed): failures must repeat.
  const auto below = [&](int limit) { return static_cast<int>(random() % limit); };
  for (int trial = 0; trial < 40; ++trial) {
    const int unit = below(2) == 0 ? 8 : 1;
    const auto size = [&] { return unit * (1 + below(200 / unit)); };
    const GemmProblem problem = make_problem({size(), size(), size(), 1 + below(2)},
                                             {every_layout[below(8)], input_types[below(2)],
                                              output_types[below(3)], unit, unit * below(3)});
    expect_right(problem, {.values = below(2) == 0 ? Values::reals : Values::integers,
                           .seed = random(),
                           .a_offset = below(4) == 0 ? below(8) : 0});
  }
}

ANDESITE_ROUTED_SUITE(Strides);

TEST_P(Strides, EveryLayoutAndTypeWithNaNsInThePadding) {
  int turn = 0;
  for (const std::string_view layouts : every_layout) {
    for (const DataType input : input_types) {
      const Storage storage{layouts, input, output_types[turn++ % 3], /*pitch=*/8, /*padding=*/8};
      for (const auto& problem : problems_of_both_kinds(storage)) expect_right(problem);
      expect_right(make_problem(even_shape, {layouts, input, input, /*pitch=*/1, /*padding=*/3}));
    }
  }
}

TEST_P(Strides, GapsBetweenElementsAreNeitherReadNorWritten) {
  for (const DataType output : output_types) {
    for (const auto matrix : every_matrix) {
      GemmProblem problem = make_problem(even_shape, {.output = output});
      (problem.*matrix).row_stride *= 3;
      (problem.*matrix).column_stride *= 3;
      expect_right(problem);
    }
  }
}

TEST_P(Strides, NegativeStrides) {
  for (const auto matrix : every_matrix) {
    for (const auto stride : {&Matrix::row_stride, &Matrix::column_stride, &Matrix::batch_stride}) {
      for (GemmProblem problem : problems_of_both_kinds({}, 2)) {
        problem.*matrix.*stride *= -1;
        expect_right(problem);
      }
    }
  }
}

TEST_P(Strides, ZeroStridesRepeatAnInput) {
  for (const auto matrix : {&GemmProblem::a, &GemmProblem::b}) {
    for (const auto stride : {&Matrix::row_stride, &Matrix::column_stride, &Matrix::batch_stride}) {
      for (GemmProblem problem : problems_of_both_kinds({}, 2)) {
        problem.*matrix.*stride = 0;
        expect_right(problem);
      }
    }
  }
}

TEST_P(Strides, RowsOfAnInputMayOverlap) {
  for (const int step : {1, 8}) {
    GemmProblem problem = make_problem(even_shape);
    problem.a.row_stride = step;
    expect_right(problem);
  }
}

TEST_P(Strides, TheStrideOfADimensionOfOneIsIgnored) {
  for (const std::int64_t odd : {std::int64_t{3}, std::numeric_limits<std::int64_t>::max()}) {
    GemmProblem problem = make_problem({1, 64, 64});
    problem.a.row_stride = problem.c.row_stride = odd;
    problem.a.batch_stride = problem.b.batch_stride = problem.c.batch_stride = odd;
    expect_right(problem);

    problem = make_problem({64, 1, 64});
    problem.b.column_stride = problem.c.column_stride = odd;
    expect_right(problem);

    problem = make_problem({64, 64, 1}, {.layouts = "crr"});
    problem.a.column_stride = problem.b.row_stride = odd;
    expect_right(problem);
  }
}

TEST_P(Strides, MisalignedPointers) {
  for (const std::string_view layouts : {"rcr", "crc"}) {
    for (const int offset : {1, 2, 4}) {
      const GemmProblem problem =
          make_problem(even_shape, {.layouts = layouts, .output = output_types[offset % 3]});
      expect_right(problem, {.a_offset = offset});
      expect_right(problem, {.b_offset = offset});
      expect_right(problem, {.c_offset = offset});
    }
  }
}

TEST_P(Strides, BatchesWithOddStridesAndInterleavedOnes) {
  for (const auto matrix : every_matrix) {
    GemmProblem problem = make_problem({40, 48, 56, 3});
    (problem.*matrix).batch_stride += 1;
    expect_right(problem);

    // As the heads of an attention layer are: each line holds a part of every matrix.
    problem = make_problem({40, 48, 56, 3});
    Matrix& layout = problem.*matrix;
    std::int64_t& leading = layout.row_stride == 1 ? layout.column_stride : layout.row_stride;
    layout.batch_stride = leading;
    leading *= problem.batch;
    expect_right(problem);
  }
  expect_right(make_problem({8, 8, 8, 0}));
}

// The last line lies past 2^32 bytes, and so past 2^31 elements.
TEST_P(Strides, LinesAndBatchesPastFourGigabytes) {
  constexpr std::int64_t far = (std::int64_t{1} << 31) + 64;
  for (const auto matrix : every_matrix) {
    for (const int misalignment : {0, 1}) {
      for (const std::string_view layouts : {"rcr", "crr"}) {
        GemmProblem problem = make_problem({16, 16, 16}, {.layouts = layouts});
        Matrix& layout = problem.*matrix;
        (layout.row_stride == 1 ? layout.column_stride : layout.row_stride) =
            far / 8 + misalignment;
        expect_right(problem);
      }
      GemmProblem problem = make_problem({16, 16, 16, 2});
      (problem.*matrix).batch_stride = 2 * far + misalignment;
      expect_right(problem);
    }
  }
}

ANDESITE_ROUTED_SUITE(Numbers);

TEST_P(Numbers, RealsStayWithinTheBoundForEveryType) {
  for (const DataType input : input_types) {
    for (const DataType output : output_types) {
      expect_right(make_problem({48, 40, 520}, {.input = input, .output = output}),
                   {.values = Values::reals});
    }
  }
}

// Makes C[row, column] the sum of sums[row % size], by setting B to ones.
template <std::size_t terms>
void set_sums(GemmTrial& trial, const std::vector<std::array<double, terms>>& sums) {
  trial.b().for_each_index([&](const Index& index) { trial.b().set(index, 1); });
  trial.a().for_each_index([&](const Index& index) {
    const auto column = static_cast<std::size_t>(index.column);
    trial.a().set(index, column < terms ? sums[index.row % sums.size()][column] : 0);
  });
}

TEST_P(Numbers, OutputsRoundOnceToNearestEven) {
  for (const DataType input : input_types) {
    // From `base` on, the output type holds only every other integer.
    for (const auto& [output, base] : {std::pair{DataType::f16, 2048.0}, {DataType::bf16, 256.0}}) {
      for (const GemmProblem& problem :
           problems_of_both_kinds({.input = input, .output = output})) {
        GemmTrial trial(problem);
        set_sums<3>(trial, {{base, 1, 0},
                            {base, 3, 0},
                            {-base, -1, 0},
                            {-base, -3, 0},
                            {base, 1, 0x1p-6},
                            {base, 3, -0x1p-6}});
        expect_right(problem, trial);
        const std::array rounded{base, base + 4, -base, -base - 4, base + 2, base + 2};
        trial.c().for_each_index([&](const Index& index) {
          ASSERT_EQ(trial.c().get(index), rounded[index.row % rounded.size()]) << index.row;
        });
      }
    }
  }
}

TEST_P(Numbers, HalfOutputsOverflowToInfinityAndKeepSubnormals) {
  constexpr double infinity = std::numeric_limits<double>::infinity();
  for (const GemmProblem& problem : problems_of_both_kinds({.output = DataType::f16})) {
    GemmTrial trial(problem);
    set_sums<2>(trial, {{65536, -17}, {65536, -16}, {-65536, 0}, {0x1p-24, 0}, {0x1p-24, 0x1p-25}});
    expect_right(problem, trial);
    const std::array rounded{65504.0, infinity, -infinity, 0x1p-24, 0x1p-23};
    trial.c().for_each_index([&](const Index& index) {
      ASSERT_EQ(trial.c().get(index), rounded[index.row % rounded.size()]) << index.row;
    });
  }
}

TEST_P(Numbers, InfinitiesAndNaNsReachTheirOwnRowsAndColumnsOnly) {
  constexpr double infinity = std::numeric_limits<double>::infinity();
  for (const DataType input : input_types) {
    for (const DataType output : output_types) {
      for (const GemmProblem& problem : problems_of_both_kinds({"rcr", input, output, 8})) {
        // At the ends, where a kernel that clamps its addresses would read them twice.
        GemmTrial trial(problem);
        trial.a().set({0, 0, problem.k - 1}, infinity);
        trial.a().set({0, 5, 3}, std::nan(""));
        trial.b().set({0, 0, problem.n - 1}, -infinity);
        trial.b().set({0, problem.k - 1, 2}, 0);
        expect_right(problem, trial);
        EXPECT_TRUE(std::isinf(trial.c().get({0, 0, 0})));
        EXPECT_TRUE(std::isnan(trial.c().get({0, 0, 2})));
        EXPECT_TRUE(std::isnan(trial.c().get({0, 5, 1})));
        EXPECT_TRUE(std::isfinite(trial.c().get({0, 1, 1})));
      }
    }
  }
}

TEST_P(Numbers, EveryRunGivesTheSameBits) {
  const GemmProblem problem = make_problem({136, 144, 328}, {.output = DataType::f32});
  GemmTrial trial(problem);
  const auto run = [&] {
    expect_right(problem, trial);
    std::vector<std::uint32_t> bits;
    trial.c().for_each_index([&](const Index& index) { bits.push_back(trial.c().bits(index)); });
    return bits;
  };
  const std::vector<std::uint32_t> first = run();
  EXPECT_TRUE(run() == first);
  EXPECT_TRUE(run() == first);
}

// Seconds on the simulator.
ANDESITE_ROUTED_SUITE(Long);

TEST_P(Long, MoreBatchesThanAGridAxisHolds) { expect_right(make_problem({2, 8, 8, 65'537})); }

TEST_P(Long, OneDimensionFarLongerThanTheOthers) {
  for (const Shape shape : {Shape{70'001, 3, 5}, {3, 70'000, 8}, {9, 8, 70'000}}) {
    expect_right(make_problem(shape));
  }
}

// Minutes on the simulator, and seconds on hardware.
ANDESITE_ROUTED_SUITE(Large);

TEST_P(Large, ManyTilesForEachComputeUnit) {
  for (const std::string_view layouts : {"rcr", "rrr", "ccr", "crc"}) {
    expect_right(make_problem({4360, 4104, 72}, {.layouts = layouts}));
  }
  expect_right(
      make_problem({520, 392, 200, 75}, {.input = DataType::f16, .output = DataType::f32}));
}

TEST_P(Large, Cubes) {
  expect_right(make_problem({2048, 2048, 2048}), {.values = Values::reals});
  expect_right(make_problem({2048, 2048, 2048}, {"rrr", DataType::f16, DataType::f32}));
  expect_right(make_problem({1023, 1025, 1027}));
}

TEST_P(Large, MoreTilesThanAGridAxisHolds) {
  constexpr std::int64_t rows = std::int64_t{256} * 65'536 + 1;
  GemmProblem problem = make_problem({rows, 1, 8});
  problem.a.row_stride = 1;
  expect_right(problem);
}

}  // namespace
}  // namespace andesite::conformance
