// A survey's findings, for people.
#pragma once

#include <string>

#include "json.hpp"

namespace andesite::detail::survey {

[[nodiscard]] std::string summary_of(const cli::Json& findings);

}  // namespace andesite::detail::survey
