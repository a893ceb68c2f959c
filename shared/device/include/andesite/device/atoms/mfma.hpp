// CDNA's matrix instructions.
#pragma once

#include "andesite/device/atoms/builtin_inputs.hpp"
#include "andesite/targets/processor.hpp"

namespace andesite::detail::device::atoms {

template <MatrixInstruction shape, DataType a_type, DataType b_type, class Input, class Sums>
ANDESITE_DEVICE Sums multiply(Input a, Input b, Sums sums) {
#define ANDESITE_MFMA(size, depth, input, Element, builtin)                           \
  if constexpr (shape.m == (size) && shape.k == (depth) && a_type == DataType::input) \
  return __builtin_amdgcn_mfma_##builtin(as<Element>(a), as<Element>(b), sums, 0, 0, 0)

  ANDESITE_MFMA(16, 16, f16, _Float16, f32_16x16x16f16);
  ANDESITE_MFMA(32, 8, f16, _Float16, f32_32x32x8f16);
  ANDESITE_MFMA(16, 32, f16, _Float16, f32_16x16x32_f16);
  ANDESITE_MFMA(32, 16, f16, _Float16, f32_32x32x16_f16);

  // The older builtins take bf16 as its bits.
  ANDESITE_MFMA(16, 8, bf16, short, f32_16x16x8bf16);
  ANDESITE_MFMA(32, 4, bf16, short, f32_32x32x4bf16);
  ANDESITE_MFMA(16, 16, bf16, short, f32_16x16x16bf16_1k);
  ANDESITE_MFMA(32, 8, bf16, short, f32_32x32x8bf16_1k);
  ANDESITE_MFMA(16, 32, bf16, __bf16, f32_16x16x32_bf16);
  ANDESITE_MFMA(32, 16, bf16, __bf16, f32_32x32x16_bf16);

  ANDESITE_MFMA(16, 4, f32, float, f32_16x16x4f32);
  ANDESITE_MFMA(32, 2, f32, float, f32_32x32x2f32);
  ANDESITE_MFMA(16, 8, f32, float, f32_16x16x8_xf32);
  ANDESITE_MFMA(16, 4, f64, double, f64_16x16x4f64);

  ANDESITE_MFMA(16, 16, i8, int, i32_16x16x16i8);
  ANDESITE_MFMA(32, 8, i8, int, i32_32x32x8i8);
  ANDESITE_MFMA(16, 32, i8, long, i32_16x16x32_i8);
  ANDESITE_MFMA(16, 64, i8, int, i32_16x16x64_i8);
#undef ANDESITE_MFMA

  if constexpr (is_fp8(a_type) && shape.k == 128) {
    // Two scales that are the constant 0 select the instruction without scales.
    constexpr int a_format = is_bf8(a_type) ? 1 : 0;
    constexpr int b_format = is_bf8(b_type) ? 1 : 0;
    return __builtin_amdgcn_mfma_scale_f32_16x16x128_f8f6f4(as<int>(a), as<int>(b), sums, a_format,
                                                            b_format, 0, 0, 0, 0);
  } else if constexpr (is_fp8(a_type)) {
    ANDESITE_FP8_PRODUCT(__builtin_amdgcn_mfma_f32_16x16x32, , as<long>(a), as<long>(b), sums, 0, 0,
                         0)
  }
}

}  // namespace andesite::detail::device::atoms
