// The simulator's tests hold AMD's figures to the compiler's. Hopper's are worked out by hand.
#include "andesite/targets/occupancy.hpp"

#include <gtest/gtest.h>

#include <tuple>

namespace andesite::detail {
namespace {

auto on_hopper(std::uint64_t threads, std::uint64_t registers, std::uint64_t own_lds_bytes) {
  const auto [waves, workgroups, cause] =
      residency_of({.waves = threads / 32,
                    .wave_size = 32,
                    .vector_registers = registers,
                    .lds_bytes = own_lds_bytes + cuda_driver_lds_bytes},
                   *find_processor("sm_90a"));
  return std::tuple<int, int, std::string>(waves, workgroups, cause);
}

// An SM has 64 warps, 32 workgroups, 64 Ki registers that it deals out by 8 a lane, and 228 KiB.
TEST(Occupancy, OnHopperMeetsEachLimit) {
  EXPECT_EQ(on_hopper(256, 32, 0), std::tuple(16, 8, "wave_slots"));
  EXPECT_EQ(on_hopper(32, 32, 0), std::tuple(8, 32, "workgroup_slots"));
  EXPECT_EQ(on_hopper(256, 33, 0), std::tuple(12, 6, "vector_registers"));
  EXPECT_EQ(on_hopper(384, 168, 0), std::tuple(3, 1, "vector_registers"));
  EXPECT_EQ(on_hopper(128, 32, 113 << 10), std::tuple(2, 2, "lds"));
  EXPECT_EQ(on_hopper(128, 32, (113 << 10) + 1), std::tuple(1, 1, "lds"));
}

}  // namespace
}  // namespace andesite::detail
