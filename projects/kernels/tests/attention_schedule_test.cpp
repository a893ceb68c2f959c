// The arithmetic by which the device cuts a call into works, run on the host.
#include <gtest/gtest.h>

#include <algorithm>
#include <numeric>
#include <random>
#include <vector>

#include "../src/attention/scheduling.hpp"
#include "attention_support.hpp"

namespace andesite::detail::attention {
namespace {

constexpr Spec spec{.algorithm = {.tile = {32, 16}}};
constexpr Pace pace{.tile_rows = 32, .resident = 2};

struct Call {
  Problem problem;
  std::vector<std::int32_t> q_offsets{0};
  std::vector<std::int32_t> kv_lens{};

  [[nodiscard]] Scheduling scheduling() const {
    return {spec, problem, pace, {.compute_units = 100}};
  }

  // Each with all its steps.
  [[nodiscard]] std::vector<Work> tiles() const {
    alignas(256) static std::byte unused;
    const schedule::Arguments cut = scheduling().arguments(
        {.q_offsets = q_offsets.data(), .kv_lens = kv_lens.data(), .partials = &unused});
    std::vector<Work> all;
    for (std::uint32_t number = 0; number < cut.tile_numbers; ++number) {
      if (const Work tile = cut.tile(number); tile.rows != 0) all.push_back(tile);
    }
    return all;
  }
};

Call call_of(const std::vector<std::pair<int, int>>& requests, int table_keys) {
  Call call{test::paged_problem(std::ssize(requests), 0, table_keys, 64)};
  for (const auto& [queries, keys] : requests) {
    call.q_offsets.push_back(call.q_offsets.back() + queries);
    call.kv_lens.push_back(keys);
  }
  call.problem.tokens = call.q_offsets.back();
  call.problem.split = {gemm::Split::Kind::stream};
  return call;
}

std::uint64_t steps_of(const std::vector<Work>& tiles) {
  return std::accumulate(tiles.begin(), tiles.end(), std::uint64_t{0},
                         [](std::uint64_t sum, const Work& tile) { return sum + tile.end_step; });
}

bool sees(const Mask& mask, const Work& tile, std::int64_t query, std::int64_t key) {
  const std::int64_t diagonal =
      query + (mask.diagonal == Diagonal::top_left ? 0 : std::int64_t{tile.keys} - tile.queries);
  return key < tile.keys && (mask.right < 0 || key <= diagonal + mask.right) &&
         (mask.left < 0 || key >= diagonal - mask.left || key < mask.sink_keys);
}

class AttentionSchedule : public testing::Test {
 protected:
  int between(int least, int most) {
    return least + static_cast<int>(random_() % (most - least + 1));
  }

  Call random_call(int most_keys) {
    std::vector<std::pair<int, int>> requests(between(1, 6));
    for (auto& request : requests)
      request = {between(0, 1) == 0 ? between(0, 30) : 1, between(0, most_keys)};
    Call call = call_of(requests, most_keys);
    call.problem.heads = call.problem.cache.heads * between(1, 5);
    call.problem.tokens += between(1, 9);
    call.problem.mask = {static_cast<Diagonal>(between(0, 1)), between(-20, 40), between(-2, 3),
                         std::max(0, between(-30, 30))};
    return call;
  }

 private:
  std::mt19937 random_{4};  // NOLINT(bugprone-random-generator-seed)
};

TEST_F(AttentionSchedule, TilesHoldEachRowOnceAndStepOverJustTheKeysThatTheySee) {
  constexpr std::uint32_t step_keys = spec.algorithm.tile.n;
  for (int trial = 0; trial < 500; ++trial) {
    const Call call = random_call(100);
    const std::int64_t group = call.problem.group();
    std::int64_t next_row = 0;
    for (const Work& tile : call.tiles()) {
      ASSERT_EQ(tile.first_token * group + tile.first_row, next_row);
      next_row += tile.rows;

      std::vector<std::uint32_t> wanted;
      for (std::uint32_t key = 0; key < tile.keys + step_keys; ++key) {
        bool is_seen = false;
        for (std::uint32_t row = tile.first_row; row < tile.first_row + tile.rows; ++row) {
          is_seen = is_seen || sees(call.problem.mask, tile, row / group, key);
        }
        ASSERT_EQ(tile.seen.includes(key), is_seen) << "trial " << trial << ", key " << key;
        const std::uint32_t first = key - key % step_keys;
        if (is_seen && (wanted.empty() || wanted.back() != first)) wanted.push_back(first);
      }
      std::vector<std::uint32_t> stepped(tile.end_step);
      for (std::uint32_t step = 0; step < tile.end_step; ++step)
        stepped[step] = tile.first_key(step, step_keys);
      ASSERT_EQ(stepped, wanted) << "trial " << trial;
    }
    ASSERT_EQ(next_row, call.q_offsets.back() * group);
  }
}

TEST_F(AttentionSchedule, TheWorkspaceHoldsTheSplitOfAnyLengths) {
  int split_tiles = 0;
  for (int trial = 0; trial < 2000; ++trial) {
    Call call = random_call(between(200, 9000));
    if (trial % 3 == 0)
      call.problem.split = {gemm::Split::Kind::even, static_cast<std::uint32_t>(between(2, 40))};
    const Scheduling scheduling = call.scheduling();
    const std::vector<Work> tiles = call.tiles();
    std::int64_t works = 0;
    std::int64_t slots = 0;
    for (const Work& tile : tiles) {
      const std::int64_t parts = scheduling.cut().parts_of(tile.end_step, steps_of(tiles));
      works += parts;
      slots += parts > 1 ? parts * tile.rows : 0;
      split_tiles += parts > 1 ? 1 : 0;
    }
    ASSERT_LE(works * call.problem.cache.heads, scheduling.most_jobs()) << "trial " << trial;
    ASSERT_LE(slots, scheduling.cut().slots) << "trial " << trial;
  }
  EXPECT_GT(split_tiles, 1000);
}

TEST_F(AttentionSchedule, NoContentsLeadOutsideTheOperands) {
  const std::vector wild{-2147483647 - 1, -1, 0, 3, 17, 1000, 2147483647};
  for (int trial = 0; trial < 2000; ++trial) {
    Call call = random_call(100);
    for (auto* numbers : {&call.q_offsets, &call.kv_lens}) {
      (*numbers)[between(0, static_cast<int>(numbers->size()) - 1)] = wild[between(0, 6)];
    }
    for (const Work& tile : call.tiles()) {
      ASSERT_LE(std::int64_t{tile.first_token} + tile.queries, call.problem.tokens);
      ASSERT_LE(std::int64_t{tile.first_row} + tile.rows, tile.queries * call.problem.group());
      ASSERT_LE(tile.seen.end, call.problem.max_keys());
    }
  }
}

TEST_F(AttentionSchedule, ALongDecodeStepIsSplitAndThePrefillBesideItIsNot) {
  const Call call = call_of({{1024, 1024}, {1, 65536}, {1, 100}}, 65536);
  const std::vector<Work> tiles = call.tiles();
  const std::uint64_t steps_of_a_place = steps_of(tiles) * call.problem.cache.heads / 200;
  for (const Work& tile : tiles) {
    const std::uint32_t parts = call.scheduling().cut().parts_of(tile.end_step, steps_of(tiles));
    EXPECT_EQ(parts > 1, tile.keys == 65536);
    EXPECT_LE(tile.end_step / parts, steps_of_a_place / 2 + 1);
  }
}

}  // namespace
}  // namespace andesite::detail::attention
