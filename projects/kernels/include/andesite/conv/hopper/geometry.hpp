// The Hopper loop's geometry for a convolution's spec.
//
// TMA fetches an input again for each tap that meets it, and with few columns the cache cannot keep
// up. A kernel with *strips* fetches it once for all the taps along the width, which wgmma reads a
// line further on each. Its rows are therefore every column of the padded input, and those at which
// no window starts are dropped.
#pragma once

#include "andesite/conv/product_spec.hpp"
#include "andesite/gemm/hopper/geometry.hpp"

namespace andesite::detail::conv::hopper {

inline constexpr int max_strip_taps = 1 + gemm::hopper::swizzle_lines;

constexpr gemm::hopper::Geometry geometry_of(const Signature& signature,
                                             const Algorithm& algorithm) {
  gemm::hopper::Geometry geometry = gemm::hopper::geometry_of(product_spec(signature, algorithm));
  geometry.diagonal_side = diagonal_side(algorithm);
  geometry.a.k = geometry.b.k = algorithm.tile.k;
  geometry.a.slides = strip_taps(signature, algorithm) > 1;
  return geometry;
}

// Of a copy of the windows, where taps are summed.
constexpr int window_lines_of(const gemm::hopper::Geometry& geometry) {
  return geometry.a.mn + geometry.a.panels() - 1;
}

}  // namespace andesite::detail::conv::hopper
