// Each factor must reach its own rows, columns and block of K, and no others. The dispatcher's
// conformance test has the shipped kernels.
#include "block_scales.hpp"

#include <gtest/gtest.h>

#include <array>
#include <cmath>
#include <random>

#include "andesite/gemm/operation.hpp"
#include "andesite/runtime/gpu_test.hpp"

namespace andesite::detail::gemm::test {
namespace {

using gpu_test::GuardedBuffer;

// Each is just past a tile or a block. K ends in a partial step.
constexpr std::int64_t m = 136;
constexpr std::int64_t n = 131;
constexpr std::int64_t k = 168;
constexpr std::int64_t blocks = 2;

// Whole numbers from 1 to 4, so that every sum is exact and none is zero.
std::vector<float> draw(std::int64_t count, std::mt19937& random) {
  std::vector<float> values(count);
  for (float& value : values) value = static_cast<float>(random() % 4 + 1);
  return values;
}

std::vector<std::uint8_t> as_e4m3(const std::vector<float>& values) {
  constexpr std::array<std::uint8_t, 5> codes{0, 0x38, 0x40, 0x44, 0x48};
  std::vector<std::uint8_t> bytes;
  bytes.reserve(values.size());
  for (const float value : values) bytes.push_back(codes[static_cast<int>(value)]);
  return bytes;
}

void check(bool scales_a, bool scales_b) {
  std::mt19937 random(3);  // NOLINT(bugprone-random-generator-seed)
  const std::vector<float> a = draw(k * m, random);
  const std::vector<float> b = draw(n * k, random);
  std::vector<float> a_factors = draw(m * blocks, random);
  const std::vector<float> b_factors = draw(blocks * blocks, random);
  // Where an infinity met the empty sums of another step, it would make a NaN.
  a_factors[9 * blocks] = a_factors[m * blocks - 1] = HUGE_VALF;

  std::vector<float> expected(m * n);
  for (std::int64_t place = 0; place < m * n; ++place) {
    const std::int64_t row = place / n;
    const std::int64_t column = place % n;
    for (std::int64_t step = 0; step < k; ++step) {
      const std::int64_t block = step / scale_block;
      expected[place] += a[step * m + row] * b[column * k + step] *
                         (scales_a ? a_factors[row * blocks + block] : 1) *
                         (scales_b ? b_factors[block * blocks + column / scale_block] : 1);
    }
  }

  const Problem problem{.m = m,
                        .n = n,
                        .k = k,
                        .a = {DataType::f8_e4m3, 1, m},
                        .b = {DataType::f8_e4m3, 1, k},
                        .c = {DataType::f32, n, 1},
                        .a_scale = scales_a ? Scale{m, blocks, blocks, 1} : Scale{},
                        .b_scale = scales_b ? Scale{blocks, blocks, blocks, 1} : Scale{},
                        .split = {Split::Kind::none}};
  const GuardedBuffer left(as_e4m3(a));
  const GuardedBuffer right(as_e4m3(b));
  const GuardedBuffer a_scale(a_factors);
  const GuardedBuffer b_scale(b_factors);
  const GuardedBuffer c(expected.size() * sizeof(float));
  const Operands operands{left.data(), right.data(), c.data(), scales_a ? a_scale.data() : nullptr,
                          scales_b ? b_scale.data() : nullptr};
  const Machine machine{gpu_test::target().processor, 1};
  gpu_test::TestModule("kernels_block_scales")
      .run("block_scales", Operation::launch(block_scales_spec(*machine.processor), problem,
                                             operands, machine, runtime::driver()));
  EXPECT_TRUE(c.download<float>() == expected);
}

TEST(BlockScales, OfBothInputs) { check(true, true); }
TEST(BlockScales, OfAAlone) { check(true, false); }
TEST(BlockScales, OfBAlone) { check(false, true); }

}  // namespace
}  // namespace andesite::detail::gemm::test
