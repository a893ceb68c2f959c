// Floats of 4 to 32 bits, described by their fields. Exact, and slower than numbers.hpp's.
#pragma once

#include "semantics/float_mode.hpp"

namespace andesite::detail::sim {

struct FloatFormat {
  /// What the codes mean that are no finite number.
  enum class Specials : u8 {
    ieee,  ///< Infinity follows the largest number, and NaNs follow that.
    nan,   ///< A NaN follows the largest number.
    fnuz,  ///< The one NaN takes the place of negative zero.
    none,
  };

  unsigned bits;
  int mantissa_bits;
  int bias;
  u32 largest;  ///< The code of the largest finite value.
  Specials specials;

  /// Zero if the format has no sign.
  [[nodiscard]] constexpr u32 sign_bit() const { return 1U << (bits - 1) & ~largest; }
};

inline constexpr FloatFormat e8m23{32, 23, 127, 0x7f7f'ffff, FloatFormat::Specials::ieee};
inline constexpr FloatFormat e8m7{16, 7, 127, 0x7f7f, FloatFormat::Specials::ieee};
inline constexpr FloatFormat e5m10{16, 10, 15, 0x7bff, FloatFormat::Specials::ieee};
inline constexpr FloatFormat e5m2{8, 2, 15, 0x7b, FloatFormat::Specials::ieee};
inline constexpr FloatFormat e4m3{8, 3, 7, 0x7e, FloatFormat::Specials::nan};
inline constexpr FloatFormat e5m3{8, 3, 15, 0xfe, FloatFormat::Specials::nan};
inline constexpr FloatFormat e5m2_fnuz{8, 2, 16, 0x7f, FloatFormat::Specials::fnuz};
inline constexpr FloatFormat e4m3_fnuz{8, 3, 8, 0x7f, FloatFormat::Specials::fnuz};
inline constexpr FloatFormat e3m2{6, 2, 3, 0x1f, FloatFormat::Specials::none};
inline constexpr FloatFormat e2m3{6, 3, 1, 0x1f, FloatFormat::Specials::none};
inline constexpr FloatFormat e2m1{4, 1, 1, 0x7, FloatFormat::Specials::none};

/// Bits above the format's are ignored.
float decode(u32 code, const FloatFormat& format);

struct Narrowing {
  Rounding rounding = Rounding::nearest_even;
  /// Too large a finite value becomes the largest, and not infinity or NaN. In a format that has
  /// neither, all of these become the largest.
  bool saturates = false;
  u32 random = 0;  ///< Stochastic rounding adds this, as a fraction of the last place.
};

u32 encode(double value, const FloatFormat& format, Narrowing narrowing = {});

/// An f16 result, rounded, saturated and flushed as the mode asks.
u32 to_f16(float value, FloatMode mode);

/// `v_prng_b32`, which also takes a packed stochastic conversion from one element to the next.
constexpr u32 next_random(u32 seed) { return seed << 1 ^ (has_bit(seed, 31) ? 197 : 0); }

}  // namespace andesite::detail::sim
