// Converts fp8 to bf16, which holds every value of all four types exactly. The type is named at run
// time, and changes only some constants that a wave shares.
#pragma once

#include <cstdint>

#include "andesite/device/arithmetic.hpp"
#include "andesite/device/vector.hpp"
#include "andesite/targets/data_type.hpp"

namespace andesite::detail::device {

class Fp8Widening {
 public:
  ANDESITE_DEVICE explicit Fp8Widening(DataType type) {
    const bool is_e4m3 = type == DataType::f8_e4m3 || type == DataType::f8_e4m3_fnuz;
    const bool is_fnuz = type == DataType::f8_e4m3_fnuz || type == DataType::f8_e5m2_fnuz;
    const bool has_infinity = type == DataType::f8_e5m2;
    const std::uint32_t bias = (is_e4m3 ? 7 : 15) + (is_fnuz ? 1 : 0);
    shift_ = is_e4m3 ? 20 : 21;
    rebias_ = __builtin_bit_cast(float, (2 * 127 - bias) << 23);
    flip_ = is_fnuz ? magnitudes : 0;
    specials_ = (has_infinity ? 4 : 1) * each_byte;
    either_sign_ = is_fnuz ? 0 : signs;
    special_bits_ = has_infinity ? 0x7f80 : 0x7fc0;
  }

  // Eight values, in their order.
  ANDESITE_DEVICE Chunk operator()(Words<2> bytes) const {
    Chunk pairs;
#pragma unroll
    for (int pair = 0; pair < 4; ++pair) pairs[pair] = widen_pair(bytes[pair / 2], pair % 2 * 2);
    return pairs;
  }

 private:
  static constexpr std::uint32_t each_byte = 0x01010101;
  static constexpr std::uint32_t signs = 0x80 * each_byte;
  static constexpr std::uint32_t magnitudes = 0x7f * each_byte;

  // Bytes `first` and `first + 1`. All that can be is done to four bytes at once, for both pairs.
  ANDESITE_DEVICE std::uint32_t widen_pair(std::uint32_t word, int first) const {
    const std::uint32_t sizes = word & magnitudes;
    const std::uint32_t finite =
        pair_halves(magnitude(sizes, first), magnitude(sizes, first + 1), /*high=*/true);
    const std::uint32_t sign = select_bytes(word & signs, 0, 4, first, 4, first + 1);
    const std::uint32_t special = select_bytes(find_specials(word), 0, first, 4, first + 1, 4);
    return finite | sign | (special & 0x10001) * special_bits_;
  }

  // The bits of an f32. A subnormal fp8 first becomes a subnormal f32, so one product serves all.
  ANDESITE_DEVICE std::uint32_t magnitude(std::uint32_t sizes, int index) const {
    const float unbiased = __builtin_bit_cast(float, (sizes >> 8 * index & 0xff) << shift_);
    return __builtin_bit_cast(std::uint32_t, multiply_subnormal(unbiased, rebias_));
  }

  // 1 in each byte that is not finite. In OCP those are the highest magnitudes, which the sum
  // carries into the sign's place. In FNUZ it is a negative zero, which the flip makes the highest.
  ANDESITE_DEVICE std::uint32_t find_specials(std::uint32_t word) const {
    const std::uint32_t carries = ((word & magnitudes) ^ flip_) + specials_;
    return (carries & (word | either_sign_) & signs) >> 7;
  }

  std::uint32_t shift_;  // from the fraction's place in a byte to that in an f32
  float rebias_;
  std::uint32_t flip_;
  std::uint32_t specials_;  // how many magnitudes are, in each byte
  std::uint32_t either_sign_;
  std::uint16_t special_bits_;  // all of the exponent, and unless there are infinities a NaN's bit
};

}  // namespace andesite::detail::device
