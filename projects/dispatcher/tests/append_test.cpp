// Appending to a cache, which must write each token's bits and nothing else.
#include <array>
#include <cmath>
#include <limits>

#include "andesite/reference/append_trial.hpp"
#include "attention_checks.hpp"
#include "dice.hpp"
#include "launch_checks.hpp"

namespace andesite::conformance {
namespace {

using detail::reference::AppendKvTrial;
using detail::reference::AppendKvTrialOptions;

AppendKvProblem appending(std::int64_t tokens, DataType type, const KvCache& cache,
                          DataType slots = i32) {
  return {tokens,
          packed_tensor(type, {tokens, cache.heads, cache.k_dim}),
          packed_tensor(type, {tokens, cache.heads, cache.v_dim}),
          {slots, {1}},
          cache};
}

KvCache small_cache(const Form& form) { return make_cache(form, {linear, 3, 16, 2, 32, 24}); }

void expect_right(AppendKvTrial trial) {
  EXPECT_EQ(trial.run(AppendKvPlan::create(trial.problem()).value()), std::nullopt)
      << detail::reference::describe(trial.problem());
}

// Ties, the ends of the ranges, and what has no finite value.
TEST(Appending, RoundsAndSaturatesFromEveryTypeToEveryType) {
  constexpr double infinity = std::numeric_limits<double>::infinity();
  const std::array edges{0.0,         -0.0,      1.0625,   1.1875,    1.125,       1 + 0x1p-8,
                         1 + 0x1p-11, 248.0,     464.0,    -61440.0,  65520.0,     0x1p-10,
                         0x1.8p-17,   0x1.8p-24, infinity, -infinity, std::nan("")};
  for (const DataType cache : {f16, bf16, f8_e4m3, f8_e5m2, f8_e4m3_fnuz, f8_e5m2_fnuz}) {
    for (const DataType type : {f16, bf16, f32}) {
      for (const KvLayout layout : {linear, vectorized}) {
        const bool is_descaled = cache != f16 && cache != bf16 && layout == vectorized;
        const Form form{.cache = cache,
                        .layout = layout,
                        .descaled = is_descaled ? Descaled::by_page : Descaled::no};
        AppendKvTrial trial(appending(9, type, small_cache(form)));
        for (std::int64_t at = 0; at < std::ssize(edges); ++at) {
          trial.new_k().set({0, 0, at}, edges[at]);
          trial.new_v().set({8, 1, at}, edges[at]);
        }
        expect_right(std::move(trial));
      }
    }
  }
}

// Cut to 32 bits, the last two would be slots of the pool.
TEST(Appending, PassesOverSlotsOutsideThePool) {
  for (const Form& form : usual_forms) {
    AppendKvTrialOptions options{.slots = {-1, 47, 48, 0, INT32_MIN, INT32_MAX}};
    expect_right(AppendKvTrial(appending(6, f16, small_cache(form)), options));
    options.slots = {-1, 47, 48, INT64_MIN, INT64_MAX, (1LL << 32) + 1, 2 - (1LL << 32)};
    expect_right(AppendKvTrial(appending(7, f16, small_cache(form), i64), options));
  }
  expect_right(
      AppendKvTrial(appending(2, f16, make_cache({}, {linear, 0, 16, 1, 8, 8})), {{0, 1}}));
  expect_right(AppendKvTrial(appending(0, f16, small_cache({}))));
}

TEST(Appending, ReachesBothSidesOfEachBoundaryOfALargePool) {
  for (const Form& form : usual_forms) {
    for (const KvCache& pool : large_pools(form)) {
      AppendKvTrialOptions options;
      for (const std::int64_t page : pages_at_boundaries(pool)) {
        options.slots.push_back(page * pool.page_size);
        options.slots.push_back((page + 1) * pool.page_size - 1);
      }
      expect_right(AppendKvTrial(appending(std::ssize(options.slots), bf16, pool, i64), options));
    }
  }
}

TEST(Appending, OfSeededSizesStridesAndPointers) {
  for (std::uint32_t seed = 0; seed < (is_on_hardware() ? 400 : 60); ++seed) {
    Dice dice(seed);
    const Form form = dice.pick(usual_forms);
    const KvCache sizes{linear,          dice.from(1, 5),      dice.pick(std::array{1, 5, 16, 48}),
                        dice.from(1, 3), 8 * dice.from(1, 32), 8 * dice.from(1, 32)};
    const std::int64_t tokens = dice.from(1, 30);
    const DataType type = dice.pick(std::array{f16, bf16, f32});
    AppendKvProblem problem =
        appending(tokens, type, make_cache(form, sizes), dice.one_in(2) ? i32 : i64);
    for (AttentionTensor* tensor :
         {&problem.new_k, &problem.new_v, &problem.slots, &problem.cache.k, &problem.cache.v}) {
      const int factor = dice.pick(std::array{1, 1, 1, 1, -1, 3});
      for (std::int64_t& stride : tensor->strides) stride *= factor;
      tensor->strides[0] *= dice.pick(std::array{1, 1, 2, -1});
    }
    const auto offset = [&] { return dice.one_in(5) ? dice.from(1, 7) : 0; };
    expect_right(AppendKvTrial(problem, {{}, seed, offset(), offset()}));
  }
}

TEST(Appending, AllocatesNothingAndCanBeReplayed) {
  const Stream stream = Stream::create().value();
  AppendKvTrial trial(appending(5, f16, small_cache(usual_forms[2])));
  const AppendKvPlan plan = AppendKvPlan::create(trial.problem()).value();
  const AppendKvOperands operands = trial.operands();
  Status status;
  const Graph graph(stream, [&] {
    EXPECT_EQ(allocations_in([&] { status = plan.launch(operands, {}, stream.get()); }), 0);
    return status;
  });
  for (const double first : {0.25, -0.5}) {
    trial.new_v().set({}, first);
    trial.upload();
    graph.launch(stream);
    EXPECT_EQ(trial.judge(stream.get()), std::nullopt);
  }
}

// A page of K is followed by its page of V.
TEST(Appending, TakesKeysAndValuesOfOneAllocationUnlessTheyOverlap) {
  KvCache cache = make_cache({}, {linear, 2, 1, 1, 8, 8});
  cache.k.strides[0] = cache.v.strides[0] = 16;
  AppendKvTrial trial(appending(1, f16, cache), {{1}});
  const AppendKvPlan plan = AppendKvPlan::create(trial.problem()).value();
  trial.upload();
  std::array<std::uint16_t, 32> expected{};
  for (std::int64_t at = 0; at < 8; ++at) {
    expected[16 + at] = trial.new_k().bits({0, 0, at});
    expected[24 + at] = trial.new_v().bits({0, 0, at});
  }

  const Buffer pool = Buffer::allocate(sizeof(expected)).value();
  fill_memory(pool.data(), 0, pool.size()).throw_if_failed();
  AppendKvOperands operands = trial.operands();
  operands.k = pool.data();
  operands.v = static_cast<std::uint16_t*>(pool.data()) + 7;
  expect_failure(plan.launch(operands, {}), ANDESITE_ERROR_INVALID_ARGUMENT, "overlaps");
  operands.v = static_cast<std::uint16_t*>(pool.data()) + 8;
  plan.launch(operands, {}).throw_if_failed();
  std::array<std::uint16_t, 32> found{};
  copy_to_host(found.data(), pool.data(), pool.size()).throw_if_failed();
  EXPECT_EQ(found, expected);
}

TEST(Reference, OfAppendingNoticesAWrongBitAndAWriteToAnotherSlot) {
  AppendKvTrial trial(appending(1, f16, make_cache({}, {linear, 2, 2, 1, 8, 8})), {{1}});
  const AppendKvPlan plan = AppendKvPlan::create(trial.problem()).value();
  for (const auto& [element, start] : {std::pair{15, "new_v[0, 0, 7] became "},
                                       {7, "v[0, 0, 0, 7, 0] was written"},
                                       {16, "v was written 16 elements from its pointer"}}) {
    ASSERT_EQ(trial.run(plan), std::nullopt);
    const std::uint16_t bits = trial.new_v().bits({0, 0, 7}) ^ 1U;
    copy_to_device(static_cast<std::uint16_t*>(trial.operands().v) + element, &bits, 2)
        .throw_if_failed();
    const std::string fault = trial.judge().value_or("");
    EXPECT_TRUE(fault.starts_with(start)) << fault;
  }
}

}  // namespace
}  // namespace andesite::conformance
