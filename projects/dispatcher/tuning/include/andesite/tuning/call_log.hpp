// The lines of the call log. Each is a whole JSON object, so any process may add one at any time.
#pragma once

#include <optional>
#include <string>

#include "andesite/files/json.hpp"
#include "andesite/gemm/problem.hpp"

namespace andesite::detail::tuning {

// The epilogue's factors and bounds are left out, since they may change with every call.
[[nodiscard]] std::string log_line(const gemm::Problem& problem);

// The problem, with plain numbers in its epilogue, or none for a call of another operation. It may
// not be valid.
[[nodiscard]] std::optional<gemm::Problem> read_log_line(const files::JsonValue& line);

}  // namespace andesite::detail::tuning
