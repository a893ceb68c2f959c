// The matrix atoms and the widening of their inputs, run on the target and compared with plain
// arithmetic.
#include <gtest/gtest.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstring>
#include <random>

#include "andesite/runtime/gpu_test.hpp"
#include "kernels.hpp"

namespace andesite::detail::device::test {
namespace {

using enum DataType;
using gpu_test::GuardedBuffer;

// A floating-point type, from its definition.
struct Format {
  int exponent_bits;
  int fraction_bits;
  int bias;

  static Format of(DataType type) {
    switch (type) {
      case f64: return {11, 52, 1023};
      case f32: return {8, 23, 127};
      case f16: return {5, 10, 15};
      case bf16: return {8, 7, 127};
      case f8_e4m3: return {4, 3, 7};
      case f8_e5m2: return {5, 2, 15};
      case f8_e4m3_fnuz: return {4, 3, 8};
      default: return {5, 2, 16};
    }
  }

  [[nodiscard]] std::uint64_t sign() const { return 1ULL << (exponent_bits + fraction_bits); }

  // Takes all exponents for ordinary ones.
  [[nodiscard]] double finite_value(std::uint64_t bits) const {
    const auto exponent = static_cast<int>(bits % sign() >> fraction_bits);
    const std::uint64_t one = 1ULL << fraction_bits;
    const auto digits = static_cast<double>(bits % one + (exponent > 0 ? one : 0));
    return std::ldexp(bits < sign() ? digits : -digits,
                      std::max(exponent, 1) - bias - fraction_bits);
  }
};

double fp8_value(DataType type, unsigned byte) {
  const unsigned size = byte & 0x7f;
  if (type == f8_e5m2 && size == 0x7c) return byte == size ? HUGE_VAL : -HUGE_VAL;
  const bool is_nan = type == f8_e4m3 ? size == 0x7f : type == f8_e5m2 ? size > 0x7c : byte == 0x80;
  return is_nan ? NAN : Format::of(type).finite_value(byte);
}

// Four bytes are converted at once, so each value is tried at each place, among random others.
TEST(Fp8Widening, GivesEveryValueOfEveryTypeExactly) {
  constexpr std::uint32_t workgroups = 4;
  std::mt19937 random(3);  // NOLINT(bugprone-random-generator-seed)
  std::vector<std::uint8_t> bytes(std::size_t{8} * workgroups * convert_threads);
  for (std::size_t index = 0; index < bytes.size(); ++index) {
    const std::size_t word = index / 4;
    bytes[index] = index % 4 == word / 512 ? word / 2 : random();
  }

  const gpu_test::TestModule module("device_test_kernels");
  const GuardedBuffer from(bytes);
  for (const DataType type : {f8_e4m3, f8_e5m2, f8_e4m3_fnuz, f8_e5m2_fnuz}) {
    const GuardedBuffer to(2 * bytes.size());
    module.run("widen_fp8", {.grid = {.x = workgroups}, .block = convert_threads},
               WidenFp8Arguments{from.data<std::byte>(), to.data<std::byte>(), type});
    const auto widened = to.download<std::uint16_t>();
    for (std::size_t index = 0; index < bytes.size(); ++index) {
      const auto expected = static_cast<float>(fp8_value(type, bytes[index]));
      const std::uint32_t bits = std::uint32_t{widened[index]} << 16;
      ASSERT_TRUE(std::isnan(expected) ? std::isnan(std::bit_cast<float>(bits))
                                       : bits == std::bit_cast<std::uint32_t>(expected))
          << name_of(type) << " byte " << int{bytes[index]} << " became " << bits;
    }
  }
}

// Integers are any. Floats lie from 1 to 4, and have `digits` bits of fraction.
struct Operand {
  Operand(DataType type, int digits, std::mt19937_64& random)
      : bytes(std::size_t{ProductArguments::rows} * ProductArguments::row_bytes) {
    for (std::size_t offset = 0; offset < bytes.size(); offset += size_of(type)) {
      std::uint64_t bits = random();
      if (sum_type_of(type) == i32) {
        values.push_back(type == i8 ? static_cast<std::int8_t>(bits)
                                    : static_cast<std::int32_t>(bits));
      } else {
        const Format format = Format::of(type);
        const std::uint64_t one = static_cast<std::uint64_t>(format.bias) << format.fraction_bits;
        bits = (one + (bits % (2ULL << digits) << (format.fraction_bits - digits))) |
               random() % 2 * format.sign();
        values.push_back(format.finite_value(bits));
      }
      std::memcpy(&bytes[offset], &bits, size_of(type));
    }
  }

  std::vector<std::byte> bytes;
  std::vector<double> values;
};

template <class Sum>
std::vector<Sum> product_of(const Operand& a, const Operand& b, MatrixInstruction instruction) {
  // Unsigned sums wrap.
  const auto as_sum = [](double value) {
    using Exact = std::conditional_t<std::is_integral_v<Sum>, std::int32_t, Sum>;
    return static_cast<Sum>(static_cast<Exact>(value));
  };
  const std::size_t depth = a.values.size() / ProductArguments::rows;
  std::vector<Sum> sums(static_cast<std::size_t>(instruction.m) * instruction.n);
  for (std::size_t index = 0; index < sums.size(); ++index) {
    for (std::size_t k = 0; k < depth; ++k) {
      sums[index] += as_sum(a.values[index / instruction.n * depth + k]) *
                     as_sum(b.values[index % instruction.n * depth + k]);
    }
  }
  return sums;
}

// Every sum is exact in any order, but only if f32 and f64 keep more bits than the next type down.
template <class Sum>
void expect_exact_product(const gpu_test::TestModule& module, int entry, DataType b_type) {
  const Processor& processor = *gpu_test::target().processor;
  const auto& [instruction, type, rate, is_reduced] = processor.matrix_instructions[entry];
  std::mt19937_64 random(entry);
  const Operand a(type, type == f64 ? 40 : type == f32 && !is_reduced ? 12 : 2, random);
  const Operand b(b_type, 2, random);
  const std::vector<Sum> expected = product_of<Sum>(a, b, instruction);

  const GuardedBuffer left(a.bytes);
  const GuardedBuffer right(b.bytes);
  const GuardedBuffer c(expected.size() * sizeof(Sum));
  module.run(
      "product", {.block = static_cast<std::uint32_t>(processor.wave_size)},
      ProductArguments{left.data<std::byte>(), right.data<std::byte>(), c.data(), entry, b_type});
  EXPECT_EQ(c.download<Sum>(), expected)
      << "entry " << entry << " of the target's table: " << name_of(type) << " by "
      << name_of(b_type);
}

TEST(MatrixAtom, MultipliesByEveryInstructionOfTheTarget) {
  const Processor& processor = *gpu_test::target().processor;
  const gpu_test::TestModule module("device_test_kernels");

  int tried = 0;
  for (int entry = 0; entry < std::ssize(processor.matrix_instructions); ++entry) {
    const auto& [instruction, type, rate, is_reduced] = processor.matrix_instructions[entry];
    if (rate == 0 || instruction.kind == MatrixKind::wgmma) continue;
    switch (sum_type_of(type)) {
      case f64: expect_exact_product<double>(module, entry, type); break;
      case i32: expect_exact_product<std::uint32_t>(module, entry, type); break;
      default: expect_exact_product<float>(module, entry, type);
    }
    if (is_fp8(type)) expect_exact_product<float>(module, entry, partner_of(type));
    ++tried;
  }
  EXPECT_GE(tried, 6);
}

}  // namespace
}  // namespace andesite::detail::device::test
