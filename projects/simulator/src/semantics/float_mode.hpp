// What the MODE register asks of floating-point instructions.
#pragma once

#include <cfenv>

#include "core/basics.hpp"
#include "semantics/types.hpp"

namespace andesite::detail::sim {

/// The first four are in the order of MODE's field.
enum class Rounding : u8 { nearest_even, up, down, toward_zero, stochastic };

/// f32 has fields of its own, f16 and f64 share theirs, and other types heed none.
struct FloatMode {
  static constexpr u32 dx10_clamp = 1U << 8;  ///< Before gfx12: `clamp` turns a NaN into zero.
  static constexpr u32 ieee = 1U << 9;        ///< Before gfx12: a signalling NaN is never dropped.
  static constexpr u32 fp16_overflow = 1U << 23;  ///< Finite results of 16 and 8 bits saturate.
  static constexpr u32 all_rounding = 0x0f;
  static constexpr u32 all_subnormal_inputs = 0x50;
  /// Round to nearest even and keep subnormals, in every width.
  static constexpr u32 usual = 0xf0;

  static constexpr u32 rounding_bits(Type type) {
    if (type == Type::f32) return 0x3;
    return type == Type::f16 || type == Type::f64 ? 0xc : 0;
  }
  static constexpr u32 subnormal_input_bit(Type type) {
    return rounding_bits(type) << 4 & all_subnormal_inputs;
  }
  static constexpr u32 subnormal_output_bit(Type type) { return subnormal_input_bit(type) << 1; }
  static constexpr u32 result_bits(Type type) {
    return rounding_bits(type) | subnormal_output_bit(type) |
           (type == Type::f16 ? fp16_overflow : 0);
  }

  [[nodiscard]] constexpr bool has(u32 bit) const { return (bits & bit) != 0; }
  [[nodiscard]] constexpr bool is_unusual_in(u32 mask) const {
    return ((bits ^ usual) & mask) != 0;
  }
  [[nodiscard]] constexpr bool flushes_input(Type type) const {
    return is_unusual_in(subnormal_input_bit(type));
  }
  [[nodiscard]] constexpr bool flushes_output(Type type) const {
    return is_unusual_in(subnormal_output_bit(type));
  }
  [[nodiscard]] constexpr Rounding rounding(Type type) const {
    return static_cast<Rounding>((bits & rounding_bits(type)) >> (type == Type::f32 ? 0 : 2));
  }

  u32 bits = usual;
};

/// Has the host round in one direction while this lives.
class HostRounding {
 public:
  explicit HostRounding(Rounding rounding) : directed_(rounding != Rounding::nearest_even) {
    constexpr std::array directions = {FE_TONEAREST, FE_UPWARD, FE_DOWNWARD, FE_TOWARDZERO};
    if (directed_) std::fesetround(directions[static_cast<unsigned>(rounding)]);
  }
  HostRounding(const HostRounding&) = delete;
  HostRounding& operator=(const HostRounding&) = delete;
  ~HostRounding() {
    if (directed_) std::fesetround(FE_TONEAREST);
  }

 private:
  bool directed_;
};

}  // namespace andesite::detail::sim
