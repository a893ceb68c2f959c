#include "andesite/runtime/pack.hpp"

#include <dlfcn.h>
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <utility>

#include "andesite/runtime/file.hpp"

namespace andesite::detail::runtime {
namespace {

namespace fs = std::filesystem;

constexpr std::uint64_t max_manifest_bytes = std::uint64_t{8} << 20;
constexpr std::uint64_t max_object_bytes = std::uint64_t{1} << 30;

std::vector<TargetId> every_target() {
  std::vector<TargetId> targets;
  for (const Processor& processor : processors) {
    for (const Feature sramecc : {Feature::any, Feature::off, Feature::on}) {
      for (const Feature xnack : {Feature::any, Feature::off, Feature::on}) {
        if ((processor.has_sramecc || sramecc == Feature::any) &&
            (processor.has_xnack || xnack == Feature::any)) {
          targets.push_back({&processor, sramecc, xnack});
        }
      }
    }
  }
  return targets;
}

std::string how_to_install(const TargetId& target) {
  std::string extra = slug(target);
  std::ranges::replace(extra, '_', '-');
  return fmt::format(
      "Install the pack for {0} from the same release as the library (pip's extra "
      "andesite[device-{1}], or andesite-install.py --targets {0} --prefix DIR), or build with "
      "-DGPU_TARGETS={0}.",
      to_string(target), extra);
}

// Package managers leave empty folders behind, and an install that is under way has links that lead
// nowhere yet. A folder that cannot be read counts, so that opening it says why.
bool holds_files(const fs::path& folder) {
  std::error_code error;
  for (fs::directory_iterator entry(folder, error), end; !error && entry != end;
       entry.increment(error)) {
    if (std::error_code ignored; entry->status(ignored).type() != fs::file_type::not_found) {
      return true;
    }
  }
  return static_cast<bool>(error);
}

TargetId known_target(std::string_view device) {
  try {
    return parse_device_name(device);
  } catch (const Error&) {
    throw Error(ErrorKind::no_pack,
                fmt::format("no kernel pack runs on {}: this version of Andesite does not know "
                            "that GPU. `forge targets all` lists the AMD GPUs that it does; the "
                            "only NVIDIA GPU is Hopper.",
                            device));
  }
}

}  // namespace

std::vector<fs::path> pack_roots_beside(const void* address) {
  Dl_info library{};
  if (dladdr(address, &library) == 0) return {};
  std::vector<fs::path> roots;
  std::error_code error;
  const fs::path loaded_as = fs::absolute(library.dli_fname, error);
  for (const fs::path& folder : {fs::canonical(loaded_as.parent_path(), error),
                                 fs::canonical(loaded_as, error).parent_path()}) {
    if (!folder.empty() && (roots.empty() || roots.back().parent_path() != folder)) {
      roots.push_back(folder / "andesite");
    }
  }
  return roots;
}

std::vector<PackLocation> installed_packs(std::span<const fs::path> roots) {
  std::vector<PackLocation> packs;
  for (const TargetId& target : every_target()) {
    for (const fs::path& root : roots) {
      const fs::path folder = root / slug(target);
      if (std::error_code error; fs::is_directory(folder, error) && holds_files(folder)) {
        packs.push_back({target, folder});
        break;
      }
    }
  }
  return packs;
}

PackLocation find_pack(std::span<const fs::path> roots, std::string_view device) {
  const TargetId target = known_target(device);
  const std::vector<PackLocation> packs = installed_packs(roots);
  std::vector<TargetId> targets;
  std::vector<std::string> names;
  for (const PackLocation& pack : packs) {
    targets.push_back(pack.target);
    names.push_back(to_string(pack.target));
  }
  if (const auto best = best_match(targets, target)) return packs[*best];

  // An ASAN build has only xnack+ packs, so installing another is no help to its users.
  TargetId with_xnack = target;
  with_xnack.xnack = Feature::on;
  const char* const or_xnack =
      best_match(targets, with_xnack) ? " Or turn xnack on, with HSA_XNACK=1." : "";

  const std::vector<std::string> places(roots.begin(), roots.end());
  throw Error(ErrorKind::no_pack,
              fmt::format("no kernel pack runs on {}. Looked in {}, and found {}. {}{}", device,
                          fmt::join(places, " and "),
                          names.empty() ? "none" : fmt::format("only {}", fmt::join(names, ", ")),
                          how_to_install({target.processor}), or_xnack));
}

Pack::Pack(PackLocation location, std::string_view build_id, std::string remedy)
    : location_(std::move(location)),
      remedy_(remedy.empty() ? how_to_install(location_.target) : std::move(remedy)) {
  const std::string text = read(manifest_file_name, max_manifest_bytes);
  try {
    manifest_ = parse_manifest(text);
  } catch (const Error& error) {
    refuse(error.kind(), error.what());
  }
  if (manifest_.target != location_.target) {
    refuse(ErrorKind::damaged_pack, "it holds the kernels of " + to_string(manifest_.target));
  }
  if (manifest_.build_id != build_id) {
    refuse(ErrorKind::incompatible_pack,
           fmt::format("it belongs to build {}, and this library is build {}", manifest_.build_id,
                       build_id));
  }
}

void Pack::extend(Pack other) {
  const auto kind_of = [](const Manifest& manifest) {
    return fmt::format("{} with the sanitizer {}", manifest.target.processor->name,
                       sanitizer_name(manifest.sanitizer));
  };
  if (kind_of(other.manifest_) != kind_of(manifest_)) {
    other.refuse(ErrorKind::incompatible_pack,
                 fmt::format("it is for {}, and the installed pack for {}",
                             kind_of(other.manifest_), kind_of(manifest_)));
  }
  other.location_.folder = fs::absolute(other.folder());
  for (KernelRecord kernel : other.manifest_.kernels) {
    kernel.object = other.folder() / kernel.object;
    if (find_kernel(kernel.name) == nullptr) manifest_.kernels.push_back(std::move(kernel));
  }
  extensions_.push_back(std::move(other));
}

const KernelRecord* Pack::find_kernel(std::string_view name) const {
  const auto found = std::ranges::find(manifest_.kernels, name, &KernelRecord::name);
  return found == manifest_.kernels.end() ? nullptr : &*found;
}

std::string Pack::read_object(const KernelRecord& kernel) const {
  for (const Pack& other : extensions_) {
    for (const ObjectRecord& object : other.manifest_.objects) {
      if (other.folder() / object.file == kernel.object) return other.read(object);
    }
  }
  return read(*std::ranges::find(manifest_.objects, kernel.object, &ObjectRecord::file));
}

void Pack::check_objects() const {
  for (const ObjectRecord& object : manifest_.objects) static_cast<void>(read(object));
  for (const Pack& other : extensions_) {
    for (const ObjectRecord& object : other.manifest_.objects)
      static_cast<void>(other.read(object));
  }
}

std::string Pack::read(const ObjectRecord& object) const {
  std::string bytes = read(object.file, max_object_bytes);
  if (bytes.size() != object.bytes) {
    refuse(ErrorKind::damaged_pack,
           fmt::format("{} has {} bytes instead of {}", object.file, bytes.size(), object.bytes));
  }
  if (const std::string checksum = checksum_of(bytes); checksum != object.checksum) {
    refuse(ErrorKind::damaged_pack, fmt::format("{} has the checksum {} instead of {}", object.file,
                                                checksum, object.checksum));
  }
  return bytes;
}

void Pack::refuse(ErrorKind kind, std::string_view why) const {
  throw Error(kind, fmt::format("the kernel pack in {} {}: {}. {}", folder().string(),
                                kind == ErrorKind::damaged_pack ? "is damaged"
                                                                : "does not fit this library",
                                why, remedy_));
}

std::string Pack::read(std::string_view file, std::uint64_t max_bytes) const {
  try {
    return read_file(folder() / file, max_bytes);
  } catch (const Error& error) {
    refuse(ErrorKind::damaged_pack, error.what());
  }
}

}  // namespace andesite::detail::runtime
