// The launch that writes the elements of the result which no pass has.
#pragma once

#include "andesite/conv/problem.hpp"
#include "andesite/runtime/launch.hpp"
#include "andesite/spec/machine.hpp"

namespace andesite::detail::conv {

// For a problem that `has_empty_sums`.
[[nodiscard]] runtime::Launch launch_empty_sums(const Problem& problem,
                                                const gemm::Operands& operands,
                                                const Machine& machine);

}  // namespace andesite::detail::conv
