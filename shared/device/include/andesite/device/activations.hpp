// GELU, its approximation by tanh, and SiLU, for float and double.
//
// Each is x * p(x), where p rises from 0 to 1 and p(x) = 1 - p(-x). So each equals
// max(x, 0) - |x| * p(-|x|), and only the small *tail* p(-|x|) is computed. That cancels no digits
// for a large negative x, as 1 + erf(x) and 1 + tanh(x) would. docs/kernels.md bounds the error.
#pragma once

#include "andesite/device/arithmetic.hpp"

namespace andesite::detail::device {
namespace activation {

inline constexpr double log2_e = 1.4426950408889634;

// |x|, held where every tail has vanished. So no product is one of infinity and zero.
template <class T>
ANDESITE_DEVICE T distance(T x) {
  constexpr T far = 1024;
  const T size = magnitude(x);
  return size < far ? size : far;
}

template <class T>
ANDESITE_DEVICE T from_tail(T x, T tail) {
  return multiply_add(-distance(x), tail, x < 0 ? -T{0} : x);
}

// The normal distribution's tail at a is exp(-a^2 / 2) * t * correction(t - 1/2), where
// t = 1 / (1 + a / 4). These interpolate it at Chebyshev points, for a up to 13.5 and up to 38.
ANDESITE_DEVICE float correction(float x) {
  return polynomial(x, 0.0149936323F, 0.0133418344F, -0.050432309F, -0.0564600884F, 0.0602522768F,
                    0.241627297F, 0.373044691F, 0.387136697F, 0.303948315F, 0.188821285F);
}

ANDESITE_DEVICE double correction(double x) {
  return polynomial(
      x, -0.0009747673146053368, -8.507546152382095e-05, 0.003636822162078485,
      -0.0018741167351755458, -0.005008894751245077, 0.005042730427860665, 0.004322823732249912,
      -0.008352018310339767, -0.002561186340106681, 0.01212164773775609, 0.00073224910425341,
      -0.01799380414808501, -0.0004884201711330387, 0.02958013605906906, 0.008534032543381585,
      -0.05218619012412922, -0.055675077803195104, 0.06032151172454137, 0.24158629956289193,
      0.3730437159193894, 0.3871374007422184, 0.3039483209859459, 0.18882128260393788);
}

}  // namespace activation

template <class T>
ANDESITE_DEVICE T gelu(T x) {
  const T a = activation::distance(x);
  const T t = reciprocal(multiply_add(a, T{0.25}, T{1}));
  const T density = power_of_half(multiply(multiply(a, a), static_cast<T>(activation::log2_e / 2)));
  return activation::from_tail(x,
                               multiply(density, multiply(t, activation::correction(t - T{0.5}))));
}

// x / (1 + 2^-(linear * x + cubic * x^3)). SiLU has this form, and so has GELU by tanh, since
// (1 + tanh(y)) / 2 = 1 / (1 + exp(-2y)). One copy of the code can thus serve both.
template <class T>
struct LogisticGate {
  T linear;
  T cubic;

  ANDESITE_DEVICE static LogisticGate silu() { return {static_cast<T>(activation::log2_e), 0}; }
  // 2 * sqrt(2 / pi) * log2(e), and 0.044715 times that.
  ANDESITE_DEVICE static LogisticGate gelu_tanh() {
    return {static_cast<T>(2.3022081981443249), static_cast<T>(0.10294323958002349)};
  }

  ANDESITE_DEVICE T operator()(T x) const {
    const T a = activation::distance(x);
    const T odds = power_of_half(multiply(a, multiply_add(multiply(a, a), cubic, linear)));
    return activation::from_tail(x, multiply(odds, reciprocal(1 + odds)));
  }
};

}  // namespace andesite::detail::device
