// What every operation is told about the GPU, and how each says no to a problem.
#pragma once

#include <optional>
#include <string>

#include "andesite/targets/processor.hpp"

namespace andesite::detail {

struct Machine {
  const Processor* processor = nullptr;
  int compute_units = 1;  // a fact of the device, not of its target
};

// Empty, or the reason.
using Refusal = std::optional<std::string>;

}  // namespace andesite::detail
