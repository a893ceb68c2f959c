// Vector floating-point arithmetic.
//
// Sixteen-bit operations run in f32, which has enough bits that rounding twice does no harm.
#include <numbers>

#include "semantics/division.hpp"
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

template <class Function>
void add_unary(Table& t, std::string_view stem, Function /*function*/) {
  add_narrow(t, stem, lanewise([](float a) { return Function{}(a); }));
  t.add_vector(concat({"v_", stem, "_f64"}), lane_by_lane([](double a) { return Function{}(a); }));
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
  t.add_vector(concat({"v_dot2_f32_", name, " v_dot2c_f32_", name, " v_dot2acc_f32_", name}),
               lanewise([](u32 a, u32 b, float c) {
                 return static_cast<float>(dot2<Widen>(a, b, c));
               }).typed(Type::f32, {pair, pair}));
  t.add_vector(concat({"v_dot2_", name, "_", name}), lane_by_lane([](u32 a, u32 b, float c) {
                                                       return round_to_odd(dot2<Widen>(a, b, c));
                                                     }).typed(element, {pair, pair, element}));
}

void add_arithmetic(Table& t) {
  add_binary(t, "add", [](auto a, auto b) { return a + b; });
  add_binary(t, "mul", [](auto a, auto b) { return a * b; });
  add_narrow(t, "sub", lanewise([](float a, float b) { return a - b; }));
  add_narrow(t, "subrev", lanewise([](float a, float b) { return b - a; }));
  t.add_vector("v_mul_legacy_f32 v_mul_dx9_zero_f32",
               lane_by_lane([](float a, float b) { return a == 0 || b == 0 ? 0 : a * b; }));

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
  t.add_packed("v_pk_fma_f32", fused);
  t.add_packed("v_pk_fma_f16", narrow.as(Type::f16));
  t.add_packed("v_pk_fma_bf16", narrow.as(Type::bf16));
  add_mixed(t, "v_fma_mix", "v_fma_mix_f32", Type::f16, fused);
  add_mixed(t, "v_fma_mix", "v_fma_mix_f32_bf16", Type::bf16, fused);
  add_mixed(t, "v_mad_mix", "v_mad_mix_f32", Type::f16, unfused);
  add_dot2<from_f16>(t, "f16", Type::f16, Type::f16x2);
  add_dot2<from_bf16>(t, "bf16", Type::bf16, Type::bf16x2);
}

float median(float a, float b, float c) {
  if (std::isunordered(a, b) || std::isnan(c)) return min_number(min_number(a, b), c);
  return max_number(min_number(a, b), min_number(max_number(a, b), c));
}

template <float (*First)(float, float), float (*Second)(float, float)>
LaneOperation chained() {
  return lane_by_lane([](float a, float b, float c) { return Second(First(a, b), c); });
}

void add_extrema(Table& t) {
  for (const std::string_view tail : {"", "_num"}) {
    add_binary(t, concat({"min", tail}), [](auto a, auto b) { return min_number(a, b); });
    add_binary(t, concat({"max", tail}), [](auto a, auto b) { return max_number(a, b); });
    add_narrow(t, concat({"min3", tail}), chained<min_number, min_number>());
    add_narrow(t, concat({"max3", tail}), chained<max_number, max_number>());
    add_narrow(t, concat({"minmax", tail}), chained<min_number, max_number>());
    add_narrow(t, concat({"maxmin", tail}), chained<max_number, min_number>());
    add_narrow(t, concat({"med3", tail}),
               lane_by_lane([](float a, float b, float c) { return median(a, b, c); }));
  }
  add_binary(t, "minimum", [](auto a, auto b) { return minimum(a, b); });
  add_binary(t, "maximum", [](auto a, auto b) { return maximum(a, b); });
  add_narrow(t, "minimum3", chained<minimum, minimum>());
  add_narrow(t, "maximum3", chained<maximum, maximum>());
  add_narrow(t, "minimummaximum", chained<minimum, maximum>());
  add_narrow(t, "maximumminimum", chained<maximum, minimum>());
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

void add_parts(Table& t) {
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
      const u32 bits = source.read32(wave);
      float value = type == Type::f16 ? from_f16(bits) : flush_subnormal(as_float(bits));
      value = operand.absolute ? std::fabs(value) : value;
      const auto result = static_cast<float>(function(operand.negate ? -value : value));
      wave.sgpr[to] = type == Type::f16 ? to_f16(result) : bits_of(flush_subnormal(result));
    });
  };
}

/// A card is within an ulp of these. Its f32 forms take and give no subnormals in any mode.
template <class Function>
void add_transcendental(Table& t, std::string_view stem, Function function) {
  const LaneOperation single = lane_by_lane(
      [](float a) { return flush_subnormal(static_cast<float>(Function{}(flush_subnormal(a)))); });
  t.add_vector(concat({"v_", stem, "_f32"}), single);
  t.add_vector(concat({"v_", stem, "_f16"}), single.as(Type::f16));
  t.add_vector(concat({"v_", stem, "_bf16"}), single.as(Type::bf16));
  t.add_vector(concat({"v_", stem, "_f64"}), lane_by_lane(function));
  t.add(concat({"v_s_", stem, "_f32"}), on_scalars(function, Type::f32));
  t.add(concat({"v_s_", stem, "_f16"}), on_scalars(function, Type::f16));
}

double radians(double turns) { return 2 * std::numbers::pi * std::remainder(turns, 1.0); }

void add_transcendentals(Table& t) {
  for (const std::string_view stem : {"rcp", "rcp_iflag"}) {
    add_transcendental(t, stem, [](double a) { return 1 / a; });
  }
  add_transcendental(t, "sqrt", [](double a) { return std::sqrt(a); });
  add_transcendental(t, "rsq", [](double a) { return 1 / std::sqrt(a); });
  add_transcendental(t, "exp", [](double a) { return std::exp2(a); });
  add_transcendental(t, "log", [](double a) { return std::log2(a); });
  add_transcendental(t, "sin", [](double a) { return std::sin(radians(a)); });
  add_transcendental(t, "cos", [](double a) { return std::cos(radians(a)); });
  add_transcendental(t, "tanh", [](double a) { return std::tanh(a); });
}

template <class Real>
void add_division(Table& t, std::string_view type) {
  using Steps = Division<Real>;
  t.add_vector(concat({"v_div_scale_", type}),
               lane_by_lane([](Real a, Real d, Real n) { return Steps::scale(a, d, n); }));
  t.add_vector(concat({"v_div_fmas_", type}), lane_by_lane([](Real a, Real b, Real c, bool vcc) {
                 return Steps::fmas(a, b, c, vcc);
               }));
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
  add_extrema(table);
  add_parts(table);
  add_transcendentals(table);
  add_division<float>(table, "f32");
  add_division<double>(table, "f64");
}

}  // namespace andesite::detail::sim
