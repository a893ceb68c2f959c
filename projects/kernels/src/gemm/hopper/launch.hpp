// Which problems the Hopper loop takes, and its grid and arguments for those.
#pragma once

#include <cstdint>

#include "../main_loop.hpp"
#include "andesite/gemm/hopper/arguments.hpp"
#include "andesite/gemm/hopper/geometry.hpp"
#include "andesite/gemm/problem.hpp"
#include "andesite/runtime/launch.hpp"
#include "andesite/spec/machine.hpp"

namespace andesite::detail::gemm::hopper {

[[nodiscard]] Refusal supports(const Spec& spec, const Oriented& problem);

[[nodiscard]] Finish finish_of(const Oriented& problem);

// One workgroup for each multiprocessor.
[[nodiscard]] std::uint32_t resident_clusters(const Geometry& geometry, const Machine& machine);

[[nodiscard]] Tiling tiling(const Spec& spec, const Oriented& problem, const Machine& machine);

[[nodiscard]] runtime::Launch launch(const Spec& spec, const Oriented& problem,
                                     const Operands& operands, const Machine& machine,
                                     const runtime::TensorMapEncoder& encoder);

}  // namespace andesite::detail::gemm::hopper
