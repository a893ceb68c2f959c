#include "andesite/tensor/footprint.hpp"

#include <gtest/gtest.h>

#include <algorithm>
#include <limits>
#include <random>
#include <set>

namespace andesite::detail {
namespace {

const void* at(std::int64_t address) { return reinterpret_cast<const void*>(address); }

std::multiset<std::int64_t> bytes_of(const Footprint& tensor, std::int64_t address) {
  std::int64_t count = 1;
  for (const Axis& axis : tensor.axes) count *= axis.extent;
  std::multiset<std::int64_t> bytes;
  for (std::int64_t index = 0; index < count; ++index) {
    std::int64_t element = 0;
    std::int64_t rest = index;
    for (const Axis& axis : tensor.axes) {
      element += rest % axis.extent * axis.stride;
      rest /= axis.extent;
    }
    for (int byte = 0; byte < tensor.element_bytes; ++byte) {
      bytes.insert(address + element * tensor.element_bytes + byte);
    }
  }
  return bytes;
}

TEST(Footprint, AgreesWithListingEveryByte) {
  std::mt19937 random(4);  // NOLINT(bugprone-random-generator-seed)
  const auto between = [&](int least, int most) {
    return std::uniform_int_distribution(least, most)(random);
  };
  const auto any_tensor = [&] {
    Footprint tensor{.element_bytes = 1 << between(0, 2)};
    for (Axis& axis : tensor.axes) {
      if (between(0, 2) != 0) axis = {between(0, 12) % 4 + between(0, 1), between(-12, 12)};
    }
    return tensor;
  };

  std::set<std::pair<bool, bool>> outcomes;
  for (int trial = 0; trial < 5000; ++trial) {
    const Footprint first = any_tensor();
    const Footprint second = any_tensor();
    const std::int64_t address = 4096 + between(-60, 60);
    const auto ones = bytes_of(first, 4096);
    const auto others = bytes_of(second, address);

    const bool itself = std::ranges::adjacent_find(ones) != ones.end();
    const bool shared = std::ranges::any_of(ones, [&](auto byte) { return others.contains(byte); });
    ASSERT_EQ(overlaps_itself(first), itself) << "trial " << trial;
    ASSERT_EQ(overlap(first, at(4096), second, at(address)), shared) << "trial " << trial;
    outcomes.emplace(itself, shared);
  }
  EXPECT_EQ(outcomes.size(), 4U);
}

TEST(Footprint, TellsBlocksOfOneHugeMatrixApart) {
  constexpr std::int64_t side = 1'000'000;
  const Footprint half{2, {{{side, side}, {side / 2, 1}, {1000, side * side}}}};
  EXPECT_FALSE(overlaps_itself(half));
  EXPECT_FALSE(overlap(half, at(4096), half, at(4096 + side)));
  EXPECT_TRUE(overlap(half, at(4096), half, at(4096 + side - 2)));
  EXPECT_TRUE(overlap(half, at(4096), half, at(4096 + side + 2)));
}

TEST(Footprint, KnowsWhatNoAddressSpaceHolds) {
  constexpr std::int64_t most = std::numeric_limits<std::int64_t>::max();
  EXPECT_TRUE((Footprint{2, {{{1, most}, {1, -most - 1}, {most, 0}}}}.is_addressable()));
  EXPECT_TRUE((Footprint{2, {{{0, 1}, {most, most}}}}.is_addressable()));
  EXPECT_FALSE((Footprint{2, {{{2, -most - 1}}}}.is_addressable()));
  EXPECT_FALSE((Footprint{2, {{{most, most}}}}.is_addressable()));
}

}  // namespace
}  // namespace andesite::detail
