// The conversions and matrix atoms, run on the target and compared with plain arithmetic.
#include "andesite/runtime/gpu_test.hpp"

#include <gtest/gtest.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <numeric>
#include <random>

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

// Values of four significant bits, from 1 to 4, whose sums are exact in any order.
std::vector<std::uint16_t> random_operand(Format format, std::mt19937& random) {
  const unsigned one = format.infinity() >> format.fraction_bits >> 1 << format.fraction_bits;
  std::vector<std::uint16_t> operand(ProductArguments::rows * ProductArguments::depth);
  for (std::uint16_t& bits : operand) {
    bits = (one + (random() % 16 << (format.fraction_bits - 3))) | random() % 2 << 15;
  }
  return operand;
}

TEST(MatrixAtom, MultipliesByEveryInstructionOfTheTarget) {
  constexpr int depth = ProductArguments::depth;
  const Processor& processor = *gpu_test::target().processor;
  const gpu_test::TestModule module("device_test_kernels");
  std::mt19937 random(1);  // NOLINT(bugprone-random-generator-seed)

  int tried = 0;
  for (int entry = 0; entry < std::ssize(processor.matrix_instructions); ++entry) {
    const auto& [instruction, type, rate, is_reduced] = processor.matrix_instructions[entry];
    if (rate == 0 || size_of(type) != 2 || instruction.kind == MatrixKind::wgmma) continue;
    const Format format = type == DataType::f16 ? f16 : bf16;
    const auto a = random_operand(format, random);
    const auto b = random_operand(format, random);

    std::vector<float> expected(instruction.m * instruction.n);
    for (int index = 0; index < std::ssize(expected); ++index) {
      for (int k = 0; k < depth; ++k) {
        expected[index] += static_cast<float>(format.value(a[index / instruction.n * depth + k]) *
                                              format.value(b[index % instruction.n * depth + k]));
      }
    }

    const GuardedBuffer left(a);
    const GuardedBuffer right(b);
    const GuardedBuffer c(expected.size() * sizeof(float));
    module.run("product", {.block = static_cast<std::uint32_t>(processor.wave_size)},
               ProductArguments{left.data<std::uint16_t>(), right.data<std::uint16_t>(),
                                c.data<float>(), entry});
    EXPECT_EQ(c.download<float>(), expected) << "entry " << entry << " of the target's table";
    ++tried;
  }
  EXPECT_GE(tried, 2);
}

}  // namespace
}  // namespace andesite::detail::device::test
