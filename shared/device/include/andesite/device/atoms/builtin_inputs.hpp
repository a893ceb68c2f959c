// What AMD's matrix builtins call their inputs.
#pragma once

#include "andesite/device/vector.hpp"
#include "andesite/targets/data_type.hpp"

namespace andesite::detail::device::atoms {

// A lane's words as a vector of `Element`, or as just one.
template <class Element, class Input>
ANDESITE_DEVICE auto as(Input words) {
  if constexpr (sizeof(Input) == sizeof(Element)) {
    return __builtin_bit_cast(Element, words);
  } else {
    return __builtin_bit_cast(Vector<Element, sizeof(Input) / sizeof(Element)>, words);
  }
}

// "bf8" is E5M2 and "fp8" is E4M3, both in the target's own encoding.
constexpr bool is_bf8(DataType type) {
  return type == DataType::f8_e5m2 || type == DataType::f8_e5m2_fnuz;
}

// Returns the product by whichever of four builtins is for `a_type` and `b_type`.
#define ANDESITE_FP8_PRODUCT(stem, tail, ...)       \
  if constexpr (is_bf8(a_type) && is_bf8(b_type)) { \
    return stem##_bf8_bf8##tail(__VA_ARGS__);       \
  } else if constexpr (is_bf8(a_type)) {            \
    return stem##_bf8_fp8##tail(__VA_ARGS__);       \
  } else if constexpr (is_bf8(b_type)) {            \
    return stem##_fp8_bf8##tail(__VA_ARGS__);       \
  } else {                                          \
    return stem##_fp8_fp8##tail(__VA_ARGS__);       \
  }

}  // namespace andesite::detail::device::atoms
