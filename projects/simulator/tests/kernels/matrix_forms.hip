// One kernel for each form of product beyond the plain ones of matrix.hip. It takes the raw
// registers of A, B and C, and of two more operands: selectors, or the scales of A and B.
#include "device.hpp"

// X(mnemonic, modifiers, registers of A, of B, of C and of D, and of each further operand)
// clang-format off
#define OLD_BLOCKS(X, shape, sums)                                                               \
  X("v_mfma_f32_" shape "x1f32", "", 1, 1, sums, sums, 0)                                        \
  X("v_mfma_f32_" shape "x4f16", "cbsz:1 abid:1", 2, 2, sums, sums, 0)                           \
  X("v_mfma_f32_" shape "x2bf16", "blgp:3", 1, 1, sums, sums, 0)                                 \
  X("v_mfma_i32_" shape "x4i8", "blgp:2", 1, 1, sums, sums, 0)
#define CDNA1_FORMS(X)                                                                           \
  OLD_BLOCKS(X, "32x32", 32) OLD_BLOCKS(X, "16x16", 16) OLD_BLOCKS(X, "4x4", 4)                  \
  X("v_mfma_f32_32x32x8f16", "blgp:1", 2, 2, 16, 16, 0)
#define NEW_BLOCKS(X, shape, blocks, sums)                                                       \
  X("v_mfma_f32_" shape "x1_" blocks "b_f32", "blgp:6", 1, 1, sums, sums, 0)                     \
  X("v_mfma_f32_" shape "x4_" blocks "b_f16", "cbsz:1 abid:1", 2, 2, sums, sums, 0)              \
  X("v_mfma_f32_" shape "x4_" blocks "b_bf16", "blgp:3", 2, 2, sums, sums, 0)                    \
  X("v_mfma_i32_" shape "x4_" blocks "b_i8", "", 1, 1, sums, sums, 0)
#define SMFMAC(X, sums, shape, input, modifiers, a)                                              \
  X("v_smfmac_" sums "_" shape "_" input, modifiers, a, 2 * (a), 0, (shape)[0] == '1' ? 4 : 16, 1)
#define CDNA3_FORMS(X)                                                                           \
  NEW_BLOCKS(X, "32x32", "2", 32) NEW_BLOCKS(X, "16x16", "4", 16) NEW_BLOCKS(X, "4x4", "16", 4)  \
  X("v_mfma_f32_4x4x1_16b_f32", "cbsz:3 abid:5", 1, 1, 4, 4, 0)                                  \
  X("v_mfma_f64_4x4x4_4b_f64", "", 2, 2, 2, 2, 0)                                                \
  X("v_mfma_f64_4x4x4_4b_f64", "neg:[1,0,1]", 2, 2, 2, 2, 0)                                     \
  SMFMAC(X, "f32", "16x16x32", "f16", "abid:2", 2) SMFMAC(X, "f32", "32x32x16", "bf16", "", 2)   \
  SMFMAC(X, "i32", "16x16x64", "i8", "abid:1", 2)                                                \
  SMFMAC(X, "f32", "32x32x32", "fp8_bf8", "cbsz:1 abid:1", 2)
#define RDNA_FORMS(X, wide, narrow, sums)                                                        \
  X("v_wmma_f32_16x16x16_f16", "", wide, wide, sums, sums, 0)                                    \
  X("v_wmma_f32_16x16x16_bf16", "neg_lo:[1,0,1] neg_hi:[0,1,1]", wide, wide, sums, sums, 0)      \
  X("v_wmma_i32_16x16x16_iu8", "neg_lo:[1,0,0]", narrow, narrow, sums, sums, 0)                  \
  X("v_wmma_i32_16x16x16_iu8", "neg_lo:[1,1,0] clamp", narrow, narrow, sums, sums, 0)

// A wave of 64 needs half the registers of a wave of 32, but never less than one.
#ifdef OTHER_WAVE_SIZE
#define HALVED(registers) (((registers) + 1) / 2)
#else
#define HALVED(registers) (registers)
#endif

#if defined(__gfx908__)
#define FORMS(X) CDNA1_FORMS(X)
#elif defined(__gfx90a__)
#define FORMS(X) CDNA1_FORMS(X) X("v_mfma_f64_4x4x4f64", "", 2, 2, 2, 2, 0)                      \
  X("v_mfma_f32_16x16x4bf16_1k", "", 2, 2, 16, 16, 0)
#elif defined(__gfx942__)
#define FORMS(X) CDNA3_FORMS(X)
#elif defined(__gfx950__)
#define FORMS(X) CDNA3_FORMS(X)                                                                  \
  SMFMAC(X, "f32", "16x16x64", "f16", "abid:1", 4) SMFMAC(X, "f32", "32x32x32", "bf16", "", 4)   \
  SMFMAC(X, "i32", "32x32x64", "i8", "", 4) SMFMAC(X, "f32", "16x16x128", "bf8_fp8", "", 4)      \
  X("v_mfma_f32_16x16x128_f8f6f4", "cbsz:2 blgp:1", 6, 8, 4, 4, 0)                               \
  X("v_mfma_f32_32x32x64_f8f6f4", "cbsz:4 blgp:3", 4, 6, 16, 16, 0)                              \
  X("v_mfma_scale_f32_16x16x128_f8f6f4", "op_sel:[1,0,0] op_sel_hi:[0,1,0] blgp:4", 8, 4, 4, 4, 1) \
  X("v_mfma_scale_f32_32x32x64_f8f6f4", "op_sel:[0,1,0] op_sel_hi:[0,1,0] cbsz:2", 6, 8, 16, 16, 1)
#elif defined(__GFX11__)
#define FORMS(X) RDNA_FORMS(X, 8, 4, HALVED(8))                                                  \
  X("v_wmma_f16_16x16x16_f16", "op_sel:[0,0,1]", 8, 8, HALVED(8), HALVED(8), 0)                  \
  X("v_wmma_bf16_16x16x16_bf16", "", 8, 8, HALVED(8), HALVED(8), 0)                              \
  X("v_wmma_i32_16x16x16_iu4", "neg_lo:[0,1,0]", 2, 2, HALVED(8), HALVED(8), 0)
#elif defined(__gfx1250__)
#define FORMS(X)                                                                                 \
  X("v_wmma_f16_16x16x32_f16", "neg_lo:[0,0,1]", 8, 8, 4, 4, 0)                                  \
  X("v_wmma_bf16_16x16x32_bf16", "", 8, 8, 4, 4, 0)                                              \
  X("v_wmma_bf16f32_16x16x32_bf16", "", 8, 8, 8, 4, 0)                                           \
  X("v_wmma_f16_16x16x64_fp8_bf8", "", 8, 8, 4, 4, 0)                                            \
  X("v_wmma_f32_16x16x128_f8f6f4", "matrix_a_fmt:MATRIX_FMT_BF8 matrix_b_fmt:MATRIX_FMT_BF6",    \
    16, 12, 8, 8, 0)                                                                             \
  X("v_wmma_scale_f32_16x16x128_f8f6f4",                                                         \
    "matrix_a_fmt:MATRIX_FMT_FP6 matrix_b_scale:MATRIX_SCALE_ROW1", 12, 16, 8, 8, 1)             \
  X("v_wmma_scale16_f32_16x16x128_f8f6f4",                                                       \
    "matrix_b_fmt:MATRIX_FMT_FP4 matrix_b_scale_fmt:MATRIX_SCALE_FMT_E4M3", 16, 8, 8, 8, 2)      \
  X("v_wmma_f32_32x16x128_f4", "", 16, 8, 16, 16, 0)                                             \
  X("v_wmma_scale_f32_32x16x128_f4", "", 16, 8, 16, 16, 1)                                       \
  X("v_wmma_scale16_f32_32x16x128_f4",                                                           \
    "matrix_a_scale_fmt:MATRIX_SCALE_FMT_E5M3 matrix_b_scale_fmt:MATRIX_SCALE_FMT_E5M3",         \
    16, 8, 16, 16, 2)                                                                            \
  X("v_swmmac_f32_16x16x64_f16", "", 8, 16, 0, 8, 1)                                             \
  X("v_swmmac_bf16_16x16x64_bf16", "", 8, 16, 0, 4, 1)                                           \
  X("v_swmmac_f16_16x16x128_bf8_fp8", "", 8, 16, 0, 4, 2)                                        \
  X("v_swmmac_i32_16x16x128_iu8", "neg_lo:[0,1,0]", 8, 16, 0, 8, 2)
#elif defined(__GFX12__)
#define FORMS(X) RDNA_FORMS(X, HALVED(4), HALVED(2), HALVED(8))                                  \
  X("v_wmma_f16_16x16x16_f16", "", HALVED(4), HALVED(4), HALVED(4), HALVED(4), 0)                \
  X("v_wmma_bf16_16x16x16_bf16", "", HALVED(4), HALVED(4), HALVED(4), HALVED(4), 0)              \
  X("v_wmma_f32_16x16x16_bf8_fp8", "", HALVED(2), HALVED(2), HALVED(8), HALVED(8), 0)            \
  X("v_wmma_i32_16x16x16_iu4", "neg_lo:[0,1,0]", 1, 1, HALVED(8), HALVED(8), 0)                  \
  X("v_wmma_i32_16x16x32_iu4", "neg_lo:[1,0,0]", HALVED(2), HALVED(2), HALVED(8), HALVED(8), 0)  \
  X("v_swmmac_f32_16x16x32_f16", "index_key:1", HALVED(4), HALVED(8), 0, HALVED(8), 1)           \
  X("v_swmmac_bf16_16x16x32_bf16", "", HALVED(4), HALVED(8), 0, HALVED(4), 1)                    \
  X("v_swmmac_f32_16x16x32_fp8_bf8", "index_key:1", HALVED(2), HALVED(4), 0, HALVED(8), 1)       \
  X("v_swmmac_i32_16x16x32_iu8", "neg_lo:[1,1,0]", HALVED(2), HALVED(4), 0, HALVED(8), 1)        \
  X("v_swmmac_i32_16x16x32_iu4", "index_key:1", 1, HALVED(2), 0, HALVED(8), 1)                   \
  X("v_swmmac_i32_16x16x64_iu4", "neg_lo:[1,0,0]", HALVED(2), HALVED(4), 0, HALVED(8), 1)
#endif
// clang-format on

#ifdef __GFX9__
#define SUM_FILE "a"
#else
#define SUM_FILE "v"
#endif

// Text tells which operands there are. The others are bound all the same, to one register.
#define FORM(mnemonic, modifiers, in_a, in_b, in_c, in_d, in_more)                              \
  if (form == number++) {                                                                       \
    constexpr int more = (in_more) == 0 ? 1 : (in_more);                                        \
    auto d = registers_at<in_d>(sums);                                                          \
    const auto c = registers_at < (in_c) == (in_d) || (in_c) == 0 ? 1 : (in_c) > (sums);        \
    const auto a = registers_at<in_a>(operands);                                                \
    const auto b = registers_at<in_b>(operands + 1024);                                         \
    const auto x = registers_at<more>(operands + 2048);                                         \
    const auto y = registers_at<more>(operands + 3072);                                         \
    asm volatile(".if %6 == 0\n" mnemonic " %0, %1, %2, %4 " modifiers                          \
                 "\n"                                                                           \
                 ".elseif %8 != 0\n" mnemonic " %0, %1, %2, %0, %4, %5 " modifiers              \
                 "\n"                                                                           \
                 ".elseif %6 != %7\n" mnemonic " %0, %1, %2, %3 " modifiers                     \
                 "\n"                                                                           \
                 ".else\n" mnemonic " %0, %1, %2, %0 " modifiers "\n.endif"                     \
                 : "+&" SUM_FILE(d)                                                             \
                 : "v"(a), "v"(b), "v"(c), "v"(x), "v"(y), "n"(in_c), "n"(in_d), "n"(in_more)); \
    for (int i = 0; i < (in_d); ++i) out[(64 * i) + thread()] = d[i];                           \
  }

#ifdef FORMS
KERNEL matrix_form(u32 form, const u32* operands, const u32* sums, u32* out) {
  u32 number = 0;
  FORMS(FORM)
}

#ifdef __gfx1250__
/// All of A and B are ones. A has the scale 8 from a scalar register, and B a constant for 1.
KERNEL uniformly_scaled(float* out, u32 eight, u32 ones) {
  Words<8> d = 0;
  asm("v_wmma_scale_f32_16x16x128_f8f6f4 %0, %1, %1, %0, %2, 0"
      : "+v"(d)
      : "v"(Words<16>(ones)), "s"(eight));
  out[thread()] = __builtin_bit_cast(float, u32{d[3]});
}
#endif

#define FORM_TEXT(mnemonic, modifiers, ...) mnemonic " " modifiers "\n"
KERNEL matrix_forms(char* out) {
  static constexpr char texts[2048] = "" FORMS(FORM_TEXT);
  out[(1024 * group()) + thread()] = texts[(1024 * group()) + thread()];
}
#endif
