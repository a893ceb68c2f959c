// The reference's error bounds admit sound arithmetic, and refuse what is any less precise.
#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>
#include <random>

#include "andesite/reference/gemm_bounds.hpp"

namespace andesite::detail::reference {
namespace {

using enum andesite::DataType;
using Numbers = std::vector<double>;

struct Product {
  andesite::DataType input;
  Numbers a;
  Numbers b;
  GemmProblem problem{
      .k = std::ssize(a), .a = {input}, .b = {input}, .c = {input == f64 ? f64 : f32}};

  [[nodiscard]] Interval on(Architecture architecture) const {
    const GemmBounds bounds(problem, architecture);
    Line row{.values = a};
    Line column{.values = b};
    bounds.prepare(row);
    bounds.prepare(column);
    return bounds.element(row, column, {});
  }

  [[nodiscard]] bool admits(double result, Architecture architecture = Architecture::cdna3) const {
    return on(architecture).admits(result, NumberFormat::of(problem.c.type));
  }
};

TEST(Bounds, LeaveOneAnswerForExactData) {
  Product product{f16, {3, -0.5, 1024}, {7, 0.25, 2}};
  product.problem.epilogue = {epilogue::scale(0.375), epilogue::relu()};
  const Interval result = product.on(Architecture::cdna3);
  EXPECT_EQ(result.low, 2068.875 * 0.375);
  EXPECT_EQ(result.high, result.low);
}

TEST(Bounds, RefuseTf32UnlessItIsAllowed) {
  Product product{f32, {1 + 0x1p-11, 1 + 0x1p-23}, {1, 1}};
  EXPECT_TRUE(product.admits(2 + 0x1p-11));
  EXPECT_FALSE(product.admits(2));
  product.problem.allow_tf32 = true;
  EXPECT_TRUE(product.admits(2));
  EXPECT_FALSE(product.admits(2 - 0x1p-8));
}

TEST(Bounds, LetTf32CutASubnormalAtItsOwnLastPlace) {
  Product product{f32, {0x1p-135 + 0x1p-137}, {0x1p100}};
  EXPECT_FALSE(product.admits(0x1p-35));
  product.problem.allow_tf32 = true;
  EXPECT_TRUE(product.admits(0x1p-35));
  EXPECT_FALSE(product.admits(0x1p-36));
  product.a = {0x1p-140};
  EXPECT_TRUE(product.admits(0));
  EXPECT_FALSE(product.admits(0x1p-38));
  product.a = {0x1p-136};
  EXPECT_FALSE(product.admits(0));
}

TEST(Bounds, RefuseF32ArithmeticOnF64) {
  const Product product{f64, {0.1, 0.7}, {0.3, -0.9}};
  EXPECT_TRUE(product.admits(0.1 * 0.3 - 0.7 * 0.9));
  EXPECT_FALSE(product.admits(static_cast<float>(0.1 * 0.3 - 0.7 * 0.9)));
}

TEST(Bounds, LetOnlyGfx90aFlushSubnormals) {
  const Product product{f16, {0x1p-20, 0x1p-14}, {1, 1}};
  EXPECT_TRUE(product.admits(0x1p-14, Architecture::cdna2));
  EXPECT_FALSE(product.admits(0, Architecture::cdna2));
  EXPECT_FALSE(product.admits(0x1p-14, Architecture::cdna3));
}

TEST(Bounds, TellTheTwoGelusApart) {
  Product product{f32, {-2}, {1}};
  product.problem.epilogue = {epilogue::gelu()};
  EXPECT_TRUE(product.admits(-0.04550026F));
  product.problem.epilogue = {epilogue::gelu_tanh()};
  EXPECT_FALSE(product.admits(-0.04550026F));
  EXPECT_TRUE(product.admits(-0.04540231F));
}

// Each 32 products and the running sum are aligned to the greatest, and cut to 14 bits.
double sum_in_14_bits(const Product& product) {
  double sum = 0;
  for (std::size_t first = 0; first < product.a.size(); first += 32) {
    Numbers terms{sum};
    for (std::size_t at = first; at < first + 32; ++at)
      terms.push_back(product.a[at] * product.b[at]);
    const double greatest = std::ranges::max(terms, {}, [](double term) { return std::abs(term); });
    const double unit = std::ldexp(1, std::ilogb(greatest) - 13);
    sum = 0;
    for (const double term : terms) sum += std::trunc(term / unit) * unit;
  }
  return sum;
}

TEST(Bounds, LetOnlyHopperSumFp8NarrowlyAndOnlyForABlockUnlessItIsFast) {
  Product product{f8_e4m3, Numbers(4096, 0.5), Numbers(4096, 0.5)};
  product.a[0] = product.b[0] = 128;
  const double narrow = sum_in_14_bits(product);
  ASSERT_EQ(narrow, 16384);
  EXPECT_TRUE(product.admits(16384 + (4096 - 128) / 4.0, Architecture::hopper));
  EXPECT_FALSE(product.admits(narrow, Architecture::hopper));
  product.problem.fast_accumulation = true;
  EXPECT_TRUE(product.admits(narrow, Architecture::hopper));
  EXPECT_FALSE(product.admits(narrow, Architecture::cdna3));
}

// The first product is 2^-1, but is aligned as 2^-6 times 2^8 is, which cuts the others away.
TEST(Bounds, LetHopperAlignASubnormalFp8AsTheLeastNormal) {
  Product product{f8_e4m3, Numbers(32, 0x1p-6), Numbers(32, 15 * 0x1p-9)};
  product.a[0] = 0x1p-9;
  product.b[0] = 256;
  EXPECT_TRUE(product.admits(0.5, Architecture::hopper));
  EXPECT_FALSE(product.admits(0.49, Architecture::hopper));
  EXPECT_FALSE(product.admits(0.5, Architecture::cdna3));
}

TEST(Bounds, AdmitANarrowSumOfRandomFp8) {
  std::mt19937 random(8);  // NOLINT(bugprone-random-generator-seed): failures must repeat.
  const FloatFormat format = FloatFormat::of(f8_e4m3);
  for (int trial = 0; trial < 200; ++trial) {
    Product product{f8_e4m3, Numbers(256), Numbers(256)};
    for (Numbers* line : {&product.a, &product.b}) {
      for (double& value : *line) value = format.decode(1 + random() % 126 + random() % 2 * 128);
    }
    product.problem.fast_accumulation = true;
    ASSERT_TRUE(product.admits(static_cast<float>(sum_in_14_bits(product)), Architecture::hopper));
  }
}

}  // namespace
}  // namespace andesite::detail::reference
