// What `andesite-sim` tells the stand-in runtime, through the environment that children inherit.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "andesite/targets/target_id.hpp"
#include "checks/known_race.hpp"

namespace andesite::detail::sim {

/// What `hipMalloc` promises.
inline constexpr std::uint64_t allocation_alignment = 256;

struct Settings {
  /// By ordinal, with every feature that the processor has set to on or off.
  std::vector<TargetId> devices;
  unsigned threads = 1;
  std::optional<RuntimeVersion> hip_version;  ///< Without it, the program's own.
  bool checks_bounds = true;
  int compute_units = 1;
  unsigned resident_workgroups = 1;
  std::optional<std::uint32_t> shuffle;
  std::uint64_t instruction_limit = 0;
  /// Where in each allocation a multiple of 4 GB lies. An offset of zero leaves that to chance.
  bool crosses_in_the_middle = false;
  std::uint64_t crossing_offset = 0;
  std::string statistics_file;  ///< Empty for none.
  bool checks_races = false;
  std::vector<KnownRace> known_races;
};

/// The settings as they are typed.
struct SettingsText {
  std::string target;         ///< One or more, with commas between.
  std::string threads = "0";  ///< Zero for every CPU that the process may use.
  std::string devices = "1";
  std::string hip_version = "auto";
  std::string bounds_check = "on";
  std::string compute_units = "80";
  std::string resident_workgroups = "auto";  ///< Two for each compute unit.
  std::string shuffle = "off";
  std::string instruction_limit = "1000000000";
  std::string cross_4gb = "off";
  std::string stats;
  std::string check = "none";
  std::string known_races;  ///< Each ends with a newline.

  static SettingsText from_environment();
  void to_environment() const;

  /// Throws an exception whose message names the bad value.
  [[nodiscard]] Settings parse() const;
};

}  // namespace andesite::detail::sim
