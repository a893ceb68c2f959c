// The functions of the device's math library that the host's lacks, in the host's widest type.
#pragma once

#include <cmath>

namespace reference {

using Real = long double;

inline constexpr Real pi = 3.14159265358979323846264338327950288L;
inline constexpr int newton_steps = 12;

inline Real sinpi(Real x) {
  const Real turn = remainderl(x, 2);
  if (turn == rintl(turn)) return copysignl(0, x);
  return sinl(pi * (fabsl(turn) <= 0.5L ? turn : copysignl(1, turn) - turn));
}

inline Real cospi(Real x) { return sinl(pi * (0.5L - fabsl(remainderl(x, 2)))); }

inline Real erfcinv(Real y);

inline Real erfinv(Real y) {
  if (fabsl(y) > 0.5L) return copysignl(erfcinv(1 - fabsl(y)), y);
  Real x = y;
  for (int step = 0; step < newton_steps && y != 0; ++step)
    x -= (erfl(x) - y) * expl(x * x) * sqrtl(pi) / 2;
  return x;
}

// The tail is solved for its logarithm, which is nearly a parabola.
inline Real erfcinv(Real y) {
  if (y > 1.5L) return -erfcinv(2 - y);
  if (!(y < 0.5L)) return erfinv(1 - y);
  Real x = sqrtl(-logl(y));
  for (int step = 0; step < newton_steps && y != 0; ++step) {
    const Real tail = erfcl(x);
    x += logl(tail / y) * tail * expl(x * x) * sqrtl(pi) / 2;
  }
  return x;
}

/// For |x| below 100. What rounding the square loses would show in a double.
inline Real erfcx(Real x) { return expl(x * x) * (1 + fmal(x, x, -(x * x))) * erfcl(x); }

/// The modified Bessel function of the first kind, by its series.
inline Real bessel_i(int order, Real x) {
  Real sum = order == 0 ? 1 : x / 2;
  Real term = sum;
  for (int k = 1; fabsl(term) > fabsl(sum) * 1e-22L; ++k)
    sum += term *= x * x / 4 / k / (k + order);
  return sum;
}

}  // namespace reference
