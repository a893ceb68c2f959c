// Epilogues and scales.
#include <cmath>
#include <limits>

#include "gemm_checks.hpp"

namespace andesite::conformance {
namespace {

using epilogue::add;
using epilogue::multiply;
using Operations = std::vector<EpilogueOp>;

constexpr double infinity = std::numeric_limits<double>::infinity();
constexpr Shape wide_shape{24, 40, 32, 2};
constexpr Shape odd_shape{19, 21, 13, 2};
constexpr TrialOptions exact{.values = Values::integers};

// One for each arithmetic of the epilogue, and each way into it.
std::vector<GemmProblem> problems_of_each_arithmetic() {
  return {make_problem(wide_shape), make_problem(odd_shape, {"rcc", f16, f32}),
          make_problem(odd_shape, f64), make_problem(wide_shape, i8),
          make_problem(odd_shape, {"rcr", i8, f16})};
}

ANDESITE_ROUTED_SUITE(Epilogues);

TEST_P(Epilogues, EachRecipeInEachArithmetic) {
  int turn = 0;
  for (const GemmProblem& problem : problems_of_each_arithmetic()) {
    const double alpha = problem.c.type == i32 ? -3 : 0.375;
    const Matrix full = full_tensor(problem);
    const Matrix rows = row_bias(problem);
    const Matrix columns = column_bias(problem);
    for (const Operations& recipe : std::vector<Operations>{
             {epilogue::scale(alpha)},
             {epilogue::scale(alpha), add(full, -2)},  // bilinear
             {epilogue::scale(alpha), add(full)},      // scale-add
             {multiply(rows), multiply(columns)},
             {add(rows)},
             {add(columns)},
             {add(columns), epilogue::relu(), add(full)},  // a residual
             {epilogue::clamp(-20, 35)},
             {epilogue::clamp(-infinity, 7)},
             {{}, epilogue::relu(), {}, epilogue::scale(-1)},
             {add(full), multiply(rows), add(columns, 2), epilogue::clamp(-90, 120), multiply(full),
              add(rows, -1), multiply(columns), add(full, 3)}}) {
      expect_right(with_epilogue(problem, recipe));
      if (++turn % 3 == 0) expect_right(with_epilogue(problem, recipe), {.values = Values::reals});
    }
    if (problem.c.type == i32) continue;
    for (const EpilogueOp& activation :
         {epilogue::gelu(), epilogue::gelu_tanh(), epilogue::silu()}) {
      expect_right(
          with_epilogue(problem, {epilogue::scale(0x1p-5), add(columns, 0.25), activation}));
    }
  }
}

TEST_P(Epilogues, EveryBroadcastAndLayoutOfATensor) {
  int turn = 0;
  for (const std::string_view layouts : {"rcr", "rcc"}) {
    for (Matrix tensor : std::vector<Matrix>{{f32, 0, 0, 0},
                                             {f32, 0, 0, 1},
                                             {f32, 0, 1, 0},
                                             {f32, 0, 1, 48},
                                             {f32, 1, 0, 0},
                                             {f32, 1, 0, 25},
                                             {f32, 0, -3, 1},
                                             {f32, 48, 1, 0},
                                             {f32, 41, 1, 1001},
                                             {f32, 1, 24, 960},
                                             {f32, -90, 2, -2200}}) {
      for (const Shape shape : {wide_shape, odd_shape}) {
        tensor.type = float_types[++turn % 3];
        const GemmProblem problem = make_problem(shape, {.layouts = layouts, .output = f32});
        expect_right(with_epilogue(problem, {add(tensor), multiply(tensor)}));
      }
    }
  }
}

// The vectors end where their allocations do.
TEST_P(Epilogues, TheLastElementOfEveryBiasAndScale) {
  int turn = 0;
  for (const int m : {1, 2, 3, 5, 17, 65}) {
    for (const int n : {1, 3, 7, 9, 66}) {
      ++turn;
      GemmProblem problem =
          make_problem({m, n, 16}, {turn % 7 < 5 ? "rcr" : "rcc", turn % 2 == 0 ? bf16 : f8_e4m3,
                                    float_types[turn % 3], /*pitch=*/16});
      problem = with_scales(problem, Scaled::by_line, Scaled::by_line);
      expect_right(with_epilogue(problem, {add(column_bias(problem)), add(row_bias(problem))}));
    }
  }
}

TEST_P(Epilogues, MisalignedTensorsAndScalesBesideAlignedMatrices) {
  for (const int offset : {1, 2, 3}) {
    for (const DataType input : {bf16, f8_e4m3, f64}) {
      GemmProblem problem = make_problem(wide_shape, {"rcr", input, input == f64 ? f64 : bf16});
      if (input != f64) problem = with_scales(problem, Scaled::by_line, Scaled::by_line);
      for (const Matrix& tensor : {column_bias(problem), full_tensor(problem)}) {
        expect_right(with_epilogue(problem, {add(tensor)}),
                     {.values = Values::integers, .scale_offset = offset, .tensor_offset = offset});
      }
    }
  }
}

TEST_P(Epilogues, StillRunWhenKIsZero) {
  for (const DataType input : input_types) {
    GemmProblem problem = make_problem({19, 24, 0, 2}, input);
    if (problem.c.type == f32) {
      const Scaled mode = is_fp8(input) ? Scaled::by_block : Scaled::by_line;
      problem = with_scales(problem, mode, mode);
    }
    problem = with_epilogue(problem, {add(problem.c, -2), add(column_bias(problem))});
    expect_right(problem, {.values = Values::integers, .in_place = 0});
  }
}

TEST_P(Epilogues, BetaTimesCInPlace) {
  for (GemmProblem problem : problems_of_each_arithmetic()) {
    for (const int spread : {1, 3}) {
      problem.c = {problem.c.type, spread * problem.c.row_stride, spread * problem.c.column_stride,
                   spread * problem.c.batch_stride};
      expect_right(with_epilogue(problem, {epilogue::scale(2), add(problem.c, -3)}),
                   {.values = Values::integers, .in_place = 1});
    }
  }
}

TEST_P(Epilogues, ABetaOfZeroIgnoresNaNsInCAndNeedsNoPointer) {
  for (const GemmProblem& plain : problems_of_each_arithmetic()) {
    const GemmProblem problem = with_epilogue(plain, {epilogue::scale(2), add(plain.c, 0)});
    GemmTrial in_place(problem, {.values = Values::integers, .in_place = 1});
    EXPECT_TRUE(problem.c.type == i32 || std::isnan(in_place.tensor(1).get({})));
    expect_right(in_place);

    GemmTrial without(problem, exact);
    EXPECT_EQ(without.operands().tensors[1], nullptr);
    expect_right(without);
  }
}

// With K = 0 the argument is exact, so the bound is that of the function alone.
TEST_P(Epilogues, ActivationsOverTheirWholeRangeAndNaNs) {
  for (const DataType type : {f32, f64}) {
    for (const EpilogueOp& op : {epilogue::gelu(), epilogue::gelu_tanh(), epilogue::silu(),
                                 epilogue::relu(), epilogue::clamp(-1.1, 2.3)}) {
      GemmTrial trial(
          with_epilogue(make_problem({8, 64, 0}, type), {add(row_major(type, 64)), op}));
      MirroredMatrix& x = trial.tensor(0);
      x.for_each_index([&](const Index& at) {
        // Half are evenly spaced, and half run through the exponents.
        const auto step = static_cast<double>(at.column + (at.row < 4 ? 0 : 64));
        x.set(at,
              (at.row % 2 == 0 ? 1 : -1) * (at.row % 4 < 2 ? step / 9.7 : std::pow(3, step - 64)));
      });
      x.set({0, 0, 0}, std::nan(""));
      x.set({0, 0, 1}, infinity);
      x.set({0, 0, 2}, -infinity);
      expect_right(trial);
      EXPECT_TRUE(std::isnan(trial.c().get({0, 0, 0})));
    }
  }
}

// 256 + 1 is a tie in bf16, and only a value that is still an f32 remembers the last addend.
TEST_P(Epilogues, RoundOnlyAtTheEnd) {
  const GemmProblem problem = make_problem({16, 16, 16});
  GemmTrial trial(with_epilogue(problem, {add(column_bias(problem)), add(row_bias(problem))}));
  fill(trial.a(), 4);
  fill(trial.b(), 4);
  fill(trial.tensor(0), 1);
  fill(trial.tensor(1), 0x1p-10);
  expect_right(trial);
  EXPECT_EQ(trial.c().get({0, 15, 15}), 258);
}

ANDESITE_ROUTED_SUITE(Scales);

TEST_P(Scales, EveryModeOfAWithEveryModeOfB) {
  int turn = 0;
  for (const Scaled a : every_scaling) {
    for (const Scaled b : every_scaling) {
      for (const DataType input : {f8_e4m3, f8_e4m3_fnuz}) {
        const GemmProblem problem =
            make_problem({21, 144, 272}, {"rcr", input, float_types[++turn % 3]});
        expect_right(with_scales(problem, a, b));
      }
      GemmProblem problem = make_problem(
          {5, 131, 133, 2}, {every_layout[turn / 2 % 8], fp8_types[turn / 6 % 4], f32});
      problem.b.type = fp8_types[turn / 2 % 4];
      expect_right(with_scales(problem, a, b), {.values = Values::reals});
    }
  }
}

TEST_P(Scales, OfTensorsAndLinesForOtherInputsAndIntoFp8) {
  int turn = 0;
  for (const DataType input : {f16, bf16, f32, i8, i32}) {
    for (const Scaled a : {Scaled::by_tensor, Scaled::by_line}) {
      for (const Scaled b : {Scaled::by_tensor, Scaled::by_line}) {
        const DataType output = outputs_of(input)[++turn % 7];
        expect_right(
            with_scales(make_problem(wide_shape, {every_layout[turn % 8], input, output}), a, b));
      }
    }
  }
}

TEST_P(Scales, TheLastBlockMayBePartialOrTheOnlyOne) {
  for (const DataType input : {f8_e4m3, f8_e4m3_fnuz}) {
    for (const Shape shape : {Shape{3, 129, 1},
                              {1, 128, 129},
                              {3, 257, 112},
                              {5, 127, 128},
                              {67, 1, 144},
                              {2, 129, 255},
                              {2, 130, 400}}) {
      const GemmProblem problem = make_problem(shape, {"rcr", input, f32, /*pitch=*/16});
      expect_right(with_scales(problem, Scaled::by_block, Scaled::by_block));
    }
  }
}

TEST_P(Scales, AnyStridesAndAlignment) {
  int turn = 0;
  for (const Scaled mode : {Scaled::by_line, Scaled::by_block}) {
    for (const auto scale : {&GemmProblem::a_scale, &GemmProblem::b_scale}) {
      for (const Scale& strides :
           {Scale{0, 0, 1, 7, 0}, {0, 0, -301, 2, 2000}, {0, 0, 0, -1, -131}, {0, 0, 3, 0, 1}}) {
        ++turn;
        GemmProblem problem = make_problem({6, 130, 144, 2}, fp8_types[turn / 2 % 2 * 2]);
        problem = with_scales(problem, mode, mode);
        Scale& changed = problem.*scale;
        changed = {changed.rows, changed.columns, strides.row_stride, strides.column_stride,
                   strides.batch_stride};
        expect_right(problem, {.values = Values::integers, .scale_offset = turn % 4});
      }
    }
  }
}

TEST_P(Scales, ComeBeforeTheEpilogueInEitherPrecision) {
  for (const Scaled mode : every_scaling) {
    for (const bool fast : {false, true}) {
      GemmProblem problem =
          with_scales(make_problem({9, 136, 272}, {.input = f8_e4m3}), mode, mode);
      problem.fast_accumulation = fast;
      expect_right(with_epilogue(problem, {add(column_bias(problem), 16), epilogue::relu()}));
    }
  }
}

// Lanes past the edge of a tile hold zeros, and must not spread what a scale makes of them.
TEST_P(Scales, ZerosInfinitiesAndNaNsReachOnlyWhatTheyCover) {
  for (const Scaled mode : {Scaled::by_line, Scaled::by_block}) {
    for (const DataType input : {f8_e4m3, f8_e4m3_fnuz}) {
      GemmTrial trial(with_scales(make_problem({7, 130, 256}, input), mode, mode));
      fill(trial.a(), 1);
      fill(trial.b(), 2);
      trial.a_scale().set({0, 1, 0}, 0);
      trial.a_scale().set({0, 2, 0}, -4);
      trial.a_scale().set({0, 5, 0}, infinity);
      trial.a_scale().set({0, 6, 0}, std::nan(""));
      expect_right(trial);
      EXPECT_EQ(trial.c().get({0, 5, 129}), infinity);
    }
  }
}

}  // namespace
}  // namespace andesite::conformance
