// Text files as people save them. Every failure is an Error(invalid_argument) that names the file.
#pragma once

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <string>
#include <string_view>

namespace andesite::detail::files {

// A regular file's text as UTF-8, without byte-order marks, and with "\n" for every line ending.
// UTF-16 needs its mark. A file over the limit is refused unread.
[[nodiscard]] std::string read_text(const std::filesystem::path& path, std::uint64_t max_bytes);

// "FILE, line N"
[[nodiscard]] std::string place(std::string_view file, std::size_t line);
[[noreturn]] void refuse(std::string_view place, std::string_view cause);

// Part of a file, for a message: in quotes, short, and in printable ASCII.
[[nodiscard]] std::string excerpt(std::string_view text);

// Also takes off no-break spaces, which come with cells that were pasted from a web page.
[[nodiscard]] std::string_view trimmed(std::string_view text);
[[nodiscard]] std::string lower_case(std::string_view text);

}  // namespace andesite::detail::files
