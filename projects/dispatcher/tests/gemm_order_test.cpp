// The order of a sum: split-K, stream-K and batch invariance. Then all features at once.
#include <algorithm>
#include <deque>

#include "gemm_checks.hpp"
#include "gemm_random_cases.hpp"

namespace andesite::conformance {
namespace {

const PlanOptions every_split[] = {{.split_k = 2}, {.split_k = 3}, {.stream_k = true}};

class Splits : public RoutedTest {
 protected:
  // The workspace holds NaNs, then numbers, and then what the last launch left.
  static void expect_right_and_repeatable(const GemmProblem& problem, const PlanOptions& split,
                                          const TrialOptions& options = {}) {
    const GemmPlan plan = plan_for(problem, options, split);
    ASSERT_GT(plan.workspace_size(), 0U) << detail::reference::describe(problem, split);
    GemmTrial trial(problem, options);
    conformance::expect_right(plan, trial, split);
    const std::vector<std::uint64_t> first = bits_of(trial.c());

    const Buffer workspace = Buffer::allocate(plan.workspace_size()).value();
    fill_memory(workspace.data(), 0x4b, workspace.size()).throw_if_failed();
    for (int launch = 0; launch < 2; ++launch) {
      trial.upload();
      plan.launch(trial.operands(), workspace.as_workspace()).throw_if_failed();
      trial.c().download(nullptr);
      EXPECT_TRUE(bits_of(trial.c()) == first) << detail::reference::describe(problem, split);
    }
  }
};

INSTANTIATE_TEST_SUITE_P(, Splits, ::testing::ValuesIn(routes()), route_name);

TEST_P(Splits, EveryType) {
  int turn = 0;
  for (const DataType input : input_types) {
    for (const Shape shape : {Shape{19, 40, 400}, {5, 7, 301, 2}}) {
      ++turn;
      expect_right(make_problem(shape, input), {.values = values_of_turn(turn / 2)},
                   every_split[turn % 3]);
    }
  }
}

// An epilogue that ran for each part would add the bias twice, or clamp a part of the sum.
TEST_P(Splits, RunTheEpilogueOnceAndGiveTheSameBitsOnAnyWorkspace) {
  int turn = 0;
  for (const PlanOptions& split : every_split) {
    for (const DataType input : {bf16, f64, i8}) {
      GemmProblem problem =
          make_problem({17, 27, 400}, {turn % 2 == 0 ? "rcr" : "rcc", input, sum_type_of(input)});
      if (input == bf16) problem = with_scales(problem, Scaled::by_line, Scaled::by_line);
      problem = with_epilogue(problem, {epilogue::add(column_bias(problem)), epilogue::relu(),
                                        epilogue::add(problem.c, 2)});
      expect_right_and_repeatable(problem, split,
                                  {.values = values_of_turn(++turn / 2), .in_place = 2});
    }
  }
}

TEST_P(Splits, CarryBlockScalesAcrossEveryCut) {
  int turn = 0;
  for (const PlanOptions& split : every_split) {
    for (const DataType input : {f8_e4m3, f8_e4m3_fnuz}) {
      GemmProblem problem = make_problem({5, 130, 528 - turn % 3}, input);
      problem = with_scales(problem, Scaled::by_block, Scaled::by_block);
      problem = with_epilogue(problem, {epilogue::add(row_bias(problem))});
      expect_right_and_repeatable(problem, split, {.values = values_of_turn(turn++ / 2)});
    }
  }
}

TEST_P(Splits, IntoEveryOutputAndAStridedOne) {
  int turn = 0;
  for (const DataType output : outputs_of(bf16)) {
    GemmProblem problem = make_problem({9, 21, 200}, {.output = output, .pitch = 8});
    problem.epilogue = {epilogue::scale(0.25)};
    problem.c.row_stride *= 1 + turn % 2;
    problem.c.column_stride *= 1 + turn % 2;
    expect_right(problem, {.values = Values::integers}, every_split[turn++ % 3]);
  }
}

TEST_P(Splits, MorePartsThanStepsSeveralTilesAndMisalignedOperands) {
  const TrialOptions exact{.values = Values::integers};
  for (const PlanOptions& split : {PlanOptions{.split_k = 1000}, {.stream_k = true}}) {
    for (const int k : {0, 1, 136}) expect_right(make_problem({9, 16, k}), exact, split);
    expect_right(make_problem({130, 136, 200, 2}), exact, split);
    expect_right(make_problem({24, 40, 264}), {.values = Values::integers, .a_offset = 1}, split);
  }
}

class Invariance : public RoutedTest {
 protected:
  // Computes some of the rows as a problem of their own, in `batch` equal parts. A's scale must be
  // one of the tensor, or none.
  static void expect_the_same_rows(GemmTrial& whole, const std::vector<std::uint64_t>& expected,
                                   const PlanOptions& options, int first, int m, int batch) {
    GemmProblem part = whole.problem();
    part.m = m;
    part.batch = batch;
    part.a.batch_stride = m * part.a.row_stride;
    part.c.batch_stride = m * part.c.row_stride;
    part.b.batch_stride = part.a_scale.batch_stride = part.b_scale.batch_stride = 0;
    GemmOperands operands = whole.operands();
    operands.a = static_cast<const char*>(operands.a) +
                 first * part.a.row_stride * whole.a().format().bytes();

    const GemmPlan plan = GemmPlan::create(part, options).value();
    const Buffer workspace = Buffer::allocate(plan.workspace_size()).value();
    whole.upload();
    plan.launch(operands, workspace.as_workspace()).throw_if_failed();
    whole.c().download(nullptr);
    const std::vector<std::uint64_t> bits = bits_of(whole.c());
    EXPECT_TRUE(std::equal(bits.begin(), bits.begin() + part.n * m * batch,
                           expected.begin() + part.n * first))
        << "from row " << first << " of " << detail::reference::describe(part, options) << "\n  by "
        << plan.kernel_name();
  }

  static void expect_invariant(GemmProblem problem) {
    problem.batch_invariant = true;
    const PlanOptions options = routed(problem);
    GemmTrial whole(problem);
    conformance::expect_right(GemmPlan::create(problem, options).value(), whole, options);
    const std::vector<std::uint64_t> expected = bits_of(whole.c());
    for (const auto& [first, m, batch] :
         {std::tuple{0, 1, 1}, {201, 1, 1}, {37, 16, 1}, {3, 5, 3}, {130, 67, 1}}) {
      expect_the_same_rows(whole, expected, options, first, m, batch);
    }
  }
};

INSTANTIATE_TEST_SUITE_P(, Invariance, ::testing::ValuesIn(routes()), route_name);

TEST_P(Invariance, ARowHasTheSameBitsWhereverItLiesAndWhateverItsCompany) {
  for (const DataType input : {bf16, f32, f8_e4m3, f8_e4m3_fnuz}) {
    expect_invariant(make_problem({210, 16, 1040}, input));
  }
  expect_invariant(make_problem({210, 8, 272}, f64));
}

TEST_P(Invariance, HoldsWithOddSizesScalesAndAnEpilogue) {
  expect_invariant(make_problem({210, 9, 523}, f16));
  for (const Scaled mode : {Scaled::by_line, Scaled::by_block}) {
    GemmProblem problem = make_problem({210, 16, 528}, {.input = f8_e4m3});
    problem = with_scales(problem, Scaled::by_tensor, mode);
    problem.fast_accumulation = true;
    expect_invariant(
        with_epilogue(problem, {epilogue::add(epilogue::per_column(f32)), epilogue::gelu()}));
  }
}

// Or the tests above could not fail.
TEST_P(Invariance, AnotherOrderOfSumsGivesOtherBits) {
  GemmTrial trial(make_problem({16, 16, 1040}, bf16));
  conformance::expect_right(plan_for(trial.problem(), {}, {.split_k = 1}), trial);
  const std::vector<std::uint64_t> whole = bits_of(trial.c());
  conformance::expect_right(plan_for(trial.problem(), {}, {.split_k = 4}), trial);
  EXPECT_FALSE(bits_of(trial.c()) == whole);
}

// Launches a batch-invariant array and judges all of it. Gives the bits of the first product.
std::vector<std::uint64_t> first_of_invariant(std::vector<GemmProblem> problems) {
  std::deque<GemmTrial> trials;
  std::vector<GemmOperands> operands;
  for (GemmProblem& problem : problems) {
    problem.batch_invariant = true;
    trials.emplace_back(problem).upload();
    operands.push_back(trials.back().operands());
  }
  const GemmArrayPlan plan = GemmArrayPlan::create(problems).value();
  const Buffer workspace = Buffer::allocate(plan.workspace_size()).value();
  plan.launch(operands, workspace.as_workspace()).throw_if_failed();
  for (GemmTrial& trial : trials) EXPECT_EQ(trial.judge(), std::nullopt) << plan.kernel_name();
  return bits_of(trials.front().c());
}

TEST(InvariantArrays, GiveAProblemTheSameBitsInAnyCompany) {
  for (const DataType input : {bf16, f8_e5m2, f8_e5m2_fnuz}) {
    const GemmProblem problem = make_problem({9, 16, 528}, input);
    const std::vector<std::uint64_t> alone = first_of_invariant({problem});
    EXPECT_TRUE(first_of_invariant({problem, make_problem({3, 5, 7}, input)}) == alone);
    if (!is_fp8(input)) continue;
    const GemmProblem scaled =
        with_scales(make_problem({4, 16, 144}, input), Scaled::by_block, Scaled::by_block);
    EXPECT_TRUE(first_of_invariant({problem, scaled}) == alone);
  }
}

TEST(InvariantGroups, LeaveZerosIfThereAreNone) {
  for (const DataType input : {bf16, f8_e4m3, f8_e4m3_fnuz}) {
    GemmProblem problem = with_grouped_rows(make_problem({9, 16, 32, 0}, input));
    problem.batch_invariant = true;
    expect_right({}, problem, {});
  }
}

ANDESITE_ROUTED_SUITE(Mixtures);

TEST_P(Mixtures, SeededRandomProblems) {
  for (std::uint32_t seed = 0; seed < 80; ++seed) {
    SCOPED_TRACE("seed " + std::to_string(seed));
    const RandomCase drawn = random_case(seed, seed % 8 == 0 ? 150 : 64);
    expect_right(drawn.problem, drawn.trial, drawn.plan);
  }
}

}  // namespace
}  // namespace andesite::conformance
