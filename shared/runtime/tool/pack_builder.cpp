#include "andesite/runtime/pack_builder.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <nlohmann/json.hpp>
#include <unistd.h>

#include <cstdio>
#include <fstream>
#include <set>
#include <utility>

#include "andesite/runtime/manifest.hpp"
#include "andesite/targets/error.hpp"

namespace andesite::detail::runtime {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view object_extension = ".co";

template <class... Arguments>
[[noreturn]] void refuse(fmt::format_string<Arguments...> format, Arguments&&... arguments) {
  throw Error(ErrorKind::invalid_argument,
              fmt::format(format, std::forward<Arguments>(arguments)...));
}

CodeObject inspect(const fs::path& path, std::string_view bytes, const TargetId& target) {
  try {
    CodeObject object = inspect_code_object(bytes);
    if (object.target != target) refuse("it was compiled for {}", to_string(object.target));
    return object;
  } catch (const Error& error) {
    refuse("{} is not a code object for {}: {}", path.string(), to_string(target), error.what());
  }
}

// A folder beside the pack, which is removed with whatever it holds at the end.
struct Staging {
  explicit Staging(const fs::path& pack)
      : folder(pack.parent_path() / fmt::format(".{}.{}", pack.filename().string(), getpid())) {
    fs::remove_all(folder);
    fs::create_directories(folder);
  }
  Staging(const Staging&) = delete;
  Staging& operator=(const Staging&) = delete;
  ~Staging() {
    std::error_code ignored;
    fs::remove_all(folder, ignored);
  }

  fs::path folder;
};

}  // namespace

std::vector<IndexEntry> parse_index(std::string_view text) {
  std::vector<IndexEntry> index;
  try {
    const auto json = nlohmann::json::parse(text);
    if (!json.is_array()) refuse("the index is not a list");
    for (const auto& entry : json) {
      index.push_back({entry.at("name").get<std::string>(), entry.at("symbol").get<std::string>()});
    }
  } catch (const nlohmann::json::exception& error) {
    refuse("the index is not a JSON list of names and symbols: {}", error.what());
  }
  return index;
}

std::optional<std::string> why_unfit(const CompiledKernel& kernel, const CodeObject& object) {
  const KernelResources& needs = kernel.resources;
  if (const int most = object.target.processor->lane_registers;
      std::cmp_greater(needs.vector_registers, most)) {
    return fmt::format("uses {} vector registers, and only {} are safe on {}",
                       needs.vector_registers, most, to_string(object.target));
  }
  // Instrumented kernels make calls, with all that those need.
  if (object.sanitizer != Sanitizer::none) return std::nullopt;
  if (needs.spills != 0) return fmt::format("spills {} registers", needs.spills);
  if (needs.scratch_bytes != 0) return fmt::format("uses {} bytes of scratch", needs.scratch_bytes);
  if (kernel.has_dynamic_stack) return "uses a dynamic stack";
  if (kernel.needs_hostcall) {
    return "needs a hostcall buffer, which some systems cannot give it; printf, assert and -O0 add "
           "one";
  }
  return std::nullopt;
}

PackFiles build_pack(const TargetId& target, std::string_view build_id,
                     std::span<const IndexEntry> index, std::span<const ObjectFile> objects) {
  if (index.empty()) refuse("the index lists no kernel");
  PackFiles files;
  Manifest manifest{.target = target, .build_id = std::string(build_id)};

  std::map<std::string, std::pair<std::string, CompiledKernel>> unclaimed;  // by symbol
  for (const auto& [path, bytes] : objects) {
    const std::string file = path.filename().replace_extension(object_extension);
    if (files.contains(file)) refuse("two code objects would both be called {}", file);
    files[file] = bytes;
    manifest.objects.push_back({file, bytes.size(), checksum_of(bytes)});
    const CodeObject object = inspect(path, bytes, target);
    if (manifest.objects.size() > 1 && object.sanitizer != manifest.sanitizer) {
      refuse("{} has the sanitizer {}, but {} has {}", file, sanitizer_name(object.sanitizer),
             manifest.objects.front().file, sanitizer_name(manifest.sanitizer));
    }
    manifest.sanitizer = object.sanitizer;
    for (const CompiledKernel& kernel : object.kernels) {
      if (const auto [other, fresh] = unclaimed.try_emplace(kernel.symbol, file, kernel); !fresh) {
        refuse("{} is in both {} and {}", kernel.symbol, other->second.first, file);
      }
    }
  }

  std::set<std::string_view> names;
  for (const auto& [name, symbol] : index) {
    if (!names.insert(name).second) refuse("the index lists {} twice", name);
    const auto found = unclaimed.extract(symbol);
    if (!found) refuse("no code object has the symbol {} left for {}", symbol, name);
    const auto& [file, kernel] = found.mapped();
    const CodeObject holder{.target = target, .sanitizer = manifest.sanitizer};
    if (const auto why = why_unfit(kernel, holder)) refuse("{} {}", name, *why);
    manifest.kernels.push_back({name, symbol, file, kernel.resources});
  }
  if (!unclaimed.empty()) {
    const auto& [file, kernel] = unclaimed.begin()->second;
    refuse("{} holds {}, which the index does not list", file, kernel.symbol);
  }

  files[std::string(manifest_file_name)] = format_manifest(manifest);
  return files;
}

void check_replaceable(const fs::path& folder) try {
  if (!fs::exists(folder)) return;
  for (const fs::directory_entry& entry : fs::directory_iterator(folder)) {
    const fs::path name = entry.path().filename();
    if (entry.is_directory() ||
        (name != manifest_file_name && name.extension() != object_extension)) {
      refuse("{} is not a pack, so it will not be replaced: it holds {}", folder.string(),
             name.string());
    }
  }
} catch (const fs::filesystem_error& error) {
  refuse("cannot write {}: {}", folder.string(), error.code().message());
}

void write_pack(const PackFiles& files, const fs::path& folder) try {
  // The slash and its removal give "pack" and "pack/" the same parent.
  const fs::path pack = (fs::weakly_canonical(fs::absolute(folder)) / "").parent_path();
  check_replaceable(pack);

  const Staging staging(pack);
  for (const auto& [name, bytes] : files) {
    std::ofstream file(staging.folder / name, std::ios::binary);
    file << bytes;
    file.close();
    if (!file) refuse("cannot write {}: {}", (pack / name).string(), std::strerror(errno));
  }
  // The exchange fails if there is no old pack, and on file systems that cannot do it.
  if (renameat2(AT_FDCWD, staging.folder.c_str(), AT_FDCWD, pack.c_str(), RENAME_EXCHANGE) != 0) {
    fs::remove_all(pack);
    fs::rename(staging.folder, pack);
  }
} catch (const fs::filesystem_error& error) {
  refuse("cannot write {}: {}", folder.string(), error.code().message());
}

}  // namespace andesite::detail::runtime
