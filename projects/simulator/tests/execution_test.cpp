// The state at entry, control flow, calls, scratch and waiting.
#include <numeric>

#include "support.hpp"

namespace andesite::detail::sim {
namespace {

TEST(Entry, EveryThreadKnowsItsPlaceAndTheSizes) {
  const Array<u32> out(21 * 10 * 12);
  const Array<u32> sizes(6);
  run("coordinates", {dim3(3, 2, 4), dim3(7, 5, 3)}, out, sizes);
  EXPECT_EQ(out.read(), tabulate(21 * 10 * 12,
                                 [](u32 i) { return i % 21 | i / 21 % 10 << 8 | i / 210 << 16; }));
  EXPECT_EQ(sizes.read(), (std::vector<u32>{7, 5, 3, 21, 10, 12}));
}

TEST(Entry, ArgumentsArriveWhateverTheirAlignment) {
  const struct {
    short half = -3;
    double real = 0.1;
    u8 bytes[3] = {1, 2, 250};
  } mixed;
  const Array<double> out(5);
  run("arguments", {}, u8{200}, mixed, 2.5F, out);
  EXPECT_EQ(out.read(), (std::vector<double>{200, -3, 0.1, 250, 2.5}));
}

TEST(Entry, RegistersLdsAndScratchStartPoisonedInEveryWorkgroup) {
  const Array<u32> out(4 * 8, 1);
  run("unwritten", {8, 1}, out);
  EXPECT_EQ(out.read(), std::vector<u32>(4 * 8, poison));
}

TEST(Control, LanesLeaveALoopAtDifferentTimes) {
  const Array<u32> out(100);
  run("collatz", {1, 100}, out);
  EXPECT_EQ(out.read(), tabulate(100, [](u32 i) {
              u32 count = 0;
              for (u32 n = i + 1; n != 1; ++count) n = n % 2 == 0 ? n / 2 : (3 * n) + 1;
              return count;
            }));
}

TEST(Calls, Recurse) {
  const Array<u32> out(100);
  run("recursion", {1, 100}, out);
  constexpr u32 fibonacci[] = {0, 1, 1, 2, 3, 5, 8};
  EXPECT_EQ(out.read(), tabulate(100, [&](u32 i) { return fibonacci[i % 7]; }));
}

TEST(Calls, GoThroughATableOfPointers) {
  const Array<u32> out(100);
  run("indirect_calls", {1, 100}, out);
  EXPECT_EQ(out.read(), tabulate(100, [](u32 i) { return i % 2 == 0 ? 2 * i : i * i; }));
}

TEST(Calls, ReachScratchLdsAndGlobalMemoryThroughOnePointer) {
  const Array<u32> out(300);
  run("three_spaces", {1, 100}, out);
  EXPECT_EQ(out.read(), tabulate(300, [](u32 i) {
              const u32 n = i / 3;
              return std::array{(1000 * n) + (n % 50), (7 * (99 - n)) + 2, n + 2}[i % 3];
            }));
}

TEST(Registers, CanBeIndexed) {
  const Array<u32> out(64);
  run("indexed_registers", {1, 64}, out, 11, 11);
  EXPECT_EQ(out.read(), std::vector<u32>(64, 1000));
  run("indexed_registers", {1, 64}, out, 11, 13);
  EXPECT_EQ(out.read(), tabulate(64, [](u32 i) { return i + 13; }));
}

TEST(Registers, MayNumberMoreThan256) {
  const auto square = [](u32 i) { return i * i; };
  const Array data(tabulate(300 * 32, square));
  run("many_registers", {1, 32}, data);
  EXPECT_EQ(data.read(), tabulate(300 * 32, [&](u32 i) {
              return square((128 * (74 - (i / 128))) + (i % 128)) - square(i);
            }));
}

TEST(Banks, ExtendTheNumberOfEachOperand) {
  const Array<u32> out(1);
  run("register_banks", {}, out, nullptr);
  EXPECT_EQ(out.read()[0], (20U * 300) + 4);
}

TEST(Variables, StartAtTheirValueAndBelongToOneLoadedModule) {
  const Module first(environment("ANDESITE_TEST_KERNELS"));
  const Module second(environment("ANDESITE_TEST_KERNELS"));
  const Array<u32> out(3);
  check(enqueue(first["count_launch"], {}, out.data()));
  check(enqueue(first["count_launch"], {}, out.data() + 1));
  check(enqueue(second["count_launch"], {}, out.data() + 2));
  EXPECT_EQ(out.read(), (std::vector<u32>{41, 42, 41}));
}

TEST(Barriers, OrderTheWavesOfAWorkgroup) {
  const Array<u32> sums(5);
  run("tree_sum", {5, 256}, Array(tabulate(5 * 256, [](u32 i) { return i; })), sums);
  EXPECT_EQ(sums.read(), tabulate(5, [](u32 i) { return (256 * 256 * i) + (255 * 128); }));
}

TEST(Barriers, DoNotWaitForWavesThatHaveEnded) {
  const Array<u32> out(128);
  run("barrier_after_exits", {1, 256}, out);
  EXPECT_EQ(out.read(), std::vector<u32>(128, 5));
}

TEST(Waiting, AWorkgroupMayWaitForOneThatStartsLater) {
  for (const u32 sleeps : {0, 1}) {
    const Array counts(tabulate(7, [](u32 i) { return i == 6 ? 1 : 0; }));
    run("chain", {6, 1}, counts, sleeps);
    EXPECT_EQ(counts.read(), tabulate(7, [](u32 i) { return 7 - i; }));
  }
}

TEST(Waiting, WorkgroupsShareALock) {
  const Array<u32> words(2, 0);
  run("locked_increment", {300, 1}, words.data(), words.data() + 1);
  EXPECT_EQ(words.read(), (std::vector<u32>{0, 300}));
}

TEST(Waiting, AWaveMayWaitForALaterOne) {
  const Array<u32> out(1);
  run("wait_for_last_wave", {1, 256}, out);
  EXPECT_EQ(out.read()[0], 9U);
}

/// `wanted(lane)` is the kernel's result. Lane n starts with 100 + n.
void expect_lanes(const char* kernel, u32 (*wanted)(u32 lane)) {
  const Array<u32> out(wave_size());
  run(kernel, {1, wave_size()}, out);
  EXPECT_EQ(out.read(), tabulate(wave_size(), wanted)) << kernel;
}

TEST(Lanes, RotateAndReverseTheirNumbersInEights) {
  expect_lanes("swizzle_rotate", [](u32 n) { return 100 + (n / 8 * 8) + ((n + 5) % 8); });
  expect_lanes("swizzle_fft", [](u32 n) {
    return 100 + (n / 8 * 8) + std::array<u32, 8>{0, 4, 2, 6, 1, 5, 3, 7}[n % 8];
  });
}

TEST(Gfx12, LanesCanReadIdleOnes) {
  expect_lanes("pull_from_idle", [](u32 n) { return n % 2 == 0 ? 0 : 99 + n; });
}

TEST(Gfx12, OneWaveIsFirstAtEachBarrier) {
  const Array<u32> firsts(1, 0);
  run("count_first_waves", {1, 256}, firsts);
  EXPECT_EQ(firsts.read()[0], 2 * wave_size());
}

// These are HIP's shuffles with a width.
TEST(Gfx1250, LanesMoveWithinGroups) {
  expect_lanes("group_broadcast", [](u32 n) { return 103 + (n / 8 * 8); });
  expect_lanes("group_up", [](u32 n) { return n % 8 < 3 ? 100 + n : 97 + n; });
  expect_lanes("group_down", [](u32 n) { return n % 16 < 11 ? 105 + n : 100 + n; });
  expect_lanes("group_xor", [](u32 n) { return 100 + (n / 8 % 2 == 1 ? n ^ 9 : n); });
  expect_lanes("group_pull", [](u32 n) { return 100 + (n / 4 * 4) + ((n + 1) % 4); });
}

TEST(Control, HardwareRegistersGiveTheTimeAndTheSlotOfAWave) {
  const Array<u64> out(9);
  run("read_hardware", {1, 3 * wave_size()}, out);
  const std::vector<u64> values = out.read();
  for (u64 wave = 0; wave < 3; ++wave) {
    EXPECT_NE(values[3 * wave], values[(3 * wave) + 1]);
    EXPECT_EQ(values[(3 * wave) + 2], wave);
  }
}

TEST(Lanes, ReadOneAnother) {
  expect_lanes("read_lane", [](u32) { return 129U; });
  expect_lanes("first_active", [](u32 n) { return n < 5 ? 0U : 105U; });
  expect_lanes("rank", [](u32 n) { return n / 3; });
  expect_lanes("pull", [](u32 n) { return 100 + (n ^ 21); });
  expect_lanes("push", [](u32 n) { return 100 + (n % 32 == 0 ? n + 31 : n - 1); });
  expect_lanes("swizzle_xor", [](u32 n) { return 100 + (n ^ 5); });
  expect_lanes("swizzle_quad", [](u32 n) { return 100 + (n ^ 3); });
}

TEST(Lanes, MoveByDpp) {
  expect_lanes("quad_perm", [](u32 n) { return 100 + (n % 4 == 3 ? n - 3 : n + 1); });
  expect_lanes("row_shl", [](u32 n) { return n % 16 < 13 ? 103 + n : 7; });
  expect_lanes("row_shr_zero", [](u32 n) { return n % 16 >= 2 ? 98 + n : 0; });
  expect_lanes("row_ror", [](u32 n) { return n % 16 >= 5 ? 95 + n : 111 + n; });
  expect_lanes("row_half_mirror", [](u32 n) { return 100 + (n ^ 7); });
  expect_lanes("row_mirror_masked",
               [](u32 n) { return n % 32 >= 20 && n % 32 < 28 ? 100 + (n ^ 15) : 7; });
  if (processor().wave_size == 64) {
    expect_lanes("wave_shr", [](u32 n) { return n == 0 ? 7 : 99 + n; });
    expect_lanes("row_bcast15", [](u32 n) { return n % 32 < 16 ? 7 : 115 + (n & 32); });
    expect_lanes("row_bcast31", [](u32 n) { return n < 32 ? 7U : 131U; });
  } else {
    expect_lanes("row_share", [](u32 n) { return 103 + (n & 48); });
    expect_lanes("row_xmask", [](u32 n) { return 100 + (n ^ 6); });
    expect_lanes("dpp8", [](u32 n) { return 100 + (n ^ 7); });
    expect_lanes("permlane16", [](u32 n) { return 100 + (n ^ 15); });
    expect_lanes("permlanex16", [](u32 n) { return 100 + (n ^ 16); });
  }
}

TEST(Accesses, OfEveryWidthMoveExactlyTheirBytes) {
  for (const u32 width : {1, 2, 4, 8, 12, 16}) {
    std::vector<u8> bytes(64 * width);
    std::iota(bytes.begin(), bytes.end(), u8{3});
    const Array<u8> out(bytes.size());
    run("reverse_" + std::to_string(width), {1, 64}, Array(bytes), out);
    std::vector<u8> wanted(bytes.size());
    for (u32 i = 0; i < wanted.size(); ++i) {
      wanted[i] = bytes[((63 - (i / width)) * width) + (i % width)];
    }
    EXPECT_EQ(out.read(), wanted) << width;
  }
}

template <class T>
void expect_sign_extension(const char* kernel) {
  std::vector<T> values(64);
  std::iota(values.begin(), values.end(), T{-32});
  const Array<u32> out(64);
  run(kernel, {1, 64}, Array(values), out);
  EXPECT_EQ(out.read(), tabulate(64, [](u32 i) { return 31 - i; })) << kernel;
}

TEST(Accesses, ExtendSigns) {
  expect_sign_extension<signed char>("reverse_i8");
  expect_sign_extension<short>("reverse_i16");
}

TEST(Accesses, AreAtomicWhereAskedTo) {
  constexpr u64 sum = 255 * 128;
  constexpr u64 float_128 = 0x4300'0000;
  const std::vector<u64> wanted = {sum,       sum << 31, 255, u32{5} - 255, (u64{1} << 40) - 1,
                                   float_128, 3 * 256,   256, sum};
  const Array<u64> global(9, 0);
  run("global_atomics", {4, 64}, global);
  EXPECT_EQ(global.read(), wanted);
  const Array<u64> lds(9);
  run("lds_atomics", {1, 256}, lds);
  EXPECT_EQ(lds.read(), wanted);
}

TEST(Accesses, AreAtomicThroughALoopOfCompareAndSwap) {
  const Array<u32> word(1, 5);
  run("complement_each_time", {3, 1}, word);
  EXPECT_EQ(word.read()[0], ~5U);
}

TEST(Accesses, OutsideABufferLoadZeroAndStoreNothing) {
  const Array data(tabulate(8, [](u32 i) { return i + 1; }));
  const Array<u32> loaded(12);
  run("buffer_range", {1, 6}, data, 16, loaded);
  EXPECT_EQ(loaded.read(), (std::vector<u32>{1, 2, 3, 4, 0, 0, 0, 0, 0, 0, 0, 0}));
  EXPECT_EQ(data.read(), (std::vector<u32>{~1U, ~2U, ~3U, ~4U, 5, 6, 7, 8}));
}

TEST(Accesses, AcrossTheEndOfABufferAreCheckedByTheDword) {
  const Array data(tabulate(4, [](u32 i) { return i + 1; }));
  const Array<u32> loaded(4);
  run("buffer_range", {1, 2}, data, 15, loaded);
  const bool loses_one_more = processor().architecture == Architecture::cdna5;
  EXPECT_EQ(loaded.read(), (std::vector<u32>{1, 2, loses_one_more ? 0U : 3U, 0}));
}

}  // namespace
}  // namespace andesite::detail::sim
