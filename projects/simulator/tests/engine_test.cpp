// What only the engine's own interface shows: the accesses that a check would observe.
#include <gtest/gtest.h>

#include <algorithm>
#include <cstdlib>
#include <fstream>
#include <iterator>

#include "core/scheduler.hpp"

namespace andesite::detail::sim {
namespace {

/// Counts the bytes of each kind of access.
struct Tally final : Monitor, Watcher {
  Watcher& add_watcher() override { return *this; }
  void start(Dim3 id) override { workgroup = id; }
  void before(const Wave& /*wave*/, const Instruction& /*instruction*/) override {}
  void access(const Wave& /*wave*/, const Access& access, const LaneAddresses& addresses) override {
    for_each_lane(access.lanes, [&](unsigned lane) {
      bytes[{access.space, access.kind}] += access.bytes;
      if (access.space == Space::lds && access.kind == AccessKind::store && workgroup.x == 2) {
        lds_stores.push_back(addresses[lane]);
      }
    });
  }

  Dim3 workgroup;
  std::map<std::pair<Space, AccessKind>, unsigned> bytes;
  std::vector<u64> lds_stores;
};

TEST(Watcher, SeesEveryAccessOfEveryLane) {
  const char* const path = std::getenv("ANDESITE_TEST_KERNELS");
  ASSERT_NE(path, nullptr);
  std::ifstream file(path, std::ios::binary);
  const std::vector<u8> image(std::istreambuf_iterator<char>(file), {});
  AddressSpace space;
  const CodeObject code(image, space);
  const auto kernel =
      std::ranges::find(code.kernels(), "with_1024_bytes_of_lds", &KernelInfo::name);
  ASSERT_NE(kernel, code.kernels().end());
  Program program(code, *kernel, *read_target(image).id.processor);

  const Allocation out(space, sizeof(u32), RegionKind::device);
  const auto arguments = std::bit_cast<std::array<u8, 8>>(out.address());
  Tally tally;
  run_dispatch(Dispatch(program, {.grid = {3}, .block = {100}}, arguments, space),
               {.monitors = {&tally}});

  // The only global load is that of the argument, once for each of six waves.
  const decltype(tally.bytes) wanted = {{{Space::global, AccessKind::load}, 6 * 8},
                                        {{Space::global, AccessKind::store}, 300 * 4},
                                        {{Space::lds, AccessKind::load}, 300 * 4},
                                        {{Space::lds, AccessKind::store}, 300 * 4}};
  EXPECT_EQ(tally.bytes, wanted);
  ASSERT_EQ(tally.lds_stores.size(), 100U);
  for (u64 thread = 0; thread < 100; ++thread) EXPECT_EQ(tally.lds_stores[thread], 4 * thread);
}

TEST(Disassembler, TakesACompareIntoExecWithEitherDestination) {
  Disassembler disassembler(*parse_target_id("gfx1030").processor, 32);
  for (const u32 destination : {0x00, 0x7e}) {
    const auto bytes = std::bit_cast<std::array<u8, 8>>(join(0xd4d2'0000 | destination, 0x2'0501));
    EXPECT_EQ(disassembler.disassemble(bytes).at(0).text, "v_cmpx_eq_u32_e64 v1, v2");
  }
}

}  // namespace
}  // namespace andesite::detail::sim
