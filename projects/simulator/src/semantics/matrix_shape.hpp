// What the name of a matrix instruction says.
#pragma once

#include <optional>
#include <string_view>

#include "core/basics.hpp"

namespace andesite::detail::sim {

enum class Element : u8 {
  f64,
  f32,
  xf32,
  f16,
  bf16,
  // These five are in the order of the codes by which `f8f6f4` instructions choose them.
  fp8,
  bf8,
  fp6,
  bf6,
  fp4,
  int32,
  int8,
  uint8,
  int4,
  uint4,
};

constexpr unsigned bits_in(Element element) {
  constexpr std::array<u8, 15> bits = {64, 32, 32, 16, 16, 8, 8, 6, 6, 4, 32, 8, 8, 4, 4};
  return bits[static_cast<unsigned>(element)];
}

/// D = A * B + C, for each of `blocks` square products.
struct MatrixShape {
  unsigned size = 0;  ///< M, which equals N. WMMA's 32x16 is two blocks with one B.
  unsigned k = 0;
  unsigned blocks = 1;
  std::array<Element, 2> inputs{};  ///< Modifiers may choose others, or make integers signed.
  Element c = Element::f32;
  Element d = Element::f32;
  unsigned scale_span = 0;   ///< How many values along k share a scale, if there are scales.
  bool has_formats = false;  ///< It is an `f8f6f4` instruction.
  bool is_sparse = false;    ///< A holds two of each four values along k.
  bool is_wmma = false;
};

/// Nothing for a name such as `v_mfma_ld_scale_b32`, which is no product.
std::optional<MatrixShape> matrix_shape(std::string_view mnemonic);

}  // namespace andesite::detail::sim
