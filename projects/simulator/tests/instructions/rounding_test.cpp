// Holds arithmetic in each float mode, and conversions in each format, to LLVM's APFloat.
#include <gtest/gtest.h>
#include <llvm/ADT/APFloat.h>

#include <random>

#include "machine.hpp"

namespace andesite::detail::sim {
namespace {

using llvm::APFloat;
using Format = llvm::fltSemantics;
using Direction = llvm::RoundingMode;

/// In the order of MODE's field.
constexpr std::array directions = {Direction::NearestTiesToEven, Direction::TowardPositive,
                                   Direction::TowardNegative, Direction::TowardZero};

unsigned width(const Format& format) { return APFloat::semanticsSizeInBits(format); }

APFloat number(const Format& format, u64 bits) {
  return {format, llvm::APInt(width(format), bits & low_bits(width(format)))};
}

APFloat converted(APFloat value, const Format& format,
                  Direction direction = Direction::NearestTiesToEven) {
  bool is_inexact = false;
  value.convert(format, direction, &is_inexact);
  return value;
}

APFloat flushed(const APFloat& value, bool flushes) {
  return flushes && value.isDenormal() ? APFloat::getZero(value.getSemantics(), value.isNegative())
                                       : value;
}

/// Any NaN stands for any other.
bool agree(const APFloat& a, const APFloat& b) {
  return a.bitwiseIsEqual(b) || (a.isNaN() && b.isNaN());
}

/// Often near 1 or near the subnormals, and often with so few digits that ties arise.
u64 random_bits(const Format& format, std::mt19937_64& random) {
  const unsigned digits = APFloat::semanticsPrecision(format) - 1;
  const u64 fields = u64{1} << (width(format) - 1 - digits);
  const std::array exponents = {random(), random() % 3, (fields / 2) - 12 + (random() % 24),
                                (fields / 2) - (random() % 4)};
  const u64 mantissa = random() & low_bits(digits) & ~low_bits(random() % (2 * digits));
  const u64 dense = random() & low_bits(digits);
  return (((random() % 2 * fields) + (exponents[random() % 4] % fields)) << digits) |
         (random() % 2 == 0 ? mantissa : dense);
}

using Operands = std::vector<APFloat>;

struct Operation {
  const char* text;
  const Format* from;
  const Format* to;
  APFloat (*compute)(Operands& x, const Format& to, Direction direction);
};

APFloat sum(Operands& x, const Format& /*to*/, Direction d) { return x[0].add(x[1], d), x[0]; }
APFloat product(Operands& x, const Format& /*to*/, Direction d) {
  return x[0].multiply(x[1], d), x[0];
}
APFloat fused(Operands& x, const Format& /*to*/, Direction d) {
  return x[0].fusedMultiplyAdd(x[1], x[2], d), x[0];
}
APFloat conversion(Operands& x, const Format& to, Direction d) { return converted(x[0], to, d); }
APFloat truncation(Operands& x, const Format& to, Direction /*direction*/) {
  return converted(x[0], to, Direction::TowardZero);
}
template <Direction Fixed>
APFloat whole(Operands& x, const Format& /*to*/, Direction /*direction*/) {
  return x[0].roundToIntegral(Fixed), x[0];
}

TEST(Rounding, FollowsEveryFloatMode) {
  const Format* const f16 = &APFloat::IEEEhalf();
  const Format* const f32 = &APFloat::IEEEsingle();
  const Format* const f64 = &APFloat::IEEEdouble();
  constexpr auto even = whole<Direction::NearestTiesToEven>;
  constexpr auto floor = whole<Direction::TowardNegative>;
  const std::vector<Operation> operations = {
      {"v_add_f16 v0.l, v8.l, v10.l", f16, f16, sum},
      {"v_pk_mul_f16 v0, v8, v10", f16, f16, product},
      {"v_fma_f16 v0.l, v8.l, v10.l, v12.l", f16, f16, fused},
      {"v_add_f32 v0, v8, v10", f32, f32, sum},
      {"v_mul_f32 v0, v8, v10", f32, f32, product},
      {"v_fma_f32 v0, v8, v10, v12", f32, f32, fused},
      {"v_add_f64 v[0:1], v[8:9], v[10:11]", f64, f64, sum},
      {"v_fma_f64 v[0:1], v[8:9], v[10:11], v[12:13]", f64, f64, fused},
      {"v_rndne_f32 v0, v8", f32, f32, even},
      {"v_floor_f64 v[0:1], v[8:9]", f64, f64, floor},
      {"v_cvt_f16_f32 v0.l, v8", f32, f16, conversion},
      {"v_cvt_f32_f16 v0, v8.l", f16, f32, conversion},
      {"v_cvt_f32_f64 v0, v[8:9]", f64, f32, conversion},
      {"v_cvt_pk_rtz_f16_f32 v0, v8, v10", f32, f16, truncation},
      {"s_add_f16 s0, s8, s10", f16, f16, sum},
      {"s_mul_f32 s0, s8, s10", f32, f32, product},
      {"s_floor_f32 s0, s8", f32, f32, floor},
      {"s_cvt_f16_f32 s0, s8", f32, f16, conversion},
  };
  std::mt19937_64 random(operations.size());
  for (const Operation& operation : operations) {
    Machine machine("gfx1201", operation.text);
    Wave& wave = machine.wave;
    const auto field = [&](unsigned bits, const Format* format) {
      return bits >> (format == f32 ? 0 : 2) & 3;
    };
    for (unsigned trial = 0; trial < 16 * 256; ++trial) {
      const unsigned mode = wave.sgpr[slot::mode] = trial % 256;
      Operands operands;
      for (unsigned at = 8; at < 14; at += 2) {
        const u64 bits = random_bits(*operation.from, random);
        wave.write64(at, bits);
        wave.vgpr[at][0] = low_word(bits);
        wave.vgpr[at + 1][0] = high_word(bits);
        operands.push_back(
            flushed(number(*operation.from, bits), !has_bit(field(mode >> 4, operation.from), 0)));
      }
      machine.run();
      const u64 got =
          operation.text[0] == 's' ? wave.sgpr[0] : join(wave.vgpr[0][0], wave.vgpr[1][0]);
      const APFloat wanted =
          flushed(operation.compute(operands, *operation.to, directions[field(mode, operation.to)]),
                  !has_bit(field(mode >> 4, operation.to), 1));
      if (agree(number(*operation.to, got), wanted)) continue;
      ADD_FAILURE() << operation.text << std::hex << " in mode " << mode << " of " << wave.read64(8)
                    << ", " << wave.read64(10) << ", " << wave.read64(12) << " gives " << got;
      break;
    }
  }
}

const Format& format_named(std::string_view name) {
  if (name == "f32") return APFloat::IEEEsingle();
  if (name == "f16") return APFloat::IEEEhalf();
  if (name == "bf16") return APFloat::BFloat();
  if (name == "fp8") return APFloat::Float8E4M3FN();
  if (name == "bf8") return APFloat::Float8E5M2();
  if (name == "fp6") return APFloat::Float6E2M3FN();
  return name == "bf6" ? APFloat::Float6E3M2FN() : APFloat::Float4E2M1FN();
}

std::string registers(unsigned first, unsigned bits) {
  return "v[" + std::to_string(first) + ":" + std::to_string(first + ((bits - 1) / 32)) + "]";
}

/// A conversion of `count` elements, with a scale from 2^-4 to 2^4.
void expect_scaled(const char* processor, const std::string& stem, unsigned count,
                   const std::string& to_name, const std::string& from_name) {
  const Format& to = format_named(to_name);
  const Format& from = format_named(from_name);
  const bool widens = width(to) > width(from);
  const unsigned source = widens ? 32 : 8;
  const std::string text = stem + to_name + "_" + from_name + " " +
                           registers(0, count * width(to)) + ", " +
                           registers(source, count * width(from)) + ", v63";
  Machine machine(processor, text);
  std::vector<Row>& v = machine.wave.vgpr;
  const auto bit = [&](unsigned first, unsigned lane, unsigned at) -> u32& {
    return v[first + (at / 32)][lane];
  };
  std::mt19937_64 random(count);
  for (int power = -4; power <= 4; power += 4) {
    const auto exponent = static_cast<u32>(127 + power);
    v[63].fill(stem.starts_with("v_cvt_scale_") ? exponent * 0x0101'0101 : exponent << 23 | 12345);
    for (unsigned row = source; row < 48; ++row) v[row].fill(0);
    std::vector<u64> inputs(std::size_t{machine.wave.lanes} * count);
    for (unsigned i = 0; i < inputs.size(); ++i) {
      inputs[i] = widens ? random() : random_bits(from, random);
      for (unsigned b = 0, at = i % count * width(from); b < width(from); ++b, ++at) {
        bit(source, i / count, at) |= u32{has_bit(inputs[i], b)} << at % 32;
      }
    }
    machine.run();
    for (unsigned i = 0; i < inputs.size(); ++i) {
      u64 got = 0;
      for (unsigned b = 0, at = i % count * width(to); b < width(to); ++b, ++at) {
        got |= u64{has_bit(bit(0, i / count, at), at % 32)} << b;
      }
      const APFloat exact = scalbn(converted(number(from, inputs[i]), APFloat::IEEEdouble()),
                                   widens ? power : -power, Direction::NearestTiesToEven);
      // The formats of 4 and 6 bits have only finite values.
      const APFloat wanted = width(to) < 8 && !exact.isFinite()
                                 ? APFloat::getLargest(to, exact.isNegative())
                                 : converted(exact, to);
      if (agree(number(to, got), wanted)) continue;
      ADD_FAILURE() << text << " at 2^" << power << std::hex << " turns " << inputs[i] << " into "
                    << got;
      return;
    }
  }
}

TEST(Rounding, OfScaledConversionsIsThatOfEachFormat) {
  for (const std::string wide : {"f32", "f16", "bf16"}) {
    for (const std::string narrow : {"fp8", "bf8", "fp4"}) {
      expect_scaled("gfx950", "v_cvt_scalef32_pk_", 2, wide, narrow);
      if (wide != "f32") expect_scaled("gfx950", "v_cvt_scalef32_pk_", 2, narrow, wide);
      expect_scaled("gfx1250", "v_cvt_scale_pk8_", 8, wide, narrow);
      expect_scaled("gfx1250", "v_cvt_scalef32_pk8_", 8, narrow, wide);
    }
    for (const std::string narrow : {"fp6", "bf6"}) {
      expect_scaled("gfx950", "v_cvt_scalef32_pk32_", 32, wide, narrow);
      if (wide != "f32") expect_scaled("gfx950", "v_cvt_scalef32_pk32_", 32, narrow, wide);
      expect_scaled("gfx1250", "v_cvt_scale_pk16_", 16, wide, narrow);
      expect_scaled("gfx1250", "v_cvt_scalef32_pk16_", 16, narrow, wide);
    }
  }
}

}  // namespace
}  // namespace andesite::detail::sim
