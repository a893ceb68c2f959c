// The wave32 matrix instructions of gfx11, gfx120x and gfx1250. They share a name and a result
// shape, but no generation can run another's.
#pragma once

#include "andesite/device/vector.hpp"
#include "andesite/targets/processor.hpp"

namespace andesite::detail::device::atoms {

template <MatrixInstruction shape, DataType type, class Input, class Sums>
ANDESITE_DEVICE Sums multiply(Input a, Input b, Sums sums) {
  constexpr int inputs = sizeof(Input) / 2;
  const auto as = []<class Element>(Element, Input words) {
    return __builtin_bit_cast(Vector<Element, inputs>, words);
  };
  constexpr _Float16 f16{};
  constexpr __bf16 bf16{};
  constexpr short bits{};  // the older builtins take bf16 so

  if constexpr (shape.k == 32 && type == DataType::f16) {
    return __builtin_amdgcn_wmma_f32_16x16x32_f16(false, as(f16, a), false, as(f16, b), 0, sums,
                                                  false, false);
  } else if constexpr (shape.k == 32) {
    return __builtin_amdgcn_wmma_f32_16x16x32_bf16(false, as(bf16, a), false, as(bf16, b), 0, sums,
                                                   false, false);
  } else if constexpr (inputs == 8 && type == DataType::f16) {
    return __builtin_amdgcn_wmma_f32_16x16x16_f16_w32_gfx12(as(f16, a), as(f16, b), sums);
  } else if constexpr (inputs == 8) {
    return __builtin_amdgcn_wmma_f32_16x16x16_bf16_w32_gfx12(as(bits, a), as(bits, b), sums);
  } else if constexpr (type == DataType::f16) {
    return __builtin_amdgcn_wmma_f32_16x16x16_f16_w32(as(f16, a), as(f16, b), sums);
  } else {
    return __builtin_amdgcn_wmma_f32_16x16x16_bf16_w32(as(bits, a), as(bits, b), sums);
  }
}

}  // namespace andesite::detail::device::atoms
