// Instructions and modes that portable C++ does not reach, against answers that were worked out
// from the pseudo-code and the examples of AMD's manuals.
#include <gtest/gtest.h>

#include "machine.hpp"

namespace andesite::detail::sim {
namespace {

using Words = std::initializer_list<u32>;

/// The inputs go to the registers from v8 and from s8 on. The results are those from v0 on, or
/// from s0 on if the text names it.
void expect(const char* processor, std::string_view text, Words inputs, Words results) {
  Machine machine(processor, text);
  Wave& wave = machine.wave;
  for (unsigned i = 8; const u32 input : inputs) wave.vgpr[i].fill(input), wave.sgpr[i++] = input;
  machine.run();
  const bool is_scalar = text.find(" s0") != text.npos || text.find(" s[0") != text.npos;
  for (unsigned i = 0; const u32 wanted : results) {
    const u32 got = is_scalar ? wave.sgpr[i] : wave.vgpr[i][wave.lanes - 1];
    if (got != wanted) {
      ADD_FAILURE() << processor << ": " << text << ": word " << i << " is " << std::hex << got
                    << ", not " << wanted;
    }
    ++i;
  }
}

/// The text after some bits of MODE have been set.
std::string with_mode(unsigned first, unsigned count, unsigned value, const std::string& text) {
  return "s_setreg_imm32_b32 hwreg(1, " + std::to_string(first) + ", " + std::to_string(count) +
         "), " + std::to_string(value) + "\n" + text;
}

constexpr u32 one = 0x3f80'0000;
constexpr u32 two = 0x4000'0000;
constexpr u32 half = 0x3f00'0000;
constexpr u32 negative = 0x8000'0000;
constexpr u32 infinity = 0x7f80'0000;
constexpr u32 quiet_nan = 0x7fc0'0000;
constexpr u32 signalling_nan = 0x7f80'0001;
constexpr u32 least_normal = 0x0080'0000;

TEST(Answers, OfBytes) {
  const Words bytes = {0x10ff'0005, 0x2000'0103, 0x0001'0100};
  expect("gfx900", "v_sad_u8 v0, v8, v9, 1", bytes, {1 + 0x10 + 0xff + 1 + 2});
  expect("gfx900", "v_sad_hi_u8 v0, v8, v9, 1", bytes, {0x0112'0001});
  expect("gfx900", "v_msad_u8 v0, v8, v9, 1", bytes, {1 + 0x10 + 1 + 2});
  expect("gfx900", "v_lerp_u8 v0, v8, v9, v10", bytes, {0x1880'0104});
  const Words windows = {0x0403'0201, 0x0807'0605, 0x0101'0001, 0, 10, 20, 30, 40};
  expect("gfx1100", "v_qsad_pk_u16_u8 v[0:1], v[8:9], v10, 0", windows, {0x000b'0007, 0x0013'000f});
  expect("gfx1100", "v_mqsad_pk_u16_u8 v[0:1], v[8:9], v10, v[12:13]", windows,
         {0x0008'000f, 0x000e'001f});
  expect("gfx1100", "v_mqsad_u32_u8 v[0:3], v[8:9], v10, v[12:15]", windows, {15, 28, 41, 54});
  expect("gfx1250", "v_sat_pk4_i4_i8 v0.l, v8", {0x80fd'0903}, {0x7ff7'8d73});
  expect("gfx1250", "v_sat_pk4_u4_u8 v0.h, v8", {0x80fd'0903}, {0xff93'7ff7});
  expect("gfx1250", "v_perm_pk16_b4_u4 v[0:1], v8, v9, v[10:11]",
         {0x0123'4567, 0x89ab'cdef, 0x0000'f810, 0x2222'2222}, {0xffff'07ef, 0xdddd'dddd});
  expect("gfx1250", "v_perm_pk16_b6_u4 v[0:2], v8, v[10:11], v[12:13]",
         {0xa800'0003, 0, 0, 0x5000'0000, 0x0000'00af, 0}, {0x2a | 0x35 << 6, 0, 0});
  expect("gfx1250", "v_perm_pk16_b8_u4 v[0:3], v[8:9], v[10:11], v[12:13]",
         {0x1b1a'1918, 0x1f1e'1d1c, 0x1312'1110, 0x1716'1514, 0x0000'f81e, 0x7000'0000},
         {0x1f18'111e, 0x1010'1010, 0x1010'1010, 0x1710'1010});
  expect("gfx1100", "v_alignbit_b32 v0, v8, v9, v10.h", {0xab, 0x1234'5678, 0x0008'0004},
         {0xab12'3456});
  expect("gfx950", "v_ashr_pk_u8_i32 v0, v8, v9, 4\nv_ashr_pk_i8_i32 v1, v8, v9, 4",
         {0xa00, ~0x20U}, {0x7ff7'00a0, 0x7ff7'fd7f});
  expect("gfx1250", "v_pk_add_min_i16 v0, v8, v8, v9", {0x8000'7000, 0x0005'7ffe}, {0x8000'7ffe});
  expect("gfx950", "v_prng_b32 v0, v8\nv_prng_b32 v1, v0", {0x4000'0001}, {0x8000'0002, 4 ^ 197});
}

TEST(Answers, OfDotProducts) {
  const Words factors = {0x0000'02ff, 0x0000'fe03, 0x7fff'ff00};
  expect("gfx1100", "v_dot4_i32_iu8 v0, v8, v9, 1 neg_lo:[1,0,0]", factors, {1 - 3 + (2 * 254)});
  expect("gfx1100", "v_dot4_i32_iu8 v0, v8, v9, 9 neg_lo:[1,1,0]", factors, {9 - 3 - 4});
  expect("gfx1100", "v_dot4_i32_iu8 v0, v8, v9, v10 clamp", factors, {0x7fff'ffff});
  expect("gfx1100", "v_dot8_i32_iu4 v0, v8, v9, 0 neg_lo:[0,1,0]", factors, {(15 * 3) - (2 * 2)});
  expect("gfx906", "v_dot8_u32_u4 v0, v8, v9, 0", factors, {(15 * 3) + (2 * 14)});
  expect("gfx906", "v_dot2_i32_i16 v0, v8, v9, 20 op_sel:[1,0,0] op_sel_hi:[0,1,1]",
         {0xffff'0002, 0x0005'0003}, {20 - 3 + (2 * 5)});
  // 1 x 2 + 1.5 x -4, and then 1 more or less.
  const Words fp8 = {0x3c38, 0xc440, one};
  expect("gfx1201", "v_dot4_f32_fp8_bf8 v0, v8, v9, v10", fp8, {0xc040'0000});
  expect("gfx1201", "v_dot4_f32_bf8_fp8 v0, v9, v8, v10 neg_lo:[0,0,1]", fp8, {0xc0a0'0000});
}

TEST(Answers, OfScalarMasks) {
  expect("gfx900", "s_wqm_b32 s0, s8", {0x8001'0260}, {0xf00f'0ff0});
  expect("gfx900", "s_quadmask_b64 s[0:1], s[8:9]", {0x8001'0260, 0x1000'0000}, {0x8096, 0});
  expect("gfx1201", "s_bitreplicate_b64_b32 s[0:1], s8", {0x8001'0005}, {0x33, 0xc000'0003});
  expect("gfx1100", "v_cmp_t_u64 s0, v[8:9], v[8:9]\nv_cmp_f_f16 s1, v8.l, v8.l", {}, {~0U, 0});
}

TEST(Answers, OfConversionsToIntegers) {
  expect("gfx900", "v_cvt_pk_u8_f32 v0, v8, 1, v9", {0x4060'0000, 0x1111'1111}, {0x1111'0411});
  expect("gfx900", "v_cvt_pk_u8_f32 v0, v8, 3, 0", {infinity}, {0xff00'0000});
  expect("gfx900", "v_cvt_pknorm_i16_f32 v0, -2.0, 0.5", {}, {0x4000'8001});
  expect("gfx1100", "v_cvt_pk_norm_u16_f16 v0, -1.0, 1.0", {}, {0xffff'0000});
  expect("gfx1100", "v_cvt_pk_i16_f32 v0, v8, v9", {0xc030'0000, infinity}, {0x7fff'fffe});
  expect("gfx900", "v_cvt_off_f32_i4 v0, 8", {}, {negative | half});
}

TEST(Answers, OfFloatHelpers) {
  // As LLVM folds llvm.amdgcn.trig.preop of 1, of 1e22, and of 1e300.
  expect("gfx900", "v_trig_preop_f64 v[0:1], 1.0, 0", {}, {0x6dc9'c882, 0x3fe4'5f30});
  expect("gfx900", "v_trig_preop_f64 v[0:1], v[8:9], 1", {0x064d'd592, 0x4480'f0cf},
         {0xfa9a'6ee0, 0x3b43'abe8});
  expect("gfx900", "v_trig_preop_f64 v[0:1], v[8:9], 2", {0x8800'759c, 0x7e37'e43c},
         {0x525d'4d7f, 0x066e'f14a});
  expect("gfx900", "v_cos_f32 v0, v8\nv_sin_f32 v1, v8\nv_sin_f32 v2, v9",
         {0x3e80'0000, 0xff7f'ffff}, {0, one, 0});
  expect("gfx1100", "v_fma_dx9_zero_f32 v0, 0, v8, 2.0", {infinity}, {two});
  expect("gfx900", "v_mad_legacy_f32 v0, v8, 1, 2.0", {infinity}, {two});
  // (1 + 2^-10)^2 - (1 + 2^-9) is 2^-20, which rounding the product loses.
  expect("gfx900", "v_fma_legacy_f16 v0, v8, v8, v9\nv_mad_legacy_f16 v1, v8, v8, v9",
         {0x3c01, 0xbc02}, {0x10, 0});
  expect("gfx1030", "v_mov_b32 v0, v10\nv_pk_fmac_f16 v0, v8, v9",
         {0x4000'4200, 0x4400'4000, 0xbc00'3c00}, {0x4700'4700});
  // 1.0625^2 lies between two values of bf16, and the least addend decides.
  expect("gfx1250", "v_pk_fma_bf16 v0, v8, v8, v9", {0x3f88'3f88, 0x8080'0080}, {0x3f90'3f91});
}

TEST(Answers, OfMinimaWithSignallingNans) {
  const Words nan = {signalling_nan};
  expect("gfx1100", "v_min_f32 v0, v8, 1.0", nan, {quiet_nan | 1});
  expect("gfx1100", "v_min_f32 v0, v8, 1.0", {quiet_nan}, {one});
  expect("gfx1100", with_mode(9, 1, 0, "v_min_f32 v0, v8, 1.0"), nan, {one});
  expect("gfx1201", "v_min_num_f32 v0, v8, 1.0\nv_max_num_f32 v1, v8, v8", nan,
         {one, quiet_nan | 1});
  expect("gfx1151", "s_max_f32 s0, s8, 1.0", nan, {quiet_nan | 1});
}

TEST(Answers, OfOutputModifiers) {
  const std::string doubled = "v_add_f32 v0, v8, v8 mul:2";
  expect("gfx942", doubled, {half}, {one});
  expect("gfx942", with_mode(4, 6, 0x1c, doubled), {half}, {two});
  expect("gfx1201", doubled, {half}, {two});
  expect("gfx1201", doubled, {negative | 1}, {0});
  const std::string clamped = "v_mul_f32 v0, v8, 1.0 clamp";
  expect("gfx942", clamped, {quiet_nan}, {0});
  expect("gfx942", with_mode(8, 1, 0, clamped), {quiet_nan}, {quiet_nan});
  expect("gfx1201", clamped, {quiet_nan}, {0});
}

TEST(Answers, OfModesThatFlush) {
  const std::string both = "v_mul_f32 v0, v8, 2.0\nv_mul_f32 v1, v9, -0.5";
  const Words edge = {least_normal / 2, least_normal};
  expect("gfx942", with_mode(4, 2, 0, both), edge, {0, negative});
  expect("gfx942", with_mode(4, 2, 1, both), edge, {least_normal, negative});
  expect("gfx942", with_mode(4, 2, 2, both), edge, {0, negative | least_normal / 2});
  expect("gfx942", with_mode(6, 2, 0, both), edge, {least_normal, negative | least_normal / 2});
  expect("gfx1201", "s_denorm_mode 12\nv_dual_mul_f32 v0, 2.0, v8 :: v_dual_mov_b32 v1, v9", {1, 1},
         {0, 1});
  expect("gfx1201", "s_denorm_mode 12\nv_cmp_eq_f32 s0, 0, v8\nv_cmp_class_f32 s1, v8, 0x80", {1},
         {~0U, ~0U});
  expect("gfx1201", "s_denorm_mode 12\ns_mov_b32 vcc_lo, 0\nv_div_fmas_f32 v0, v8, 2.0, 0", edge,
         {least_normal});
}

TEST(Answers, OfResultsThatSaturate) {
  const auto saturating = [](const char* text) { return with_mode(23, 1, 1, text); };
  expect("gfx950", saturating("v_pk_add_f16 v0, v8, v8"), {0x7c00'fbff}, {0x7c00'fbff});
  expect("gfx950", saturating("v_cvt_pk_f16_f32 v0, v8, v9"), {0x5000'0000, infinity},
         {0x7c00'7bff});
  expect("gfx950", saturating("v_cvt_pk_fp8_f32 v0, v8, -v8"), {0x5000'0000}, {0x7ff7'fe7e});
  expect("gfx942", saturating("v_cvt_pk_bf8_f32 v0, v8, -v8"), {0x5000'0000}, {0x7ff7'ff7f});
}

TEST(Answers, OfConversionsThatSelectTheirParts) {
  const Words fp8 = {0xc040'3830, two};  // 0.5, 1, 2 and -2
  expect("gfx950", "v_cvt_scalef32_f32_fp8 v0, v8, v9 op_sel:[1,0,0]", fp8, {two});
  expect("gfx950", "v_cvt_scalef32_f16_fp8 v0, v8, v9 op_sel:[0,1,1]", fp8, {0x4400'7ff7});
  expect("gfx950", "v_cvt_scalef32_pk_bf16_fp8 v0, v8, 0.5 op_sel:[1,0,0]", fp8, {0xbf80'3f80});
  expect("gfx950", "v_cvt_scalef32_pk_f32_fp4 v[0:1], v8, v9 op_sel:[1,0,0]", {0xa100, two},
         {one, negative | two});
  expect("gfx1250", "v_cvt_f16_fp8 v0.h, v8 byte_sel:3", fp8, {0xc000'7ff7});
  expect("gfx1250", "v_cvt_pk_f16_fp8 v0, v8.h", fp8, {0xc000'4000});
  expect("gfx1250", "v_cvt_f32_fp8 v0, v8 byte_sel:3 clamp", fp8, {0x4400'0000});
  const Words halves = {0xc400'3c00, two};  // 1 and -4
  expect("gfx950", "v_cvt_scalef32_pk_fp8_f16 v0, v8, v9 op_sel:[0,0,1]", halves, {0xc030'7ff7});
  expect("gfx950", "v_cvt_scalef32_pk_fp4_f16 v0, v8, v9 op_sel:[0,0,1,0]", halves, {0x7ff7'c1f7});
  expect("gfx950", "v_cvt_scalef32_pk_fp4_f32 v0, v9, -v9, 0.5 op_sel:[0,0,0,1]", halves,
         {0x7fe6'7ff7});
  expect("gfx1250", "v_cvt_pk_bf8_f16 v0.h, v8", halves, {0xc43c'7ff7});
  expect("gfx950",
         "v_cvt_scalef32_2xpk16_fp6_f32 v[0:5], v[8:23], v[24:39], 1.0\nv_and_b32 v0, 0xffffff, v0",
         {one, two}, {0x08 | 0x1f << 6 | 0x10 << 12 | 0x1f << 18});
}

TEST(Answers, OfStochasticRounding) {
  // Each is a quarter of the way from 1 to the next value, so 3/4 is the least seed that rounds up.
  for (const u32 up : {0U, 1U}) {
    const u32 seed = 0xbfff'ffff + up;
    expect("gfx950", "v_cvt_sr_fp8_f32 v0, v8, v9 op_sel:[0,0,1,0]", {0x3f84'0000, seed},
           {0x7ff7'38f7 + (up << 8)});
    expect("gfx942", "v_cvt_sr_fp8_f32 v0, v8, v9", {0x3f84'0000, seed}, {0x7ff7'7f40 + up});
    expect("gfx1201", "v_cvt_sr_bf8_f32 v0, v8, v9 byte_sel:3", {0x3f88'0000, seed},
           {0x3cf7'7ff7 + (up << 24)});
    expect("gfx950", "v_cvt_sr_bf16_f32 v0, v8, v9 op_sel:[0,0,1]", {0x3f80'4000, seed},
           {0x3f80'7ff7 + (up << 16)});
  }
  // The second element gets the next random number, which is twice the first.
  expect("gfx950", "v_cvt_scalef32_sr_pk_fp4_f16 v0, v8, v9, 1.0", {0x3c80'3c80, 0x7000'0000},
         {0x7ff7'7f32});
}

TEST(Answers, OfScalesThatLanesShare) {
  struct Choice {
    const char* text;
    std::array<unsigned, 2> exponents;  ///< In lanes 3 and 19.
  };
  // A byte of the scales is 100, and 10 more in the second half of the wave, plus its position.
  for (const Choice choice : {Choice{"fp4 v[0:7], v8, v10 scale_sel:0", {100, 101}},
                              Choice{"fp4 v[0:7], v8, v10 scale_sel:3", {112, 113}},
                              Choice{"fp4 v[0:7], v8, v10 scale_sel:6", {101, 103}},
                              Choice{"fp8 v[0:7], v[12:13], v10 scale_sel:2", {102, 102}},
                              Choice{"fp8 v[0:7], v[12:13], v10 scale_sel:5", {111, 111}}}) {
    Machine machine("gfx1250", std::string("v_cvt_scale_pk8_f32_") + choice.text);
    std::vector<Row>& v = machine.wave.vgpr;
    v[8].fill(0x2222'2222);
    v[13].fill(0x3838'3838);
    v[10][3] = 0x6766'6564;
    v[10][19] = 0x7170'6f6e;
    machine.run();
    EXPECT_EQ((std::array{v[7][3] >> 23, v[7][19] >> 23}), choice.exponents) << choice.text;
  }
}

TEST(Answers, OfConversionsFromAnotherLane) {
  Machine machine("gfx1201", "v_cvt_sr_fp8_f32 v0, v8, v9 row_shr:1 row_mask:1 bank_mask:15");
  std::vector<Row>& v = machine.wave.vgpr;
  v[8][4] = two;
  v[9].fill(0);
  machine.run();
  EXPECT_EQ((std::array{v[0][0], v[0][5], v[0][21]}), (std::array{poison, 0x7ff7'7f40U, poison}));
}

}  // namespace
}  // namespace andesite::detail::sim
