// Under `--check races`, each kernel runs clean when it is right, and stops at each planted bug.
#include <csignal>

#include "support.hpp"

namespace andesite::detail::sim {
namespace {

const Launch one{1, 128};
const Launch two{2, 128};

#define EXPECT_REPORT(statement, pattern) \
  EXPECT_EXIT(statement, testing::KilledBySignal(SIGABRT), "^andesite-sim: " + std::string(pattern))

const std::string rest = "[^\n]*\n";
const std::string skip = "([^\n]*\n)*";
const std::string unwritten = "unwritten LDS: an operand" + skip;

/// An instruction that starts so, and the line of races.hip that it came from.
std::string instruction(const std::string& start, int line) {
  return "  instruction: 0x[0-9a-f]+: " + start + rest +
         "  source: +[^\n]*races.hip:" + std::to_string(line) + rest;
}

bool has_separate_counters() {
  return processor().architecture == Architecture::rdna4 ||
         processor().architecture == Architecture::cdna5;
}

TEST(LdsRaces, ReportNamesBothAccessesAndTheirLines) {
  const Array<u32> out(128);
  run("exchange", one, 0, out);
  EXPECT_EQ(out.read(), tabulate(128, [](u32 i) { return i + 1; }));
  EXPECT_REPORT(run("exchange", one, 1, out),
                "LDS race: no barrier separates this load from wave .'s store\n"
                "  kernel: +exchange\n" +
                    skip + instruction("ds_(read|load)", 1000) +
                    "  earlier: +the store of wave .\n" + instruction("ds_(write|store)", 1002));
  EXPECT_REPORT(run("exchange", one, 2, out), "LDS race" + skip + "[^\n]*races.hip:1004");
}

TEST(LdsRaces, AreExactToTheByte) {
  const Array<u32> out(128);
  run("write_twice", one, 0, out);
  EXPECT_EQ(out.read(), tabulate(128, [](u32 i) { return (i + 64) % 128; }));
  EXPECT_REPORT(run("write_twice", one, 1, out), "LDS race: .* this store from wave 0's store");
}

TEST(LdsRaces, AtomicsConflictOnlyWithPlainAccesses) {
  const Array<u32> out(4);
  run("count", one, 0, out);
  EXPECT_EQ(out.read(), std::vector<u32>(4, 32));
  EXPECT_REPORT(run("count", one, 1, out), "unwritten LDS: an atomic");
  EXPECT_REPORT(run("count", one, 2, out), "LDS race: .* this atomic from wave 0's store");
  EXPECT_REPORT(run("count", one, 3, out), "LDS race: .* this atomic from wave .'s load");
}

TEST(LdsRaces, UnwrittenLdsMayOnlyBePadding) {
  const Array<u32> out(4 * 128);
  run("read_unwritten", one, 0, out);
  EXPECT_EQ(out.read()[0], 64U);
  const std::string load = "  earlier: +the load\n[^\n]*ds_";
  EXPECT_REPORT(run("read_unwritten", one, 1, out),
                unwritten + "[^\n]*thread \\(6, 0, 0\\)\n  address: +0x460\n" + skip + load);
  EXPECT_REPORT(run("read_unwritten", one, 2, out), unwritten + load);

  run("tag_like_poison", one, out);
  EXPECT_EQ(out.read()[0], 2U * 0xf7);
}

TEST(LdsRaces, UnwrittenLdsMayBeLoadedAndDropped) {
  const Array<u32> out(128, 0);
  run("branch_on_unwritten", one, 0, out);
  EXPECT_REPORT(run("branch_on_unwritten", one, 1, out), unwritten);
  run("sum_earlier_parts", one, 0, out);
  EXPECT_EQ(out.read(), tabulate(128, [](u32 i) { return i < 64 ? 5U : 10U; }));
  EXPECT_REPORT(run("sum_earlier_parts", one, 1, out),
                unwritten + "[^\n]*thread \\((64|96), 0, 0\\)\n  address: +0x8\n");
}

TEST(LdsRaces, UnwrittenLdsMayBeComparedIfLogicDropsTheResult) {
  const auto results = [](int use, u32 count) {
    const Array<u32> out(128, 0);
    run("compare_unwritten", one, use, count, out);
    return out.read();
  };
  EXPECT_EQ(results(0, 100), tabulate(128, [](u32 i) { return i < 50; }));
  EXPECT_EQ(results(1, 100), tabulate(128, [](u32 i) { return i < 50 || i >= 100; }));
  EXPECT_EQ(results(2, 100), tabulate(128, [](u32 i) { return i >= 50 && i < 100; }));
  EXPECT_EQ(results(3, 100), tabulate(128, [](u32 i) { return i < 64; }));
  for (const int use : {0, 1, 2, 3}) {
    EXPECT_REPORT(results(use, 101),
                  unwritten + "[^\n]*thread \\(100, 0, 0\\)\n  address: +0x190\n")
        << use;
  }
}

TEST(LdsRaces, UnwrittenLdsStaysSoWhenItIsCopiedWithinLds) {
  const Array<u32> out(128);
  for (const int use : {0, 1}) {
    run("copy_unwritten", one, use, 100U, out);
    EXPECT_EQ(out.read(), tabulate(128, [](u32 i) { return (i ^ 64) < 100 ? i ^ 64 : 1; }));
    EXPECT_REPORT(run("copy_unwritten", one, use, 101U, out),
                  unwritten + "[^\n]*thread \\(36, 0, 0\\)\n[^\n]*\n[^\n]*global_store");
  }
  EXPECT_REPORT(run("copy_unwritten", one, 2, 100U, out), unwritten + "[^\n]*ds_(write|store)");
}

// Races.cmake has the options.
TEST(LdsRaces, AKnownOneHidesNoOther) {
  const auto run_and_exit = [](int bug) {
    const Array<u32> out(256, 0);
    run("known_bugs", two, bug, out);
    std::_Exit(0);
  };
  const auto ends = testing::ExitedWithCode(0);
  const std::string past = "^andesite-sim: went past a known race: ";
  EXPECT_EXIT(run_and_exit(0), ends, "^$");
  EXPECT_EXIT(run_and_exit(1), ends, past + "LDS race: races.hip:3000:\n$");
  EXPECT_EXIT(run_and_exit(2), ends, past + "unwritten LDS: known_bugs\n$");
  EXPECT_EXIT(run_and_exit(3), ends, past + "race between workgroups: known_\n$");
  EXPECT_EXIT(run_and_exit(4), testing::KilledBySignal(SIGABRT),
              "andesite-sim: LDS race" + skip + "[^\n]*races.hip:3004");
}

TEST(LdsRaces, ACompareAndSwapLoopIsAnAtomic) {
  const Array<u8> ones(128, 1);
  const Array<u32> out(4);
  run("count_in_bytes", one, 0, ones, out);
  EXPECT_EQ(out.read(), std::vector<u32>(4, 32));
  EXPECT_REPORT(run("count_in_bytes", one, 1, ones, out), "LDS race: .* from wave 0's store");
  EXPECT_REPORT(run("count_in_bytes", one, 2, ones, out), "LDS race: .* from wave .'s load");
}

TEST(LdsRaces, AFlagOrdersWhatItsWriterHadWaitedFor) {
  const Array<u32> out(128);
  run("produce_and_consume", one, 0, out);
  EXPECT_EQ(out.read(), tabulate(128, [](u32 i) { return i < 64 ? 3 * (127 - i) : 0; }));
  for (const int bug : {1, 2}) {
    EXPECT_REPORT(run("produce_and_consume", one, bug, out), "(LDS race|missing wait)");
  }

  run("lock_in_lds", one, 0, out);
  EXPECT_EQ(out.read()[0], 6U);
  EXPECT_REPORT(run("lock_in_lds", one, 1, out),
                "missing wait: this LDS load follows a flag that wave . set before");
}

TEST(LdsRaces, ALoopThatWorksIsNoPoll) {
  const Array<u32> out(128);
  run("broadcast_in_turn", one, 0, 8U, out);
  EXPECT_REPORT(run("broadcast_in_turn", one, 1, 8U, out), "LDS race");
}

TEST(LdsRaces, UnwrittenLdsIsFollowedThroughAShuffle) {
  const Array<u32> out(64);
  run("shuffle_unwritten", one, 0, out);
  EXPECT_EQ(out.read(), tabulate(64, [](u32 i) { return 2 * i; }));
  EXPECT_REPORT(run("shuffle_unwritten", one, 1, out),
                "unwritten LDS" + skip + "  instruction: [^\n]*global_store");
}

TEST(LdsRaces, AWaveThatEndsReachesTheNextBarrier) {
  const Array<u32> out(64);
  run("leave_early", one, 0, out);
  EXPECT_EQ(out.read(), tabulate(64, [](u32 i) { return i; }));
  EXPECT_REPORT(run("leave_early", one, 1, out), "LDS race: .* this load from wave 0's store");
}

TEST(SplitBarriers, OrderWhatPrecedesASignalBeforeWhatFollowsAWait) {
  const Array<u32> out(128);
  run("split_barrier", one, 0, out);
  EXPECT_EQ(out.read(), tabulate(128, [](u32 i) { return (i + 64) % 128; }));
  for (const int bug : {1, 2}) EXPECT_REPORT(run("split_barrier", one, bug, out), "LDS race");
}

void run_waiting(const std::string& kernel, int bug) {
  const Array<u32> in(128, 5);
  const Array<u32> out(128);
  run(kernel, one, bug, in, out);
  EXPECT_EQ(out.read(), std::vector<u32>(128, 5)) << kernel;
}

void expect_missing_wait(const std::string& kernel, const std::string& report) {
  run_waiting(kernel, 0);
  EXPECT_REPORT(run_waiting(kernel, 1), "missing wait: " + report) << kernel;
}

std::string early(const std::string& name, const std::string& counter, int limit,
                  const std::string& load) {
  return name + " is used before " + counter + " has been waited down to " + std::to_string(limit) +
         "\n" + skip + "  earlier: " + rest + "  instruction: 0x[0-9a-f]+: " + load;
}

std::string loads() { return has_separate_counters() ? "loadcnt" : "vmcnt"; }
std::string lds() { return has_separate_counters() ? "dscnt" : "lgkmcnt"; }
std::string scalars() { return has_separate_counters() ? "kmcnt" : "lgkmcnt"; }

TEST(Waits, LoadsOfOneKindCompleteInOrder) {
  expect_missing_wait("two_loads", early("v21", loads(), 0, "global_load"));
  expect_missing_wait("two_lds_loads", early("v20", lds(), 1, "ds_"));
}

TEST(Waits, ScalarLoadsCompleteInAnyOrder) {
  expect_missing_wait("two_scalar_loads", early("s20", scalars(), 0, "s_load"));
  expect_missing_wait("lds_then_scalar", early("v20", lds(), 0, "ds_"));
}

TEST(Waits, EachCounterCoversItsOwnKind) {
  expect_missing_wait("other_counter", early("v20", loads(), 0, "global_load"));
  expect_missing_wait("flat_from_lds", early("v20", lds(), 0, "flat_load"));
}

TEST(Waits, ALoadMayOverwriteOnlyItsOwnKind) {
  expect_missing_wait("overwrite", early("v20", loads(), 0, "global_load"));
}

TEST(Waits, StoresShareTheLoadsCounterOnlyOnGfx9) {
  if (processor().wave_size == 64) {
    run_waiting("load_then_store", 0);
  } else {
    EXPECT_REPORT(run_waiting("load_then_store", 0),
                  "missing wait: " + early("v20", loads(), 0, "global_load"));
  }
}

TEST(Waits, ABarrierWaitsForNoCounter) {
  expect_missing_wait("store_at_barrier",
                      "this LDS load follows a barrier that wave . reached before " + lds() +
                          " showed its store complete");
  expect_missing_wait("load_at_barrier",
                      "this LDS store follows a barrier that wave . reached before " + lds() +
                          " showed its load complete");
}

TEST(CopiesToLds, LandWhenTheirCounterSaysSo) {
  const std::string counter = has_separate_counters() ? "asynccnt" : "vmcnt";
  const std::string copy =
      skip + "  earlier: " + rest + "  instruction: [^\n]*global_load[^\n]*lds";
  expect_missing_wait("copy_to_lds", "this LDS load comes before " + counter + rest + copy);
  expect_missing_wait(
      "copy_at_barrier",
      "this LDS load follows a barrier that wave . reached before " + counter + rest + copy);
}

const std::string between = "race between workgroups: ";
const std::string unordered = between + "no device-scope atomic orders this ";
const std::string unreleased = between + "[^\n]*which no device-scope fence released\n";

/// Runs a kernel that takes its bug, zeroed data, zeroed flags and its output.
std::vector<u32> run_with_flags(const std::string& kernel, const Launch& launch, int bug) {
  const Array<u32> data(64, 0);
  const Array<u32> flags(8, 0);
  const Array<u32> out(64, 0);
  run(kernel, launch, bug, data, flags, out);
  return out.read();
}

TEST(Workgroups, DataNeedsAReleaseAFlagAndAnAcquire) {
  EXPECT_EQ(run_with_flags("hand_over", two, 0), tabulate(64, [](u32 i) { return i + 64; }));
  EXPECT_REPORT(run_with_flags("hand_over", two, 4),
                between + "[^\n]*without a device-scope acquire fence\n" + skip +
                    "  workgroup: +\\(1, 0, 0\\)\n" + skip + instruction("global_load", 2009) +
                    "  earlier: +the store of wave . in workgroup \\(0, 0, 0\\)\n" +
                    instruction("global_store", 2000));
  for (const int bug : {1, 3, 5}) EXPECT_REPORT(run_with_flags("hand_over", two, bug), unordered);

  EXPECT_EQ(run_with_flags("hand_over_alone", two, 0)[0], 7U);
  EXPECT_REPORT(run_with_flags("hand_over_alone", two, 1), unreleased);
}

// Elsewhere the barrier has already taken the stores to the one cache that all workgroups share.
TEST(WriteBackCaches, KeepStoresUntilARelease) {
  EXPECT_REPORT(run_with_flags("hand_over", two, 2), unreleased);
}

TEST(Workgroups, NoFenceInvalidatesTheScalarCache) {
  EXPECT_EQ(run_with_flags("hand_over_to_scalar", two, 0)[0], 7U);
  EXPECT_REPORT(run_with_flags("hand_over_to_scalar", two, 1),
                between + "[^\n]*through the scalar cache");
}

TEST(Workgroups, AStoreMustFollowAnotherWorkgroupsLoad) {
  EXPECT_EQ(run_with_flags("reuse_buffer", two, 0), std::vector<u32>(64, 0));
  EXPECT_REPORT(run_with_flags("reuse_buffer", two, 1), unordered);
}

TEST(Workgroups, OrderIsPassedOn) {
  const Launch five{5, 128};
  EXPECT_EQ(run_with_flags("relay", five, 0)[0], 7U);
  EXPECT_REPORT(run_with_flags("relay", five, 1), unordered);
}

TEST(Workgroups, ACounterCollectsEveryRelease) {
  constexpr u32 groups = 300;
  const Array<u32> parts(groups);
  const Array<u32> counter(1, 0);
  const Array<u32> out(1);
  run("last_sums", {groups, 128}, 0, groups, parts, counter, out);
  EXPECT_EQ(out.read()[0], groups * (groups - 1) / 2);
  EXPECT_REPORT(run("last_sums", {groups, 128}, 1, groups, parts, counter, out),
                unreleased + skip + "[^\n]*in workgroup \\(3, 0, 0\\)");
}

TEST(Workgroups, TheFirstGuessOfACompareAndSwapLoopMayBeStale) {
  const Launch three{3, 128};
  const Array<u32> first(1, 0);
  const Array<u32> second(1, 5);
  const Array<u32> out(1);
  run("complement", three, 0, first, second, out);
  EXPECT_EQ(first.read()[0], ~0U);
  EXPECT_EQ(second.read()[0], ~5U);
  EXPECT_REPORT(run("complement", three, 1, first, second, out), unordered + "load");
}

// Elsewhere a plain store is the same instruction as an atomic one.
TEST(ScopedStores, ConflictByTheByte) {
  const Array<u8> out(4);
  run("write_neighbours", {4, 128}, 0, out);
  EXPECT_EQ(out.read(), (std::vector<u8>{0, 1, 2, 3}));
  EXPECT_REPORT(run("write_neighbours", {4, 128}, 1, out),
                unordered + "store after another workgroup's store");
}

}  // namespace
}  // namespace andesite::detail::sim
