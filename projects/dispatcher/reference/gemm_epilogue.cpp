// The scales and the epilogue, on intervals.
#include <algorithm>
#include <cmath>
#include <limits>
#include <numbers>

#include "andesite/reference/gemm_bounds.hpp"

namespace andesite::detail::reference {
namespace {

using Kind = andesite::EpilogueKind;

Real activate(Kind kind, Real x) {
  const auto logistic = [](Real y) { return 1 / (1 + std::exp(-y)); };
  if (x == -std::numeric_limits<Real>::infinity()) return 0;
  if (kind == Kind::silu) return x * logistic(x);
  if (kind == Kind::gelu) return x * std::erfc(-x / std::numbers::sqrt2_v<Real>) / 2;
  // (1 + tanh(y)) / 2 is the logistic function of 2 y.
  return x * logistic(std::sqrt(8 / std::numbers::pi_v<Real>) * (x + 0.044715L * x * x * x));
}

// The arithmetic of an epilogue that computes in T.
template <class T>
struct Floating {
  using Limits = std::numeric_limits<T>;

  static Real narrow(Real value) { return static_cast<T>(value); }

  // An inexact result gets a whole unit in the last place, where rounding takes half of one. That
  // admits fused operations, and the factors of a product in any order.
  static Interval rounded(Interval x) {
    if (x.low == x.high && x.low == narrow(x.low)) return x;
    const auto moved = [](Real end, int direction) {
      if (std::isinf(end)) return end;
      end += direction * (std::abs(end) * Limits::epsilon() + Limits::denorm_min());
      return std::abs(end) > Limits::max() ? end * Limits::infinity() : end;
    };
    return {moved(x.low, -1), moved(x.high, 1)};
  }

  static Interval times(Interval x, Real factor) {
    if (factor == 1) return x;
    if (factor < 0) std::swap(x.low, x.high);
    return rounded({x.low * factor, x.high * factor});
  }

  static Interval plus(Interval x, Interval y) { return rounded({x.low + y.low, x.high + y.high}); }

  static Interval clamped(Interval x, Real low, Real high) {
    return {std::clamp(x.low, low, high), std::clamp(x.high, low, high)};
  }

  // No activation has a slope above 1.13. The kernels promise each to within three units in the
  // last place of its argument, and may lose results that are nearly subnormal.
  static Interval activated(Kind kind, Interval x) {
    constexpr Real steepest = 1.13L;
    const Real middle = (x.low + x.high) / 2;
    const Real value = activate(kind, middle);
    if (!std::isfinite(middle)) return {value, value};
    const Real slack = steepest * (x.high - middle) +
                       3 * Limits::epsilon() * std::max(-x.low, x.high) + 0x1p12L * Limits::min();
    return rounded({value - slack, value + slack});
  }

  static Interval apply(const EpilogueOp& op, Interval x, double element) {
    const Real factor = narrow(op.factor);
    switch (op.kind) {
      case Kind::none: return x;
      case Kind::scale: return times(x, factor);
      case Kind::add: return op.factor == 0 ? x : plus(x, times({element, element}, factor));
      case Kind::multiply: return times(x, element);
      case Kind::clamp: return clamped(x, narrow(op.low), narrow(op.high));
      case Kind::relu: return clamped(x, 0, Limits::infinity());
      default: return activated(op.kind, x);
    }
  }
};

struct Wrapping {
  static Interval apply(const EpilogueOp& op, Interval interval, double element) {
    const auto word = [](Real value) {
      return static_cast<std::uint32_t>(static_cast<std::int64_t>(value));
    };
    const auto point = [](std::uint32_t bits) {
      const Real value = static_cast<std::int32_t>(bits);
      return Interval{value, value};
    };
    const Real x = interval.low;
    switch (op.kind) {
      case Kind::scale: return point(word(x) * word(op.factor));
      case Kind::add: return point(word(x) + word(op.factor) * word(element));
      case Kind::multiply: return point(word(x) * word(element));
      case Kind::clamp: return point(word(std::clamp<Real>(x, op.low, op.high)));
      case Kind::relu: return point(word(std::max<Real>(x, 0)));
      default: return interval;
    }
  }
};

template <class Arithmetic>
Interval apply_all(const GemmProblem& problem, Interval x, const TensorElements& tensors) {
  for (std::size_t index = 0; index < tensors.size(); ++index) {
    const EpilogueOp& op = problem.epilogue[index];
    if (op.kind != Kind::none) x = Arithmetic::apply(op, x, tensors[index]);
  }
  return x;
}

}  // namespace

bool Interval::admits(double output, const NumberFormat& format) const {
  if (std::isnan(low)) return std::isnan(output);
  return format.round(static_cast<double>(low)) <= output &&
         output <= format.round(static_cast<double>(high));
}

Interval finish(const GemmProblem& problem, Interval sum, double row_factor, double column_factor,
                const TensorElements& tensors) {
  using Single = Floating<float>;
  switch (problem.c.type) {
    case andesite::DataType::i32: return apply_all<Wrapping>(problem, sum, tensors);
    case andesite::DataType::f64: return apply_all<Floating<double>>(problem, sum, tensors);
    default:
      // The sum is an f32 by now, or an integer that is rounded to one.
      sum = {Single::narrow(sum.low), Single::narrow(sum.high)};
      sum = Single::times(Single::times(sum, row_factor), column_factor);
      return apply_all<Single>(problem, sum, tensors);
  }
}

}  // namespace andesite::detail::reference
