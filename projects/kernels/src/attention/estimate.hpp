#pragma once

#include "scheduling.hpp"

namespace andesite::detail::attention {

// In cycles, for requests of equal lengths that fill the page table.
[[nodiscard]] double estimate(const Problem& problem, const Scheduling& scheduling,
                              const Pace& pace, const Machine& machine);

}  // namespace andesite::detail::attention
