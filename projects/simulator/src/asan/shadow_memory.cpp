#include "asan/shadow_memory.hpp"

namespace andesite::detail::sim {
namespace {

constexpr u64 granule_bytes = 8;
/// The shadow of a process's 47 bits of addresses. For AMD GPUs, clang places it as on x86-64.
constexpr Region shadow{0x7fff'8000, (u64{1} << 47) / granule_bytes};
constexpr u8 all_accessible = 0;
constexpr u8 red_zone = 0xfa;

}  // namespace

bool ShadowMemory::serve(u64 lanes, unsigned bytes, std::span<u64, max_lanes> addresses) {
  for (u64 left = lanes; left != 0; left &= left - 1) {
    if (!shadow.contains(addresses[std::countr_zero(left)], bytes)) return false;
  }
  u8* next = served_.data();
  for_each_lane(lanes, [&](unsigned lane) {
    const u64 first = (addresses[lane] - shadow.begin) * granule_bytes;
    addresses[lane] = address_of(next);
    for (unsigned index = 0; index < bytes; ++index) {
      *next++ = shadow_of(first + (index * granule_bytes));
    }
  });
  return true;
}

u8 ShadowMemory::shadow_of(u64 granule) {
  if (recent_.contains(granule, granule_bytes)) return all_accessible;
  // A shadow byte cannot say that a region starts within its granule, as a module's segment may.
  std::optional<Region> region = space_->find(granule + granule_bytes - 1);
  if (!region) region = space_->find(granule);
  if (!region) return red_zone;
  recent_ = *region;
  const u64 accessible = region->begin + region->size - granule;
  return accessible < granule_bytes ? static_cast<u8>(accessible) : all_accessible;
}

}  // namespace andesite::detail::sim
