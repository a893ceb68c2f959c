// Rounding to fp8 and the activations, run on the target and compared with their definitions.
#include <gtest/gtest.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>
#include <numbers>

#include "andesite/runtime/gpu_test.hpp"
#include "math_kernels.hpp"

namespace andesite::detail::device::test {
namespace {

using gpu_test::GuardedBuffer;

template <class Arguments>
void run(const char* kernel, std::size_t threads, const Arguments& arguments) {
  const auto workgroups = static_cast<std::uint32_t>(threads / math_threads);
  gpu_test::TestModule("device_math_kernels")
      .run(kernel, {.grid = {workgroups}, .block = math_threads}, arguments);
}

// Adds the ends of the type and the negative of each value, and fills the last workgroup.
template <class T>
void complete(std::vector<T>& values, std::size_t multiple) {
  using Limits = std::numeric_limits<T>;
  values.insert(values.end(), {0, Limits::denorm_min(), Limits::min(), Limits::max(),
                               Limits::infinity(), Limits::quiet_NaN(), Limits::signaling_NaN()});
  const std::size_t count = values.size();
  for (std::size_t index = 0; index < count; ++index) values.push_back(-values[index]);
  values.resize((values.size() + multiple - 1) / multiple * multiple);
}

struct Fp8Format {
  DataType type;
  int fraction_bits;
  int bias;
  int largest_code;
  bool has_minus_zero;

  [[nodiscard]] double magnitude(int code) const {
    const int exponent = code >> fraction_bits;
    const int digits = code % (1 << fraction_bits) + (exponent > 0 ? 1 << fraction_bits : 0);
    return std::ldexp(digits, std::max(exponent, 1) - bias - fraction_bits);
  }

  [[nodiscard]] double midpoint_after(int code) const {
    return (magnitude(code) + magnitude(code + 1)) / 2;
  }

  [[nodiscard]] int nearest(float value) const {
    const double size = std::fabs(value);
    int code = 0;
    while (code < largest_code &&
           (size > midpoint_after(code) || (size == midpoint_after(code) && code % 2 != 0))) {
      ++code;
    }
    return std::signbit(value) && (code != 0 || has_minus_zero) ? code | 0x80 : code;
  }

  [[nodiscard]] bool is_nan(int byte) const {
    return has_minus_zero ? (byte & 0x7f) == 0x7f : byte == 0x80;
  }
};

TEST(Fp8Rounding, TakesTheNearestEvenAndSaturates) {
  for (const Fp8Format& format : {Fp8Format{DataType::f8_e4m3, 3, 7, 0x7e, true},
                                  Fp8Format{DataType::f8_e5m2, 2, 15, 0x7b, true},
                                  Fp8Format{DataType::f8_e4m3_fnuz, 3, 8, 0x7f, false},
                                  Fp8Format{DataType::f8_e5m2_fnuz, 2, 16, 0x7f, false}}) {
    std::vector<float> values;
    for (int code = 0; code <= format.largest_code + 2; ++code) {
      for (const double point : {format.magnitude(code), format.midpoint_after(code)}) {
        const auto value = static_cast<float>(point);
        values.insert(values.end(),
                      {std::nextafter(value, 0.0F), value, std::nextafter(value, HUGE_VALF)});
      }
    }
    complete(values, std::size_t{4} * math_threads);
    const GuardedBuffer input(values);
    const GuardedBuffer output(values.size());
    run("round_to_fp8", values.size() / 4,
        Fp8Arguments{input.data<float>(), output.data<std::uint32_t>(), format.type});

    const auto bytes = output.download<std::uint8_t>();
    for (std::size_t index = 0; index < values.size(); ++index) {
      const float value = values[index];
      const int byte = bytes[index];
      ASSERT_TRUE(std::isnan(value) ? format.is_nan(byte) : byte == format.nearest(value))
          << name_of(format.type) << ": " << value << " became " << byte;
    }
  }
}

// An activation is x * gate. For a negative x, the gate falls like exp(-decay).
struct Exact {
  long double gate;
  long double decay;
};

std::array<Exact, 3> exact_activations(long double x) {
  const long double y =
      std::sqrt(8 / std::numbers::pi_v<long double>) * x * (1 + 0.044715L * x * x);
  return {{{std::erfc(-x / std::numbers::sqrt2_v<long double>) / 2, x * x / 2},
           {1 / (1 + std::exp(-y)), -y},
           {1 / (1 + std::exp(-x)), -x}}};
}

// The bounds are those of docs/kernels.md.
template <class T>
bool is_close(T result, T x, Exact exact, long double floor) {
  if (std::isnan(x)) return std::isnan(result);
  if (std::signbit(result) != std::signbit(x)) return false;
  if (std::isinf(x)) return result == std::max(x, T{0});
  constexpr long double unit = std::numeric_limits<T>::epsilon() / 2;
  const long double units = std::min((12 + (x < 0 ? 4 * exact.decay : 0)) * exact.gate, 6.0L);
  return std::fabs(result - x * exact.gate) <= units * unit * std::fabs(x) + floor;
}

template <class T>
void check_activations(const char* kernel, long double floor) {
  static_assert(std::numeric_limits<long double>::digits > std::numeric_limits<T>::digits + 8);
  // Closely where the gates change or underflow, and then over every size.
  std::vector<T> values(3000);
  for (int step = 0; step < std::ssize(values); ++step) values[step] = std::exp2(step / T{211} - 4);
  using Limits = std::numeric_limits<T>;
  for (int power = Limits::min_exponent; power < Limits::max_exponent; power += 7) {
    values.push_back(std::ldexp(std::numbers::sqrt2_v<T>, power));
  }
  complete(values, math_threads);
  const GuardedBuffer input(values);
  const GuardedBuffer output(3 * values.size() * sizeof(T));
  run(kernel, values.size(), ActivateArguments<T>{input.data<T>(), output.data<T>()});

  const std::vector<T> results = output.download<T>();
  for (std::size_t index = 0; index < results.size(); ++index) {
    const T x = values[index / 3];
    const Exact exact = exact_activations(x)[index % 3];
    ASSERT_TRUE(is_close(results[index], x, exact, floor))
        << "activation " << index % 3 << " of " << x << " is off by "
        << results[index] - x * exact.gate << " from " << x * exact.gate;
  }
}

TEST(Activations, KeepTheirBoundsInF32) { check_activations<float>("activate_f32", 0x1p-118L); }
TEST(Activations, KeepTheirBoundsInF64) { check_activations<double>("activate_f64", 0x1p-1010L); }

}  // namespace
}  // namespace andesite::detail::device::test
