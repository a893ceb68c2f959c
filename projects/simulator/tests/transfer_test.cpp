// The rarer ways to memory: every atomic, records, and transposing, asynchronous and tensor copies.
#include <algorithm>
#include <array>
#include <bit>
#include <csignal>
#include <cstring>
#include <functional>
#include <random>

#include "atomic_cases.hpp"
#include "support.hpp"

namespace andesite::detail::sim {
namespace {

template <class T>
u64 in_cell(T value) {
  u64 cell = 0;
  std::memcpy(&cell, &value, sizeof value);
  return cell;
}

#define EXPECTED_CELLS(T, update, result)                     \
  {                                                           \
    const auto old = static_cast<T>(values[2 * lane]);        \
    const auto data = static_cast<T>(values[(2 * lane) + 1]); \
    wanted.push_back(in_cell(old));                           \
    wanted.push_back(in_cell<T>(result));                     \
  }

TEST(Transfers, EachAtomicReturnsTheOldValueAndLeavesTheNew) {
  constexpr std::array edges = {0, 1, 5, -3, 0x7fff'ffff};
  std::vector<int> values;
  std::vector<u64> wanted;
  for (std::size_t lane = 0; lane < 25; ++lane) {
    values.insert(values.end(), {edges.at(lane / 5), edges.at(lane % 5)});
    ATOMIC_CASES(EXPECTED_CELLS)
  }
  for (const char* const kernel : {"each_global_atomic", "each_lds_atomic", "each_flat_atomic"}) {
    const Array<u64> out(wanted.size(), 0);
    run(kernel, {1, 25}, Array<u64>(25), Array(values), out, static_cast<u32>(wanted.size() / 50));
    EXPECT_EQ(out.read(), wanted) << kernel;
  }
}

TEST(Transfers, ALoadIntoHalfARegisterKeepsTheOtherHalf) {
  std::vector<signed char> bytes(32);
  for (int n = 0; n < 32; ++n) bytes[n] = static_cast<signed char>(n - 16);
  const Array<u32> pairs(32, 0x1234'5678);
  const Array<short> uppers(32);
  run("move_halves", {1, 32}, Array(bytes), pairs, uppers);
  EXPECT_EQ(pairs.read(), tabulate(32, [](u32 n) { return (n - 16) << 16 | ((15 - n) & 0xffff); }));
  EXPECT_EQ(uppers.read(), std::vector<short>(bytes.begin(), bytes.end()));
}

TEST(Transfers, AppendingAndConsumingCountTheActiveLanes) {
  const Array<u32> out(38, 0);
  run("append_and_consume", {1, 32}, out);
  EXPECT_EQ(out.read(), tabulate(38, [](u32 i) {
              return i == 37 ? 106 : i >= 32 ? 111 : i % 3 == 0 ? 100 : 0;
            }));
}

std::vector<u32> counting_words(u32 count) {
  return tabulate(count, [](u32 i) { return 1000 + i; });
}

TEST(Transfers, ABufferOfRecordsEndsWithItsLastRecord) {
  const Array<u32> out(32);
  run("buffer_of_records", {1, 32}, Array(counting_words(96)), out);
  EXPECT_EQ(out.read(),
            tabulate(32, [](u32 n) { return n < 12 ? 0 : 1000 + (3 * (31 - n)) + (n % 3); }));
}

TEST(Transfers, AScalarLoadFromABufferGivesZerosPastItsEnd) {
  const Array<u32> out(4);
  for (const u32 offset : {4, 16, 24, 400}) {
    run("scalar_buffer", {}, Array(counting_words(6)), 24, offset, out);
    EXPECT_EQ(out.read(), tabulate(4, [=](u32 i) {
                return (offset / 4) + i < 6 ? 1000 + (offset / 4) + i : 0;
              }));
  }
}

/// A place in a tile that has 16 elements in each row.
struct TileCell {
  u32 row;
  u32 column;
};

u32 packed_element(const std::vector<u32>& words, u32 first_bit, u32 bits) {
  u32 element = 0;
  for (u32 i = 0; i < bits; ++i)
    element |= (words.at((first_bit + i) / 32) >> (first_bit + i) % 32 & 1) << i;
  return element;
}

/// A lane points at `loads(lane)`, and must get `count` elements of the column `lane % 16`.
void expect_columns(const std::string& kernel, u32 bits, u32 count,
                    const std::function<TileCell(u32 lane)>& loads,
                    const std::function<u32(u32 lane, u32 slot)>& row_of) {
  std::mt19937 random(bits);
  const std::vector<u32> tile = tabulate(256, [&](u32) { return random(); });
  const auto first_bit = [=](TileCell cell) { return ((16 * cell.row) + cell.column) * bits; };
  const Array<u32> out(256, 0);
  run(kernel, {1, wave_size()}, Array(tile),
      Array(tabulate(64, [&](u32 lane) { return first_bit(loads(lane)) / 8; })), out);
  const std::vector<u32> got = out.read();
  for (u32 lane = 0; lane < wave_size(); ++lane) {
    for (u32 slot = 0; slot < count; ++slot) {
      ASSERT_EQ(packed_element(got, (128 * lane) + (slot * bits), bits),
                packed_element(tile, first_bit({row_of(lane, slot), lane % 16}), bits))
          << kernel << ", lane " << lane << ", element " << slot;
    }
  }
}

// The addresses are those with which Triton, Mesa and AMD's tests fetch the operands of a product.
TEST(TransposingLoads, GiveEachLaneAColumn) {
  const auto runs_of = [](u32 count) {
    return [=](u32 lane, u32 slot) { return (lane / 16 * count) + slot; };
  };
  const auto in_order = [](u32 count) {
    return [=](u32 lane) { return TileCell{lane * count / 16, lane * count % 16}; };
  };
  const auto by_eights = [](u32 lane) { return TileCell{(lane / 16 * 8) + (lane % 8), lane & 8}; };
  const auto by_fours = [](u32 lane) {
    return TileCell{(lane / 8 * 4) + (lane % 4), 2 * (lane & 4)};
  };
  if (processor().architecture == Architecture::cdna4) {
    for (const u32 bits : {16, 8, 4}) {
      expect_columns("lds_tr" + std::to_string(bits), bits, 64 / bits, in_order(64 / bits),
                     runs_of(64 / bits));
    }
  } else if (wave_size() == 64) {
    // The addresses of the upper half are far outside the tile.
    expect_columns(
        "global_tr16", 16, 4,
        [=](u32 lane) { return lane < 32 ? by_eights(lane) : TileCell{9999, 0}; },
        [](u32 lane, u32 slot) { return (lane / 16 % 2 * 8) + (lane / 32 * 4) + slot; });
  } else {
    expect_columns("global_tr16", 16, 8, by_eights, runs_of(8));
    expect_columns("global_tr8", 8, 8, by_fours, runs_of(8));
  }
  if (processor().architecture != Architecture::cdna5) return;
  expect_columns("lds_tr16", 16, 8, by_eights, runs_of(8));
  expect_columns("lds_tr8", 8, 8, by_fours, runs_of(8));
  for (const std::string space : {"lds", "global"}) {
    expect_columns(
        space + "_tr6", 6, 16,
        [](u32 lane) { return TileCell{(lane / 8 * 4) + (lane % 4) + (4 * (lane & 4)), 0}; },
        runs_of(16));
    expect_columns(
        space + "_tr4", 4, 16,
        [](u32 lane) { return TileCell{(lane % 8) + (2 * (lane & 8)) + (lane / 16 * 8), 0}; },
        runs_of(16));
  }
}

TEST(TransposingLoads, NeedEveryLane) {
  EXPECT_EXIT(run("tr_of_few_lanes", {1, wave_size()}, Array<u32>(256, 0), Array<u32>(64, 0),
                  Array<u32>(256)),
              testing::KilledBySignal(SIGABRT), "needs every lane to be active.*lane: +20 ");
}

TEST(Gfx12, AtomicsAddPairsOfFloats) {
  const Array<u32> words(2, 0);
  run("add_pairs", {1, 3}, words);
  EXPECT_EQ(words.read(), (std::vector<u32>{0x4600'4200, 0x40c0'4040}));
}

TEST(Gfx12, AtomicsSubtractOnlyWhatIsThere) {
  const Array<u32> words(64, 10);
  run("subtract_if_possible", {1, 32}, words);
  EXPECT_EQ(words.read(), tabulate(64, [](u32 i) {
              return i % 32 <= 10 ? 10 - (i % 32) : i < 32 ? 0 : 10;
            }));
}

TEST(Gfx1250, CopiesGoThroughLdsWithoutRegisters) {
  const Array<u32> out(128);
  run("copy_through_lds", {1, 32}, Array(counting_words(128)), out);
  EXPECT_EQ(out.read(), tabulate(128, [](u32 i) { return 1000 + (4 * (31 - (i / 4))) + (i % 4); }));
}

TEST(Gfx1250, ANamedBarrierOrdersItsMembersAlone) {
  const Array<u32> out(128);
  run("exchange_in_pairs", {1, 128}, out, 2, 2);
  EXPECT_EQ(out.read(), tabulate(128, [](u32 i) { return 3000 + (i ^ 64); }));
  EXPECT_EXIT(run("exchange_in_pairs", {1, 128}, out, 2, 1), testing::KilledBySignal(SIGABRT),
              "LDS race: no barrier separates");
}

TEST(Gfx1250, ANamedBarrierNeedsAllItsMembers) {
  const Array<u32> out(128);
  EXPECT_EXIT(run("exchange_in_pairs", {1, 128}, out, 3, 2), testing::KilledBySignal(SIGABRT),
              "a barrier can never complete; too few waves signal.*s_barrier_wait");
  EXPECT_EXIT(run("exchange_in_pairs", {1, 128}, out, 0, 2), testing::KilledBySignal(SIGABRT),
              "invalid barrier: named barrier . has no members");
}

TEST(Gfx1250, ClusterAndMonitorLoadsArePlainLoads) {
  const Array<u32> out(32);
  run("load_with_hints", {1, 32}, Array(counting_words(96)), out);
  EXPECT_EQ(out.read(), tabulate(32, [](u32 n) { return 3096 + (3 * n); }));
}

/// Describes a tile of 4x3x2 words. The tensor has 3x2x2, with strides of 5 and 20.
std::vector<u32> tensor_descriptor(const u32* tensor) {
  const auto address = std::bit_cast<u64>(tensor);
  const auto high = static_cast<u32>(address >> 32);
  // clang-format off
  return {1, 0, static_cast<u32>(address), high | 2U << 30,
          2 << 16, 3 << 16, 2 << 16, 4 << 16, 3 | 2 << 16, 5, 20 << 16, 0,
          2, 0, 0, 0,
          0, 0, 0, 0};
  // clang-format on
}

u32 tile_word(u32 i) {
  return i % 4 < 3 && i / 4 % 3 < 2 ? 1000 + (i % 4) + (5 * (i / 4 % 3)) + (20 * (i / 12)) : 0;
}

std::vector<u32> lds_after_load(const std::vector<u32>& descriptor, u32 waits = 1) {
  const Array<u32> lds(64, 7);
  run("tensor_copy", {1, 32}, Array(descriptor), lds, 0, waits);
  return lds.read();
}

TEST(Gfx1250, ATensorLoadFillsWithZerosAndLeavesGaps) {
  const Array tensor(counting_words(28));
  std::vector<u32> descriptor = tensor_descriptor(tensor.data());
  EXPECT_EQ(lds_after_load(descriptor),
            tabulate(64, [](u32 i) { return i < 24 ? tile_word(i) : 7; }));
  descriptor[4] |= 1 << 20 | 2 << 22 | 1 << 25;  // Two words after each eight.
  EXPECT_EQ(lds_after_load(descriptor), tabulate(64, [](u32 i) {
              return i < 30 && i % 10 < 8 ? tile_word((i / 10 * 8) + (i % 10)) : 7;
            }));
}

TEST(Gfx1250, ATensorLoadGathersRows) {
  const Array tensor(counting_words(8));
  std::vector<u32> descriptor = tensor_descriptor(tensor.data());
  descriptor[0] |= 1U << 31;
  descriptor[12] = 1 | 9 << 16;  // Rows 1, 9 and 0, of which the tensor lacks the second.
  std::vector<u32> wanted = {1005, 1006, 1007, 0, 0, 0, 0, 0, 1000, 1001, 1002, 0};
  wanted.resize(64, 7);
  EXPECT_EQ(lds_after_load(descriptor), wanted);
}

TEST(Gfx1250, ATensorStoreStaysInsideTheTensor) {
  const Array<u32> tensor(40, 7);
  run("tensor_copy", {1, 32}, Array(tensor_descriptor(tensor.data())), Array(counting_words(64)), 1,
      1);
  EXPECT_EQ(tensor.read(), tabulate(40, [](u32 i) {
              return i % 5 < 3 && i % 20 < 10 ? 1000 + (i % 5) + (i % 20 / 5 * 4) + (i / 20 * 12)
                                              : 7;
            }));
}

TEST(Gfx1250, ATensorLoadMustBeWaitedFor) {
  const Array tensor(counting_words(28));
  EXPECT_EXIT(lds_after_load(tensor_descriptor(tensor.data()), 0), testing::KilledBySignal(SIGABRT),
              "missing wait: this LDS load comes before tensorcnt");
}

}  // namespace
}  // namespace andesite::detail::sim
