// One kernel for each matrix instruction of the target, named for it. It loads raw registers,
// register by register and lane by lane, and stores those of the result in the same way.
//
// Assembly would lack its wait states on a card, but it names exactly one instruction.
#include "device.hpp"

// X(mnemonic, registers of A and of B, registers of C and of D)
// clang-format off
#define FP8_FORMS(X, stem, inputs, sums)                                 \
  X(stem##_fp8_fp8, inputs, sums) X(stem##_fp8_bf8, inputs, sums)        \
  X(stem##_bf8_fp8, inputs, sums) X(stem##_bf8_bf8, inputs, sums)
#define CDNA1(X)                                                         \
  X(v_mfma_f32_32x32x2f32, 1, 16) X(v_mfma_f32_16x16x4f32, 1, 4)         \
  X(v_mfma_f32_32x32x8f16, 2, 16) X(v_mfma_f32_16x16x16f16, 2, 4)        \
  X(v_mfma_i32_32x32x8i8, 1, 16) X(v_mfma_i32_16x16x16i8, 1, 4)          \
  X(v_mfma_f32_32x32x4bf16, 1, 16) X(v_mfma_f32_16x16x8bf16, 1, 4)
#define CDNA3(X)                                                         \
  X(v_mfma_f32_32x32x2_f32, 1, 16) X(v_mfma_f32_16x16x4_f32, 1, 4)       \
  X(v_mfma_f32_32x32x8_f16, 2, 16) X(v_mfma_f32_16x16x16_f16, 2, 4)      \
  X(v_mfma_i32_32x32x16_i8, 2, 16) X(v_mfma_i32_16x16x32_i8, 2, 4)       \
  X(v_mfma_f32_32x32x8_bf16, 2, 16) X(v_mfma_f32_16x16x16_bf16, 2, 4)    \
  X(v_mfma_f64_16x16x4_f64, 2, 8)                                        \
  FP8_FORMS(X, v_mfma_f32_16x16x32, 2, 4) FP8_FORMS(X, v_mfma_f32_32x32x16, 2, 16)

#if defined(__gfx908__)
#define INSTRUCTIONS(X) CDNA1(X)
#elif defined(__gfx90a__)
#define INSTRUCTIONS(X) CDNA1(X) X(v_mfma_f64_16x16x4f64, 2, 8)          \
  X(v_mfma_f32_32x32x8bf16_1k, 2, 16) X(v_mfma_f32_16x16x16bf16_1k, 2, 4)
#elif defined(__gfx942__)
#define INSTRUCTIONS(X) CDNA3(X)                                         \
  X(v_mfma_f32_32x32x4_xf32, 2, 16) X(v_mfma_f32_16x16x8_xf32, 2, 4)
#elif defined(__gfx950__)
#define INSTRUCTIONS(X) CDNA3(X)                                         \
  X(v_mfma_f32_32x32x16_f16, 4, 16) X(v_mfma_f32_16x16x32_f16, 4, 4)     \
  X(v_mfma_f32_32x32x16_bf16, 4, 16) X(v_mfma_f32_16x16x32_bf16, 4, 4)   \
  X(v_mfma_i32_32x32x32_i8, 4, 16) X(v_mfma_i32_16x16x64_i8, 4, 4)       \
  X(v_mfma_f32_32x32x64_f8f6f4, 8, 16) X(v_mfma_f32_16x16x128_f8f6f4, 8, 4)
#elif defined(__GFX11__)
#define INSTRUCTIONS(X) X(v_wmma_i32_16x16x16_iu8, 4, 8)                 \
  X(v_wmma_f32_16x16x16_f16, 8, 8) X(v_wmma_f32_16x16x16_bf16, 8, 8)
#elif defined(__gfx1250__)
#define INSTRUCTIONS(X) X(v_wmma_i32_16x16x64_iu8, 8, 8) X(v_wmma_f32_16x16x4_f32, 2, 8) \
  X(v_wmma_f32_16x16x32_f16, 8, 8) X(v_wmma_f32_16x16x32_bf16, 8, 8)     \
  FP8_FORMS(X, v_wmma_f32_16x16x64, 8, 8) FP8_FORMS(X, v_wmma_f32_16x16x128, 16, 8)
#elif defined(__GFX12__)
#define INSTRUCTIONS(X) X(v_wmma_i32_16x16x16_iu8, 2, 8)                 \
  X(v_wmma_f32_16x16x16_f16, 4, 8) X(v_wmma_f32_16x16x16_bf16, 4, 8)     \
  FP8_FORMS(X, v_wmma_f32_16x16x16, 2, 8)
#else
#define INSTRUCTIONS(X)
#endif
// clang-format on

#ifdef __GFX9__
#define SUMS "+a"
#define BOTH_SIGNED ""
#else
#define SUMS "+v"
#define BOTH_SIGNED " neg_lo:[1,1,0]"
#endif

#define MATRIX_KERNEL(name, inputs, sums)                                \
  KERNEL name(const u32* a, const u32* b, u32* c) {                      \
    auto d = registers_at<sums>(c);                                      \
    if constexpr (#name[7] == 'i') {                                     \
      asm(#name " %0, %1, %2, %0" BOTH_SIGNED                            \
          : SUMS(d)                                                      \
          : "v"(registers_at<inputs>(a)), "v"(registers_at<inputs>(b))); \
    } else {                                                             \
      asm(#name " %0, %1, %2, %0"                                        \
          : SUMS(d)                                                      \
          : "v"(registers_at<inputs>(a)), "v"(registers_at<inputs>(b))); \
    }                                                                    \
    for (int i = 0; i < (sums); ++i) c[(64 * i) + thread()] = d[i];      \
  }
INSTRUCTIONS(MATRIX_KERNEL)

#define NAME(name, ...) #name " "
KERNEL matrix_instructions(char* out) {
  static constexpr char names[1024] = "" INSTRUCTIONS(NAME);
  out[thread()] = names[thread()];
}
