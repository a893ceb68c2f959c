#include "hip/blocks.hpp"

#include <algorithm>

#include "hip/refusal.hpp"

namespace andesite::detail::sim::hip {
namespace {

/// Zero for an allocation that is not placed across a multiple of 4 GB.
u64 bytes_to_boundary(const Settings& settings, u64 bytes) {
  const u64 offset = settings.crosses_in_the_middle
                         ? round_up((bytes + 1) / 2, allocation_alignment)
                         : settings.crossing_offset;
  return offset < bytes ? offset : 0;
}

RegionKind region_kind_of(Origin origin) {
  if (origin == Origin::device) return RegionKind::device;
  return origin == Origin::managed ? RegionKind::managed : RegionKind::pinned_host;
}

}  // namespace

Block& Blocks::allocate(u64 bytes, Origin origin, int device, const std::shared_ptr<Pool>& pool) {
  const u64 room = std::min(free_bytes(device), pool ? pool->most_bytes - pool->bytes : ~u64{0});
  if (bytes > room) {
    throw Refusal(hipErrorOutOfMemory, std::to_string(bytes) + " bytes were asked for, and " +
                                           std::to_string(room) + " are free");
  }
  const auto allocation = std::make_shared<Allocation>(*space_, bytes, region_kind_of(origin),
                                                       bytes_to_boundary(*settings_, bytes));
  return add({.region = allocation->region(),
              .origin = origin,
              .device = device,
              .storage = allocation,
              .pool = pool});
}

Block& Blocks::adopt(const Region& region, Origin origin, int device) {
  const auto next = blocks_.lower_bound(region.begin);
  require(
      !space_->find(region.begin) && (next == blocks_.end() || !region.contains(next->first, 1)),
      hipErrorHostMemoryAlreadyRegistered, "the devices can already reach some of the range");
  return add({.region = region,
              .origin = origin,
              .device = device,
              .storage = std::make_shared<AddressSpace::Grant>(*space_, region)});
}

Block& Blocks::add(const Block& block) {
  const auto [entry, is_new] = blocks_.try_emplace(block.region.begin, block);
  if (is_new && block.origin == Origin::device) bytes_in_use_[block.device] += block.region.size;
  if (is_new && block.region.is_shared_with_host()) ++shared_with_host_;
  if (Pool* const pool = block.pool.get(); is_new && pool != nullptr) {
    pool->bytes += block.region.size;
    for (const int mark : {hipMemPoolAttrReservedMemHigh, hipMemPoolAttrUsedMemHigh}) {
      pool->attributes[mark] = std::max(pool->attributes[mark], pool->bytes);
    }
  }
  return entry->second;
}

void Blocks::remove(u64 begin) {
  auto entry = blocks_.extract(begin);
  if (!entry) return;
  Block& block = entry.mapped();
  if (block.origin == Origin::device) bytes_in_use_[block.device] -= block.region.size;
  if (block.region.is_shared_with_host()) --shared_with_host_;
  if (block.pool) block.pool->bytes -= block.region.size;
  // A graph keeps the addresses of its allocations.
  const bool is_unmapped = block.storage.use_count() == 1 && block.origin != Origin::registered;
  block.storage.reset();
  if (is_unmapped) space_->remember_freed(block.region);
}

void Blocks::remove_all_of(int device) {
  for (auto entry = blocks_.begin(); entry != blocks_.end();) {
    const Block& block = entry++->second;
    if (block.device == device && block.origin != Origin::variable) remove(block.region.begin);
  }
}

Block* Blocks::find(const void* pointer) {
  const auto after = blocks_.upper_bound(address_of(pointer));
  if (after == blocks_.begin()) return nullptr;
  Block& block = std::prev(after)->second;
  return block.region.contains(address_of(pointer), 1) ? &block : nullptr;
}

Block* Blocks::starting_at(const void* pointer) {
  const auto found = blocks_.find(address_of(pointer));
  return found == blocks_.end() ? nullptr : &found->second;
}

}  // namespace andesite::detail::sim::hip
