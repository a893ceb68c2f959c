// A pass of a convolution on GEMM's Hopper loop. Only the loader and the rows' places differ. The
// layout of A says what is summed: see loader.hpp.
#pragma once

#include "andesite/conv/finishing.hpp"
#include "andesite/conv/hopper/loader.hpp"
#include "andesite/gemm/hopper/kernel.hpp"

namespace andesite::detail::conv::hopper {

template <gemm::Spec spec>
struct Kernel {
  using Arguments = hopper::Arguments;
  using Product = gemm::hopper::Kernel<spec>;

  static constexpr int threads = Product::threads;
  static constexpr int cluster_size = Product::cluster_size;

  ANDESITE_DEVICE static void run(const Arguments& arguments) {
    if constexpr (!Product::refused) {
      constexpr gemm::hopper::Geometry geometry = gemm::hopper::geometry_of(spec);
      static_assert(geometry.a.sharers == 1, "a cluster shares B, and not the windows");
      static_assert(geometry.a.mn_major || geometry.a.panels() == 1, "a step is one line of taps");
      gemm::hopper::play_role<geometry, spec.signature>(
          arguments.product, WindowLoader<geometry>(arguments), DigitRows{arguments.rows});
    }
  }
};

}  // namespace andesite::detail::conv::hopper
