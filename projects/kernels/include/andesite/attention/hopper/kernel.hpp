// A kernel of attention's Hopper loop, which is in roles.hpp. Any target can include this header,
// and one that cannot run the spec is told the rule that it breaks.
#pragma once

#include "andesite/attention/hopper/arguments.hpp"
#include "andesite/attention/hopper/rules.hpp"
#include "andesite/device/entry.hpp"
#include "andesite/device/hopper/available.hpp"
#include "andesite/device/this_processor.hpp"

#if ANDESITE_HAS_HOPPER_INSTRUCTIONS
#include "andesite/attention/hopper/roles.hpp"
#endif

namespace andesite::detail::attention::hopper {

template <Geometry geometry>
ANDESITE_DEVICE void attend(const Arguments& arguments);

template <Spec spec>
struct Kernel {
  using Arguments = hopper::Arguments;

  static constexpr bool refused = spec_breaks_rule<check(spec, device::this_processor).first()>();
  static constexpr int threads = refused ? 1 : geometry_of(spec, device::this_processor).threads();

  ANDESITE_DEVICE static void run(const Arguments& arguments) {
    if constexpr (!refused) attend<geometry_of(spec, device::this_processor)>(arguments);
  }
};

}  // namespace andesite::detail::attention::hopper
