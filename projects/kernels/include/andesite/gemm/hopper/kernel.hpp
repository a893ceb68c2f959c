// A kernel of the Hopper loop, which is in roles.hpp. Any target can include this header, and one
// that cannot run the spec is told the rule that it breaks.
#pragma once

#include "andesite/device/entry.hpp"
#include "andesite/device/hopper/available.hpp"
#include "andesite/device/this_processor.hpp"
#include "andesite/gemm/hopper/arguments.hpp"
#include "andesite/gemm/hopper/rules.hpp"

#if ANDESITE_HAS_HOPPER_INSTRUCTIONS
#include "andesite/gemm/hopper/roles.hpp"
#endif

namespace andesite::detail::gemm::hopper {

template <Geometry geometry, Signature signature>
ANDESITE_DEVICE void multiply_matrices(const Arguments& arguments);

template <Spec spec>
struct Kernel {
  using Arguments = hopper::Arguments;

  static constexpr bool refused = spec_breaks_rule<check(spec, device::this_processor).first()>();
  static constexpr int threads = refused ? 1 : geometry_of(spec).threads();
  static constexpr int cluster_size = refused ? 1 : spec.algorithm.cluster.size();

  ANDESITE_DEVICE static void run(const Arguments& arguments) {
    if constexpr (!refused) multiply_matrices<geometry_of(spec), spec.signature>(arguments);
  }
};

}  // namespace andesite::detail::gemm::hopper
