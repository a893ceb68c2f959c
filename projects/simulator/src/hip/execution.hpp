// Runs a launch that has been checked, with the services, checks and statistics that it needs.
#pragma once

#include "hip/modules.hpp"

namespace andesite::detail::sim::hip {

struct Execution {
  std::shared_ptr<Function> function;
  LaunchShape shape;
  std::vector<u8> arguments;
  bool is_cooperative = false;
};

/// Throws `Fault`.
void execute(Runtime& runtime, const Execution& execution);

}  // namespace andesite::detail::sim::hip
