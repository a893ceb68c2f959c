// Which problems the Hopper loop takes, and its grid and arguments for those.
#pragma once

#include <algorithm>
#include <cstdint>

#include "../main_loop.hpp"
#include "andesite/gemm/hopper/arguments.hpp"
#include "andesite/gemm/hopper/geometry.hpp"
#include "andesite/gemm/problem.hpp"
#include "andesite/runtime/launch.hpp"
#include "andesite/spec/machine.hpp"

namespace andesite::detail::gemm::hopper {

// As much of the L2 cache as inputs can count on.
inline constexpr double cache_bytes = 32 << 20;

[[nodiscard]] Refusal supports(const Spec& spec, const Oriented& problem);

[[nodiscard]] Finish finish_of(const Oriented& problem);

[[nodiscard]] Output output_of(const Oriented& problem, const Operands& operands,
                               const Tiling& tiling, Finish finish,
                               const runtime::TensorMapEncoder& encoder);

// One workgroup for each multiprocessor.
[[nodiscard]] std::uint32_t resident_clusters(const Geometry& geometry, const Machine& machine);

// The fewest multiprocessors that need no more rounds. The others then draw no power.
[[nodiscard]] Machine evened(const Machine& machine, const Geometry& geometry,
                             const Division& division);

[[nodiscard]] Tiling tiling(const Spec& spec, const Oriented& problem, const Machine& machine);

[[nodiscard]] runtime::Launch launch(const Spec& spec, const Oriented& problem,
                                     const Operands& operands, const Machine& machine,
                                     const runtime::TensorMapEncoder& encoder);

template <class KernelArguments>
runtime::Launch launch_persistent(const Geometry& geometry, const Division& division,
                                  const Machine& machine, const KernelArguments& arguments) {
  const std::uint32_t clusters =
      std::min(division.whole_tiles + division.workers, resident_clusters(geometry, machine));
  runtime::Launch launch = runtime::Launch::of(
      {.grid = {.x = clusters * static_cast<std::uint32_t>(geometry.cluster_size())},
       .block = static_cast<std::uint32_t>(geometry.threads()),
       .dynamic_lds_bytes = static_cast<std::uint32_t>(geometry.shared_bytes())},
      arguments);
  launch.may_start_early = true;
  return launch;
}

}  // namespace andesite::detail::gemm::hopper
