// How many waves of a launch a card would keep resident.
#pragma once

#include "core/dispatch.hpp"
#include "statistics/record.hpp"

namespace andesite::detail::sim::statistics {

Occupancy occupancy_of(const Dispatch& dispatch, const Processor& processor);

}  // namespace andesite::detail::sim::statistics
