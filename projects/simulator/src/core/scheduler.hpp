// Spreads the workgroups of a launch over host threads.
#pragma once

#include "core/dispatch.hpp"

namespace andesite::detail::sim {

struct Schedule {
  unsigned threads = 1;
  /// How many workgroups may have started and not ended, and so can wait for one another.
  unsigned resident_workgroups = 1;
  AccessObserver* observer = nullptr;
};

/// Runs a launch to its end, and returns how many wave instructions that took. Throws `Fault`.
u64 run_dispatch(const Dispatch& dispatch, const Schedule& schedule);

}  // namespace andesite::detail::sim
