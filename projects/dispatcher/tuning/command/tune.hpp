// `andesite tune`. See docs/tuning.md.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "commands.hpp"

namespace andesite::detail::tuning {

struct Request {
  Request() { gemm.a_scale = gemm.b_scale = ""; }

  std::vector<std::string> files;
  // The one problem if there are no files, and otherwise what a table's rows leave unsaid. A scale
  // that was not given is empty.
  cli::BenchRequest gemm;
  std::vector<std::string> kernels;
  std::optional<std::string> record;
  int device = 0;
  bool retune = false;
  bool dry_run = false;
};

[[nodiscard]] cli::Rendered tune(const Request& request);

}  // namespace andesite::detail::tuning
