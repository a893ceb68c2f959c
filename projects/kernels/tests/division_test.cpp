// How steps are dealt to workers, and how many tiles grouped rows can make.
#include "andesite/gemm/division.hpp"

#include <gtest/gtest.h>

#include <map>
#include <random>
#include <vector>

#include "andesite/gemm/groups.hpp"

namespace andesite::detail::gemm {
namespace {

using enum Split::Kind;

// By slot.
using Pieces = std::map<std::uint32_t, Piece>;

void add(Pieces& pieces, const Piece& piece) {
  if (piece.steps == 0) return;
  ASSERT_TRUE(pieces.emplace(piece.slot, piece).second) << "slot " << piece.slot << " is shared";
}

// Read as the finishing kernel reads them, the slots hold each step of each tile once, in order.
void expect_cover(const Division& division, const Pieces& pieces) {
  std::size_t read = 0;
  for (std::uint32_t tile = 0; tile < division.shared_tiles; ++tile) {
    ASSERT_LT(division.last_slot(tile), division.slots());
    std::uint32_t step = 0;
    for (auto slot = division.first_slot(tile); slot <= division.last_slot(tile); ++slot, ++read) {
      ASSERT_TRUE(pieces.contains(slot)) << "slot " << slot << " is read but not written";
      ASSERT_EQ(pieces.at(slot).tile, division.whole_tiles + tile);
      ASSERT_EQ(pieces.at(slot).first_step, step);
      step += pieces.at(slot).steps;
    }
    ASSERT_EQ(step, division.steps);
  }
  ASSERT_EQ(read, pieces.size());
}

void expect_sound(Split split, std::uint32_t tiles, std::uint32_t steps, std::uint32_t resident) {
  SCOPED_TRACE(::testing::Message() << tiles << " tiles of " << steps << " steps, " << split.parts
                                    << " parts, " << resident << " resident");
  const Division division = Division::of(split, tiles, steps, resident);
  ASSERT_EQ(division.whole_tiles + division.shared_tiles, tiles);

  Pieces by_worker;
  for (std::uint32_t worker = 0; worker < division.workers; ++worker) {
    const Piece first = division.piece(worker, 0);
    const Piece second = division.piece(worker, 1);
    ASSERT_GT(first.steps, 0U);
    ASSERT_LE(first.steps + second.steps - division.share, 1U);
    add(by_worker, first);
    add(by_worker, second);
  }
  expect_cover(division, by_worker);

  Pieces by_number;
  for (std::uint32_t number = 0; number < division.pieces(); ++number) {
    add(by_number, division.numbered_piece(number));
  }
  expect_cover(division, by_number);
}

TEST(Division, CoversEveryStepOnceInAllSmallCases) {
  for (std::uint32_t tiles = 1; tiles <= 12; ++tiles) {
    for (std::uint32_t steps = 0; steps <= 12; ++steps) {
      for (std::uint32_t count = 1; count <= 14; ++count) {
        ASSERT_NO_FATAL_FAILURE(expect_sound({even, count}, tiles, steps, 4));
        ASSERT_NO_FATAL_FAILURE(expect_sound({stream}, tiles, steps, count));
      }
    }
  }
}

TEST(Division, CoversEveryStepOnceInRandomCasesUpToItsLimit) {
  std::mt19937 random(3);  // NOLINT(bugprone-random-generator-seed)
  const auto up_to = [&](std::uint32_t most) -> std::uint32_t { return 1 + random() % most; };
  for (int turn = 0; turn < 300; ++turn) {
    const std::uint32_t tiles = up_to(300);
    const auto most_steps = static_cast<std::uint32_t>(Division::max_shared_steps / tiles);
    const std::uint32_t steps = turn % 3 == 0 ? most_steps : up_to(turn % 3 == 1 ? most_steps : 99);
    ASSERT_NO_FATAL_FAILURE(expect_sound({even, up_to(9)}, tiles, steps, 1));
    ASSERT_NO_FATAL_FAILURE(expect_sound({stream}, tiles, steps, up_to(700)));
  }
}

TEST(Division, SharesWhatItIsAskedTo) {
  const auto counts = [](const Division& division) {
    return std::vector{division.whole_tiles, division.workers, division.pieces()};
  };
  using Counts = std::vector<std::uint32_t>;
  EXPECT_EQ(counts(Division::of({even, 4}, 5, 8, 1)), (Counts{0, 20, 20}));
  EXPECT_EQ(counts(Division::of({even, 4}, 5, 9, 1)), (Counts{0, 20, 24}));
  EXPECT_EQ(counts(Division::of({even, 99}, 5, 3, 1)), (Counts{0, 15, 15}));
  EXPECT_EQ(counts(Division::of({stream}, 23, 50, 10)), (Counts{20, 10, 12}));
  for (const Division& whole :
       {Division::of({}, 5, 8, 99), Division::of({none}, 5, 8, 99),
        Division::of({even, 1}, 5, 8, 99), Division::of({even, 4}, 5, 1, 99),
        Division::of({stream}, 5, 8, 5), Division::of({even, 2}, 5, 1U << 30, 99)}) {
    EXPECT_EQ(counts(whole), (Counts{5, 0, 0}));
  }
}

TEST(Groups, NoOffsetsMakeMoreTilesThanTheGridHas) {
  std::mt19937 random(4);  // NOLINT(bugprone-random-generator-seed)
  int full_grids = 0;
  for (int turn = 0; turn < 20000; ++turn) {
    const auto below = [&](int count) { return static_cast<int>(random() % count); };
    const int height = 1 + below(9);
    const Groups groups{nullptr, below(6), 1 + below(40)};
    std::int64_t tiles = 0;
    for (int group = 0, start = 0; group <= groups.count; ++group) {
      const int end = group == groups.count ? groups.rows : groups.end(start, below(50) - 5);
      ASSERT_TRUE(start <= end && end <= groups.rows);
      tiles += (end - start + height - 1) / height;
      start = end;
    }
    ASSERT_LE(tiles, groups.most_tiles(height));
    full_grids += groups.count > 2 && tiles == groups.most_tiles(height) ? 1 : 0;
  }
  EXPECT_GT(full_grids, 100);
}

}  // namespace
}  // namespace andesite::detail::gemm
