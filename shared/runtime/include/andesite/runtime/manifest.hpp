// A pack's manifest.json: what was compiled, for which target and which build. See docs/packs.md.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "andesite/targets/target_id.hpp"

namespace andesite::detail::runtime {

inline constexpr std::string_view manifest_file_name = "manifest.json";
inline constexpr std::uint64_t pack_format_version = 1;

struct ObjectRecord {
  std::string file;
  std::uint64_t bytes = 0;
  std::string checksum;

  friend bool operator==(const ObjectRecord&, const ObjectRecord&) = default;
};

// As the compiler recorded them in the code object.
struct KernelResources {
  std::uint64_t vector_registers = 0;  // per lane, accumulators included
  std::uint64_t scalar_registers = 0;
  std::uint64_t lds_bytes = 0;  // the static part
  std::uint64_t scratch_bytes = 0;
  std::uint64_t spills = 0;

  friend bool operator==(const KernelResources&, const KernelResources&) = default;
};

// Calls `field(key, value)` for each, with its key in JSON.
void visit_resources(auto& resources, auto&& field) {
  field("vector_registers", resources.vector_registers);
  field("scalar_registers", resources.scalar_registers);
  field("lds_bytes", resources.lds_bytes);
  field("scratch_bytes", resources.scratch_bytes);
  field("spills", resources.spills);
}

struct KernelRecord {
  std::string name;
  std::string symbol;
  std::string object;
  KernelResources resources;

  friend bool operator==(const KernelRecord&, const KernelRecord&) = default;
};

// Whether a pack's kernels are instrumented, and if so whose functions they report through.
enum class Sanitizer : std::uint8_t { none, asan_simulator, asan_rocm };

// As in the manifest: "asan-simulator".
[[nodiscard]] std::string_view sanitizer_name(Sanitizer sanitizer);

struct Manifest {
  TargetId target;
  std::string build_id;
  std::vector<ObjectRecord> objects;
  std::vector<KernelRecord> kernels;
  Sanitizer sanitizer = Sanitizer::none;

  friend bool operator==(const Manifest&, const Manifest&) = default;
};

// XXH3's 128-bit hash, in hexadecimal.
[[nodiscard]] std::string checksum_of(std::string_view bytes);

[[nodiscard]] std::string format_manifest(const Manifest& manifest);

// Throws Error(incompatible_pack) for another format version, and otherwise Error(damaged_pack).
[[nodiscard]] Manifest parse_manifest(std::string_view text);

}  // namespace andesite::detail::runtime
