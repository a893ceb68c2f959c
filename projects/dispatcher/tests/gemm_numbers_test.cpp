// Every type and every value gives the right answer.
#include <array>
#include <cmath>
#include <limits>

#include "gemm_checks.hpp"

namespace andesite::conformance {
namespace {

using detail::reference::FloatFormat;

constexpr double infinity = std::numeric_limits<double>::infinity();

// Sizes that wide loads of any type can take, and sizes that they cannot.
std::vector<GemmProblem> problems_of_both_kinds(const Storage& storage) {
  return {make_problem({40, 48, 80}, storage), make_problem({35, 21, 39}, storage)};
}

ANDESITE_ROUTED_SUITE(Numbers);

TEST_P(Numbers, EveryInputTypeIntoEveryOutputType) {
  int turn = 0;
  for (const DataType input : input_types) {
    for (const DataType output : outputs_of(input)) {
      GemmProblem problem = problems_of_both_kinds({.input = input, .output = output})[++turn % 2];
      if (is_fp8(output)) problem.epilogue = {epilogue::scale(0.25)};
      expect_right(problem);
    }
  }
}

TEST_P(Numbers, RealsStayWithinTheBoundForEveryType) {
  for (const DataType input : input_types) {
    for (const Shape shape : {Shape{48, 40, 528}, {19, 21, 3}}) {
      expect_right(make_problem(shape, input), {.values = Values::reals});
    }
  }
  for (const DataType output : half_types) {
    expect_right(make_problem({48, 40, 520}, {.output = output}), {.values = Values::reals});
  }
}

// Makes C[row, column] the sum of sums[row % size], by setting B to ones.
template <std::size_t terms>
void set_sums(GemmTrial& trial, const std::vector<std::array<double, terms>>& sums) {
  fill(trial.b(), 1);
  trial.a().for_each_index([&](const Index& index) {
    const auto column = static_cast<std::size_t>(index.column);
    trial.a().set(index, column < terms ? sums[index.row % sums.size()][column] : 0);
  });
}

TEST_P(Numbers, OutputsRoundOnceToNearestEven) {
  for (const DataType input : half_types) {
    // From `base` on, the output type holds only every other integer.
    for (const auto& [output, base] : {std::pair{f16, 2048.0}, {bf16, 256.0}}) {
      for (const GemmProblem& problem :
           problems_of_both_kinds({.input = input, .output = output})) {
        GemmTrial trial(problem);
        set_sums<3>(trial, {{base, 1, 0},
                            {base, 3, 0},
                            {-base, -1, 0},
                            {-base, -3, 0},
                            {base, 1, 0x1p-6},
                            {base, 3, -0x1p-6}});
        expect_right(trial);
        const std::array rounded{base, base + 4, -base, -base - 4, base + 2, base + 2};
        trial.c().for_each_index([&](const Index& index) {
          ASSERT_EQ(trial.c().get(index), rounded[index.row % rounded.size()]) << index.row;
        });
      }
    }
  }
}

TEST_P(Numbers, HalfOutputsOverflowToInfinityAndKeepSubnormals) {
  for (const GemmProblem& problem : problems_of_both_kinds({.output = f16})) {
    GemmTrial trial(problem);
    set_sums<2>(trial, {{65536, -17}, {65536, -16}, {-65536, 0}, {0x1p-24, 0}, {0x1p-24, 0x1p-25}});
    expect_right(trial);
    const std::array rounded{65504.0, infinity, -infinity, 0x1p-24, 0x1p-23};
    trial.c().for_each_index([&](const Index& index) {
      ASSERT_EQ(trial.c().get(index), rounded[index.row % rounded.size()]) << index.row;
    });
  }
}

TEST_P(Numbers, InfinitiesAndNaNsReachTheirOwnRowsAndColumnsOnly) {
  for (const DataType input : half_types) {
    for (const DataType output : float_types) {
      for (const GemmProblem& problem : problems_of_both_kinds({"rcr", input, output, 8})) {
        // At the ends, where a kernel that clamps its addresses would read them twice.
        GemmTrial trial(problem);
        trial.a().set({0, 0, problem.k - 1}, infinity);
        trial.a().set({0, 5, 3}, std::nan(""));
        trial.b().set({0, 0, problem.n - 1}, -infinity);
        trial.b().set({0, problem.k - 1, 2}, 0);
        expect_right(trial);
        EXPECT_TRUE(std::isinf(trial.c().get({0, 0, 0})));
        EXPECT_TRUE(std::isnan(trial.c().get({0, 0, 2})));
        EXPECT_TRUE(std::isnan(trial.c().get({0, 5, 1})));
        EXPECT_TRUE(std::isfinite(trial.c().get({0, 1, 1})));
      }
    }
  }
}

TEST_P(Numbers, SubnormalInputsCountExceptWhereTheMatrixUnitFlushesThem) {
  for (const auto& [input, least] :
       {std::pair{f16, 0x1p-24}, {bf16, 0x1p-133}, {f32, 0x1p-149}, {f64, 0x1p-1074}}) {
    for (const auto& problem : problems_of_both_kinds({"rcr", input, sum_type_of(input)})) {
      GemmTrial trial(problem);
      set_sums<2>(trial, {{least, 0}, {-3 * least, least}});
      fill(trial.b(), 0x1p15);
      expect_right(trial);
    }
  }
}

// Each input has all its bits set, so a product in any narrower type would be a power of two.
TEST_P(Numbers, WideFloatsKeepEveryBit) {
  for (const auto& [type, full] : {std::pair{f32, 0x1p24 - 1}, {f64, 0x1p53 - 1}}) {
    for (GemmProblem problem : problems_of_both_kinds({"rcr", type, type})) {
      problem.fast_accumulation = true;  // which is not about these types
      GemmTrial trial(problem);
      set_sums<1>(trial, {{full}});
      expect_right(trial);
      EXPECT_EQ(trial.c().get({0, 2, 3}), full);

      set_sums<1>(trial, {{1}});
      fill(trial.b(), -full);
      expect_right(trial);
      EXPECT_EQ(trial.c().get({0, 2, 3}), -full);
    }
  }
}

TEST_P(Numbers, ReducedPrecisionStaysWithinItsOwnBound) {
  for (const DataType input : {f32, f8_e4m3, f8_e5m2_fnuz}) {
    for (GemmProblem problem : problems_of_both_kinds({"rcr", input, f32})) {
      problem.allow_tf32 = problem.fast_accumulation = true;
      for (const int turn : {0, 1}) expect_right(problem, {.values = values_of_turn(turn)});
    }
  }
}

TEST_P(Numbers, IntegerSumsAreExactPastTheReachOfFloatsAndWrap) {
  for (const int k : {1040, 1041}) {
    GemmTrial trial(make_problem({17, 19, k}, i8));
    fill(trial.a(), -128);
    fill(trial.b(), -128);
    trial.a().set({0, 16, k - 1}, 127);
    trial.b().set({0, k - 1, 18}, 127);
    expect_right(trial);
    EXPECT_EQ(trial.c().get({0, 16, 18}), (k - 1) * 128 * 128 + 127 * 127);
  }
  GemmTrial trial(make_problem({3, 5, 7}, i32));
  set_sums<2>(trial, {{0x7fff'ffff, 2}});
  expect_right(trial);
  EXPECT_EQ(trial.c().get({0, 2, 4}), -0x7fff'ffff);
  expect_right(make_problem({19, 21, 23}, {.input = i32, .output = f32}),
               {.values = Values::reals});
}

TEST_P(Numbers, EveryRunGivesTheSameBits) {
  GemmTrial trial(make_problem({136, 144, 328}, {.output = f32}));
  expect_right(trial);
  const std::vector<std::uint64_t> first = bits_of(trial.c());
  for (int run = 0; run < 2; ++run) {
    expect_right(trial);
    EXPECT_TRUE(bits_of(trial.c()) == first);
  }
}

ANDESITE_ROUTED_SUITE(Fp8);

TEST_P(Fp8, EveryPairOfTypesInEitherEncoding) {
  int turn = 0;
  for (const DataType a : fp8_types) {
    for (const DataType b : fp8_types) {
      // A column-major C swaps the two.
      for (const std::string_view layouts : {"rcr", "rcc"}) {
        GemmProblem problem = problems_of_both_kinds({layouts, a, f32})[++turn % 3 / 2];
        problem.b.type = b;
        expect_right(problem, {.values = values_of_turn(turn / 2)});
      }
    }
  }
}

// Each sum has one term, so it is exact: a byte times the other type's 1, its least subnormal, its
// largest value, and 0x80.
TEST_P(Fp8, EveryByteOfAAndOfB) {
  for (const DataType type : fp8_types) {
    const FloatFormat format = FloatFormat::of(type);
    const std::array few{format.encode(1), 1U, format.encode(-format.largest()), 0x80U};
    for (const int k : {16, 1}) {
      for (const bool in_a : {true, false}) {
        GemmTrial trial(make_problem({in_a ? 256 : 4, in_a ? 4 : 256, k}, type));
        fill(trial.a(), 0);
        fill(trial.b(), 0);
        for (int row = 0; row < trial.problem().m; ++row) {
          trial.a().set_bits({0, row, k - 1}, in_a ? row : few[row]);
        }
        for (int column = 0; column < trial.problem().n; ++column) {
          trial.b().set_bits({0, k - 1, column}, in_a ? few[column] : column);
        }
        expect_right(trial);
        const double of_0x80 = trial.c().get({0, in_a ? 0x80 : 0, in_a ? 0 : 0x80});
        EXPECT_TRUE(type == f8_e4m3 || type == f8_e5m2 ? of_0x80 == 0 : std::isnan(of_0x80));
      }
    }
  }
}

TEST_P(Fp8, SumsOfTheLargestValuesDoNotOverflow) {
  for (const auto& [type, largest] : {std::pair{f8_e4m3, 448.0},
                                      {f8_e5m2, 57344.0},
                                      {f8_e4m3_fnuz, 240.0},
                                      {f8_e5m2_fnuz, 57344.0}}) {
    GemmTrial trial(make_problem({5, 7, 32}, type));
    fill(trial.a(), largest);
    fill(trial.b(), -largest);
    expect_right(trial);
    EXPECT_EQ(trial.c().get({0, 4, 6}), -32 * largest * largest);
  }
}

// A matrix unit that kept the first term in 14 bits would lose all of the later ones.
TEST_P(Fp8, SmallTermsSurviveALargeOneInAnEarlierBlock) {
  for (const DataType type : fp8_types) {
    GemmTrial trial(make_problem({40, 48, 512}, type));
    const auto value_at = [](std::int64_t k) { return k == 0 ? 128 : k < 128 ? 0 : 0.25; };
    trial.a().for_each_index([&](const Index& at) { trial.a().set(at, value_at(at.column)); });
    trial.b().for_each_index([&](const Index& at) { trial.b().set(at, value_at(at.row)); });
    conformance::expect_right(plan_for(trial.problem(), {}, {.split_k = 1}), trial);
    trial.c().for_each_index([&](const Index& at) { ASSERT_EQ(trial.c().get(at), 16384 + 24); });
  }
}

// With K = 0, a tensor puts any f32 before the rounding: here each value of the output's type, the
// tie above it, and the tie's two neighbours.
TEST_P(Fp8, OutputsRoundToNearestEvenAndSaturate) {
  for (const DataType output : fp8_types) {
    const FloatFormat format = FloatFormat::of(output);
    std::vector<double> values{infinity, std::nan(""), 1e30, format.largest() * 1.1, 0x1p-140};
    for (std::uint32_t bits = 0; format.decode(bits) < format.largest(); ++bits) {
      const double tie = (format.decode(bits) + format.decode(bits + 1)) / 2;
      values.insert(values.end(),
                    {format.decode(bits), tie, tie * (1 - 0x1p-23), tie * (1 + 0x1p-23)});
    }
    GemmProblem problem = make_problem({16, 64, 0}, {.output = output});
    problem.epilogue = {epilogue::add(row_major(f32, 64))};
    GemmTrial trial(problem);
    trial.tensor(0).for_each_index([&](const Index& index) {
      const double value = values[(index.row % 8 * 64 + index.column) % values.size()];
      trial.tensor(0).set(index, index.row < 8 ? value : -value);
    });
    expect_right(trial);
    EXPECT_EQ(trial.c().get({0, 0, 0}), format.largest());
    EXPECT_EQ(trial.c().get({0, 8, 2}), -format.largest());
    EXPECT_TRUE(std::isnan(trial.c().get({0, 0, 1})));
  }
}

}  // namespace
}  // namespace andesite::conformance
