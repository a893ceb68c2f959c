// The lines of the call log. Each is a whole JSON object, so any process may add one at any time.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "andesite/files/json.hpp"
#include "andesite/tuning/shape.hpp"

namespace andesite::detail::tuning {

[[nodiscard]] std::string log_line(std::string_view operation, const files::JsonObject& problem);

// The problem, with plain numbers in its epilogue, or none for a call of an operation that this
// release does not know. It may not be valid.
[[nodiscard]] std::optional<AnyProblem> read_log_line(const files::JsonValue& line);

}  // namespace andesite::detail::tuning
