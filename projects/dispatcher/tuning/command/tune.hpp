// `andesite tune`. See docs/tuning.md.
#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <vector>

#include "attention_request.hpp"
#include "commands.hpp"
#include "conv_request.hpp"

namespace andesite::detail::tuning {

struct Request {
  Request() { gemm.a_scale = gemm.b_scale = ""; }

  std::vector<std::string> files;
  std::optional<std::string> operation;  // the only one to tune

  // The options of that operation, or else of GEMM. They are the one problem if there are no files,
  // and otherwise what a table's rows leave unsaid.
  cli::BenchRequest gemm;  // A scale that was not given is empty.
  cli::ConvRequest conv;
  cli::AttentionRequest attention;
  bool has_problem_options = false;

  std::optional<std::size_t> max_workspace_bytes;
  std::vector<std::string> kernels;
  std::optional<std::string> record;
  int device = 0;
  bool retune = false;
  bool dry_run = false;

  [[nodiscard]] bool names_type() const { return gemm.type || conv.type || attention.type; }
};

[[nodiscard]] cli::Rendered tune(const Request& request);

}  // namespace andesite::detail::tuning
