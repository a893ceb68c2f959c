// Vector conversions between number formats.
#include "semantics/numbers.hpp"
#include "semantics/table.hpp"

namespace andesite::detail::sim {
namespace {

constexpr u32 pack(u32 low, u32 high) { return (low & 0xffff) | high << 16; }

float to_whole(float value, Rounding rounding) {
  if (rounding == Rounding::nearest_even) return std::nearbyint(value);
  if (rounding == Rounding::toward_zero) return std::trunc(value);
  return rounding == Rounding::up ? std::ceil(value) : std::floor(value);
}

/// Spreads the numbers up to one over the range of `Integer`.
template <class Integer>
u32 normalized(float value) {
  const double scaled = std::clamp(double{value}, -1.0, 1.0) * std::numeric_limits<Integer>::max();
  return static_cast<u16>(saturate<Integer>(std::nearbyint(scaled)));
}

template <class Integer>
void add_normalizing(Table& t, std::string_view name) {
  const LaneOperation both = lane_by_lane(
      [](float a, float b) { return pack(normalized<Integer>(a), normalized<Integer>(b)); });
  for (const std::string_view stem : {"v_cvt_pknorm_", "v_cvt_pk_norm_"}) {
    t.add_vector(concat({stem, name, "_f32"}), both);
    t.add_vector(concat({stem, name, "_f16"}), both.typed(Type::b32, {Type::f16, Type::f16}));
  }
  t.add_vector(concat({"v_cvt_norm_", name, "_f16"}), lane_by_lane([](float a) {
                                                        return normalized<Integer>(a);
                                                      }).typed(Type::uint16, {Type::f16}));
}

void add_integer_conversions(Table& t) {
  const LaneOperation from_signed = lanewise([](i32 a) { return static_cast<float>(a); });
  t.add_vector("v_cvt_f32_i32", from_signed);
  t.add_vector("v_cvt_f16_i16", from_signed.typed(Type::f16, {Type::int16}));
  t.add_vector("v_cvt_f16_u16", from_signed.typed(Type::f16, {Type::uint16}));
  t.add_vector("v_cvt_f32_u32", lanewise([](u32 a) { return static_cast<float>(a); }));
  t.add_vector("v_cvt_f64_i32", lane_by_lane([](i32 a) { return static_cast<double>(a); }));
  t.add_vector("v_cvt_f64_u32", lane_by_lane([](u32 a) { return static_cast<double>(a); }));
  t.add_vector("v_cvt_f32_ubyte0",
               lane_by_lane([](u32 a) { return static_cast<float>(a & 0xff); }));
  t.add_vector("v_cvt_f32_ubyte1",
               lane_by_lane([](u32 a) { return static_cast<float>(a >> 8 & 0xff); }));
  t.add_vector("v_cvt_f32_ubyte2",
               lane_by_lane([](u32 a) { return static_cast<float>(a >> 16 & 0xff); }));
  t.add_vector("v_cvt_f32_ubyte3", lane_by_lane([](u32 a) { return static_cast<float>(a >> 24); }));

  t.add_vector("v_cvt_i32_f32", lane_by_lane([](float a) { return saturate<i32>(a); }));
  t.add_vector("v_cvt_u32_f32", lane_by_lane([](float a) { return saturate<u32>(a); }));
  t.add_vector("v_cvt_i32_f64", lane_by_lane([](double a) { return saturate<i32>(a); }));
  t.add_vector("v_cvt_u32_f64", lane_by_lane([](double a) { return saturate<u32>(a); }));
  t.add_vector("v_cvt_i16_f16", lane_by_lane([](float a) {
                                  return i32{saturate<i16>(a)};
                                }).typed(Type::int16, {Type::f16}));
  t.add_vector("v_cvt_u16_f16", lane_by_lane([](float a) {
                                  return u32{saturate<u16>(a)};
                                }).typed(Type::uint16, {Type::f16}));
  t.add_vector("v_cvt_flr_i32_f32 v_cvt_floor_i32_f32",
               lane_by_lane([](float a) { return saturate<i32>(std::floor(a)); }));
  t.add_vector("v_cvt_rpi_i32_f32 v_cvt_nearest_i32_f32",
               lane_by_lane([](float a) { return saturate<i32>(std::floor(a + 0.5)); }));

  const LaneOperation same = lane_by_lane([](u32 a) { return a; });
  t.add_vector("v_cvt_i32_i16", same.typed(Type::b32, {Type::int16}));
  t.add_vector("v_cvt_u32_u16", same.typed(Type::b32, {Type::uint16}));
  t.add_vector("v_cvt_pk_u16_u32",
               lane_by_lane([](u32 a, u32 b) { return pack(saturate<u16>(a), saturate<u16>(b)); }));
  t.add_vector("v_cvt_pk_i16_i32", lane_by_lane([](i32 a, i32 b) {
                 return pack(static_cast<u16>(saturate<i16>(a)),
                             static_cast<u16>(saturate<i16>(b)));
               }));
  t.add_vector("v_cvt_pk_u16_f32", lane_by_lane([](float a, float b) {
                 return pack(saturate<u16>(a), saturate<u16>(b));
               }));
  t.add_vector("v_cvt_pk_i16_f32", lane_by_lane([](float a, float b) {
                 return pack(static_cast<u16>(saturate<i16>(a)),
                             static_cast<u16>(saturate<i16>(b)));
               }));
  t.add_vector("v_cvt_pk_u8_f32 v_cvt_pkaccum_u8_f32",
               lane_by_lane([](float a, u32 byte, u32 others, FloatMode mode) {
                 const u32 at = 8 * (byte & 3);
                 const u32 value = saturate<u8>(to_whole(a, mode.rounding(Type::f32)));
                 return (others & ~(0xffU << at)) | value << at;
               }));
  t.add_vector("v_cvt_off_f32_i4",
               lane_by_lane([](u32 a) { return static_cast<float>(sign_extend(a, 4)) / 16; }));
  t.add_vector("v_sat_pk_u8_i16", lane_by_lane([](u32 a) {
                                    return saturate<u8>(sign_extend(a, 16)) |
                                           saturate<u8>(sign_extend(a >> 16, 16)) << 8;
                                  }).typed(Type::uint16, {}));
}

/// As `to_f16` in a mode that rounds to nearest even, in a form that vectorizes.
u32 to_nearest_f16(float value, FloatMode mode) {
  const u32 code = to_f16(value);
  const bool overflows = (code & 0x7fff) == 0x7c00 && std::isfinite(value);
  const u32 kept = mode.flushes_output(Type::f16) && (code & 0x7c00) == 0 ? 0x8000 : 0xffff;
  return (code & kept) - static_cast<u32>(overflows && mode.has(FloatMode::fp16_overflow));
}

void add_float_conversions(Table& t) {
  const LaneOperation same = lanewise([](float a) { return quieted(a); });
  t.add_vector("v_cvt_f16_f32", same.typed(Type::f16, {}));
  t.add_vector("v_cvt_f32_f16", same.typed(Type::f32, {Type::f16}));
  t.add_vector("v_cvt_f32_bf16", same.typed(Type::f32, {Type::bf16}));
  t.add_vector("v_cvt_f64_f32", lanewise([](float a) { return double{a}; }));
  t.add_vector("v_cvt_f32_f64", lanewise([](double a) { return static_cast<float>(a); }));
  t.add_vector("v_cvt_pk_f16_f32", lanewise([](float a, float b, FloatMode mode) {
                 return pack(to_nearest_f16(a, mode), to_nearest_f16(b, mode));
               }));
  t.add_vector("v_pack_b32_f16", lanewise([](float a, float b) {
                                   return pack(to_f16(a), to_f16(b));
                                 }).typed(Type::b32, {Type::f16, Type::f16}));
  t.add_vector("v_cvt_pk_bf16_f32",
               lanewise([](float a, float b) { return pack(to_bf16(a), to_bf16(b)); }));
  t.add_vector("v_cvt_pkrtz_f16_f32 v_cvt_pk_rtz_f16_f32",
               lane_by_lane([](float a, float b, FloatMode mode) {
                 return pack(to_f16_toward_zero(a, mode), to_f16_toward_zero(b, mode));
               }));
}

template <const FloatFormat& Format>
void add_fp8_conversions(Table& t, std::string_view name, std::string_view variant = "") {
  t.add_vector(concat({"v_cvt_f32_", name, variant}), lane_by_lane([](u32 a) {
                                                        return decode(a, Format);
                                                      }).typed(Type::f32, {Type::uint8}));
  t.add_vector(concat({"v_cvt_pk_f32_", name, variant}),
               lane_by_lane([](u32 a) {
                 return join(bits_of(decode(a, Format)), bits_of(decode(a >> 8, Format)));
               }).typed(Type::uint64, {Type::uint16}));
  t.add_vector(concat({"v_cvt_pk_", name, "_f32", variant}),
               lane_by_lane([](float a, float b, FloatMode mode) {
                 const Narrowing narrowing{.saturates = mode.has(FloatMode::fp16_overflow)};
                 return encode(a, Format, narrowing) | encode(b, Format, narrowing) << 8;
               })
                   .typed(Type::uint16, {})
                   .keeping_half());
}

}  // namespace

void add_vector_convert(Table& table) {
  add_integer_conversions(table);
  add_normalizing<i16>(table, "i16");
  add_normalizing<u16>(table, "u16");
  add_float_conversions(table);
  add_fp8_conversions<e4m3>(table, "fp8");
  add_fp8_conversions<e5m2>(table, "bf8");
  add_fp8_conversions<e4m3_fnuz>(table, "fp8", ":fnuz");
  add_fp8_conversions<e5m2_fnuz>(table, "bf8", ":fnuz");
  add_fp8_conversions<e5m3>(table, "fp8", ":e5m3");
}

}  // namespace andesite::detail::sim
