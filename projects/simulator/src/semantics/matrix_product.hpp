// A matrix instruction whose operands and modifiers have been read, and its arithmetic.
#pragma once

#include <optional>
#include <vector>

#include "core/instruction.hpp"
#include "semantics/matrix_layout.hpp"
#include "semantics/operands.hpp"

namespace andesite::detail::sim {

inline constexpr unsigned largest_matrix_k = 128;

/// Elements in vector registers.
struct MatrixRegisters {
  unsigned row = 0;
  unsigned rows = 0;
  std::vector<Place> places;  ///< By k, or for sums by their row.
  Place block_step;           ///< From one block to the next.
};

/// One byte for each row of A, or column of B, and each `MatrixShape::scale_span` values of k.
struct MatrixScales {
  std::optional<MatrixRegisters> registers;
  ScalarSource uniform;           ///< Without registers, all scales are the low byte of this.
  const float* values = nullptr;  ///< Of each byte.
};

struct MatrixInput : MatrixRegisters {
  Element element = Element::f16;
  const float* values = nullptr;  ///< Of each code, for floats of up to 8 bits.
  std::array<bool, 2> negates{};  ///< The lower halves of registers, and the upper ones.
  std::optional<MatrixScales> scales;
  /// The 16 lanes that are read in place of each 16 lanes.
  std::array<u8, 4> quarters = {0, 1, 2, 3};
  /// These bits of a block's number are replaced by those of `chosen_block`.
  unsigned broadcast_mask = 0;
  unsigned chosen_block = 0;
};

struct MatrixProduct {
  MatrixShape shape;
  std::array<MatrixInput, 2> inputs;
  MatrixRegisters selectors;  ///< For a sparse A: where in its four each value belongs.
  MatrixRegisters c;
  MatrixRegisters d;
  const Row* constant_c = nullptr;
  bool negate_c = false;
  bool absolute_c = false;
  bool flushes = false;
  bool duplicated = false;     ///< Each 16 lanes must hold the same inputs.
  unsigned saturate_each = 0;  ///< An integer sum is clamped after so many products, or never.
};

/// Throws `Trap` if WMMA finds an inactive lane, or inputs that it needs twice only once.
void check_matrix_lanes(const MatrixProduct& product, const Wave& wave);

/// Runs any product, element by element.
InstructionPtr general_product(const MatrixProduct& product);
/// Runs the commonest ones many times faster, and gives null for the others.
InstructionPtr plain_product(const MatrixProduct& product);

/// Only 10 bits of the fraction count, and the rest are cut off. A NaN stays one.
inline float from_xf32(u32 bits) {
  const bool is_nan = (bits & 0x7fff'ffff) > 0x7f80'0000;
  return std::bit_cast<float>(is_nan ? bits : bits & 0xffff'e000);
}

/// Leaves only the sign of a subnormal f16 or bf16, whose exponent field is `exponent`.
constexpr u32 flush_half(u32 bits, u32 exponent) {
  return (bits & exponent) == 0 ? bits & 0x8000 : bits;
}

}  // namespace andesite::detail::sim
