// The device's math library against the host's `long double`, in three types.
//
// The bounds, and the ranges in which they hold, are those of ROCm's "OCML User Guide". The program
// prints a line for each function, type and sign of the first operand, which test_math.py judges.
#include <algorithm>
#include <cstdint>
#include <random>

#include "math_references.hpp"
#include "program.hpp"

namespace {

using reference::Real;

/// The host handles only the bits of the device's numbers.
template <class DeviceType, class BitsType, int ExponentBits>
struct Format {
  using Type = DeviceType;
  using Bits = BitsType;
  static constexpr int width = 8 * sizeof(Bits);
  static constexpr int fraction_bits = width - 1 - ExponentBits;
  static constexpr int bias = (1 << (ExponentBits - 1)) - 1;
  static constexpr Bits sign = Bits{1} << (width - 1);
  static constexpr Bits least_normal = Bits{1} << fraction_bits;
  static constexpr Bits infinity = sign - least_normal;

  static int exponent(Real value) { return std::clamp(ilogbl(value), 1 - bias, bias); }
  static Real ulp(Real value) { return ldexpl(1, exponent(value) - fraction_bits); }

  static Real decode(Bits bits) {
    const Bits size = bits & ~sign;
    const int field = size >> fraction_bits;
    const Bits significand = (size % least_normal) + (field == 0 ? 0 : least_normal);
    Real value = ldexpl(significand, std::max(field, 1) - bias - fraction_bits);
    if (size >= infinity) value = size == infinity ? INFINITY : NAN;
    return (bits & sign) != 0 ? -value : value;
  }

  /// Cuts off what does not fit. The value is within the format's range.
  static Bits encode(Real value) {
    const Bits field = exponent(value) + bias - 1;
    return (value < 0 ? sign : 0) + (field * least_normal) + Bits(fabsl(value) / ulp(value));
  }
};

using F16 = Format<_Float16, std::uint16_t, 5>;
using F32 = Format<float, std::uint32_t, 8>;
using F64 = Format<double, std::uint64_t, 11>;

template <class F>
std::vector<typename F::Bits> special_values() {
  using Bits = typename F::Bits;
  const Bits one = F::encode(1);
  std::vector<Bits> values = {0,
                              1,
                              F::least_normal - 1,
                              F::least_normal,
                              Bits(one - 1),
                              Bits(one + 1),
                              F::infinity - 1,
                              F::infinity};
  for (const Real value : {0.5L, 1.0L, 1.5L, 2.0L, 2.5L, 3.0L, reference::pi})
    values.push_back(F::encode(value));
  for (std::size_t i = values.size(); i-- != 0;) values.push_back(values[i] | F::sign);
  values.push_back(F::infinity | (F::least_normal / 2));
  return values;
}

constexpr unsigned count = 2560;

/// Three operands for each thread: every pair of special values, any bits, and numbers of usual
/// size.
template <class F>
std::vector<typename F::Bits> operands() {
  std::mt19937_64 engine(F::width);
  const auto special = special_values<F>();
  std::vector<typename F::Bits> values;
  for (const auto x : special) {
    for (const auto y : special)
      values.insert(values.end(), {x, y, special[engine() % special.size()]});
  }
  while (values.size() < 3 * count) {
    const Real ranges[] = {0, 1, 2, 12, 0.75L * F::bias};
    const Real range = ranges[values.size() / 3 % std::size(ranges)];
    const auto bits = static_cast<typename F::Bits>(engine());
    // A NaN that signals would make `fmin` and its kin depend on the library.
    if (range == 0 && !std::isnan(F::decode(bits))) values.push_back(bits);
    if (range != 0) values.push_back(F::encode(range * ldexpl(std::int64_t(engine()), -63)));
  }
  return values;
}

/// Infinite unless NaNs and infinities are as they should be.
template <class F>
Real error_in_ulps(Real actual, Real exact) {
  if (actual == exact || (std::isnan(actual) && std::isnan(exact))) return 0;
  if (std::isnan(actual) || !std::isfinite(exact)) return INFINITY;
  const Real overflow = ldexpl(1, F::bias + 1);
  return fabsl(std::clamp(actual, -overflow, overflow) - std::clamp(exact, -overflow, overflow)) /
         F::ulp(exact);
}

template <class T, class Function>
__global__ __launch_bounds__(256) void evaluate(const T* operands, T* results, Function function) {
  const unsigned i = (blockIdx.x * 256) + threadIdx.x;
  results[i] = function(operands[3 * i], operands[(3 * i) + 1], operands[(3 * i) + 2]);
}

struct Row {
  const char* name;
  Real (*exact)(Real x, Real y, Real z);
  bool (*holds)(Real x, Real y);
};

template <class F>
void compare(const Row& row, Real bound, bool negatives, const std::vector<typename F::Bits>& in,
             const std::vector<typename F::Bits>& out) {
  Real worst = 0;
  char where[200] = "";
  unsigned compared = 0, wrong_zeros = 0;
  for (unsigned i = 0; i < count; ++i) {
    const Real x = F::decode(in[3 * i]), y = F::decode(in[(3 * i) + 1]),
               z = F::decode(in[(3 * i) + 2]);
    if (std::signbit(x) != negatives || !row.holds(x, y)) continue;
    ++compared;
    const Real actual = F::decode(out[i]), exact = row.exact(x, y, z);
    wrong_zeros += actual == 0 && exact == 0 && std::signbit(actual) != std::signbit(exact);
    const Real error = error_in_ulps<F>(actual, exact);
    if (error <= worst) continue;
    worst = error;
    std::snprintf(where, sizeof where, "of %.17Lg, %.17Lg, %.17Lg: %.17Lg for %.20Lg", x, y, z,
                  actual, exact);
  }
  std::printf("%s f%d %c %u %u %Lg %.17Lg %s\n", row.name, F::width, negatives ? '-' : '+',
              compared, wrong_zeros, bound, worst, where);
}

template <class F, class Function>
void test(const Row& row, Real bound, Function function) {
  using T = typename F::Type;
  static const auto values = operands<F>();
  const Buffer<typename F::Bits> in(values), out(count);
  evaluate<<<count / 256, 256>>>(reinterpret_cast<const T*>(in.data()),
                                 reinterpret_cast<T*>(out.data()), function);
  check(hipGetLastError());
  for (const bool negatives : {false, true}) compare<F>(row, bound, negatives, values, out.read());
}

/// The bound of a function that is correctly rounded.
constexpr Real rounded = 0.5;

}  // namespace

// HIP's name, OCML's name, the operands, the bounds in f32, f64 and f16, the exact value, and where
// the bounds hold. HIP has few functions of f16, so those are called by OCML's names.
// clang-format off
#define FUNCTIONS(ROW) \
  ROW(acos, acos, (x), 4, 4, 2, acosl(x), true) \
  ROW(acosh, acosh, (x), 4, 4, 2, acoshl(x), true) \
  ROW(asin, asin, (x), 4, 4, 2, asinl(x), true) \
  ROW(asinh, asinh, (x), 4, 4, 2, asinhl(x), true) \
  ROW(atan, atan, (x), 5, 5, 2, atanl(x), true) \
  ROW(atan2, atan2, (x, y), 6, 6, 2, atan2l(x, y), true) \
  ROW(atanh, atanh, (x), 5, 5, 2, atanhl(x), true) \
  ROW(cbrt, cbrt, (x), 2, 2, 2, cbrtl(x), true) \
  ROW(ceil, ceil, (x), 0, 0, 0, ceill(x), true) \
  ROW(copysign, copysign, (x, y), 0, 0, 0, copysignl(x, y), true) \
  ROW(cos, cos, (x), 4, 4, 2, cosl(x), true) \
  ROW(cosh, cosh, (x), 4, 4, 2, coshl(x), true) \
  ROW(cospi, cospi, (x), 4, 4, 2, reference::cospi(x), true) \
  ROW(cyl_bessel_i0, i0, (x), 6, 6, 2, reference::bessel_i(0, x), fabsl(x) < 1000) \
  ROW(cyl_bessel_i1, i1, (x), 6, 6, 2, reference::bessel_i(1, x), fabsl(x) < 1000) \
  ROW(erf, erf, (x), 16, 16, 4, erfl(x), true) \
  ROW(erfc, erfc, (x), 16, 16, 4, erfcl(x), true) \
  ROW(erfcinv, erfcinv, (x), 7, 8, 3, reference::erfcinv(x), true) \
  ROW(erfcx, erfcx, (x), 6, 6, 2, reference::erfcx(x), fabsl(x) < 100) \
  ROW(erfinv, erfinv, (x), 3, 8, 2, reference::erfinv(x), true) \
  ROW(exp, exp, (x), 3, 3, 2, expl(x), true) \
  ROW(exp10, exp10, (x), 3, 3, 2, exp10l(x), true) \
  ROW(exp2, exp2, (x), 3, 3, 2, exp2l(x), true) \
  ROW(expm1, expm1, (x), 3, 3, 2, expm1l(x), true) \
  ROW(fabs, fabs, (x), 0, 0, 0, fabsl(x), true) \
  ROW(fdim, fdim, (x, y), rounded, rounded, rounded, fdiml(x, y), true) \
  ROW(floor, floor, (x), 0, 0, 0, floorl(x), true) \
  ROW(fma, fma, (x, y, z), rounded, rounded, rounded, fmal(x, y, z), true) \
  ROW(fmax, fmax, (x, y), 0, 0, 0, fmaxl(x, y), x != 0 || y != 0) \
  ROW(fmin, fmin, (x, y), 0, 0, 0, fminl(x, y), x != 0 || y != 0) \
  ROW(fmod, fmod, (x, y), 0, 0, 0, fmodl(x, y), true) \
  ROW(hypot, hypot, (x, y), 4, 4, 2, hypotl(x, y), true) \
  ROW(j0, j0, (x), 6, 6, 2, j0l(x), fabsl(x) < 12) \
  ROW(j1, j1, (x), 6, 6, 2, j1l(x), fabsl(x) < 12) \
  ROW(lgamma, lgamma, (x), 6, 4, 3, lgammal(x), x > 0) \
  ROW(log, log, (x), 3, 3, 2, logl(x), true) \
  ROW(log10, log10, (x), 3, 3, 2, log10l(x), true) \
  ROW(log1p, log1p, (x), 2, 2, 2, log1pl(x), true) \
  ROW(log2, log2, (x), 3, 3, 2, log2l(x), true) \
  ROW(logb, logb, (x), 0, 0, 0, logbl(x), true) \
  ROW(nearbyint, nearbyint, (x), 0, 0, 0, nearbyintl(x), true) \
  ROW(norm3d, len3, (x, y, z), 2, 2, 2, hypotl(hypotl(x, y), z), true) \
  ROW(normcdf, ncdf, (x), 16, 16, 4, erfcl(-x / sqrtl(2)) / 2, true) \
  ROW(normcdfinv, ncdfinv, (x), 16, 16, 4, -sqrtl(2) * reference::erfcinv(2 * x), x != 0.5L) \
  ROW(pow, pow, (x, y), 16, 16, 4, powl(x, y), true) \
  ROW(rcbrt, rcbrt, (x), 2, 2, 2, 1 / cbrtl(x), true) \
  ROW(remainder, remainder, (x, y), 0, 0, 0, remainderl(x, y), true) \
  ROW(rhypot, rhypot, (x, y), 2, 2, 2, 1 / hypotl(x, y), true) \
  ROW(rint, rint, (x), 0, 0, 0, rintl(x), true) \
  ROW(round, round, (x), 0, 0, 0, roundl(x), true) \
  ROW(rsqrt, rsqrt, (x), 2, 2, 1, 1 / sqrtl(x), true) \
  ROW(sin, sin, (x), 4, 4, 2, sinl(x), true) \
  ROW(sinh, sinh, (x), 4, 4, 2, sinhl(x), true) \
  ROW(sinpi, sinpi, (x), 4, 4, 2, reference::sinpi(x), true) \
  ROW(sqrt, sqrt, (x), 3, 3, rounded, sqrtl(x), true) \
  ROW(tan, tan, (x), 5, 5, 2, tanl(x), true) \
  ROW(tanh, tanh, (x), 5, 5, 2, tanhl(x), true) \
  ROW(tgamma, tgamma, (x), 16, 16, 4, tgammal(x), true) \
  ROW(trunc, trunc, (x), 0, 0, 0, truncl(x), true) \
  ROW(y0, y0, (x), 2, 6, 6, y0l(x), fabsl(x) < 12) \
  ROW(y1, y1, (x), 2, 6, 6, y1l(x), fabsl(x) < 12)
// clang-format on

#define PICK(first, second, third, chosen, ...) chosen
#define HALVES(...) \
  PICK(__VA_ARGS__, (_Float16, _Float16, _Float16), (_Float16, _Float16), (_Float16), )
#define DECLARE(hip, ocml, operands, ...) \
  extern "C" __device__ _Float16 __ocml_##ocml##_f16 HALVES operands;
FUNCTIONS(DECLARE)

#define OF_THREE(T, value) [] __device__(T x, T y, T z) -> T { return value; }
#define TEST(name, of_f32, of_f64, of_f16, f32, f64, f16, exact, holds) \
  {                                                                     \
    const Row row{name, [](Real x, Real y, Real z) { return exact; },   \
                  [](Real x, Real y) { return holds; }};                \
    test<F32>(row, f32, OF_THREE(float, of_f32));                       \
    test<F64>(row, f64, OF_THREE(double, of_f64));                      \
    test<F16>(row, f16, OF_THREE(_Float16, of_f16));                    \
  }
#define TEST_FUNCTION(hip, ocml, operands, ...) \
  TEST(#hip, hip##f operands, hip operands, __ocml_##ocml##_f16 operands, __VA_ARGS__)
#define TEST_OPERATOR(name, value) \
  TEST(name, value, value, value, rounded, rounded, rounded, value, true)

int main() {
  FUNCTIONS(TEST_FUNCTION)
  TEST_OPERATOR("add", x + y)
  TEST_OPERATOR("multiply", x * y)
  TEST_OPERATOR("divide", x / y)
}
