#include "hip/settings.hpp"

#include <sched.h>

#include <charconv>
#include <cstdlib>
#include <stdexcept>
#include <utility>

namespace andesite::detail::sim {
namespace {

constexpr int most_devices = 64;

constexpr std::array variables = {
    std::pair{"ANDESITE_SIM_TARGET", &SettingsText::target},
    std::pair{"ANDESITE_SIM_THREADS", &SettingsText::threads},
    std::pair{"ANDESITE_SIM_DEVICES", &SettingsText::devices},
    std::pair{"ANDESITE_SIM_HIP_VERSION", &SettingsText::hip_version},
    std::pair{"ANDESITE_SIM_BOUNDS_CHECK", &SettingsText::bounds_check},
    std::pair{"ANDESITE_SIM_COMPUTE_UNITS", &SettingsText::compute_units},
    std::pair{"ANDESITE_SIM_RESIDENT_WORKGROUPS", &SettingsText::resident_workgroups},
    std::pair{"ANDESITE_SIM_SHUFFLE", &SettingsText::shuffle},
    std::pair{"ANDESITE_SIM_INSTRUCTION_LIMIT", &SettingsText::instruction_limit},
    std::pair{"ANDESITE_SIM_CROSS_4GB", &SettingsText::cross_4gb},
    std::pair{"ANDESITE_SIM_STATS", &SettingsText::stats},
    std::pair{"ANDESITE_SIM_CHECK", &SettingsText::check},
    std::pair{"ANDESITE_SIM_KNOWN_RACES", &SettingsText::known_races},
};

/// `words` names what the option takes besides numbers.
template <class Number>
Number parse_number(const std::string& what, const std::string& text, Number least, Number most,
                    const std::string& words = "") {
  Number value = 0;
  const char* const last = text.data() + text.size();
  const auto [end, error] = std::from_chars(text.data(), last, value);
  if (error != std::errc{} || end != last || value < least || value > most) {
    throw std::invalid_argument(what + " must be " + (words.empty() ? "" : words + " or ") +
                                "a number from " + std::to_string(least) + " to " +
                                std::to_string(most) + ", not '" + text + "'");
  }
  return value;
}

unsigned parse_residents(const std::string& text, int compute_units) {
  if (text == "auto") return 2 * static_cast<unsigned>(compute_units);
  return parse_number("--resident-workgroups", text, 1U, 8192U, "auto");
}

std::optional<std::uint32_t> parse_seed(const std::string& text) {
  if (text == "off") return std::nullopt;
  return parse_number<std::uint32_t>("--shuffle", text, 0, UINT32_MAX, "off");
}

std::uint64_t parse_limit(const std::string& text) {
  if (text == "off") return UINT64_MAX;
  return parse_number<std::uint64_t>("--instruction-limit", text, 1, UINT64_MAX, "off");
}

std::uint64_t parse_crossing(const std::string& text) {
  if (text == "off" || text == "middle") return 0;
  const auto offset = parse_number("--cross-4gb", text, allocation_alignment,
                                   std::uint64_t{1} << 32, "off, middle");
  if (offset % allocation_alignment != 0) {
    throw std::invalid_argument("--cross-4gb must be a multiple of " +
                                std::to_string(allocation_alignment) +
                                ", which allocations are aligned to, not '" + text + "'");
  }
  return offset;
}

bool parse_switch(const std::string& what, const std::string& text) {
  if (text == "on" || text == "off") return text == "on";
  throw std::invalid_argument(what + " must be on or off, not '" + text + "'");
}

bool parse_check(const std::string& text) {
  if (text == "races" || text == "none") return text == "races";
  throw std::invalid_argument("--check must be races or none, not '" + text + "'");
}

KnownRace parse_known_race(const std::string& text) {
  std::string names;
  for (std::size_t index = 0; index < finding_names.size(); ++index) {
    const std::string start = std::string(finding_names[index]) + ':';
    const std::size_t place = text.find_first_not_of(" \t\r", start.size());
    if (text.starts_with(start) && place != std::string::npos) {
      return {static_cast<Finding>(index),
              text.substr(place, text.find_last_not_of(" \t\r") + 1 - place)};
    }
    names += (index == 0 ? "'" : ", '") + start + "'";
  }
  throw std::invalid_argument("--known-race must be one of " + names +
                              " and then part of a kernel's name or source line, not '" + text +
                              "'");
}

std::vector<KnownRace> parse_known_races(const std::string& lines) {
  std::vector<KnownRace> races;
  for (std::size_t begin = 0; begin < lines.size();) {
    const std::size_t end = std::min(lines.find('\n', begin), lines.size());
    races.push_back(parse_known_race(lines.substr(begin, end - begin)));
    begin = end + 1;
  }
  return races;
}

int usable_cpus() {
  cpu_set_t set;
  return sched_getaffinity(0, sizeof set, &set) == 0 ? CPU_COUNT(&set) : 1;
}

// A card as it is delivered has ECC on, and XNACK off unless HSA_XNACK=1 asks for it.
TargetId parse_device(const std::string& text) {
  TargetId id = parse_target_id(text);
  const Processor& processor = *id.processor;
  const std::string name(processor.name);
  if (processor.vendor != Vendor::amd) {
    throw std::invalid_argument(name + " cannot be simulated: only AMD targets can");
  }
  for (const Processor& member : processors) {
    if (member.generic == processor.name) {
      throw std::invalid_argument(name + " is not a device; its code runs on one such as " +
                                  std::string(member.name));
    }
  }
  if (processor.has_sramecc && id.sramecc == Feature::any) id.sramecc = Feature::on;
  if (processor.has_xnack && id.xnack == Feature::any) {
    const char* const asked = std::getenv("HSA_XNACK");
    id.xnack = asked != nullptr && std::string_view(asked) == "1" ? Feature::on : Feature::off;
  }
  return id;
}

std::vector<TargetId> parse_devices(const std::string& targets, int of_each) {
  std::vector<TargetId> devices;
  for (std::size_t begin = 0; begin <= targets.size();) {
    const std::size_t end = std::min(targets.find(',', begin), targets.size());
    if (begin == end) throw std::invalid_argument("--target '" + targets + "' lacks a name");
    devices.insert(devices.end(), static_cast<std::size_t>(of_each),
                   parse_device(targets.substr(begin, end - begin)));
    begin = end + 1;
  }
  if (devices.size() > most_devices) {
    throw std::invalid_argument("--target and --devices ask for " + std::to_string(devices.size()) +
                                " devices, and the most is " + std::to_string(most_devices));
  }
  return devices;
}

std::optional<RuntimeVersion> parse_version(const std::string& text) {
  if (text == "auto") return std::nullopt;
  const std::size_t dot = text.find('.');
  const std::string minor = dot == std::string::npos ? "0" : text.substr(dot + 1);
  return RuntimeVersion{parse_number("the major part of --hip-version", text.substr(0, dot), 1, 99),
                        parse_number("the minor part of --hip-version", minor, 0, 99)};
}

}  // namespace

SettingsText SettingsText::from_environment() {
  SettingsText text;
  for (const auto& [name, member] : variables) {
    if (const char* const value = std::getenv(name)) text.*member = value;
  }
  return text;
}

void SettingsText::to_environment() const {
  for (const auto& [name, member] : variables) setenv(name, (this->*member).c_str(), 1);
}

Settings SettingsText::parse() const {
  const int wanted_threads = parse_number("--threads", threads, 0, 1024);
  const int units = parse_number("--compute-units", compute_units, 1, 1024);
  return {.devices = parse_devices(target, parse_number("--devices", devices, 1, most_devices)),
          .threads = static_cast<unsigned>(wanted_threads == 0 ? usable_cpus() : wanted_threads),
          .hip_version = parse_version(hip_version),
          .checks_bounds = parse_switch("--bounds-check", bounds_check),
          .compute_units = units,
          .resident_workgroups = parse_residents(resident_workgroups, units),
          .shuffle = parse_seed(shuffle),
          .instruction_limit = parse_limit(instruction_limit),
          .crosses_in_the_middle = cross_4gb == "middle",
          .crossing_offset = parse_crossing(cross_4gb),
          .statistics_file = stats,
          .checks_races = parse_check(check),
          .known_races = parse_known_races(known_races)};
}

}  // namespace andesite::detail::sim
