#include "hip/release.hpp"

#include <link.h>

#include <algorithm>

#include "core/basics.hpp"

namespace andesite::detail::sim::hip {
namespace {

/// A loaded file that names HIP's library among those that it needs.
struct Linked {
  int major = 0;
  std::string_view strings;  ///< Its dynamic string table.
};

std::optional<Linked> link_of(const dl_phdr_info& file) {
  const std::span segments(file.dlpi_phdr, file.dlpi_phnum);
  const auto dynamic = std::ranges::find(segments, u32{PT_DYNAMIC}, &ElfW(Phdr)::p_type);
  if (dynamic == segments.end()) return std::nullopt;
  const auto* const entries = host_pointer<const ElfW(Dyn)>(file.dlpi_addr + dynamic->p_vaddr);
  u64 table = 0;
  u64 size = 0;
  for (const auto* entry = entries; entry->d_tag != DT_NULL; ++entry) {
    if (entry->d_tag == DT_STRTAB) table = entry->d_un.d_ptr;
    if (entry->d_tag == DT_STRSZ) size = entry->d_un.d_val;
  }
  // The loader relocates the entry only where it can write to it.
  const char* const strings =
      host_pointer<char>(table + (table < file.dlpi_addr ? file.dlpi_addr : 0));
  constexpr std::string_view stem = "libamdhip64.so.";
  for (const auto* entry = entries; entry->d_tag != DT_NULL; ++entry) {
    if (entry->d_tag != DT_NEEDED) continue;
    const std::string_view name(strings + entry->d_un.d_val);
    if (name.starts_with(stem) && name.size() == stem.size() + 1) {
      return Linked{name.back() - '0', {strings, size}};
    }
  }
  return std::nullopt;
}

bool holds(const dl_phdr_info& file, const void* code) {
  return std::ranges::any_of(std::span(file.dlpi_phdr, file.dlpi_phnum), [&](const auto& segment) {
    return segment.p_type == PT_LOAD &&
           address_of(code) - file.dlpi_addr - segment.p_vaddr < segment.p_memsz;
  });
}

/// Of the file that holds `code`, or without it, of the first file that links HIP.
std::optional<Linked> find_link(const void* code = nullptr) {
  std::pair<const void*, std::optional<Linked>> search{code, std::nullopt};
  dl_iterate_phdr(
      [](dl_phdr_info* file, std::size_t, void* state) {
        auto& [wanted, found] = *static_cast<decltype(search)*>(state);
        if (wanted == nullptr || holds(*file, wanted)) found = link_of(*file);
        return found ? 1 : 0;
      },
      &search);
  return search.second;
}

RuntimeVersion last_release_of(const std::optional<Linked>& link) {
  if (link && link->major == 5) return {5, 7};
  if (link && link->major == 6) return {6, 4};
  return newest_release;
}

}  // namespace

RuntimeVersion acting_release(const Settings& settings) {
  return settings.hip_version ? *settings.hip_version : last_release_of(find_link());
}

int compiled_major(const Settings& settings) {
  const std::optional<Linked> link = find_link();
  return link ? link->major : settings.hip_version.value_or(newest_release).major;
}

// The library's name has no minor version, but the symbol versions that a program needs may.
bool is_hip_5_2(const Settings& settings) {
  if (compiled_major(settings) != 5) return false;
  if (settings.hip_version && settings.hip_version->major == 5) {
    return settings.hip_version->minor < 3;
  }
  const std::string_view strings = find_link()->strings;
  return std::ranges::none_of(std::array{"hip_5.3", "hip_5.5", "hip_5.6"}, [&](const char* later) {
    return strings.find(later) != std::string_view::npos;
  });
}

RuntimeVersion reported_release(const Settings& settings, const void* caller) {
  if (settings.hip_version) return *settings.hip_version;
  RuntimeVersion release = last_release_of(find_link(caller));
  for (const TargetId& device : settings.devices) {
    release = std::max(release, std::min(device.processor->min_runtime, newest_release));
  }
  return release;
}

}  // namespace andesite::detail::sim::hip
