// A matrix product from plain multiply-adds. A lane holds a chunk of one column of B, and a chunk
// of each row of A that it has a result for.
#pragma once

#include <cstdint>

#include "andesite/device/arithmetic.hpp"
#include "andesite/device/lane_map.hpp"
#include "andesite/device/numbers.hpp"

namespace andesite::detail::device::atoms {

// In the type of the sums.
template <DataType type, class Fragment>
ANDESITE_DEVICE auto input_at(const Fragment& words, int index) {
  if constexpr (type == DataType::f64) {
    return join_double(words[2 * index], words[2 * index + 1]);
  } else if constexpr (type == DataType::f32) {
    return __builtin_bit_cast(float, std::uint32_t{words[index]});
  } else if constexpr (type == DataType::i32) {
    return static_cast<std::int32_t>(words[index]);
  } else if constexpr (type == DataType::i8) {
    return std::int32_t{static_cast<std::int8_t>(words[index / 4] >> index % 4 * 8)};
  } else {
    return widen<type>(words[index / 2], index % 2 == 1);
  }
}

template <DataType type, int rows, class Sums>
ANDESITE_DEVICE Sums fma(Words<4 * rows> a, Chunk b, Sums sums) {
  constexpr int depth = chunk_inputs_of(type);
#pragma unroll
  for (int k = 0; k < depth; ++k) {
    auto right = input_at<type>(b, k);
#pragma unroll
    for (int row = 0; row < rows; ++row) {
      sums[row] =
          multiply_add<decltype(right)>(input_at<type>(a, row * depth + k), right, sums[row]);
    }
  }
  return sums;
}

}  // namespace andesite::detail::device::atoms
