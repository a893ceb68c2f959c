// The specs of the Hopper loop that are built ahead of time.
#pragma once

#include <vector>

#include "andesite/gemm/spec.hpp"

namespace andesite::detail::gemm::hopper {

[[nodiscard]] std::vector<Spec> instances(const Processor& processor);

}  // namespace andesite::detail::gemm::hopper
