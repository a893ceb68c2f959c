// Reading a whole file.
#pragma once

#include <cstdint>
#include <filesystem>
#include <string>

namespace andesite::detail::runtime {

// Throws Error(invalid_argument) for anything but a readable regular file within the limit.
[[nodiscard]] std::string read_file(const std::filesystem::path& path,
                                    std::uint64_t max_bytes = std::uint64_t{1} << 30);

}  // namespace andesite::detail::runtime
