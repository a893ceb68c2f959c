// The wave32 matrix instructions of gfx11, gfx120x and gfx1250. They share a name and a result
// shape, but no generation can run another's.
#pragma once

#include "andesite/device/atoms/builtin_inputs.hpp"
#include "andesite/device/this_processor.hpp"

namespace andesite::detail::device::atoms {

// The older builtins take bf16 as its bits. `true` before an integer input makes it signed, and
// `false` after the sums lets them wrap.
template <DataType type, class Input, class Sums>
ANDESITE_DEVICE Sums wmma_gfx11(Input a, Input b, Sums sums) {
  if constexpr (type == DataType::f16) {
    return __builtin_amdgcn_wmma_f32_16x16x16_f16_w32(as<_Float16>(a), as<_Float16>(b), sums);
  } else if constexpr (type == DataType::bf16) {
    return __builtin_amdgcn_wmma_f32_16x16x16_bf16_w32(as<short>(a), as<short>(b), sums);
  } else {
    return __builtin_amdgcn_wmma_i32_16x16x16_iu8_w32(true, as<int>(a), true, as<int>(b), sums,
                                                      false);
  }
}

template <DataType a_type, DataType b_type, class Input, class Sums>
ANDESITE_DEVICE Sums wmma_gfx120x(Input a, Input b, Sums sums) {
  if constexpr (a_type == DataType::f16) {
    return __builtin_amdgcn_wmma_f32_16x16x16_f16_w32_gfx12(as<_Float16>(a), as<_Float16>(b), sums);
  } else if constexpr (a_type == DataType::bf16) {
    return __builtin_amdgcn_wmma_f32_16x16x16_bf16_w32_gfx12(as<short>(a), as<short>(b), sums);
  } else if constexpr (a_type == DataType::i8) {
    return __builtin_amdgcn_wmma_i32_16x16x16_iu8_w32_gfx12(true, as<int>(a), true, as<int>(b),
                                                            sums, false);
  } else {
    ANDESITE_FP8_PRODUCT(__builtin_amdgcn_wmma_f32_16x16x16, _w32_gfx12, as<int>(a), as<int>(b),
                         sums)
  }
}

// No input is negated, and none is marked for reuse.
template <int depth, DataType a_type, DataType b_type, class Input, class Sums>
ANDESITE_DEVICE Sums wmma_gfx1250(Input a, Input b, Sums sums) {
  if constexpr (a_type == DataType::f16) {
    return __builtin_amdgcn_wmma_f32_16x16x32_f16(false, as<_Float16>(a), false, as<_Float16>(b), 0,
                                                  sums, false, false);
  } else if constexpr (a_type == DataType::bf16) {
    return __builtin_amdgcn_wmma_f32_16x16x32_bf16(false, as<__bf16>(a), false, as<__bf16>(b), 0,
                                                   sums, false, false);
  } else if constexpr (a_type == DataType::f32) {
    return __builtin_amdgcn_wmma_f32_16x16x4_f32(false, as<float>(a), false, as<float>(b), 0, sums,
                                                 false, false);
  } else if constexpr (a_type == DataType::i8) {
    return __builtin_amdgcn_wmma_i32_16x16x64_iu8(true, as<int>(a), true, as<int>(b), sums, false,
                                                  false);
  } else if constexpr (depth == 64) {
    ANDESITE_FP8_PRODUCT(__builtin_amdgcn_wmma_f32_16x16x64, , as<int>(a), as<int>(b), 0, sums,
                         false, false)
  } else {
    ANDESITE_FP8_PRODUCT(__builtin_amdgcn_wmma_f32_16x16x128, , as<int>(a), as<int>(b), 0, sums,
                         false, false)
  }
}

template <MatrixInstruction shape, DataType a_type, DataType b_type, class Input, class Sums>
ANDESITE_DEVICE Sums multiply(Input a, Input b, Sums sums) {
  if constexpr (this_processor.architecture == Architecture::rdna3) {
    return wmma_gfx11<a_type>(a, b, sums);
  } else if constexpr (this_processor.architecture == Architecture::rdna4) {
    return wmma_gfx120x<a_type, b_type>(a, b, sums);
  } else {
    return wmma_gfx1250<shape.k, a_type, b_type>(a, b, sums);
  }
}

}  // namespace andesite::detail::device::atoms
