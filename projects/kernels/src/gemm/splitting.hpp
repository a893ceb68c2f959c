// The slots of a split K and the launch that adds them up, for any operation on GEMM's main loops.
#pragma once

#include <cstddef>
#include <functional>

#include "andesite/gemm/finish/arguments.hpp"
#include "main_loop.hpp"

namespace andesite::detail::gemm {

struct CostedSplit {
  Split split;
  double cycles = 0;
};

// Takes the place of MainLoop::estimate, and counts the finishing kernel too.
using Estimate = std::function<double(const Oriented&)>;

// The problem's split, or for `automatic` the cheapest whose slots fit in `room`.
[[nodiscard]] CostedSplit resolve_split(const Spec& spec, Oriented problem, const Machine& machine,
                                        std::size_t room, const Estimate& own = {});

[[nodiscard]] std::size_t slot_bytes(const Tiling& tiling, const Oriented& problem);

// `operands` are oriented.
[[nodiscard]] finish::Arguments finish_arguments(const Tiling& tiling, const Oriented& problem,
                                                 const Operands& operands);

// The kernel's `arguments` are `slots`, or hold them.
template <class Arguments>
runtime::Launch launch_finishing(const finish::Arguments& slots, const Arguments& arguments) {
  auto launch = runtime::Launch::of(
      {.grid = folded_grid(slots.division.shared_tiles * slots.tile_workgroups()),
       .block = finish::workgroup_threads},
      arguments);
  launch.may_start_early = true;
  return launch;
}

}  // namespace andesite::detail::gemm
