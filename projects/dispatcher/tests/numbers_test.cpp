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

struct Known {
  andesite::DataType type;
  double largest;
  double least;
  std::uint32_t one;
  int nans;
  int infinities;
};

constexpr Known known_fp8[] = {{andesite::DataType::f8_e4m3, 448, 0x1p-9, 0x38, 2, 0},
                               {andesite::DataType::f8_e5m2, 57344, 0x1p-16, 0x3c, 6, 2},
                               {andesite::DataType::f8_e4m3_fnuz, 240, 0x1p-10, 0x40, 1, 0},
                               {andesite::DataType::f8_e5m2_fnuz, 57344, 0x1p-17, 0x40, 1, 0}};

TEST(FloatFormat, HasTheKnownValuesOfEachFp8) {
  for (const Known& known : known_fp8) {
    const FloatFormat format = FloatFormat::of(known.type);
    EXPECT_EQ(format.largest(), known.largest);
    EXPECT_EQ(format.decode(1), known.least);
    EXPECT_EQ(format.decode(known.one), 1);
    int nans = 0;
    int infinities = 0;
    for (std::uint32_t bits = 0; bits < 256; ++bits) {
      nans += std::isnan(format.decode(bits)) ? 1 : 0;
      infinities += std::isinf(format.decode(bits)) ? 1 : 0;
    }
    EXPECT_EQ(nans, known.nans);
    EXPECT_EQ(infinities, known.infinities);
    // Where 0x80 is the NaN, there is no minus zero.
    EXPECT_EQ(format.encode(-1e-30), known.nans == 1 ? 0U : 0x80U);
    EXPECT_TRUE(std::isnan(format.round(std::nan(""))));
    EXPECT_TRUE(std::isnan(format.decode(NumberFormat::of(known.type).poison_byte())));
  }
}

TEST(FloatFormat, RoundsFp8ToNearestEvenAndSaturates) {
  for (const Known& known : known_fp8) {
    const FloatFormat format = FloatFormat::of(known.type);
    for (std::uint32_t bits = 0; format.decode(bits) < known.largest; ++bits) {
      const double tie = (format.decode(bits) + format.decode(bits + 1)) / 2;
      ASSERT_EQ(format.encode(tie), bits + bits % 2);
      ASSERT_EQ(format.encode(std::nextafter(tie, 0.0)), bits);
      ASSERT_EQ(format.encode(-std::nextafter(tie, 1e300)), 0x80 + bits + 1);
    }
    for (const double excess : {1.0, 1.1, 2.0, 1e30, std::numeric_limits<double>::infinity()}) {
      EXPECT_EQ(format.round(-excess * known.largest), -known.largest);
    }
  }
}

TEST(NumberFormat, WrapsIntegersAndKeepsDoubles) {
  EXPECT_EQ(NumberFormat::of(andesite::DataType::i8).encode(-2), 0xfeU);
  EXPECT_EQ(NumberFormat::of(andesite::DataType::i8).round(128), -128);
  EXPECT_EQ(NumberFormat::of(andesite::DataType::i32).round(0x1p31 + 5), -0x1p31 + 5);
  EXPECT_EQ(NumberFormat::of(andesite::DataType::f64).encode(-2), 0xc000'0000'0000'0000U);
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
