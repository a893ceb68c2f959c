// `andesite-sim --check races`.
#pragma once

#include "checks/known_race.hpp"
#include "core/dispatch.hpp"
#include "core/monitor.hpp"

namespace andesite::detail::sim {

/// Its watchers throw `Trap` at the first access that a card could get wrong, unless it is `known`.
std::unique_ptr<Monitor> race_monitor(const Dispatch& dispatch, std::span<const KnownRace> known);

}  // namespace andesite::detail::sim
