// What a survey times and tunes.
#pragma once

#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "andesite/targets/processor.hpp"
#include "commands.hpp"

namespace andesite::detail::survey {

struct Case {
  std::string name;
  std::variant<cli::BenchRequest, cli::ConvRequest, cli::AttentionRequest> request;
  bool has_peer = false;  // only a plain GEMM of bf16, with the layout rcr
  bool is_tuned = true;
  std::optional<std::string> skipped{};
};

// A simulator gets one tiny case of each kind.
[[nodiscard]] std::vector<Case> cases_for(const Processor& processor, bool simulated);

}  // namespace andesite::detail::survey
