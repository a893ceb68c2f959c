// A matrix product from plain multiply-adds. A lane holds a chunk of one column of B, and a chunk
// of each row of A that it has a result for.
#pragma once

#include "andesite/device/lane_map.hpp"
#include "andesite/device/numbers.hpp"

namespace andesite::detail::device::atoms {

template <DataType type, int rows>
ANDESITE_DEVICE Vector<float, rows> fma(Words<4 * rows> a, Chunk b, Vector<float, rows> sums) {
#pragma unroll
  for (int k = 0; k < chunk_inputs; ++k) {
    const float right = widen<type>(b[k / 2], k % 2 == 1);
#pragma unroll
    for (int row = 0; row < rows; ++row) {
      sums[row] = __builtin_fmaf(widen<type>(a[4 * row + k / 2], k % 2 == 1), right, sums[row]);
    }
  }
  return sums;
}

}  // namespace andesite::detail::device::atoms
