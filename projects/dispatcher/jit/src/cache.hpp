// Compiled kernels on disk, as kernels/KEY/COMPILER.co.
//
// An entry appears in one rename and nothing is locked, so processes that race each compile, and a
// killed one leaves nobody waiting. No function here fails: the cache only saves time.
#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <string_view>

namespace andesite::detail::jit {

// The entries of one key, which covers all that a kernel depends on but its compiler.
class CacheEntries {
 public:
  explicit CacheEntries(std::string key);

  // Nothing if the entry is missing, cut, altered or another key's.
  [[nodiscard]] std::optional<std::string> load(const std::string& compiler) const;
  [[nodiscard]] std::optional<std::string> load_newest() const;

  void store(const std::string& compiler, const std::string& image) const;

 private:
  // It follows the code object in its file, which disassemblers can still read.
  [[nodiscard]] std::string seal(const std::string& compiler, std::string_view image) const;

  std::string key_;
  std::filesystem::path folder_;  // empty where the environment names no cache
};

}  // namespace andesite::detail::jit
