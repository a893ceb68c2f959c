// Reading environment variables.
#pragma once

#include <algorithm>
#include <cstdlib>
#include <filesystem>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace andesite::detail::jit {

// An empty one counts as unset. They choose what code is run, so a set-user-ID program has none.
inline std::optional<std::string> variable(const char* name) {
  const char* value = secure_getenv(name);
  if (value == nullptr || *value == '\0') return std::nullopt;
  return value;
}

// The folders of a list such as PATH, less its empty entries.
inline std::vector<std::filesystem::path> folders_in(const char* name) {
  const std::string list = variable(name).value_or("");
  std::vector<std::filesystem::path> folders;
  for (std::size_t start = 0; start < list.size();) {
    const std::size_t end = std::min(list.find(':', start), list.size());
    if (end != start) folders.emplace_back(list.substr(start, end - start));
    start = end + 1;
  }
  return folders;
}

}  // namespace andesite::detail::jit
