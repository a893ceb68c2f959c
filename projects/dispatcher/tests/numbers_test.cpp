// The host reference's number formats, against known values and this processor's own floats.
#include "andesite/reference/numbers.hpp"

#include <gtest/gtest.h>

#include <bit>
#include <cmath>
#include <limits>
#include <random>

namespace andesite::detail::reference {
namespace {

const FloatFormat f16 = FloatFormat::of(andesite::DataType::f16);
const FloatFormat bf16 = FloatFormat::of(andesite::DataType::bf16);
const FloatFormat f32 = FloatFormat::of(andesite::DataType::f32);

TEST(FloatFormat, HasTheKnownValuesOfHalfPrecision) {
  EXPECT_EQ(f16.decode(0x3c00), 1);
  EXPECT_EQ(f16.decode(0xc100), -2.5);
  EXPECT_EQ(f16.decode(0x7bff), 65504);
  EXPECT_EQ(f16.decode(0x0400), 0x1p-14);
  EXPECT_EQ(f16.decode(0x0001), 0x1p-24);
  EXPECT_EQ(f16.decode(0xfc00), -std::numeric_limits<double>::infinity());
  EXPECT_TRUE(std::isnan(f16.decode(0x7c01)));
  EXPECT_EQ(f16.encode(65519.9), 0x7bffU);
  EXPECT_EQ(f16.encode(65520), 0x7c00U);
  EXPECT_EQ(f16.encode(1e300), 0x7c00U);
  EXPECT_EQ(f16.encode(-0.0), 0x8000U);
  EXPECT_TRUE(std::isnan(f16.round(std::nan(""))));
}

TEST(FloatFormat, ReadsBfloat16AsTheTopOfAFloat) {
  for (std::uint32_t bits = 0; bits <= 0xffff; ++bits) {
    const auto expected = std::bit_cast<float>(bits << 16);
    ASSERT_TRUE(std::isnan(expected) ? std::isnan(bf16.decode(bits))
                                     : bf16.decode(bits) == expected)
        << bits;
  }
}

TEST(FloatFormat, RoundsEveryTieToEvenAndAllElseToNearest) {
  for (const FloatFormat& format : {f16, bf16}) {
    for (std::uint32_t bits = 0; std::isfinite(format.decode(bits + 1)); ++bits) {
      const double tie = (format.decode(bits) + format.decode(bits + 1)) / 2;
      ASSERT_EQ(format.encode(format.decode(bits)), bits);
      ASSERT_EQ(format.encode(tie), bits + bits % 2);
      ASSERT_EQ(format.encode(std::nextafter(tie, 0.0)), bits);
      ASSERT_EQ(format.encode(-std::nextafter(tie, 1e300)), 0x8000 + bits + 1);
    }
  }
}

TEST(FloatFormat, RoundsToSinglePrecisionAsTheProcessorDoes) {
  std::mt19937_64 random(f32.fraction_bits);
  for (int trial = 0; trial < 100'000; ++trial) {
    const double value = std::ldexp(static_cast<double>(static_cast<std::int64_t>(random())),
                                    static_cast<int>(random() % 290) - 220);
    ASSERT_EQ(f32.encode(value), std::bit_cast<std::uint32_t>(static_cast<float>(value))) << value;
  }
}

}  // namespace
}  // namespace andesite::detail::reference
