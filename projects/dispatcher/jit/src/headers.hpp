// The installed headers, which kernels are compiled from.
#pragma once

#include <filesystem>
#include <string>

namespace andesite::detail::jit {

// The include folder of the library's installation. Throws Error(unsupported) if our headers are
// not there, or are another build's.
[[nodiscard]] std::filesystem::path find_headers();

// Of the names and contents of all our headers there. Throws Error(unsupported).
[[nodiscard]] std::string hash_headers(const std::filesystem::path& folder);

}  // namespace andesite::detail::jit
