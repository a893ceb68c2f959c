#include "privacy.hpp"

#include <algorithm>
#include <array>
#include <cstdlib>
#include <filesystem>
#include <sstream>

#include "packs.hpp"

namespace andesite::detail::survey {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view separators = " \n\t'\"():,;=";

bool is_of_the_system(std::string_view path) {
  constexpr auto roots = std::to_array<std::string_view>(
      {"/dev/", "/lib/", "/lib64/", "/opt/rocm", "/usr/lib/", "/usr/lib64/", "/usr/local/cuda"});
  return std::ranges::any_of(roots, [&](std::string_view root) { return path.starts_with(root); });
}

}  // namespace

PathHider::PathHider(const std::string& file) {
  for (const char* name :
       {"HOME", "ROCM_PATH", "CUDA_PATH", "LD_LIBRARY_PATH", "ANDESITE_PACK_PATH"}) {
    const char* value = std::getenv(name);
    std::istringstream list(value != nullptr ? value : "");
    for (std::string folder; std::getline(list, folder, ':');) add(folder);
  }
  for (const fs::path& root : dispatch::pack_roots()) add(root);
  add(fs::path(file).parent_path());
}

// The loader spells a folder in several ways, and reaches others by way of its parents.
void PathHider::add(std::string folder) {
  std::error_code error;
  const fs::path absolute = fs::absolute(folder.empty() ? "." : std::move(folder), error);
  for (fs::path path : {absolute, fs::weakly_canonical(absolute, error)}) {
    for (; path.has_relative_path(); path = path.parent_path()) folders_.push_back(path);
  }
}

std::string PathHider::hide(std::string_view text) const {
  std::string hidden;
  while (!text.empty()) {
    std::size_t known = 0;
    for (const std::string& folder : folders_) {
      if (text.starts_with(folder)) known = std::max(known, folder.size());
    }
    const std::string_view word = text.substr(0, text.find_first_of(separators, known));
    if (!word.starts_with('/') || word.size() == 1 || is_of_the_system(word)) {
      hidden += word;
    } else {
      // The last name of a known folder may be its owner's.
      const std::size_t last = word.rfind('/');
      hidden.append("...").append(last >= known ? word.substr(last) : "");
    }
    hidden += text.substr(word.size(), 1);
    text.remove_prefix(std::min(word.size() + 1, text.size()));
  }
  return hidden;
}

}  // namespace andesite::detail::survey
