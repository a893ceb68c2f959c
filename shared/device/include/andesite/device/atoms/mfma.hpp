// CDNA's matrix instructions, on one chunk of A and of B a lane.
#pragma once

#include <type_traits>

#include "andesite/device/vector.hpp"
#include "andesite/targets/processor.hpp"

namespace andesite::detail::device::atoms {

// One instruction. Its operands are as many words as it takes: one, two or four.
template <MatrixInstruction shape, DataType type, class Input, class Sums>
ANDESITE_DEVICE Sums mfma_once(Input a, Input b, Sums sums) {
  // The older builtins take bf16 as its bits.
  using Bf16 = std::conditional_t<sizeof(Input) == 16, __bf16, short>;
  using Elements = Vector<std::conditional_t<type == DataType::f16, _Float16, Bf16>, sizeof(a) / 2>;
  const auto x = __builtin_bit_cast(Elements, a);
  const auto y = __builtin_bit_cast(Elements, b);

#define ANDESITE_MFMA(size, depth, input, builtin)                                  \
  if constexpr (shape.m == (size) && shape.k == (depth) && type == DataType::input) \
  return __builtin_amdgcn_mfma_f32_##builtin(x, y, sums, 0, 0, 0)

  ANDESITE_MFMA(16, 8, bf16, 16x16x8bf16);
  ANDESITE_MFMA(32, 4, bf16, 32x32x4bf16);
  ANDESITE_MFMA(16, 16, f16, 16x16x16f16);
  ANDESITE_MFMA(32, 8, f16, 32x32x8f16);
  ANDESITE_MFMA(16, 16, bf16, 16x16x16bf16_1k);
  ANDESITE_MFMA(32, 8, bf16, 32x32x8bf16_1k);
  ANDESITE_MFMA(16, 32, f16, 16x16x32_f16);
  ANDESITE_MFMA(32, 16, f16, 32x32x16_f16);
  ANDESITE_MFMA(16, 32, bf16, 16x16x32_bf16);
  ANDESITE_MFMA(32, 16, bf16, 32x32x16_bf16);
#undef ANDESITE_MFMA
}

template <MatrixInstruction shape, DataType type, class Sums>
ANDESITE_DEVICE Sums multiply(Chunk a, Chunk b, Sums sums) {
  constexpr int words = shape.m * shape.k / 64 / 2;
  if constexpr (words == 4) {
    sums = mfma_once<shape, type>(a, b, sums);
  } else if constexpr (words == 2) {
    sums = mfma_once<shape, type>(a.lo, b.lo, sums);
    sums = mfma_once<shape, type>(a.hi, b.hi, sums);
  } else {
#pragma unroll
    for (int word = 0; word < 4; ++word) sums = mfma_once<shape, type>(a[word], b[word], sums);
  }
  return sums;
}

}  // namespace andesite::detail::device::atoms
