// Both forms of grouped GEMM: rows that offsets on the device divide, and arrays of problems.
#include <cmath>
#include <limits>

#include "gemm_checks.hpp"

namespace andesite::conformance {
namespace {

using Ends = std::vector<std::int32_t>;

TrialOptions ending_at(const Ends& ends) {
  return {.values = Values::integers, .group_ends = ends};
}

// With all that depends on the group: B, a bias, and the scales of fp8.
std::vector<GemmProblem> problems_with(std::int64_t m, std::int64_t groups) {
  std::vector<GemmProblem> problems{
      make_problem({m, 24, 32, groups}), make_problem({m, 11, 7, groups}, {"rrr", f16, f32}),
      with_scales(make_problem({m, 16, 32, groups}, f8_e4m3), Scaled::by_line, Scaled::by_line),
      with_scales(make_problem({m, 16, 144, groups}, f8_e4m3_fnuz), Scaled::by_block,
                  Scaled::by_block)};
  for (GemmProblem& problem : problems) {
    problem = with_epilogue(with_grouped_rows(problem), {epilogue::add(column_bias(problem))});
  }
  return problems;
}

ANDESITE_ROUTED_SUITE(Groups);

TEST_P(Groups, EmptyOnesAtTheStartInTheMiddleAtTheEndAndThroughout) {
  for (const Ends& ends : {Ends{0, 0, 9, 70}, {5, 5, 5, 70}, {1, 70, 70, 70}, {0, 0, 0, 0}}) {
    for (const GemmProblem& problem : problems_with(70, 4)) expect_right(problem, ending_at(ends));
  }
}

TEST_P(Groups, RowsAfterTheLastOffsetAreZerosWhateverTheInputsHold) {
  for (const GemmProblem& problem : problems_with(150, 2)) {
    GemmTrial trial(problem, ending_at({6, 13}));
    trial.a().for_each_index([&](const Index& index) {
      if (index.row >= 13) trial.a().set(index, std::nan(""));
    });
    expect_right(trial);
    EXPECT_EQ(trial.c().bits({0, 13, 0}), 0U);
    EXPECT_EQ(trial.c().bits({0, 149, problem.n - 1}), 0U);
  }
}

TEST_P(Groups, NoGroupsNoRowsAndNoK) {
  for (const GemmProblem& problem : problems_with(70, 0)) expect_right(problem);
  for (const GemmProblem& problem : problems_with(0, 3)) expect_right(problem);
  const GemmProblem problem = with_grouped_rows(make_problem({30, 24, 0, 3}));
  expect_right(with_epilogue(problem, {epilogue::add(column_bias(problem))}),
               ending_at({4, 4, 21}));
}

TEST_P(Groups, OffsetsThatDecreaseOrLeaveTheRowsStayInsideTheOperands) {
  constexpr std::int32_t most = std::numeric_limits<std::int32_t>::max();
  for (const Ends& ends : {Ends{20, 7, 31, 30},
                           {-5, 9, -most - 1, 12},
                           {9, 41, 20, 1000},
                           {most, most, 3, -1},
                           {-1, -most, -7, -2}}) {
    for (const GemmProblem& problem : problems_with(40, 4)) expect_right(problem, ending_at(ends));
  }
}

// Most are empty, and every so often an offset falls back, so the greatest so far has to be carried
// a long way.
TEST_P(Groups, AThousand) {
  Ends ends;
  for (int group = 0, end = 0; group < 1000; ++group) {
    if (group % 63 == 0 || group == 999) end += 1 + group % 5;
    ends.push_back(group % 7 == 3 || group / 100 == 5 ? end / 2 : end);
  }
  const std::vector<GemmProblem> problems = problems_with(ends.back() + 2, 1000);
  for (const int kind : {0, 2}) expect_right(problems[kind], ending_at(ends));
}

TEST_P(Groups, EveryTypeAndLayout) {
  int turn = 0;
  for (const DataType input : input_types) {
    for (const std::string_view layouts : {std::string_view("rcr"), every_layout[turn++ % 8]}) {
      const GemmProblem problem =
          make_problem({48, 32, 48, 3}, {layouts, input, sum_type_of(input)});
      expect_right(with_grouped_rows(problem), ending_at({3, 20, 45}));
    }
  }
  for (const std::string_view layouts : every_layout) {
    expect_right(with_grouped_rows(make_problem({48, 32, 48, 3}, {.layouts = layouts})),
                 ending_at({3, 20, 45}));
  }
}

TEST_P(Groups, EveryScaleMode) {
  int turn = 0;
  for (const Scaled a : every_scaling) {
    for (const Scaled b : every_scaling) {
      const GemmProblem problem = make_problem({23, 130, 144, 3}, {.input = fp8_types[++turn % 3]});
      expect_right(with_grouped_rows(with_scales(problem, a, b)), ending_at({5, 5, 22}));
    }
  }
}

// No size is a multiple of 4, 16 or a tile, and neither the matrices nor the scales are packed.
TEST_P(Groups, RowAndColumnOrTensorScalesInFp8AndBf8WithNoLimitOnShapes) {
  int turn = 0;
  for (const DataType input : fp8_types) {
    for (const Scaled mode : {Scaled::by_line, Scaled::by_tensor}) {
      for (const auto& [shape, storage] :
           {std::pair{Shape{75, 67, 144, 3}, Storage{"rcr", input, f16, 16, 16}},
            {Shape{7, 13, 37, 3}, Storage{every_layout[turn % 8], input, f16, 1, 3}}}) {
        GemmProblem problem = with_scales(make_problem(shape, storage), mode, mode);
        problem.a_scale.row_stride *= 1 + turn % 2;
        TrialOptions options = ending_at({1, 6, static_cast<int>(shape.m)});
        options.values = values_of_turn(turn / 2);
        options.scale_offset = turn % 3;
        expect_right(with_grouped_rows(problem), options);
      }
      ++turn;
    }
  }
}

TEST_P(Groups, TensorsTakeTheRowOfCAndTheNumberOfTheGroup) {
  GemmProblem problem = with_grouped_rows(make_problem({40, 24, 32, 3}, {.output = f32}));
  problem = with_epilogue(
      problem, {epilogue::add(row_bias(problem)), epilogue::add(problem.c, 2),
                epilogue::multiply(full_tensor(problem)), epilogue::multiply({f32, 0, 0, 1})});
  TrialOptions options = ending_at({9, 10, 33});
  options.in_place = 1;
  expect_right(problem, options);
  options.a_offset = options.b_offset = options.c_offset = 1;
  expect_right(problem, options);
}

// A tile reads rows of the next group, and a whole matrix of B is there to be misread.
TEST_P(Groups, NaNsStayInTheirOwnGroup) {
  for (const GemmProblem& problem : problems_with(30, 3)) {
    GemmTrial trial(problem, ending_at({5, 11, 30}));
    trial.a().set({0, 5, 0}, std::nan(""));
    trial.b().set({1, 0, 3}, std::nan(""));
    expect_right(trial);
    EXPECT_TRUE(std::isnan(trial.c().get({0, 10, 3})));
    EXPECT_FALSE(std::isnan(trial.c().get({0, 11, 3})));
  }
}

constexpr TrialOptions exact{.values = Values::integers};

TEST(Arrays, OfUnrelatedShapesInEveryType) {
  int turn = 0;
  for (const DataType input : input_types) {
    std::vector<GemmProblem> problems;
    for (const Shape shape : {Shape{70, 24, 48}, {1, 72, 144}, {9, 8, 16, 2}}) {
      problems.push_back(make_problem(shape, input));
    }
    expect_right({}, problems, {.values = values_of_turn(turn++)});
    problems.push_back(make_problem({5, 3, 7}, input));
    expect_right({}, problems, {.values = values_of_turn(turn)});
  }
}

TEST(Arrays, EachProblemHasItsOwnLayoutsOutputAndEpilogue) {
  std::vector<GemmProblem> problems;
  for (const std::string_view layouts : every_layout) {
    const std::size_t turn = problems.size();
    const GemmProblem problem =
        make_problem({16, 24, 32}, {layouts, bf16, outputs_of(bf16)[turn % 7]});
    const std::vector<EpilogueOp> operations{epilogue::add(column_bias(problem)), epilogue::relu(),
                                             epilogue::multiply(row_bias(problem))};
    problems.push_back(with_epilogue(problem, {operations[turn % 3], operations[turn / 3]}));
  }
  expect_right({}, problems, exact);
}

TEST(Arrays, MixedFp8WithCInEitherLayout) {
  for (const auto& [a, b] : {std::pair{f8_e4m3, f8_e5m2}, {f8_e5m2_fnuz, f8_e4m3_fnuz}}) {
    std::vector problems{make_problem({16, 32, 32}, {"rcr", a}),
                         make_problem({32, 16, 48}, {"rcc", a})};
    for (GemmProblem& problem : problems) problem.b.type = b;
    expect_right({}, problems, exact);
  }
}

TEST(Arrays, EveryScaleMode) {
  for (const DataType input : fp8_types) {
    const GemmProblem first = make_problem({7, 130, 144}, {"rcr", input, f16});
    const GemmProblem second = make_problem({18, 9, 272, 2}, input);
    expect_right({},
                 {with_scales(first, Scaled::by_line, Scaled::by_line), second,
                  with_scales(second, Scaled::by_tensor, Scaled::by_tensor),
                  with_scales(make_problem({3, 5, 37}, input), Scaled::by_line, Scaled::by_tensor)},
                 exact);
    expect_right({},
                 {with_scales(first, Scaled::by_block, Scaled::by_block),
                  with_scales(second, Scaled::by_block, Scaled::by_block)},
                 exact);
  }
}

TEST(Arrays, EmptyProblemsAtTheStartInTheMiddleAtTheEndAndThroughout) {
  const GemmProblem full = make_problem({9, 16, 24});
  const GemmProblem no_k = with_epilogue(make_problem({9, 16, 0}), {epilogue::add(row_bias(full))});
  const GemmProblem no_m = make_problem({0, 16, 24});
  const GemmProblem no_n = make_problem({9, 0, 24});
  const GemmProblem no_batch = make_problem({9, 16, 24, 0});
  expect_right({}, {no_m, no_n, full, no_batch, no_k, no_m, full, no_n}, exact);
  expect_right({}, {no_m, no_n, no_batch}, exact);
  expect_right({}, std::vector<GemmProblem>{}, exact);
}

TEST(Arrays, MisalignedPointersAndCInPlace) {
  std::vector problems{make_problem({24, 16, 32}), make_problem({8, 40, 16})};
  for (GemmProblem& problem : problems) problem.epilogue = {epilogue::add(problem.c, -1)};
  expect_right({}, problems, {.values = Values::integers, .in_place = 0});
  expect_right({}, problems,
               {.values = Values::integers, .b_offset = 1, .c_offset = 1, .in_place = 0});
}

TEST(Arrays, AThousand) {
  std::vector<GemmProblem> problems;
  problems.reserve(1000);
  for (int index = 0; index < 1000; ++index) {
    problems.push_back(make_problem({index % 9 == 0 ? 1 + index % 5 : 0, 1 + index % 7, 8}));
  }
  expect_right({}, problems, exact);
}

}  // namespace
}  // namespace andesite::conformance
