// The three helpers around the Newton iteration into which compilers expand a float division.
#pragma once

#include "semantics/lane_operation.hpp"
#include "semantics/numbers.hpp"

namespace andesite::detail::sim {

template <class Real>
struct Division {
  using Limits = std::numeric_limits<Real>;
  /// Holds every quotient of two `Real`s as a normal number.
  using Wider = std::conditional_t<sizeof(Real) == 4, double, long double>;
  static constexpr int step = sizeof(Real) == 4 ? 64 : 128;
  static constexpr int nearly_overflows = sizeof(Real) == 4 ? 96 : 768;
  static constexpr int bias = Limits::max_exponent - 1;

  static int exponent_field(Real value) {
    return static_cast<int>(bits_of(std::fabs(value)) >> (Limits::digits - 1));
  }

  static bool is_tiny(Wider value) { return value != 0 && std::fabs(value) < Limits::min(); }

  /// `v_div_scale`: scales `value`, which is the numerator or the denominator, so that the
  /// iteration meets no subnormal. The carry says that the quotient must be scaled back.
  static WithCarry<Real> scale(Real value, Real denominator, Real numerator) {
    const auto scaled_if = [&](bool wanted, int by) {
      return wanted ? std::ldexp(value, by) : value;
    };
    if (numerator == 0 || denominator == 0) return {Limits::quiet_NaN(), false};
    if (exponent_field(numerator) - exponent_field(denominator) >= nearly_overflows) {
      return {scaled_if(value == denominator, step), true};
    }
    if (is_tiny(denominator)) return {scaled_if(true, step), false};
    const bool tiny_quotient = is_tiny(Wider{numerator} / denominator);
    if (is_tiny(1 / Wider{denominator})) {
      return {scaled_if(!tiny_quotient || value == denominator, -step), tiny_quotient};
    }
    if (tiny_quotient) return {scaled_if(value == numerator, step), true};
    return {scaled_if(exponent_field(numerator) <= Limits::digits, step), false};
  }

  /// `v_div_fmas`: the last step, which scales back before it rounds.
  static Real fmas(Real a, Real b, Real c, bool scale_back) {
    if (!scale_back) return std::fma(a, b, c);
    const Wider sum = std::fma(Wider{a}, Wider{b}, Wider{c});
    return exponent_field(c) > bias ? std::ldexp(std::fma(a, b, c), step)
                                    : static_cast<Real>(std::ldexp(sum, -step));
  }

  /// `v_div_fixup`: gives the quotient its sign, and replaces it in the special cases.
  static Real fixup(Real quotient, Real denominator, Real numerator) {
    const auto is_special = [](Real value) { return value == 0 || !std::isfinite(value); };
    if (is_special(numerator) || is_special(denominator)) return numerator / denominator;
    const Real sign = std::signbit(numerator) == std::signbit(denominator) ? 1 : -1;
    if (exponent_field(numerator) - exponent_field(denominator) < 1 - bias - Limits::digits) {
      return sign * 0;
    }
    return sign * (std::isfinite(quotient) ? std::fabs(quotient) : Limits::infinity());
  }
};

}  // namespace andesite::detail::sim
