// Vector floating-point arithmetic.
//
// Sixteen-bit operations run in f32, which has enough bits that rounding twice does no harm.
#include <numbers>

#include "semantics/division.hpp"
#include "semantics/extrema.hpp"
#include "semantics/numbers.hpp"
#include "semantics/operands.hpp"
#include "semantics/table.hpp"

namespace andesite::detail::sim {
namespace {

/// Adds `v_STEM_f32` and every narrower or packed form, whether or not a processor has it.
void add_narrow(Table& t, std::string_view stem, const LaneOperation& single) {
  t.add_vector(concat({"v_", stem, "_f32"}), single);
  t.add_vector(concat({"v_", stem, "_f16"}), single.as(Type::f16));
  t.add_packed(concat({"v_pk_", stem, "_f32"}), single);
  t.add_packed(concat({"v_pk_", stem, "_f16"}), single.as(Type::f16));
  t.add_packed(concat({"v_pk_", stem, "_bf16"}), single.as(Type::bf16));
}

/// For a function whose result is exact.
template <class Function>
void add_unary(Table& t, std::string_view stem, Function /*function*/) {
  add_narrow(t, stem,
             lanewise([](float a) { return Function{}(a); }).ignoring(FloatMode::all_rounding));
  t.add_vector(concat({"v_", stem, "_f64"}), lane_by_lane([](double a) {
                                               return Function{}(a);
                                             }).ignoring(FloatMode::all_rounding));
}

template <class Function>
void add_binary(Table& t, std::string_view stem, Function /*function*/) {
  add_narrow(t, stem, lanewise([](float a, float b) { return Function{}(a, b); }));
  t.add_vector(concat({"v_", stem, "_f64"}),
               lanewise([](double a, double b) { return Function{}(a, b); }));
}

/// `v_mad_f32` rounds twice, and never keeps a subnormal.
float unfused_mad(float a, float b, float c) {
  return flush_subnormal(flush_subnormal(flush_subnormal(a) * flush_subnormal(b)) +
                         flush_subnormal(c));
}

float unfused_mad_f16(float a, float b, float c, FloatMode mode) {
  mode.bits &= ~FloatMode::usual;
  const auto input = [&](float value) { return flushed_input(value, Type::f16, mode); };
  return from_f16(to_f16(from_f16(to_f16(input(a) * input(b), mode)) + input(c), mode));
}

void add_mixed(Table& t, std::string_view stem, std::string_view single_name, Type type,
               LaneOperation operation) {
  const std::string_view suffix = type == Type::f16 ? "_f16" : "_bf16";
  operation.mixed = type;
  t.add_vector(single_name, operation);
  operation = operation.typed(type, {}).keeping_half();
  t.add_vector(concat({stem, "lo", suffix}), operation);
  operation.writes_high_half = true;
  t.add_vector(concat({stem, "hi", suffix}), operation);
}

/// Exact but for the sum, which is rounded in f64 and then in f32.
template <float (*Widen)(u32)>
double dot2(u32 a, u32 b, float c) {
  return double{Widen(a)} * Widen(b) + double{Widen(a >> 16)} * Widen(b >> 16) + c;
}

template <float (*Widen)(u32)>
void add_dot2(Table& t, std::string_view name, Type element, Type pair) {
  t.add_vector(
      concat({"v_dot2_f32_", name, " v_dot2c_f32_", name, " v_dot2acc_f32_", name}),
      lanewise([](u32 a, u32 b, float c) { return static_cast<float>(dot2<Widen>(a, b, c)); })
          .typed(Type::f32, {pair, pair})
          .ignoring(FloatMode::all_rounding));
  t.add_vector(concat({"v_dot2_", name, "_", name}), lane_by_lane([](u32 a, u32 b, float c) {
                                                       return round_to_odd(dot2<Widen>(a, b, c));
                                                     })
                                                         .typed(element, {pair, pair, element})
                                                         .ignoring(FloatMode::all_rounding));
}

template <const FloatFormat& First, const FloatFormat& Second>
void add_dot4(Table& t, std::string_view name) {
  const LaneOperation operation = lane_by_lane([](u32 a, u32 b, float c) {
    double sum = c;
    for (u32 at = 0; at < 32; at += 8) sum += decode(a >> at, First) * decode(b >> at, Second);
    return static_cast<float>(sum);
  });
  t.add_vector(
      name,
      operation.typed(Type::f32, {Type::b16x2, Type::b16x2}).ignoring(FloatMode::all_rounding));
}

/// In Direct3D 9, zero times anything is zero.
void add_zero_products(Table& t) {
  t.add_vector("v_mul_legacy_f32 v_mul_dx9_zero_f32",
               lane_by_lane([](float a, float b) { return a == 0 || b == 0 ? 0 : a * b; }));
  t.add_vector("v_fma_legacy_f32 v_fmac_legacy_f32 v_fma_dx9_zero_f32 v_fmac_dx9_zero_f32",
               lane_by_lane([](float a, float b, float c) {
                 return a == 0 || b == 0 ? 0 + c : std::fma(a, b, c);
               }));
  t.add_vector("v_mad_legacy_f32 v_mac_legacy_f32", lane_by_lane([](float a, float b, float c) {
                 const bool is_zero = flush_subnormal(a) == 0 || flush_subnormal(b) == 0;
                 return is_zero ? unfused_mad(0, 0, c) : unfused_mad(a, b, c);
               }));
}

void add_arithmetic(Table& t) {
  add_binary(t, "add", [](auto a, auto b) { return a + b; });
  add_binary(t, "mul", [](auto a, auto b) { return a * b; });
  add_narrow(t, "sub", lanewise([](float a, float b) { return a - b; }));
  add_narrow(t, "subrev", lanewise([](float a, float b) { return b - a; }));

  const LaneOperation fused = lanewise([](float a, float b, float c) { return std::fma(a, b, c); });
  const LaneOperation narrow =
      lanewise([](float a, float b, float c) { return narrow_fma(a, b, c); });
  const LaneOperation unfused =
      lanewise([](float a, float b, float c) { return unfused_mad(a, b, c); });
  t.add_vector("v_fma_f32 v_fmac_f32 v_fmaak_f32 v_fmamk_f32", fused);
  t.add_vector("v_fma_f16 v_fmac_f16 v_fmaak_f16 v_fmamk_f16", narrow.as(Type::f16));
  t.add_vector("v_fma_legacy_f16", narrow.as(Type::f16).keeping_half(false));
  t.add_vector("v_fma_f64 v_fmac_f64 v_fmaak_f64 v_fmamk_f64",
               lanewise([](double a, double b, double c) { return std::fma(a, b, c); }));
  t.add_vector("v_mad_f32 v_mac_f32 v_madak_f32 v_madmk_f32", unfused);
  const LaneOperation unfused_half = lane_by_lane([](float a, float b, float c, FloatMode mode) {
                                       return unfused_mad_f16(a, b, c, mode);
                                     }).as(Type::f16);
  t.add_vector("v_mad_f16", unfused_half);
  t.add_vector("v_mad_legacy_f16 v_mac_f16 v_madak_f16 v_madmk_f16",
               unfused_half.keeping_half(false));
  t.add_packed("v_pk_fma_f32", fused);
  t.add_packed("v_pk_fma_f16 v_pk_fmac_f16", narrow.as(Type::f16));
  t.add_packed("v_pk_fma_bf16", narrow.as(Type::bf16));
  add_mixed(t, "v_fma_mix", "v_fma_mix_f32", Type::f16, fused);
  add_mixed(t, "v_fma_mix", "v_fma_mix_f32_bf16", Type::bf16, fused);
  add_mixed(t, "v_mad_mix", "v_mad_mix_f32", Type::f16, unfused);
  add_dot2<from_f16>(t, "f16", Type::f16, Type::f16x2);
  add_dot2<from_bf16>(t, "bf16", Type::bf16, Type::bf16x2);
  add_dot4<e4m3, e4m3>(t, "v_dot4_f32_fp8_fp8");
  add_dot4<e4m3, e5m2>(t, "v_dot4_f32_fp8_bf8");
  add_dot4<e5m2, e4m3>(t, "v_dot4_f32_bf8_fp8");
  add_dot4<e5m2, e5m2>(t, "v_dot4_f32_bf8_bf8");
}

template <class First, class Second>
LaneOperation chained() {
  return lane_by_lane([](float a, float b, float c, FloatMode mode) {
    return Second{}(First{}(a, b, mode), c, mode);
  });
}

template <class Choose>
void add_choice(Table& t, std::string_view stem, std::string_view tail) {
  add_narrow(t, concat({stem, tail}),
             lanewise([](float a, float b, FloatMode mode) { return Choose{}(a, b, mode); }));
  t.add_vector(concat({"v_", stem, tail, "_f64"}),
               lanewise([](double a, double b, FloatMode mode) { return Choose{}(a, b, mode); }));
  add_narrow(t, concat({stem, "3", tail}), chained<Choose, Choose>());
}

/// One family of minima and maxima. The families differ in what a NaN does.
template <class Min, class Max>
void add_extrema(Table& t, std::string_view min, std::string_view max, std::string_view tail) {
  add_choice<Min>(t, min, tail);
  add_choice<Max>(t, max, tail);
  add_narrow(t, concat({min, max, tail}), chained<Min, Max>());
  add_narrow(t, concat({max, min, tail}), chained<Max, Min>());
  if (min != "min") return;
  add_narrow(t, concat({"med3", tail}), lane_by_lane([](float a, float b, float c, FloatMode mode) {
               if (std::isunordered(a, b) || std::isnan(c)) {
                 return Min{}(Min{}(a, b, mode), c, mode);
               }
               return max_number(min_number(a, b), min_number(max_number(a, b), c));
             }));
}

void add_extrema(Table& t) {
  add_extrema<OldMin, OldMax>(t, "min", "max", "");
  add_extrema<MinNum, MaxNum>(t, "min", "max", "_num");
  add_extrema<Minimum, Maximum>(t, "minimum", "maximum", "");
}

template <class Real>
Real mantissa_of(Real value) {
  int exponent = 0;
  return std::frexp(value, &exponent);
}

template <class Real>
i32 exponent_of(Real value) {
  int exponent = 0;
  std::frexp(value, &exponent);
  return std::isfinite(value) ? exponent : 0;
}

/// Stays below 1, where `value` minus its floor would round to it.
template <int Digits, class Real>
Real fraction_of(Real value) {
  return std::min(value - std::floor(value), 1 - std::ldexp(Real{1}, -Digits));
}

/// The first 1,201 bits of 2/pi, then zeros.
constexpr std::array<u64, 19> two_over_pi = {
    0xa2f9836e4e441529, 0xfc2757d1f534ddc0, 0xdb6295993c439041, 0xfe5163abdebbc561,
    0xb7246e3a424dd2e0, 0x06492eea09d1921c, 0xfe1deb1cb129a73e, 0xe88235f52ebb4484,
    0xe99c7026b45f7e41, 0x3991d639835339f4, 0x9c845f8bbdf9283b, 0x1ff897ffde05980f,
    0xef2f118b5a0a6d1f, 0x6d367ecf27cb09b7, 0x4f463f669e5fea2d, 0x7527bac7ebe5f17b,
    0x3d0739f78a5292ea, 0x6bfb5fb11f8d5d08, 0x56033046fc7b0000};

/// `v_trig_preop_f64`: 53 bits of 2/pi. It skips those that would only add whole turns to `angle`,
/// and scales up what would be subnormal for the largest angles.
double segment_of_two_over_pi(double angle, u32 segment) {
  const int exponent = Division<double>::exponent_field(angle);
  const auto first = static_cast<unsigned>(std::max(exponent - 1077, 0)) + (53 * (segment & 31));
  const int lift = exponent >= 1968 ? 128 : 0;
  u64 digits = 0;
  for (unsigned at = first; at < first + 53; ++at) {
    // Digits below the least subnormal are cut off.
    const bool counts = at / 64 < two_over_pi.size() && static_cast<int>(at) - lift < 1074;
    digits = 2 * digits + u64{counts && has_bit(two_over_pi[at / 64], 63 - (at % 64))};
  }
  return std::ldexp(static_cast<double>(digits), lift - 53 - static_cast<int>(first));
}

void add_parts(Table& t) {
  t.add_vector("v_trig_preop_f64",
               lane_by_lane([](double a, u32 n) { return segment_of_two_over_pi(a, n); }));
  add_unary(t, "ceil", [](auto a) { return std::ceil(a); });
  add_unary(t, "floor", [](auto a) { return std::floor(a); });
  add_unary(t, "trunc", [](auto a) { return std::trunc(a); });
  add_unary(t, "rndne", [](auto a) { return std::nearbyint(a); });
  add_unary(t, "frexp_mant", [](auto a) { return mantissa_of(a); });
  t.add_vector("v_fract_f16",
               lane_by_lane([](float a) { return fraction_of<11>(a); }).as(Type::f16));
  t.add_vector("v_fract_f32", lane_by_lane([](float a) { return fraction_of<24>(a); }));
  t.add_vector("v_fract_f64", lane_by_lane([](double a) { return fraction_of<53>(a); }));
  const LaneOperation exponent = lane_by_lane([](float a) { return exponent_of(a); });
  t.add_vector("v_frexp_exp_i16_f16", exponent.typed(Type::int16, {Type::f16}));
  t.add_vector("v_frexp_exp_i32_f32", exponent);
  t.add_vector("v_frexp_exp_i32_f64", lane_by_lane([](double a) { return exponent_of(a); }));
  const LaneOperation scale = lane_by_lane([](float a, i32 n) { return std::ldexp(a, n); });
  t.add_vector("v_ldexp_f16", scale.typed(Type::f16, {Type::f16, Type::int16}));
  t.add_vector("v_ldexp_f32", scale);
  t.add_vector("v_ldexp_f64", lane_by_lane([](double a, i32 n) { return std::ldexp(a, n); }));
}

/// gfx12's `v_s_` form computes one value, from and into scalar registers.
Binder on_scalars(double (*function)(double), Type type) {
  return [=](Assembly& assembly) {
    const Operand operand = assembly.operand(1);
    return instruction([=, source = scalar_source(assembly, 1, type),
                        to = assembly.scalar_destination(0)](Wave& wave) {
      const FloatMode mode{wave.sgpr[slot::mode] & ~FloatMode::all_rounding};
      const u32 bits = source.read32(wave);
      float value = type == Type::f16 ? flushed_input(from_f16(bits), type, mode)
                                      : flush_subnormal(as_float(bits));
      value = operand.absolute ? std::fabs(value) : value;
      const auto result = static_cast<float>(function(operand.negate ? -value : value));
      wave.sgpr[to] = type == Type::f16 ? to_f16(result, mode) : bits_of(flush_subnormal(result));
    });
  };
}

/// A card is within an ulp of these. Most f32 forms take and give no subnormals in any mode.
template <bool Flushes = true, class Function>
void add_transcendental(Table& t, std::string_view stem, Function function) {
  const LaneOperation single =
      lane_by_lane([](float a) {
        if constexpr (!Flushes) return static_cast<float>(Function{}(a));
        return flush_subnormal(static_cast<float>(Function{}(flush_subnormal(a))));
      }).ignoring(FloatMode::all_rounding);
  t.add_vector(concat({"v_", stem, "_f32"}), single);
  t.add_vector(concat({"v_", stem, "_f16"}), single.as(Type::f16));
  t.add_vector(concat({"v_", stem, "_bf16"}), single.as(Type::bf16));
  t.add_vector(concat({"v_", stem, "_f64"}),
               lane_by_lane(function).ignoring(FloatMode::all_rounding));
  t.add(concat({"v_s_", stem, "_f32"}), on_scalars(function, Type::f32));
  t.add(concat({"v_s_", stem, "_f16"}), on_scalars(function, Type::f16));
}

/// Exact at every quarter of a turn.
double sine_of_turns(double turns) {
  const double part = std::remainder(turns, 1.0);
  const double folded = std::fabs(part) > 0.25 ? std::copysign(0.5, part) - part : part;
  return turns == 0 ? turns : std::sin(2 * std::numbers::pi * folded) + 0;
}

void add_transcendentals(Table& t) {
  for (const std::string_view stem : {"rcp", "rcp_iflag"}) {
    add_transcendental(t, stem, [](double a) { return 1 / a; });
  }
  add_transcendental(t, "sqrt", [](double a) { return std::sqrt(a); });
  add_transcendental(t, "rsq", [](double a) { return 1 / std::sqrt(a); });
  for (const std::string_view tail : {"", "_legacy"}) {
    add_transcendental(t, concat({"exp", tail}), [](double a) { return std::exp2(a); });
    add_transcendental(t, concat({"log", tail}), [](double a) { return std::log2(a); });
  }
  add_transcendental<false>(t, "sin", [](double a) { return sine_of_turns(a); });
  add_transcendental<false>(
      t, "cos", [](double a) { return sine_of_turns(0.25 - std::fabs(std::remainder(a, 1.0))); });
  add_transcendental<false>(t, "tanh", [](double a) { return std::tanh(a); });
}

template <class Real>
void add_division(Table& t, std::string_view type) {
  using Steps = Division<Real>;
  t.add_vector(concat({"v_div_scale_", type}),
               lane_by_lane([](Real a, Real d, Real n) { return Steps::scale(a, d, n); }));
  t.add_vector(concat({"v_div_fmas_", type}), lane_by_lane([](Real a, Real b, Real c, bool vcc) {
                                                return Steps::fmas(a, b, c, vcc);
                                              }).ignoring(FloatMode::all_subnormal_inputs));
  const LaneOperation fixup =
      lane_by_lane([](Real q, Real d, Real n) { return Steps::fixup(q, d, n); });
  t.add_vector(concat({"v_div_fixup_", type}), fixup);
  if constexpr (std::is_same_v<Real, float>) {
    t.add_vector("v_div_fixup_f16", fixup.as(Type::f16));
    t.add_vector("v_div_fixup_legacy_f16", fixup.as(Type::f16).keeping_half(false));
  }
}

}  // namespace

void add_vector_float(Table& table) {
  add_arithmetic(table);
  add_zero_products(table);
  add_extrema(table);
  add_parts(table);
  add_transcendentals(table);
  add_division<float>(table, "f32");
  add_division<double>(table, "f64");
}

}  // namespace andesite::detail::sim
