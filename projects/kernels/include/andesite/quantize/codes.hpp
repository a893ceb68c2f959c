// The arithmetic of quantizing: a block's factor, and the bytes of its values.
#pragma once

#include <cstdint>

#include "andesite/device/arithmetic.hpp"
#include "andesite/device/entry.hpp"
#include "andesite/device/fp8_rounding.hpp"
#include "andesite/device/vector.hpp"
#include "andesite/quantize/run.hpp"

namespace andesite::detail::quantize {

// As integers these are in the order of their magnitudes, with the NaNs last.
ANDESITE_DEVICE std::uint32_t magnitude_bits(float value) {
  return __builtin_bit_cast(std::uint32_t, value) & 0x7fff'ffff;
}

class Coder {
 public:
  // `peak` is the greatest magnitude_bits() of the block.
  ANDESITE_DEVICE Coder(DataType type, std::uint32_t peak) : type_(type), finite_(peak < infinity) {
    const float largest = type == DataType::i8 ? 127 : device::Fp8Rounding(type).largest();
    const float quotient = __builtin_bit_cast(float, peak) / largest;
    // The inverse of a subnormal factor might be infinite.
    const float normal = quotient < least_normal ? least_normal : quotient;
    factor_ = !finite_ ? __builtin_bit_cast(float, nan) : peak == 0 ? 1 : normal;
    inverse_ = 1 / factor_;
  }

  [[nodiscard]] ANDESITE_DEVICE float factor() const { return factor_; }

  [[nodiscard]] ANDESITE_DEVICE device::Chunk encode(Run run) const {
    device::Chunk bytes{};
    if (!finite_) return bytes;
#pragma unroll
    for (float& value : run.values) value = device::multiply(value, inverse_);
    if (type_ == DataType::i8) {
#pragma unroll
      for (int index = 0; index < run_length; ++index) {
        bytes[index / 4] |= integer_byte(run.values[index]) << (index % 4 * 8);
      }
      return bytes;
    }
    const device::Fp8Rounding rounding(type_);
#pragma unroll
    for (int first = 0; first < run_length; first += 4) {
      const float* four = run.values + first;
      bytes[first / 4] = rounding.round(four[0], four[1], four[2], four[3]);
    }
    return bytes;
  }

 private:
  static constexpr std::uint32_t infinity = 0x7f80'0000;
  static constexpr std::uint32_t nan = 0x7fc0'0000;
  static constexpr float least_normal = 0x1p-126F;

  // The last place of the sum is 1, so the addition does the rounding.
  ANDESITE_DEVICE static std::uint32_t integer_byte(float value) {
    return __builtin_bit_cast(std::uint32_t, value + 0x1.8p23F) & 0xff;
  }

  DataType type_;
  bool finite_;
  float factor_;
  float inverse_;
};

}  // namespace andesite::detail::quantize
