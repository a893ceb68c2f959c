// The text of a statistics file.
#pragma once

#include <string>

#include "statistics/record.hpp"

namespace andesite::detail::sim::statistics {

/// JSON holds only valid UTF-8, and the names in a code object may be any bytes.
std::string as_utf8(const std::string& text);

/// The text with a launch added to its kernel's record. Throws `std::runtime_error` unless the text
/// is that of a statistics file.
std::string with_launch(std::string text, const Record& launch);

}  // namespace andesite::detail::sim::statistics
