// Holds compiled arithmetic to the host's results, bit for bit.
#include <cfenv>
#include <cmath>
#include <random>

#include "expressions.hpp"
#include "support.hpp"

namespace andesite::detail::sim {
namespace {

using namespace expressions;

/// One value, or a pair of them. Only floats have a mantissa.
struct Format {
  unsigned bits;
  unsigned mantissa_bits = 0;
  unsigned count = 1;

  [[nodiscard]] u64 all() const { return ~u64{0} >> (64 - bits); }
  [[nodiscard]] u64 unit() const { return u64{1} << mantissa_bits; }
  [[nodiscard]] u64 infinity() const { return all() / 2 / unit() * unit(); }
  [[nodiscard]] bool is_nan(u64 value) const {
    return mantissa_bits != 0 && (value & all() / 2) > infinity();
  }
};

template <class T>
constexpr Format format_of{8 * sizeof(T)};
template <>
constexpr Format format_of<f16>{16, 10};
template <>
constexpr Format format_of<f32>{32, 23};
template <>
constexpr Format format_of<f64>{64, 52};
template <>
constexpr Format format_of<f16x2>{16, 10, 2};
template <>
constexpr Format format_of<f32x2>{32, 23, 2};

struct Expression {
  const char* text;
  Format operands;
  Format result;
  u64 (*evaluate)(u64 x, u64 y, u64 z);
};

std::vector<Expression> all_expressions() {
#define DESCRIBE(Type, ...)                                  \
  {#Type ": " #__VA_ARGS__, format_of<Type>,                 \
   [](u64 x, u64 y, u64 z) {                                 \
     const auto value = VALUE_OF(Type, __VA_ARGS__);         \
     return format_of<std::remove_const_t<decltype(value)>>; \
   }(0, 0, 0),                                               \
   [](u64 x, u64 y, u64 z) { return EVALUATE(Type, __VA_ARGS__); }},
  return {EXPRESSIONS(DESCRIBE)};
#undef DESCRIBE
}

u64 random_integer(const Format& format, std::mt19937_64& random) {
  const u64 bits = random();
  switch (random() % 4) {
    case 0: return (u64{1} << bits % format.bits) + (random() % 3) - 1;
    case 1: return (bits % 5) - 2;
    case 2: return bits >> random() % 64;
    default: return bits;
  }
}

u64 random_float(const Format& format, std::mt19937_64& random) {
  const u64 unit = format.unit();
  const u64 infinity = format.infinity();
  const u64 one = infinity / 2 / unit * unit;
  const u64 edges[] = {0, 1, unit - 1, unit, one, infinity - 1, infinity, infinity + (unit / 2)};
  const u64 sign = random() % 2 << (format.bits - 1);
  const u64 moderate = one - (8 * unit) + (random() % (22 * unit));
  switch (random() % 4) {
    case 0: return sign | edges[random() % std::size(edges)];
    case 1: return sign | random() % infinity;
    // Few digits make ties in rounding.
    case 2: return sign | (moderate & ~u64{0} << random() % format.mantissa_bits);
    default: return sign | moderate;
  }
}

u64 random_operand(const Format& format, std::mt19937_64& random) {
  if (format.mantissa_bits == 0) return random_integer(format, random);
  const u64 first = random_float(format, random);
  return format.count == 1 ? first : first | random_float(format, random) << format.bits;
}

/// Any NaN stands for any other.
bool agree(const Format& format, u64 got, u64 wanted) {
  if (format.count == 1) return got == wanted || (format.is_nan(got) && format.is_nan(wanted));
  const Format half{format.bits, format.mantissa_bits};
  return agree(half, got & half.all(), wanted & half.all()) &&
         agree(half, got >> half.bits, wanted >> half.bits);
}

void expect_host_results(const char* kernel, unsigned block, int rounding = FE_TONEAREST) {
  const std::vector<Expression> expressions = all_expressions();
  std::mt19937_64 random(block);
  std::vector<u64> operands;
  for (const Expression& expression : expressions) {
    for (unsigned i = 0; i < 3 * trials; ++i) {
      operands.push_back(random_operand(expression.operands, random));
    }
  }
  const Array<u64> out(expressions.size() * trials);
  std::fesetround(rounding);
  run(kernel, {dim3(trials / block, expressions.size()), block}, Array(operands), out);
  EXPECT_EQ(std::fegetround(), rounding);
  std::fesetround(FE_TONEAREST);

  const std::vector<u64> results = out.read();
  for (std::size_t i = 0; i < results.size(); ++i) {
    const Expression& expression = expressions[i / trials];
    const u64* const in = &operands[3 * i];
    const u64 wanted = expression.evaluate(in[0], in[1], in[2]);
    if (agree(expression.result, results[i], wanted)) continue;
    ADD_FAILURE() << expression.text << std::hex << " of " << in[0] << ", " << in[1] << ", "
                  << in[2] << " is " << wanted << ", not " << results[i];
    i |= trials - 1;
  }
}

TEST(Arithmetic, OnVectorsMatchesTheHost) { expect_host_results("on_vectors", trials); }
TEST(Scalars, ArithmeticMatchesTheHost) { expect_host_results("on_scalars", 1); }

TEST(Arithmetic, IgnoresTheRoundingModeOfTheProgram) {
  expect_host_results("on_vectors", trials, FE_UPWARD);
}

struct Fp8 {
  int mantissa_bits;
  bool fnuz = processor().fp8 == Fp8Encoding::fnuz;

  [[nodiscard]] u32 largest() const { return fnuz ? 0x7f : mantissa_bits == 3 ? 0x7e : 0x7b; }

  [[nodiscard]] float value(u32 code) const {
    if (!fnuz && mantissa_bits == 2 && code % 128 == 0x7c) return code < 128 ? INFINITY : -INFINITY;
    if (code % 128 > largest() || (fnuz && code == 0x80)) return NAN;
    const int bias = (mantissa_bits == 3 ? 7 : 15) + static_cast<int>(fnuz);
    return static_cast<float>(decode_float(code, 7 - mantissa_bits, mantissa_bits, bias));
  }
};

TEST(Fp8, WidensEveryCodeInTheEncodingOfTheDevice) {
  const Array<u32> out(512);
  run("widen_fp8", {1, 256}, out);
  const std::vector<u32> results = out.read();
  for (u32 i = 0; i < 512; ++i) {
    const float wanted = Fp8{i < 256 ? 3 : 2}.value(i % 256);
    EXPECT_TRUE(agree(format_of<f32>, results[i], to_bits(wanted))) << i;
  }
}

TEST(Fp8, RoundsToNearestEvenAndDoesNotSaturate) {
  for (const Fp8 format : {Fp8{3}, Fp8{2}}) {
    std::vector<float> values;
    std::vector<u32> codes;
    for (u32 code = 1; code < format.largest(); ++code) {
      const float tie = (format.value(code) + format.value(code + 1)) / 2;
      values.insert(values.end(), {std::nextafter(tie, 0.F), tie, std::nextafter(tie, INFINITY)});
      codes.insert(codes.end(), {code, code + (code % 2), code + 1});
    }
    values.push_back(2 * format.value(format.largest()));
    const Array<u32> out(values.size());
    run("narrow_fp8", {1, values.size()}, Array(values), out);
    const std::vector<u32> results = out.read();
    const int shift = format.mantissa_bits == 3 ? 0 : 16;
    for (std::size_t i = 0; i < codes.size(); ++i) {
      EXPECT_EQ(results[i] >> shift & 0xffff, codes[i] | (codes[i] | 0x80) << 8) << values[i];
    }
    EXPECT_FALSE(std::isfinite(format.value(results.back() >> shift & 0xff)));
  }
}

}  // namespace
}  // namespace andesite::detail::sim
