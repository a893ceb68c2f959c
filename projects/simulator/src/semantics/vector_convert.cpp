// Vector conversions between number formats.
#include "semantics/numbers.hpp"
#include "semantics/table.hpp"

namespace andesite::detail::sim {
namespace {

constexpr u32 pack(u32 low, u32 high) { return (low & 0xffff) | high << 16; }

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
  t.add_vector("v_sat_pk_u8_i16", lane_by_lane([](u32 a) {
                                    return saturate<u8>(sign_extend(a, 16)) |
                                           saturate<u8>(sign_extend(a >> 16, 16)) << 8;
                                  }).typed(Type::uint16, {}));
}

void add_float_conversions(Table& t) {
  const LaneOperation same = lanewise([](float a) { return a; });
  t.add_vector("v_cvt_f16_f32", same.typed(Type::f16, {}));
  t.add_vector("v_cvt_f32_f16", same.typed(Type::f32, {Type::f16}));
  t.add_vector("v_cvt_f32_bf16", same.typed(Type::f32, {Type::bf16}));
  t.add_vector("v_cvt_f64_f32", lanewise([](float a) { return double{a}; }));
  t.add_vector("v_cvt_f32_f64", lanewise([](double a) { return static_cast<float>(a); }));
  const LaneOperation to_halves =
      lanewise([](float a, float b) { return pack(to_f16(a), to_f16(b)); });
  t.add_vector("v_cvt_pk_f16_f32", to_halves);
  t.add_vector("v_pack_b32_f16", to_halves.typed(Type::b32, {Type::f16, Type::f16}));
  t.add_vector("v_cvt_pk_bf16_f32",
               lanewise([](float a, float b) { return pack(to_bf16(a), to_bf16(b)); }));
  t.add_vector("v_cvt_pkrtz_f16_f32 v_cvt_pk_rtz_f16_f32", lane_by_lane([](float a, float b) {
                 return pack(to_f16_toward_zero(a), to_f16_toward_zero(b));
               }));
}

template <const Fp8Format& Format>
void add_fp8_conversions(Table& t, std::string_view name) {
  const std::string_view variant = Format.fnuz ? ":fnuz" : "";
  t.add_vector(concat({"v_cvt_f32_", name, variant}), lane_by_lane([](u32 a) {
                                                        return from_fp8(a, Format);
                                                      }).typed(Type::f32, {Type::uint8}));
  t.add_vector(concat({"v_cvt_pk_f32_", name, variant}),
               lane_by_lane([](u32 a) {
                 return join(bits_of(from_fp8(a, Format)), bits_of(from_fp8(a >> 8, Format)));
               }).typed(Type::uint64, {Type::uint16}));
  t.add_vector(
      concat({"v_cvt_pk_", name, "_f32", variant}),
      lane_by_lane([](float a, float b) { return to_fp8(a, Format) | to_fp8(b, Format) << 8; })
          .typed(Type::uint16, {})
          .keeping_half());
}

}  // namespace

void add_vector_convert(Table& table) {
  add_integer_conversions(table);
  add_float_conversions(table);
  add_fp8_conversions<e4m3>(table, "fp8");
  add_fp8_conversions<e5m2>(table, "bf8");
  add_fp8_conversions<e4m3_fnuz>(table, "fp8");
  add_fp8_conversions<e5m2_fnuz>(table, "bf8");
}

}  // namespace andesite::detail::sim
