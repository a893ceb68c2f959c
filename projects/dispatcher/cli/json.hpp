// The problems, as the reports of several commands spell them.
#pragma once

#include <nlohmann/json.hpp>

#include "andesite/andesite.hpp"

namespace andesite::detail::cli {

using Json = nlohmann::ordered_json;

[[nodiscard]] Json problem_json(const GemmProblem& problem);
[[nodiscard]] Json problem_json(const ConvProblem& problem);
[[nodiscard]] Json problem_json(const AttentionProblem& problem);
[[nodiscard]] Json problem_json(const AppendKvProblem& problem);
[[nodiscard]] Json problem_json(const QuantizeProblem& problem);
[[nodiscard]] Json problem_json(const PrimitiveProblem& problem);

}  // namespace andesite::detail::cli
