// What must hold of lane maps and LDS tiles on any target, whatever the vendor's tables say.
#include <gtest/gtest.h>

#include <set>
#include <utility>

#include "andesite/device/lane_map.hpp"
#include "andesite/device/lds_tile.hpp"

namespace andesite::detail::device {
namespace {

using Places = std::set<std::pair<unsigned, unsigned>>;

Places all_places(int rows, int columns) {
  Places places;
  for (int index = 0; index < rows * columns; ++index) {
    places.emplace(index / columns, index % columns);
  }
  return places;
}

template <class Visit>
void for_each_lane_map(Visit visit) {
  for (const Processor& processor : processors) {
    for (const TypedInstruction& entry : processor.matrix_instructions) {
      if (entry.flops_per_cycle == 0 || entry.instruction.kind == MatrixKind::wgmma) continue;
      SCOPED_TRACE(processor.name);
      visit(LaneMap::of(entry.instruction, entry.input, processor));
    }
  }
}

TEST(LaneMap, HoldsEachResultExactlyOnce) {
  for_each_lane_map([](const LaneMap& map) {
    Places held;
    for (int lane = 0; lane < map.wave_size; ++lane) {
      for (int slot = 0; slot < map.results(); ++slot) {
        const auto [row, column] = map.result(lane, slot);
        EXPECT_TRUE(held.emplace(row, column).second);
      }
    }
    EXPECT_EQ(held, all_places(map.instruction.m, map.instruction.n));
  });
}

TEST(LaneMap, ConsecutiveSlicesReadEveryChunkOfEveryRow) {
  for_each_lane_map([](const LaneMap& map) {
    constexpr int slices = 3;
    for (const Operand operand : {Operand::a, Operand::b}) {
      Places read;
      for (int index = 0; index < slices * map.wave_size; ++index) {
        for (int piece = 0; piece < map.pieces(operand); ++piece) {
          const auto [row, chunk] = map.source(operand, index / slices, piece, index % slices);
          read.emplace(row, chunk);
        }
      }
      EXPECT_EQ(read, all_places(map.instruction.m, slices * map.depth() / map.chunk_inputs()));
    }
  });
}

template <class Visit>
void for_each_tile(Visit visit) {
  for (const int line_chunks : {8, 16}) {
    for (const int row_chunks : {1, 2, 4, 8, 16, 32}) {
      SCOPED_TRACE(testing::Message()
                   << row_chunks << " chunks a row, " << line_chunks << " a line");
      visit(LdsTile{.rows = 40, .row_chunks = row_chunks, .line_chunks = line_chunks});
    }
  }
}

TEST(LdsTile, GivesEachChunkItsOwnPlaceInsideTheTile) {
  for_each_tile([](const LdsTile& tile) {
    std::set<unsigned> offsets;
    for (int index = 0; index < tile.rows * tile.row_chunks; ++index) {
      const unsigned offset = tile.offset(index / tile.row_chunks, index % tile.row_chunks);
      EXPECT_EQ(offset % chunk_bytes, 0U);
      EXPECT_LT(offset, static_cast<unsigned>(tile.bytes()));
      EXPECT_TRUE(offsets.insert(offset).second);
    }
  });
}

TEST(LdsTile, DoesNotCareHowARowNumberIsSplit) {
  for_each_tile([](const LdsTile& tile) {
    for (int row = 0; row < tile.rows; ++row) {
      for (int further = 0; further <= row; ++further) {
        const int chunk = row % tile.row_chunks;
        EXPECT_EQ(tile.offset(row - further, chunk, further), tile.offset(row, chunk));
      }
    }
  });
}

TEST(LdsTile, AColumnOfChunksCoversEveryBank) {
  for_each_tile([](const LdsTile& tile) {
    for (int chunk = 0; chunk < tile.row_chunks; ++chunk) {
      std::set<unsigned> banks;
      for (int row = 0; row < tile.line_chunks; ++row) {
        banks.insert(tile.offset(row, chunk) / chunk_bytes % tile.line_chunks);
      }
      EXPECT_EQ(std::ssize(banks), tile.line_chunks);
    }
  });
}

}  // namespace
}  // namespace andesite::detail::device
