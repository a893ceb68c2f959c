// The sizes, masks and numbers on which attention goes wrong. A request is {queries, keys}. In
// every trial the unused tails of pages, the unused pages and the keys that no query sees are NaNs.
#include <array>
#include <cmath>
#include <limits>

#include "attention_checks.hpp"
#include "dice.hpp"

namespace andesite::conformance {
namespace {

using enum Diagonal;

constexpr double infinity = std::numeric_limits<double>::infinity();
const std::vector<Request> ragged{{5, 70}, {1, 19}, {9, 9}};

// The usual forms in turn, for tests of many cases. The forced route has time for them all.
std::vector<Form> forms_of_turn(Route route, std::size_t turn) {
  if (route == Route::forced) return usual_forms;
  return {usual_forms[turn % usual_forms.size()]};
}

ANDESITE_ROUTED_SUITE(Sizes);

TEST_P(Sizes, OfHeadsFromEightTo256) {
  std::size_t turn = 0;
  for (const auto& [k_dim, v_dim] : {std::array{8, 8},
                                     {40, 24},
                                     {64, 64},
                                     {72, 72},
                                     {128, 128},
                                     {192, 128},
                                     {32, 136},
                                     {248, 8},
                                     {256, 256}}) {
    expect_right({.requests = ragged,
                  .k_dim = k_dim,
                  .v_dim = v_dim,
                  .mask = causal_mask(),
                  .forms = forms_of_turn(GetParam(), turn++)});
  }
}

// The heads of one query end within a tile, and fill more than one.
TEST_P(Sizes, OfAnyRatioOfQueryHeadsToThoseOfTheCache) {
  std::size_t turn = 0;
  for (const auto& [heads, cache_heads] : {std::array{3, 3}, {6, 2}, {8, 1}, {21, 3}, {200, 1}}) {
    expect_right({.requests = {{heads < 200 ? 20 : 2, 21}, {1, 3}},
                  .heads = heads,
                  .cache_heads = cache_heads,
                  .mask = causal_mask(),
                  .sinks = f32,
                  .forms = forms_of_turn(GetParam(), turn++)});
  }
}

TEST_P(Sizes, OfKeysOneEitherSideOfAPageAndOfAStep) {
  Case given{.spare_entries = 0};
  for (const int edge : {16, 32, 64, 128}) {
    for (const int keys : {edge - 1, edge, edge + 1}) given.requests.push_back({1, keys});
  }
  expect_right(given);
}

TEST_P(Sizes, OfQueriesOneEitherSideOfATile) {
  std::size_t turn = 0;
  for (const int edge : {32, 64, 128, 192}) {
    expect_right({.requests = {{edge - 1, 5}, {edge, 17}, {edge + 1, 3}},
                  .heads = 1,
                  .forms = forms_of_turn(GetParam(), turn++)});
  }
}

TEST_P(Sizes, OfNoQueriesOrNoKeys) {
  expect_right({.requests = {{0, 20}, {3, 0}, {0, 0}, {2, 5}, {0, 7}}, .sinks = bf16});
  expect_right({.requests = {{3, 0}}, .pages = 0, .spare_entries = 0});
  expect_right({.requests = {{0, 4}}, .spare_tokens = 2});
  expect_right({.requests = {{0, 4}}});
  expect_right({.spare_tokens = 2});
}

TEST_P(Sizes, WithTokensOfNoRequestAtBothEnds) {
  expect_right({.requests = ragged, .spare_tokens = 70, .lse = none, .trial = {.first_token = 3}});
}

TEST_P(Sizes, OfMoreRequestsThanAWorkgroupHasThreads) {
  Case given{.heads = 1, .k_dim = 8, .page_size = 3, .forms = {usual_forms[1]}};
  for (int index = 0; index < 1100; ++index) {
    given.requests.push_back({index % 53 == 0 || index > 1090 ? 1 + index % 3 : 0, index % 7});
  }
  expect_right(given);
}

ANDESITE_ROUTED_SUITE(Masks);

// Some requests have more queries than keys, so that from the bottom right their first see none.
TEST_P(Masks, CausalAndWindowedFromEitherCorner) {
  constexpr std::int64_t widest = std::numeric_limits<std::int64_t>::max();
  std::size_t turn = 0;
  for (const Diagonal diagonal : {bottom_right, top_left}) {
    for (const auto& [left, right] : {std::array<std::int64_t, 2>{-1, 0},
                                      {0, 0},
                                      {17, 0},
                                      {3, 70},
                                      {64, -1},
                                      {widest, widest}}) {
      expect_right({.requests = {{40, 150}, {70, 9}, {1, 140}},
                    .mask = {diagonal, left, right},
                    .forms = forms_of_turn(GetParam(), turn++)});
    }
  }
}

// Whole steps lie hidden between the sink keys and the window, or none, or a part of one.
TEST_P(Masks, KeepTheSinkKeysOutsideAWindow) {
  std::size_t turn = 0;
  for (const std::int64_t sink_keys : {1, 16, 70, 400}) {
    expect_right({.requests = {{3, 330}, {30, 40}, {8, 3}},
                  .mask = {bottom_right, 20, 0, sink_keys},
                  .plan = {.split_k = sink_keys == 70 ? 2 : 0},
                  .forms = forms_of_turn(GetParam(), turn++)});
  }
}

// The first two queries see no key, and the bias hides every key from the last.
TEST_P(Masks, OfAWholeRowGiveZerosAndMinusInfinity) {
  for (const DataType bias : {none, f32}) {
    const auto hide = [](AttentionData& data) {
      fill(data.bias, [](const Coordinates& index) { return index[1] == 4 ? -infinity : 0; });
    };
    const Case given{
        .requests = {{5, 3}}, .mask = causal_mask(), .bias = bias, .change_inputs = hide};
    for_each_plan(given, [&](AttentionTrial& trial, const AttentionPlan& plan) {
      EXPECT_EQ(trial.run(plan), std::nullopt);
      for (const std::int64_t token : {0, 1, 2, 4}) {
        const bool is_blind = token < 2 || (token == 4 && bias != none);
        EXPECT_EQ(trial.data().lse.get({1, token}) == -infinity, is_blind) << token;
        EXPECT_EQ(trial.data().out.get({token, 1, 63}) == 0, is_blind) << token;
      }
    });
  }
}

ANDESITE_ROUTED_SUITE(Logits);

TEST_P(Logits, AreCappedBiasedAndJoinedByASink) {
  std::size_t turn = 0;
  for (const auto& [cap, bias, sinks] : {std::tuple{1.5, none, none},
                                         {0, f32, none},
                                         {0, none, f32},
                                         {30, bf16, f16},
                                         {1e20, f16, bf16},
                                         {1e-3, none, f32}}) {
    expect_right({.requests = ragged,
                  .heads = 4,
                  .cache_heads = 2,
                  .mask = causal_mask(),
                  .soft_cap = cap,
                  .bias = bias,
                  .sinks = sinks,
                  .forms = forms_of_turn(GetParam(), turn++)});
  }
}

// Frameworks hide keys with minus infinity, or with the least f32. The first step has no other.
TEST_P(Logits, AreHiddenByABroadcastBias) {
  for (const double hidden : {-infinity, double{std::numeric_limits<float>::lowest()}}) {
    const auto hide = [&](AttentionData& data) {
      fill(data.bias,
           [&](const Coordinates& at) { return at[2] < 130 || at[2] % 3 == 0 ? hidden : 1; });
    };
    expect_right(
        {.requests = {{3, 140}},
         .bias = f32,
         .change_problem = [](AttentionProblem& problem) { problem.bias.strides = {0, 0, 1}; },
         .change_inputs = hide});
  }
}

// Models give their first key most of the weight. Here each of the others is subnormal in f16, but
// together they make all of the output.
TEST_P(Logits, FarBelowThePeakStillAddUp) {
  const auto favor_first = [](AttentionData& data) {
    fill(data.q, [](const Coordinates&) { return 0; });
    fill(data.bias, [](const Coordinates& at) { return at[2] == 0 ? 11 : 0; });
    fill(data.v.elements, [](const Coordinates& at) { return at[0] == 0 ? 0 : 1; });
  };
  expect_right({.requests = {{2, 200, {0}}},
                .bias = f32,
                .change_inputs = favor_first,
                .forms = {usual_forms[0], usual_forms[2]}});
}

// The scores are whole numbers and the scales powers of two, so the reference stays sharp.
TEST_P(Logits, ThatAreVeryLargeOrVeryNegative) {
  const auto make_negative = [](AttentionData& data) {
    fill(data.q, [&](const Coordinates& at) { return -1 - std::abs(data.q.get(at)) / 2; });
    fill(data.k.elements, [&](const Coordinates& at) { return std::abs(data.k.elements.get(at)); });
  };
  Case given{.requests = {{4, 150}}, .trial = {.values = Values::integers}};
  std::size_t turn = 0;
  for (const double scale : {1.0, 0x1p20, 0x1p100, -4.0, 0.0}) {
    given.change_problem = [&](AttentionProblem& problem) { problem.scale = scale; };
    for (const bool is_negative : {false, true}) {
      given.change_inputs = is_negative ? make_negative : +[](AttentionData&) {};
      given.plan.split_k = is_negative ? 2 : 1;
      given.sinks = scale == 0x1p20 ? f32 : none;
      given.forms = forms_of_turn(GetParam(), turn++);
      expect_right(given);
    }
  }
}

// Such a logit is rounded by far more than 1. If a kernel fuses its scaling with the subtraction of
// the peak, even the peak's weight overflows or vanishes.
TEST_P(Logits, ThatAreHugeAndInexactStillPickTheGreatest) {
  for (const double scale : {1e10 / 3, -1e30}) {
    for (const DataType bias : {none, f32}) {
      expect_right({.requests = {{8, 150}},
                    .bias = bias,
                    .change_problem = [&](AttentionProblem& problem) { problem.scale = scale; },
                    .plan = {.split_k = scale < 0 ? 2 : 1}});
    }
  }
}

ANDESITE_ROUTED_SUITE(Fp8);

TEST_P(Fp8, OfEveryTypeWithEveryKindOfDescale) {
  Case given{.requests = ragged, .heads = 4, .cache_heads = 2, .forms = {}};
  int turn = 0;
  for (const DataType type : fp8_types) {
    for (const DataType q : {f16, bf16, fp8_types[turn % 4]}) {
      given.forms.push_back({q, type, turn % 5 == 0 ? bf16 : f32, blocks,
                             turn % 3 == turn / 3 % 2 ? vectorized : linear,
                             static_cast<Descaled>(turn % 4)});
      ++turn;
    }
  }
  expect_right(given);
}

// A weight times such a descale is far outside the range of f16.
TEST_P(Fp8, WithDescalesOfVeryDifferentSizes) {
  for (const int exponent : {-40, 30}) {
    const auto spread = [&](AttentionData& data) {
      fill(data.v.descales, [&](const Coordinates& at) {
        return std::ldexp(data.v.descales.get(at), exponent + static_cast<int>(at[0] % 4) * 3);
      });
    };
    expect_right({.requests = {{3, 150}},
                  .change_inputs = spread,
                  .forms = {{f16, f8_e4m3, f32, blocks, linear, Descaled::by_page},
                            {f16, f8_e5m2, f32, blocks, linear, Descaled::by_tensor}}});
  }
}

ANDESITE_ROUTED_SUITE(Strides);

TEST_P(Strides, OfSlicesTransposesAndBroadcasts) {
  const auto slice = [](AttentionProblem& problem) {
    problem.q.strides = {-8 * 72, 72, 1};
    problem.out.strides = {80, -80 * problem.tokens, 1};
    problem.lse.strides = {-1, 7};
    problem.cache.k.strides[0] *= -2;
    problem.cache.v.strides[0] += 64;
  };
  const auto transpose = [](AttentionProblem& problem) {
    problem.q.strides = {1, 0, problem.tokens + 2};
    problem.out.strides = {-1, problem.tokens, 5 * problem.tokens};
    for (std::int64_t& stride : problem.cache.k.strides) stride *= 3;
    for (std::int64_t& stride : problem.cache.v.strides) stride *= -1;
  };
  for (const auto change : {+slice, +transpose}) {
    expect_right({.requests = ragged,
                  .heads = 4,
                  .cache_heads = 2,
                  .change_problem = change,
                  .plan = {.split_k = 2}});
  }
}

TEST_P(Strides, FromMisalignedPointers) {
  std::size_t turn = 0;
  for (int AttentionTrialOptions::* offset :
       {&AttentionTrialOptions::q_offset, &AttentionTrialOptions::k_offset,
        &AttentionTrialOptions::v_offset, &AttentionTrialOptions::out_offset}) {
    Case given{.requests = {{3, 300}}, .forms = forms_of_turn(GetParam(), turn++)};
    given.trial.*offset = 1;
    expect_right(given);
  }
}

TEST_P(Strides, ThatTakeQueriesAndOutputsPastFourGigabytes) {
  const auto stretch = [](AttentionProblem& problem) {
    constexpr std::int64_t stride = (1 << 30) + 64;
    problem.q.strides[0] = problem.out.strides[0] = stride;
    problem.lse.strides[1] = stride / 2;
  };
  for (const int parts : {1, 2}) {
    expect_right({.requests = {{1, 9}, {2, 140}},
                  .change_problem = stretch,
                  .plan = {.split_k = parts},
                  .forms = {usual_forms[1]}});
  }
}

ANDESITE_ROUTED_SUITE(Splits);

// Some parts see no key, and the sink must join only once.
TEST_P(Splits, OfEveryTileAreMerged) {
  std::size_t turn = 0;
  for (const int parts : {2, 3, 100}) {
    expect_right({.requests = {{70, 270}, {2, 0}, {5, 3}, {1, 129}},
                  .v_dim = 40,
                  .mask = {parts == 3 ? top_left : bottom_right, -1, 0},
                  .sinks = f32,
                  .plan = {.split_k = parts},
                  .forms = forms_of_turn(GetParam(), turn++)});
  }
}

TEST_P(Splits, OfLongDecodesInAMixedBatchHaveTheSameBitsInEveryRun) {
  const Case given{.requests = {{1, 1300}, {40, 40}, {2, 600}},
                   .mask = causal_mask(),
                   .forms = {usual_forms[0], usual_forms[2]}};
  for_each_plan(given, [](AttentionTrial& trial, const AttentionPlan& plan) {
    const PlanOptions whole{.kernel = plan.kernel_name(), .split_k = 1};
    EXPECT_GT(plan.workspace_size(),
              AttentionPlan::create(trial.problem(), whole)->workspace_size());
    EXPECT_EQ(trial.run(plan), std::nullopt);
    const std::vector<std::uint64_t> first = bits_of(trial.data().out);
    EXPECT_EQ(trial.run(plan), std::nullopt);
    EXPECT_EQ(bits_of(trial.data().out), first);
  });
}

// `size` is the most queries of a request.
Case random_case(std::uint32_t seed, int size) {
  Dice dice(seed);
  const auto dim = [&] { return dice.one_in(2) ? 64 << dice.below(3) : 8 * dice.from(1, 32); };
  const auto offset = [&] { return dice.one_in(16) ? dice.from(1, 7) : 0; };
  const auto optional = [&] {
    return dice.pick(std::array{none, none, none, none, f16, bf16, f32});
  };
  Case given{.cache_heads = dice.from(1, 2), .k_dim = dim()};
  given.heads = given.cache_heads * dice.pick(std::array{1, 2, 3, 4, 7});
  if (dice.one_in(3)) given.v_dim = dim();
  given.page_size = dice.pick(std::array{1, 2, 5, 16, 16, 32, 48, 200});
  given.spare_entries = dice.below(2);
  given.spare_tokens = dice.below(3);
  given.requests.resize(dice.from(1, 4));
  for (Request& request : given.requests) {
    request = {dice.below(dice.one_in(2) ? 3 : size), dice.below(dice.one_in(4) ? 20 : 8 * size)};
  }
  given.mask = {dice.one_in(4) ? top_left : bottom_right,
                dice.one_in(3) ? dice.below(3 * size) : -1, dice.pick(std::array{-1, 0, 0, 9}),
                dice.one_in(3) ? dice.below(size) : 0};
  given.soft_cap = dice.one_in(4) ? 2.5 : 0;
  given.bias = dice.one_in(2) ? optional() : none;
  given.sinks = optional();
  given.trial = {
      {},       Values::reals, seed,     dice.below(2), dice.pick(std::array{-1, 0, INT32_MAX}),
      offset(), offset(),      offset(), offset()};
  given.plan.split_k = dice.pick(std::array{0, 0, 1, 2, 5});

  const DataType type = dice.one_in(2) ? f16 : bf16;
  Form form{type, type, dice.one_in(2) ? f32 : type, dice.one_in(2) ? blocks : indptr,
            dice.one_in(3) ? vectorized : linear};
  if (dice.one_in(3)) {
    form.cache = dice.pick(fp8_types);
    form.descaled = static_cast<Descaled>(dice.below(4));
    if (dice.one_in(4)) form.q = form.cache;
  }
  given.forms = {form};
  return given;
}

ANDESITE_ROUTED_SUITE(Mixtures);

TEST_P(Mixtures, OfEverythingFromSeeds) {
  const std::uint32_t first = GetParam() == Route::selected ? 0 : 1000;
  const std::uint32_t count = is_on_hardware() ? 150 : GetParam() == Route::selected ? 16 : 60;
  for (std::uint32_t seed = first; seed < first + count; ++seed) {
    SCOPED_TRACE(seed);
    expect_right(random_case(seed, is_on_hardware() && seed % 2 == 0 ? 120 : 24));
  }
}

}  // namespace
}  // namespace andesite::conformance
