// Which problems the Hopper loop takes, and its grid and arguments for those.
#pragma once

#include <cstdint>

#include "andesite/gemm/hopper/arguments.hpp"
#include "andesite/gemm/hopper/geometry.hpp"
#include "andesite/gemm/problem.hpp"
#include "andesite/runtime/launch.hpp"
#include "andesite/spec/machine.hpp"

namespace andesite::detail::gemm::hopper {

[[nodiscard]] Refusal supports(const Spec& spec, const Oriented& problem);

[[nodiscard]] Schedule schedule_of(const Geometry& geometry, const Oriented& problem);

// One workgroup for each multiprocessor, unless there are fewer tiles.
[[nodiscard]] std::uint32_t grid_clusters(const Geometry& geometry, const Schedule& schedule,
                                          const Machine& machine);

[[nodiscard]] runtime::Launch launch(const Spec& spec, const Oriented& problem,
                                     const Operands& operands, const Machine& machine,
                                     const runtime::TensorMapEncoder& encoder);

}  // namespace andesite::detail::gemm::hopper
