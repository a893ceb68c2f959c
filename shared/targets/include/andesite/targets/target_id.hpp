// Target ids such as "gfx942:sramecc+:xnack-": parsing them, and matching code to devices.
// The twin at build time is andesite_targets.py, and tests/cases.json holds both to the same rules.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "andesite/targets/processor.hpp"

namespace andesite::detail {

// Code built for `any` runs either way. A device has `any` for a feature that it does not report.
enum class Feature : std::uint8_t { any, off, on };

struct TargetId {
  const Processor* processor = nullptr;
  Feature sramecc = Feature::any;
  Feature xnack = Feature::any;

  friend bool operator==(const TargetId&, const TargetId&) = default;
};

// Takes any letter case, stray spaces and a full ISA name. Throws Error(invalid_argument), which
// names the offender and the nearest valid spelling.
[[nodiscard]] TargetId parse_target_id(std::string_view text);

// Parses what a runtime calls a device, and passes over features that are newer than we are.
// Throws Error(invalid_argument) for a processor that the table lacks.
[[nodiscard]] TargetId parse_device_name(std::string_view text);

// The canonical spelling: "gfx942:sramecc+:xnack-".
[[nodiscard]] std::string to_string(const TargetId& target);

// The spelling for names of files and packages: "gfx942-sramecc-on-xnack-off".
[[nodiscard]] std::string slug(const TargetId& target);

// Can the device load code that was built for this target?
[[nodiscard]] bool runs_on(const TargetId& code, const TargetId& device);

// The index of the most specific candidate that runs on the device: one for its own processor
// before a generic one, then one that fixes xnack, then one that fixes sramecc.
[[nodiscard]] std::optional<std::size_t> best_match(std::span<const TargetId> candidates,
                                                    const TargetId& device);

}  // namespace andesite::detail
