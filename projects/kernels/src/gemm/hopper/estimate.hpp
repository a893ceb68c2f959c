// What a kernel of the Hopper loop costs, in cycles.
#pragma once

#include "andesite/gemm/problem.hpp"
#include "andesite/gemm/spec.hpp"
#include "andesite/spec/machine.hpp"

namespace andesite::detail::gemm::hopper {

[[nodiscard]] double estimate(const Spec& spec, const Oriented& problem, const Machine& machine);

}  // namespace andesite::detail::gemm::hopper
