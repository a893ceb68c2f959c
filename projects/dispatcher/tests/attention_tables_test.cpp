// Attention's pages and tables, sound and unsound.
#include <algorithm>
#include <array>
#include <span>

#include "attention_checks.hpp"
#include "launch_checks.hpp"

namespace andesite::conformance {
namespace {

ANDESITE_ROUTED_SUITE(Pages);

TEST_P(Pages, OfAnySize) {
  for (const std::int64_t page_size : {1, 3, 8, 48, 100, 256}) {
    Case given{.requests = {{2, page_size + 1}, {3, 135}, {1, page_size}}, .page_size = page_size};
    if (GetParam() == Route::selected) given.forms = {usual_forms[page_size % 2], usual_forms[2]};
    expect_right(given);
  }
}

// Page 0 is in the pool, and all NaNs. The window leaves unused entries before the used ones too.
TEST_P(Pages, InUnusedEntriesAreNotFollowed) {
  for (const std::int32_t garbage : {-1, 0, INT32_MAX, INT32_MIN}) {
    Case given{.requests = {{2, 85, {6, 5, 4, 3, 2, 1}}, {0, 5, {7}}, {1, 16, {8}}},
               .spare_entries = 20,
               .mask = {Diagonal::bottom_right, 30, 0},
               .trial = {.unused_entry = garbage}};
    if (GetParam() == Route::selected) given.forms.resize(3);
    expect_right(given);
  }
}

// The table and the pool end where their allocations do, at the end of a step or just after it.
TEST_P(Pages, FillATableAndAPoolWithNothingToSpare) {
  for (const std::int64_t pages : {8, 9}) {
    expect_right({.requests = {{2, 16 * pages}}, .pages = pages, .spare_entries = 0});
  }
}

TEST_P(Pages, AreSharedBetweenRequests) {
  expect_right({.requests = {{3, 50, {4, 1, 6}}, {2, 37, {4, 1}}, {1, 20, {4, 1}}, {2, 40, {6, 6}}},
                .mask = causal_mask()});
}

TEST_P(Pages, AreListedInRowsWithAnyStride) {
  for (const std::int64_t row_stride : {11, -5, 0}) {
    expect_right({.requests = {{3, 40, {2, 0, 1}}, {2, 21, {2, 0}}},
                  .change_problem =
                      [&](AttentionProblem& problem) { problem.table.row_stride = row_stride; },
                  .forms = {usual_forms[0]}});
  }
}

TEST_P(Pages, OfOneTokenNeedNoLengthsOfLastPages) {
  const Case given{.requests = two_requests, .page_size = 1, .forms = {usual_forms[1]}};
  for_each_plan(given, [](AttentionTrial& trial, const AttentionPlan& plan) {
    trial.upload();
    AttentionOperands operands = trial.operands();
    operands.last_page_lens = nullptr;
    launch(plan, operands);
    EXPECT_EQ(trial.judge(), std::nullopt);
  });
}

// The values of the first request are unspecified. The simulator faults on any access outside.
TEST_P(Pages, OutsideThePoolAreNotReachedAndSpoilNoOtherRequest) {
  for_each_plan({.requests = two_requests}, [](AttentionTrial& trial, const AttentionPlan& plan) {
    AttentionData& data = trial.data();
    const Coordinates entry =
        trial.problem().table.kind == blocks ? Coordinates{0, 1} : Coordinates{1};
    const double right = data.page_indices.get(entry);
    ASSERT_EQ(trial.run(plan), std::nullopt);
    const auto second_request = [&] {
      const std::vector<std::uint64_t> all = bits_of(data.out);
      return std::vector(all.end() - std::ssize(all) * 2 / 5, all.end());
    };
    const std::vector<std::uint64_t> expected = second_request();
    for (const std::int64_t page :
         std::array<std::int64_t, 4>{trial.problem().cache.pages, -1, INT32_MAX, INT32_MIN}) {
      data.page_indices.set(entry, static_cast<double>(page));
      trial.upload();
      launch(plan, trial.operands());
      data.out.download(nullptr);
      EXPECT_EQ(data.out.find_stray_write(), std::nullopt);
      EXPECT_EQ(second_request(), expected);
      expect_failure(check_attention(trial.problem(), trial.operands()),
                     ANDESITE_ERROR_INVALID_ARGUMENT,
                     "[1] is " + std::to_string(page) + ", but the pool has 8 pages; request 0");
    }
    data.page_indices.set(entry, right);
  });
}

TEST_P(Pages, WithUnsoundOffsetsAndLengthsLeadNowhereOutside) {
  const Case given{.requests = two_requests, .bias = f32, .plan = {.split_k = 2}};
  for (Case each : {given, Case{.requests = two_requests}}) {
    each.forms = {usual_forms[0], usual_forms[1]};
    for_each_plan(each, [](AttentionTrial& trial, const AttentionPlan& plan) {
      AttentionData& data = trial.data();
      for (const std::array<double, 3>& garbage :
           {std::array<double, 3>{INT32_MIN, 3, INT32_MAX}, {INT32_MAX, 3, -1}}) {
        for (MirroredTensor* table :
             {&data.q_offsets, &data.kv_lens, &data.kv_indptr, &data.last_page_lens}) {
          if (table->empty()) continue;
          fill(*table, [&](const Coordinates& index) { return garbage[index[0]]; });
          trial.upload();
          launch(plan, trial.operands());
          for (MirroredTensor* output : {&data.out, &data.lse}) {
            output->download(nullptr);
            EXPECT_EQ(output->find_stray_write(), std::nullopt);
          }
          trial.set_requests(trial.requests());
        }
      }
    });
  }
}

// A short request's window moves to the end of the longest that there can be. Its sink keys stay.
TEST_P(Pages, OfTheLongestRequestAreFoundAtBothEndsOfItsTable) {
  constexpr std::int32_t keys = detail::attention::max_count;
  constexpr std::int64_t entries = keys / 16;
  std::array<std::int32_t, 13> pages{};
  const Buffer table = Buffer::allocate(entries * sizeof(std::int32_t)).value();
  auto* const first = static_cast<std::int32_t*>(table.data());
  const Case given{.requests = {{3, 16 * std::ssize(pages)}},
                   .mask = {Diagonal::bottom_right, 70, 0, 5},
                   .forms = {usual_forms[0], usual_forms[4]}};
  for_each_plan(given, [&](AttentionTrial& trial, const AttentionPlan& plan) {
    AttentionProblem longest = trial.problem();
    longest.table = {blocks, entries, entries};
    AttentionOperands operands = trial.operands();
    operands.page_indices = first;
    std::ranges::copy(trial.requests()[0].pages, pages.begin());
    copy_to_device(first, pages.data(), sizeof pages[0]).throw_if_failed();
    copy_to_device(first + entries - pages.size(), pages.data(), sizeof pages).throw_if_failed();
    trial.data().kv_lens.set({}, keys);
    for (const int parts : {0, 2}) {
      trial.upload();
      launch(
          AttentionPlan::create(longest, {.kernel = plan.kernel_name(), .split_k = parts}).value(),
          operands);
      EXPECT_EQ(trial.judge(), std::nullopt);
    }
  });
}

// Three requests claim the same tokens, and so three times the room that their parts could need.
// They race to write the output, so this test runs without the simulator's check for that.
TEST(OverlappingRequests, StayWithinTheWorkspace) {
  AttentionTrial trial =
      make_trial({.requests = {{4, 700}, {0, 700}, {0, 700}, {0, 700}, {0, 700}}});
  AttentionData& data = trial.data();
  fill(data.q_offsets, [](const Coordinates& at) { return at[0] % 2 == 0 ? 0 : 4; });
  for (const int parts : {0, 3}) {
    const AttentionPlan plan = AttentionPlan::create(trial.problem(), {.split_k = parts}).value();
    const std::size_t size = plan.workspace_size();
    std::vector<std::uint8_t> bytes(4 * size);
    const Buffer memory = Buffer::allocate(bytes.size()).value();
    fill_memory(memory.data(), 0xa5, bytes.size()).throw_if_failed();
    trial.upload();
    plan.launch(trial.operands(), {memory.data(), size}).throw_if_failed();
    copy_to_host(bytes.data(), memory.data(), bytes.size()).throw_if_failed();
    EXPECT_EQ(std::ranges::count(std::span(bytes).subspan(size), 0xa5), 3 * size);
    for (MirroredTensor* output : {&data.out, &data.lse}) {
      output->download(nullptr);
      EXPECT_EQ(output->find_stray_write(), std::nullopt);
    }
  }
}

TEST(Check, NamesWhatIsOutOfRange) {
  const auto expect_named = [](const Form& form, MirroredTensor AttentionData::* table,
                               const Coordinates& index, double value, const std::string& words) {
    AttentionTrial trial = make_trial({.requests = two_requests, .bias = f16}, form);
    (trial.data().*table).set(index, value);
    trial.upload();
    expect_failure(check_attention(trial.problem(), trial.operands()),
                   ANDESITE_ERROR_INVALID_ARGUMENT, words);
  };
  const Form listed{.table = indptr};
  using Data = AttentionData;
  expect_named({}, &Data::q_offsets, {2}, 6,
               "q_offsets[2] is 6, but must be from 0 to the 5 tokens");
  expect_named({}, &Data::q_offsets, {2}, 2,
               "q_offsets[2] is 2, which is less than the 3 before it");
  expect_named({}, &Data::kv_lens, {1}, -1, "kv_lens[1] is -1, but must be from 0 to the 80 keys");
  expect_named({}, &Data::kv_lens, {0}, 41, "request 0 has 41 keys, but `bias_keys` is 40");
  expect_named({}, &Data::kv_lens, {1}, 33, "page_indices[1][2] is -1, but the pool has 8 pages");
  expect_named(listed, &Data::kv_indptr, {2}, 8, "kv_indptr[2] is 8, but must be from 0 to the 7");
  expect_named(listed, &Data::last_page_lens, {0}, 17, "last_page_lens[0] is 17, but must be from");
  expect_named(listed, &Data::page_indices, {4}, 8,
               "page_indices[4] is 8, but the pool has 8 pages");
}

ANDESITE_ROUTED_SUITE(Pools);

// The request fills its pages, so its last key is in the last slot of the pool.
TEST_P(Pools, OfTwoFourAndEightGigabytesAreReadOnBothSidesOfEachBoundary) {
  for (const Form& form : usual_forms) {
    for (const KvCache& pool : large_pools(form)) {
      const Slices pages = pages_at_boundaries(pool);
      expect_right({.requests = {{2, std::ssize(pages) * pool.page_size, pages}},
                    .cache_heads = pool.heads,
                    .k_dim = pool.k_dim,
                    .v_dim = pool.v_dim,
                    .page_size = pool.page_size,
                    .pages = pool.pages,
                    .forms = {form}});
    }
  }
}

// A page of K is followed by its page of V, and a multiple of 4 GB falls within one of them.
TEST_P(Pools, OfKeysAndValuesInOneAllocationThatCrossesFourGigabytes) {
  constexpr std::uintptr_t boundary = std::uintptr_t{1} << 32;
  constexpr std::uintptr_t most_bytes = 1 << 20;
  const Buffer memory = Buffer::allocate(boundary + 2 * most_bytes).value();
  auto* crossing = static_cast<std::byte*>(memory.data()) + most_bytes;
  crossing += -reinterpret_cast<std::uintptr_t>(crossing) % boundary;

  const auto interleave = [](AttentionProblem& problem) {
    problem.cache.k.strides[0] = problem.cache.v.strides[0] *= 2;
  };
  const Case given{.requests = {{3, 80}}, .pages = 5, .change_problem = interleave};
  for_each_plan(given, [&](AttentionTrial& trial, const AttentionPlan& plan) {
    trial.upload();
    const std::size_t page_bytes = 16 * 64 * trial.data().k.elements.format().bytes();
    std::vector<std::byte> pool(2 * given.pages * page_bytes);
    AttentionOperands operands = trial.operands();
    for (std::size_t half = 0; half < pool.size() / page_bytes; ++half) {
      const auto* side = static_cast<const std::byte*>(half % 2 == 0 ? operands.k : operands.v);
      copy_to_host(&pool[half * page_bytes], side + half / 2 * 2 * page_bytes, page_bytes)
          .throw_if_failed();
    }
    for (const std::size_t before : {4 * page_bytes + 80, 5 * page_bytes + 80}) {
      trial.upload();
      copy_to_device(crossing - before, pool.data(), pool.size()).throw_if_failed();
      operands.k = crossing - before;
      operands.v = crossing - before + page_bytes;
      launch(plan, operands);
      EXPECT_EQ(trial.judge(), std::nullopt);
    }
  });
}

}  // namespace
}  // namespace andesite::conformance
