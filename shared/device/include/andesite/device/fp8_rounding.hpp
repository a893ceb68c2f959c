// Rounds f32 to an fp8 type that is chosen at run time: to nearest even, with everything past the
// largest value, infinities too, held there. A NaN stays one.
#pragma once

#include <cstdint>

#include "andesite/device/entry.hpp"
#include "andesite/targets/data_type.hpp"

namespace andesite::detail::device {

// `type` must be one of the four.
class Fp8Rounding {
 public:
  ANDESITE_DEVICE explicit Fp8Rounding(DataType type)
      : is_e4m3_(type == DataType::f8_e4m3 || type == DataType::f8_e4m3_fnuz),
        is_fnuz_(type == DataType::f8_e4m3_fnuz || type == DataType::f8_e5m2_fnuz) {}

  [[nodiscard]] ANDESITE_DEVICE float largest() const {
    return !is_e4m3_ ? 57344.0F : is_fnuz_ ? 240.0F : 448.0F;
  }

  // The byte of one value.
  [[nodiscard]] ANDESITE_DEVICE std::uint32_t round(float value) const {
    const std::uint32_t dropped_bits = is_e4m3_ ? 20 : 21;
    const std::uint32_t bias = (is_e4m3_ ? 7 : 15) + (is_fnuz_ ? 1 : 0);
    const std::uint32_t least_normal = (128 - bias) << 23;

    const std::uint32_t magnitude = bits_of(value) & 0x7fff'ffff;
    const std::uint32_t held = magnitude < bits_of(largest()) ? magnitude : bits_of(largest());
    const std::uint32_t power = (held > least_normal ? held : least_normal) & infinity;
    // The last place of `anchor` is that of the result, so the addition does the rounding.
    const std::uint32_t anchor = power + (dropped_bits << 23);
    const std::uint32_t units = bits_of(float_of(held) + float_of(anchor)) - anchor;
    const std::uint32_t code = ((power - least_normal) >> dropped_bits) + units;

    // FNUZ has its NaN where minus zero would be.
    const std::uint32_t least_signed = is_fnuz_ ? 1 : 0;
    const std::uint32_t sign = code >= least_signed ? bits_of(value) >> 24 & 0x80 : 0;
    return magnitude > infinity ? 0x7f + least_signed : code | sign;
  }

  // The bytes of four values, the first lowest.
  [[nodiscard]] ANDESITE_DEVICE std::uint32_t round(float a, float b, float c, float d) const {
#ifdef __NVCC__
    if (!is_fnuz_) return round_to_ocp(a, b) | round_to_ocp(c, d) << 16;
#endif
    return round(a) | round(b) << 8 | round(c) << 16 | round(d) << 24;
  }

 private:
  static constexpr std::uint32_t infinity = 0x7f80'0000;

  ANDESITE_DEVICE static std::uint32_t bits_of(float value) {
    return __builtin_bit_cast(std::uint32_t, value);
  }
  ANDESITE_DEVICE static float float_of(std::uint32_t bits) {
    return __builtin_bit_cast(float, bits);
  }

#ifdef __NVCC__
  [[nodiscard]] ANDESITE_DEVICE std::uint32_t round_to_ocp(float low, float high) const {
    std::uint16_t pair = 0;
    if (is_e4m3_) {
      asm("cvt.rn.satfinite.e4m3x2.f32 %0, %1, %2;" : "=h"(pair) : "f"(high), "f"(low));
    } else {
      asm("cvt.rn.satfinite.e5m2x2.f32 %0, %1, %2;" : "=h"(pair) : "f"(high), "f"(low));
    }
    return pair;
  }
#endif

  bool is_e4m3_;
  bool is_fnuz_;
};

}  // namespace andesite::detail::device
