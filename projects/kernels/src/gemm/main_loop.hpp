// The host side of one main loop. Operation passes each question on to the loop that a spec names.
#pragma once

#include <algorithm>
#include <vector>

#include "andesite/gemm/operation.hpp"
#include "andesite/gemm/schedule.hpp"

namespace andesite::detail::gemm {

// How a kernel cuts a problem up. In a loop with clusters, a tile is a whole cluster's.
struct Tiling {
  Schedule schedule;
  Grid2 tile;  // its rows and columns
  Division division;

  [[nodiscard]] Partials partials(const Oriented& problem, void* data) const {
    return {static_cast<std::byte*>(data),
            static_cast<std::uint32_t>(std::min<std::int64_t>(tile.m, problem.a.mn)),
            static_cast<std::uint32_t>(tile.n)};
  }
};

struct MainLoop {
  KernelRecipe recipe;

  // Empty for a processor that cannot run the loop.
  std::vector<Spec> (*instances)(const Processor&);
  Verdict<Rule> (*check)(const Spec&, const Processor&);
  int (*dynamic_lds_bytes)(const Spec&, const Processor&);

  // These get a problem that is not empty and has the spec's types. The pointers of an input whose
  // layout is not `strided` are multiples of 16, and `Operands` are oriented as the problem is.
  Refusal (*supports)(const Spec&, const Oriented&);
  Tiling (*tiling)(const Spec&, const Oriented&, const Machine&);
  // Without the kernel that adds up a split.
  double (*estimate)(const Spec&, const Oriented&, const Machine&);
  runtime::Launch (*launch)(const Spec&, const Oriented&, const Operands&, const Machine&,
                            const runtime::TensorMapEncoder&);
};

namespace portable {
extern const MainLoop main_loop;
std::vector<Spec> instances(const Processor& processor);
}  // namespace portable

namespace hopper {
extern const MainLoop main_loop;
}

inline const MainLoop& loop_of(const Spec& spec) {
  return spec.algorithm.loop == Loop::hopper ? hopper::main_loop : portable::main_loop;
}

// Its last row may have workgroups to spare.
inline runtime::Dim3 folded_grid(std::uint32_t workgroups) {
  return {.x = std::min(workgroups, Schedule::grid_width),
          .y = static_cast<std::uint32_t>(ceil_div(workgroups, Schedule::grid_width))};
}

}  // namespace andesite::detail::gemm
