#include "hip/settings.hpp"

#include <sched.h>

#include <charconv>
#include <cstdlib>
#include <stdexcept>
#include <utility>

namespace andesite::detail::sim {
namespace {

constexpr std::array variables = {
    std::pair{"ANDESITE_SIM_TARGET", &SettingsText::target},
    std::pair{"ANDESITE_SIM_THREADS", &SettingsText::threads},
    std::pair{"ANDESITE_SIM_DEVICES", &SettingsText::devices},
    std::pair{"ANDESITE_SIM_HIP_VERSION", &SettingsText::hip_version},
    std::pair{"ANDESITE_SIM_BOUNDS_CHECK", &SettingsText::bounds_check},
};

int parse_number(const std::string& what, const std::string& text, int least, int most) {
  int value = 0;
  const char* const last = text.data() + text.size();
  const auto [end, error] = std::from_chars(text.data(), last, value);
  if (error != std::errc{} || end != last || value < least || value > most) {
    throw std::invalid_argument(what + " must be a number from " + std::to_string(least) + " to " +
                                std::to_string(most) + ", not '" + text + "'");
  }
  return value;
}

bool parse_switch(const std::string& what, const std::string& text) {
  if (text == "on" || text == "off") return text == "on";
  throw std::invalid_argument(what + " must be on or off, not '" + text + "'");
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

RuntimeVersion parse_version(const std::string& text) {
  const std::size_t dot = text.find('.');
  const std::string minor = dot == std::string::npos ? "0" : text.substr(dot + 1);
  return {parse_number("the major part of --hip-version", text.substr(0, dot), 1, 99),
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
  return {.device = parse_device(target),
          .threads = static_cast<unsigned>(wanted_threads == 0 ? usable_cpus() : wanted_threads),
          .devices = parse_number("--devices", devices, 1, 64),
          .hip_version = parse_version(hip_version),
          .checks_bounds = parse_switch("--bounds-check", bounds_check)};
}

}  // namespace andesite::detail::sim
