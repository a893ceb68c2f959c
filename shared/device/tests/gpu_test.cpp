// The conversions, run on the target and compared with plain arithmetic.
#include "andesite/runtime/gpu_test.hpp"

#include <gtest/gtest.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <numeric>

#include "kernels.hpp"

namespace andesite::detail::device::test {
namespace {

using gpu_test::GuardedBuffer;

// A 16-bit float, from its definition.
struct Format {
  int fraction_bits;

  [[nodiscard]] int infinity() const { return 0x7fff >> fraction_bits << fraction_bits; }

  // Takes the exponent of infinity for an ordinary one, which is how overflow is defined.
  [[nodiscard]] double magnitude(int bits) const {
    const int exponent = bits >> fraction_bits;
    const int bias = infinity() >> fraction_bits >> 1;
    const int digits = bits % (1 << fraction_bits) + (exponent > 0 ? 1 << fraction_bits : 0);
    return std::ldexp(digits, std::max(exponent, 1) - bias - fraction_bits);
  }

  [[nodiscard]] double value(int bits) const {
    const int rest = bits & 0x7fff;
    const double size = rest < infinity() ? magnitude(rest) : rest == infinity() ? HUGE_VAL : NAN;
    return bits == rest ? size : -size;
  }
};

constexpr Format f16{10};
constexpr Format bf16{7};

bool same(double left, double right) {
  return std::isnan(left) ? std::isnan(right)
                          : left == right && std::signbit(left) == std::signbit(right);
}

runtime::LaunchShape covering(std::size_t threads) {
  return {.grid = {.x = static_cast<std::uint32_t>(threads / convert_threads)},
          .block = convert_threads};
}

TEST(Numbers, WidensEveryValue) {
  std::vector<std::uint16_t> all(1 << 16);
  std::iota(all.begin(), all.end(), 0);
  const GuardedBuffer pairs(all);
  const GuardedBuffer values(2 * all.size() * sizeof(float));
  gpu_test::TestModule("device_test_kernels")
      .run("widen_pairs", covering(all.size() / 2),
           WidenArguments{pairs.data<std::uint32_t>(), values.data<float>()});

  const auto widened = values.download<float>();
  for (const int bits : all) {
    const int first = bits / 2 * 4 + bits % 2;
    ASSERT_PRED2(same, widened[first], f16.value(bits));
    ASSERT_PRED2(same, widened[first + 2], bf16.value(bits));
  }
}

// Tries each value, the tie above it, and the floats on both sides of that tie.
void expect_rounding(Format format, int word) {
  std::vector<float> inputs{HUGE_VALF, NAN, std::bit_cast<float>(0x7f800001),
                            std::bit_cast<float>(0x7fffffff)};
  std::vector<double> expected(inputs.begin(), inputs.end());
  for (int bits = 0; bits < format.infinity(); ++bits) {
    const auto tie = static_cast<float>((format.magnitude(bits) + format.magnitude(bits + 1)) / 2);
    inputs.insert(inputs.end(), {static_cast<float>(format.value(bits)), std::nextafter(tie, 0.0F),
                                 tie, std::nextafter(tie, HUGE_VALF)});
    expected.insert(expected.end(), {format.value(bits), format.value(bits),
                                     format.value(bits + bits % 2), format.value(bits + 1)});
  }
  std::vector<float> both_signs;
  for (const float input : inputs) both_signs.insert(both_signs.end(), {input, -input});
  const std::size_t threads = (inputs.size() / convert_threads + 1) * convert_threads;
  both_signs.resize(2 * threads);

  const GuardedBuffer values(both_signs);
  const GuardedBuffer pairs(both_signs.size() * sizeof(std::uint32_t));
  gpu_test::TestModule("device_test_kernels")
      .run("round_pairs", covering(threads),
           RoundArguments{values.data<float>(), pairs.data<std::uint32_t>()});

  const auto rounded = pairs.download<std::uint16_t>();
  for (std::size_t index = 0; index < inputs.size(); ++index) {
    const std::size_t low = 2 * (2 * index + word);
    ASSERT_PRED2(same, format.value(rounded[low]), expected[index]) << inputs[index];
    ASSERT_PRED2(same, format.value(rounded[low + 1]), -expected[index]) << -inputs[index];
  }
}

TEST(Numbers, RoundsToTheNearestEvenF16) { expect_rounding(f16, 0); }
TEST(Numbers, RoundsToTheNearestEvenBf16) { expect_rounding(bf16, 1); }

}  // namespace
}  // namespace andesite::detail::device::test
