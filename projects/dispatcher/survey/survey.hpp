// `andesite survey`: verifies, times and tunes on one card, and writes a file to send back.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "reports.hpp"

namespace andesite::detail::survey {

inline constexpr const char* no_peer = "none";  // in place of a path

struct Request {
  std::string out = "andesite-survey.json";
  std::vector<std::string> steps{"verify", "bench", "tune"};
  std::optional<std::string> peer;
  int device = 0;
  int time_limit = 600;  // in seconds, for one kernel or case
};

// The process must not have used a GPU: that is left to its children.
[[nodiscard]] cli::Rendered survey(const Request& request);

}  // namespace andesite::detail::survey
