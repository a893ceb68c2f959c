// What the reports of several commands spell alike.
#pragma once

#include <nlohmann/json.hpp>

#include "andesite/andesite.hpp"
#include "reports.hpp"

namespace andesite::detail::cli {

using Json = nlohmann::ordered_json;

template <class T>
Json or_null(const std::optional<T>& value) {
  return value ? Json(*value) : Json();
}

// On one line, unless it has an indent.
[[nodiscard]] std::string dump(const Json& json, int indent = -1);

[[nodiscard]] Json gpu_json(const Gpu& gpu);
[[nodiscard]] Json pack_json(const PackSummary& pack);
[[nodiscard]] Json kernel_json(const VerifyReport::Kernel& kernel);

[[nodiscard]] Json problem_json(const GemmProblem& problem);
[[nodiscard]] Json problem_json(const ConvProblem& problem);
[[nodiscard]] Json problem_json(const AttentionProblem& problem);
[[nodiscard]] Json problem_json(const AppendKvProblem& problem);
[[nodiscard]] Json problem_json(const QuantizeProblem& problem);
[[nodiscard]] Json problem_json(const PrimitiveProblem& problem);

}  // namespace andesite::detail::cli
