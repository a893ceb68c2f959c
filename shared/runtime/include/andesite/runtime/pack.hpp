// Kernel packs on disk: finding the one for a device, and reading it with every check.
#pragma once

#include <filesystem>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "andesite/runtime/manifest.hpp"
#include "andesite/targets/error.hpp"
#include "andesite/targets/target_id.hpp"

namespace andesite::detail::runtime {

// A pack's folder is named for its target, so choosing one reads no manifest, and a damaged pack
// harms only its own GPU.
struct PackLocation {
  TargetId target;
  std::filesystem::path folder;
};

// Where the packs of the shared library that holds `address` may be: `andesite` beside the name
// that it was loaded by and, if that is a symbolic link, beside the file itself. The name can be
// relative, so call this before the working directory may have changed.
[[nodiscard]] std::vector<std::filesystem::path> pack_roots_beside(const void* address);

// Sorted by target. A target that several roots have comes from the first.
[[nodiscard]] std::vector<PackLocation> installed_packs(
    std::span<const std::filesystem::path> roots);

// The most specific pack that runs on a device, given by its target id. Throws Error(no_pack).
[[nodiscard]] PackLocation find_pack(std::span<const std::filesystem::path> roots,
                                     std::string_view device);

class Pack {
 public:
  // Throws Error(damaged_pack) or Error(incompatible_pack). Such a message ends with `remedy`, or
  // else with how to install a shipped pack.
  Pack(PackLocation location, std::string_view build_id, std::string remedy = "");

  // Adds the other pack's kernels to the manifest, but for those that it has. Their records name
  // their objects by absolute paths. Throws Error(incompatible_pack) unless the two were compiled
  // alike.
  void extend(Pack other);

  [[nodiscard]] const std::filesystem::path& folder() const { return location_.folder; }
  [[nodiscard]] const Manifest& manifest() const { return manifest_; }

  // Null if there is none.
  [[nodiscard]] const KernelRecord* find_kernel(std::string_view name) const;

  // The code object that holds a kernel. Throws Error(damaged_pack) unless its length and checksum
  // are right, since runtimes trust what they are given.
  [[nodiscard]] std::string read_object(const KernelRecord& kernel) const;

  // Reads every code object, for the sake of those checks.
  void check_objects() const;

 private:
  [[noreturn]] void refuse(ErrorKind kind, std::string_view why) const;
  [[nodiscard]] std::string read(const ObjectRecord& object) const;
  [[nodiscard]] std::string read(std::string_view file, std::uint64_t max_bytes) const;

  PackLocation location_;
  std::string remedy_;
  Manifest manifest_;
  std::vector<Pack> extensions_;
};

}  // namespace andesite::detail::runtime
