// Makes a pack out of compiled code objects. Every function throws Error(invalid_argument).
#pragma once

#include <filesystem>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "andesite/runtime/code_object.hpp"
#include "andesite/targets/target_id.hpp"

namespace andesite::detail::runtime {

struct IndexEntry {
  std::string name;
  std::string symbol;
};

// Reads [{"name": ..., "symbol": ...}, ...].
[[nodiscard]] std::vector<IndexEntry> parse_index(std::string_view text);

// Why the library must not launch one of the object's kernels, to follow its name: "spills 3
// registers". Nothing if it is fit to ship.
[[nodiscard]] std::optional<std::string> why_unfit(const CompiledKernel& kernel,
                                                   const CodeObject& object);

struct ObjectFile {
  std::filesystem::path path;
  std::string bytes;
};

// A pack's files, by name.
using PackFiles = std::map<std::string, std::string>;

// The objects must hold exactly the kernels of the index, each fit to ship.
[[nodiscard]] PackFiles build_pack(const TargetId& target, std::string_view build_id,
                                   std::span<const IndexEntry> index,
                                   std::span<const ObjectFile> objects);

// Refuses a folder that holds anything but a pack's files. It need not exist.
void check_replaceable(const std::filesystem::path& folder);

// Replaces the pack in `folder` in one step. A folder that holds anything else is left alone.
void write_pack(const PackFiles& files, const std::filesystem::path& folder);

}  // namespace andesite::detail::runtime
