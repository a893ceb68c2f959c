// A step whose B is block-diagonal. Each square has wgmmas of its own, from its own part of A's
// lines into its own accumulators. So nothing is multiplied by a zero, and an infinity or a NaN
// stays in its square.
#pragma once

#include <cstdint>

#include "andesite/device/entry.hpp"
#include "andesite/device/hopper/wgmma_narrow.hpp"
#include "andesite/gemm/hopper/geometry.hpp"
#include "andesite/gemm/hopper/pipeline.hpp"

namespace andesite::detail::gemm::hopper {

// `a_start` describes the consumer's rows of A. The stage has only B's squares, one below another.
template <Geometry geometry, DataType type>
ANDESITE_DEVICE void issue_squares(float* sums, std::uint64_t a_start, hw::SharedAddress b,
                                   bool accumulate) {
  constexpr int side = geometry.diagonal_side;
  constexpr int input_bytes = geometry.b.input_bytes;
  constexpr int side_bytes = side * input_bytes;
  constexpr bool mn_major = geometry.b.mn_major;
  const std::uint64_t b_start = hw::wgmma::describe_narrow<side_bytes>(b);
#pragma unroll
  for (int k = 0; k < side; k += wgmma_depth_bytes / input_bytes) {
#pragma unroll
    for (int first = 0; first < geometry.block_columns; first += side) {
      const int in_b = first * side_bytes + k * (mn_major ? side_bytes : input_bytes);
      hw::wgmma::multiply_narrow<type, mn_major, side>(
          sums + first / 2, hw::wgmma::advance(a_start, (first + k) * input_bytes),
          hw::wgmma::advance(b_start, in_b), accumulate || k > 0);
    }
  }
}

}  // namespace andesite::detail::gemm::hopper
