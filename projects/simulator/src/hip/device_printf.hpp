// The text of a kernel's `printf` or failed `assert`.
#pragma once

#include <string>

#include "core/basics.hpp"

namespace andesite::detail::sim::hip {

/// `words` are the format and then its arguments. A number takes one word, and a string as many as
/// hold it and its terminator. From the first conversion that is bad or has no argument, the format
/// is given as it stands.
std::string format_message(std::span<const u64> words);

}  // namespace andesite::detail::sim::hip
