// A pass of a convolution on GEMM's Hopper loop. Only the loader and the rows' places differ. Any
// target can include this header, and one that cannot run the spec is told the rule that it breaks.
#pragma once

#include "andesite/conv/digit_rows.hpp"
#include "andesite/conv/hopper/arguments.hpp"
#include "andesite/conv/rules.hpp"
#include "andesite/gemm/hopper/kernel.hpp"

#if ANDESITE_HAS_HOPPER_INSTRUCTIONS
#include "andesite/conv/hopper/loader.hpp"
#endif

namespace andesite::detail::conv::hopper {

template <auto spec>
struct Kernel {
  using Arguments = hopper::Arguments;

  static constexpr gemm::Spec product = product_spec(spec.signature, spec.algorithm);
  static constexpr bool refused =
      kernel_is_refused<check(any_spec(spec), device::this_processor)>();
  static constexpr int threads = refused ? 1 : gemm::hopper::geometry_of(product).threads();
  static constexpr int cluster_size = refused ? 1 : spec.algorithm.cluster.size();

  ANDESITE_DEVICE static void run([[maybe_unused]] const Arguments& arguments) {
#if ANDESITE_HAS_HOPPER_INSTRUCTIONS
    if constexpr (!refused) {
      constexpr gemm::hopper::Geometry geometry = gemm::hopper::geometry_of(product);
      gemm::hopper::play_role<geometry, product.signature>(
          arguments.product, WindowLoader<geometry>(arguments), DigitRows{arguments.rows});
    }
#endif
  }
};

}  // namespace andesite::detail::conv::hopper
