#include "cache.hpp"

#include <functional>
#include <map>
#include <utility>

#include "andesite/files/writing.hpp"
#include "andesite/runtime/file.hpp"
#include "andesite/runtime/manifest.hpp"
#include "andesite/targets/error.hpp"
#include "environment.hpp"

namespace andesite::detail::jit {
namespace {

namespace fs = std::filesystem;

constexpr std::uint64_t max_entry_bytes = std::uint64_t{64} << 20;
constexpr std::size_t seal_bytes = 32;

std::optional<fs::path> cache_folder() {
  if (const auto own = variable("ANDESITE_CACHE_DIR")) return *own;
  // By XDG's rules, a relative path there does not count.
  if (const auto shared = variable("XDG_CACHE_HOME"); shared && shared->starts_with('/')) {
    return fs::path(*shared) / "andesite";
  }
  if (const auto home = variable("HOME")) return fs::path(*home) / ".cache/andesite";
  return std::nullopt;
}

}  // namespace

CacheEntries::CacheEntries(std::string key) : key_(std::move(key)) {
  if (const auto cache = cache_folder()) folder_ = *cache / "kernels" / key_;
}

std::optional<std::string> CacheEntries::load(const std::string& compiler) const try {
  if (folder_.empty()) return std::nullopt;
  const std::string bytes = runtime::read_file(folder_ / (compiler + ".co"), max_entry_bytes);
  if (bytes.size() <= seal_bytes) return std::nullopt;
  std::string image = bytes.substr(0, bytes.size() - seal_bytes);
  if (!bytes.ends_with(seal(compiler, image))) return std::nullopt;
  return image;
} catch (const Error&) {
  return std::nullopt;
}

std::optional<std::string> CacheEntries::load_newest() const {
  std::multimap<fs::file_time_type, std::string, std::greater<>> compilers;
  std::error_code error;
  for (fs::directory_iterator entry(folder_, error), end; !error && entry != end;
       entry.increment(error)) {
    std::error_code ignored;
    compilers.emplace(entry->last_write_time(ignored), entry->path().stem());
  }
  for (const auto& [time, compiler] : compilers) {
    if (auto image = load(compiler)) return image;
  }
  return std::nullopt;
}

void CacheEntries::store(const std::string& compiler, const std::string& image) const {
  if (folder_.empty()) return;
  try {
    files::write_atomically(folder_ / (compiler + ".co"), image + seal(compiler, image));
  } catch (const Error&) {  // NOLINT(bugprone-empty-catch): the caller has its kernel.
  }
}

std::string CacheEntries::seal(const std::string& compiler, std::string_view image) const {
  return runtime::checksum_of((key_ + compiler).append(image));
}

}  // namespace andesite::detail::jit
