// Any size, stride and alignment gives the right answer.
#include <limits>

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
                                              .input = half_types[turn % 7 % 2],
                                              .output = float_types[turn % 11 % 3],
                                              .pitch = turn % 5 < 3 ? 8 : 1}));
      }
    }
  }
}

TEST_P(Sizes, KShorterThanAnyPipeline) {
  for (const int k : {2, 3, 8, 16, 24, 32, 40, 96}) expect_right(make_problem({40, 48, k}));
}

TEST_P(Sizes, ZeroKGivesPositiveZeros) {
  for (const DataType output : float_types) {
    const GemmProblem problem = make_problem({33, 40, 0, 2}, {.output = output});
    GemmTrial trial(problem);
    ASSERT_EQ(trial.operands().a, nullptr);
    expect_right(trial);
    trial.c().for_each_index([&](const Index& index) { ASSERT_EQ(trial.c().bits(index), 0U); });
  }
}

TEST_P(Sizes, DecodeAndNarrowShapes) {
  for (const Shape shape : {Shape{1, 520, 264}, {16, 264, 520}, {520, 72, 136}, {520, 1, 264}}) {
    expect_right(make_problem(shape));
  }
}

TEST_P(Sizes, RaggedEdgesAndShortKInEveryType) {
  int turn = 0;
  for (const DataType input : input_types) {
    for (const Shape shape :
         {Shape{1, 1, 1}, {3, 5, 2}, {17, 7, 15}, {66, 18, 33}, {5, 70, 16}, {2, 3, 0}}) {
      expect_right(make_problem(shape, {"rcr", input, sum_type_of(input), 16}),
                   {.values = values_of_turn(++turn / 3)});
    }
    expect_right(make_problem({1 + turn % 16, 72, 144}, input));
  }
}

ANDESITE_ROUTED_SUITE(Strides);

TEST_P(Strides, EveryLayoutAndTypeWithNaNsInThePadding) {
  int turn = 0;
  for (const std::string_view layouts : every_layout) {
    for (const DataType input : half_types) {
      const Storage storage{layouts, input, float_types[turn++ % 3], /*pitch=*/8, /*padding=*/8};
      for (const auto& problem : problems_of_both_kinds(storage)) expect_right(problem);
      expect_right(make_problem(even_shape, {layouts, input, input, /*pitch=*/1, /*padding=*/3}));
    }
  }
}

TEST_P(Strides, EveryLayoutOfEveryOtherType) {
  for (const DataType input : {f32, f64, i8, i32, f8_e4m3, f8_e4m3_fnuz}) {
    for (const std::string_view layouts : every_layout) {
      const DataType output = sum_type_of(input);
      expect_right(make_problem({48, 32, 80}, {layouts, input, output, 16, 16}));
      expect_right(make_problem({19, 21, 23, 2}, {layouts, input, output, 1, 3}));
    }
  }
}

TEST_P(Strides, GapsBetweenElementsAreNeitherReadNorWritten) {
  for (const DataType output : float_types) {
    for (const auto matrix : every_matrix) {
      GemmProblem problem = make_problem(even_shape, {.output = output});
      (problem.*matrix).row_stride *= 3;
      (problem.*matrix).column_stride *= 3;
      expect_right(problem);
    }
  }
}

TEST_P(Strides, AStridedOrMisalignedOutputOfEveryWidthKeepsItsGaps) {
  for (const auto& [input, output] : {std::pair{f16, f8_e4m3}, {f64, f64}, {i8, i32}}) {
    GemmProblem problem = make_problem({21, 35, 32}, {"rcr", input, output, 16, 16});
    for (const int offset : {0, 1, 4}) expect_right(problem, {.c_offset = offset});
    problem.c.row_stride *= 3;
    problem.c.column_stride *= 3;
    expect_right(problem);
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
          make_problem(even_shape, {.layouts = layouts, .output = float_types[offset % 3]});
      expect_right(problem, {.a_offset = offset});
      expect_right(problem, {.b_offset = offset});
      expect_right(problem, {.c_offset = offset});
    }
  }
}

// With the flag, a plan may copy the operand. It must be right whether or not the pointer needs it.
TEST_P(Strides, MisalignedPointersOfEveryTypeWithAndWithoutNotice) {
  for (const DataType input : {bf16, f32, f64, i8, f8_e4m3, f8_e4m3_fnuz}) {
    GemmProblem problem = make_problem({24, 32, 400}, input);
    expect_right(problem, {.a_offset = 1, .b_offset = 3});
    problem.unaligned_a = true;
    expect_right(problem, {.a_offset = 1});
    expect_right(problem, {.b_offset = 1});
    problem.unaligned_b = true;
    expect_right(problem, {.a_offset = 3, .b_offset = 1});
    expect_right(problem);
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

TEST_P(Strides, OtherTypesScalesAndTensorsPastFourGigabytes) {
  constexpr std::int64_t far = (std::int64_t{1} << 32) + 64;
  for (const auto matrix : every_matrix) {
    for (const DataType type : {f8_e4m3, f8_e4m3_fnuz, f64}) {
      GemmProblem problem = make_problem({9, 9, 16}, {.input = type, .output = type});
      Matrix& layout = problem.*matrix;
      (layout.row_stride == 1 ? layout.column_stride : layout.row_stride) =
          type == f64 ? far / 64 + 1 : far / 8 + 8;
      expect_right(problem);
    }
  }
  const GemmProblem plain = make_problem({2, 130, 144, 2}, f8_e4m3);
  for (const Scaled mode : {Scaled::by_line, Scaled::by_block}) {
    GemmProblem problem = with_scales(plain, mode, mode);
    problem.a_scale.row_stride = far / 4;
    expect_right(problem);
    problem = with_scales(plain, mode, mode);
    problem.b_scale.batch_stride = far / 4;
    expect_right(problem);
  }
  expect_right(with_epilogue(plain, {epilogue::add(row_major(f16, far / 2))}));
  expect_right(with_epilogue(plain, {epilogue::multiply(epilogue::per_column(f16, far / 2))}));
}

}  // namespace
}  // namespace andesite::conformance
