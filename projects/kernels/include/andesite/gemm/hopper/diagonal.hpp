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
  constexpr OperandTile a = geometry.a;
  constexpr int columns = geometry.block_columns;
  constexpr int side = geometry.diagonal_side;
  constexpr int input_bytes = geometry.b.input_bytes;
  constexpr int side_bytes = side * input_bytes;
  constexpr bool mn_major = geometry.b.mn_major;
  const std::uint64_t b_start = hw::wgmma::describe_narrow<side_bytes>(b);
#pragma unroll
  for (int k = 0; k < a.k; k += wgmma_depth_bytes / input_bytes) {
    const int in_square = k % side;
    const int first = k - in_square;
    const int in_b = first * side_bytes + in_square * (mn_major ? side_bytes : input_bytes);
    hw::wgmma::multiply_narrow<type, mn_major, side>(
        sums + first % columns / 2, hw::wgmma::advance(a_start, a.offset(0, k)),
        hw::wgmma::advance(b_start, in_b), accumulate || in_square > 0 || first >= columns);
  }
}

}  // namespace andesite::detail::gemm::hopper
