// The packs that $ANDESITE_PACK_PATH adds to the shipped one.
#include <algorithm>
#include <utility>

#include "andesite/jit/jit.hpp"
#include "environment.hpp"

namespace andesite::detail::jit {
namespace {

namespace fs = std::filesystem;
using runtime::PackLocation;

// A folder may serve several kinds of GPU, so it need not have a pack for this one.
std::optional<PackLocation> pack_in(const fs::path& root, const TargetId& device,
                                    const Processor* preferred) {
  std::vector<PackLocation> packs = runtime::installed_packs({&root, 1});
  if (packs.empty()) {
    std::error_code ignored;
    const bool is_one_level_down = fs::exists(root / runtime::manifest_file_name, ignored);
    throw Error(
        ErrorKind::no_pack,
        "ANDESITE_PACK_PATH has " + root.string() + ", which " +
            (is_one_level_down ? "is one target's pack: name the folder above it"
                               : "holds no pack. `andesite gen --pack` makes such a folder"));
  }
  std::erase_if(packs, [&](const PackLocation& pack) { return !runs_on(pack.target, device); });
  const auto is_other = [&](const PackLocation& pack) {
    return pack.target.processor != preferred;
  };
  if (!std::ranges::all_of(packs, is_other)) std::erase_if(packs, is_other);

  std::vector<TargetId> targets(packs.size());
  std::ranges::transform(packs, targets.begin(), &PackLocation::target);
  const auto best = best_match(targets, device);
  return best ? std::optional(packs[*best]) : std::nullopt;
}

}  // namespace

runtime::Pack with_generated_packs(runtime::Pack shipped, std::string_view device) {
  const TargetId own = shipped.manifest().target;
  for (const fs::path& root : folders_in("ANDESITE_PACK_PATH")) {
    if (auto location = pack_in(root, parse_device_name(device), own.processor)) {
      shipped.extend({std::move(*location), shipped.manifest().build_id,
                      "Make it again with this installation's `andesite gen --target " +
                          to_string(own) + "`, or take it out of ANDESITE_PACK_PATH."});
    }
  }
  return shipped;
}

}  // namespace andesite::detail::jit
