// `andesite gen`: the source or a pack of chosen kernels. See docs/compiling.md.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "reports.hpp"

namespace andesite::detail::gen {

struct Request {
  std::vector<std::string> specs;  // kernels' names and files
  std::optional<std::string> target;
  int device = 0;
  std::optional<std::string> source;
  std::optional<std::string> pack;
  bool force = false;
  int jobs = 0;  // one for each processor
};

[[nodiscard]] cli::Report generate(const Request& request);

}  // namespace andesite::detail::gen
