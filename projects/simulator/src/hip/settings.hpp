// What `andesite-sim` tells the stand-in runtime, through the environment that children inherit.
#pragma once

#include <string>

#include "andesite/targets/target_id.hpp"

namespace andesite::detail::sim {

struct Settings {
  TargetId device;  ///< With every feature that the processor has set to on or off.
  unsigned threads = 1;
  int devices = 1;
  RuntimeVersion hip_version;
  bool checks_bounds = true;
};

/// The settings as they are typed.
struct SettingsText {
  std::string target;
  std::string threads = "0";  ///< Zero for every CPU that the process may use.
  std::string devices = "1";
  std::string hip_version = "7.2";
  std::string bounds_check = "on";

  static SettingsText from_environment();
  void to_environment() const;

  /// Throws an exception whose message names the bad value.
  [[nodiscard]] Settings parse() const;
};

}  // namespace andesite::detail::sim
