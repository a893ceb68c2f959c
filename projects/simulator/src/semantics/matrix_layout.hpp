// Where the elements of a matrix instruction's operands lie in the registers of a wave.
#pragma once

#include "core/isa.hpp"
#include "semantics/matrix_shape.hpp"

namespace andesite::detail::sim {

/// Where one k of an input, or one row of the sums, starts. Its elements are in neighbouring lanes.
struct Place {
  u8 row = 0;
  u8 lane = 0;
  u8 shift = 0;
};

/// Inputs are dealt out along k, and sums along their rows, in runs: the first run goes to the
/// first group of lanes, the next to the group after it, and so on round the wave.
struct Deal {
  unsigned run = 1;
  unsigned groups = 1;
  unsigned group_lanes = 16;
  bool is_crossed = false;  ///< The second and third of four groups have changed places.

  /// For elements that lie `width` bits apart.
  [[nodiscard]] Place place(unsigned index, unsigned width) const;
};

struct RegisterLayout {
  std::array<Deal, 2> inputs;  ///< A sparse A counts only the values that it holds.
  Deal selectors;              ///< Two bits for each value of a sparse A.
  Deal sums;
  bool pads_sums = false;  ///< A 16-bit sum has a register to itself.
};

RegisterLayout register_layout(const MatrixShape& shape, Generation generation, unsigned lanes);

}  // namespace andesite::detail::sim
