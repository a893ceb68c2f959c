// What `--known-race` names.
#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <string_view>

namespace andesite::detail::sim {

enum class Finding : std::uint8_t { lds_race, unwritten_lds, missing_wait, between_workgroups };

/// The words that start each one's report.
inline constexpr std::array<std::string_view, 4> finding_names = {
    "LDS race", "unwritten LDS", "missing wait", "race between workgroups"};

struct KnownRace {
  Finding finding;
  std::string place;  ///< Part of a kernel's name, or of a source line of a report.
};

}  // namespace andesite::detail::sim
