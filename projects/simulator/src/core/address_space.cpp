#include "core/address_space.hpp"

#include <fmt/core.h>
#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <new>

namespace andesite::detail::sim {
namespace {

constexpr u64 poison_file_size = u64{4} << 20;

u64 page_size() { return static_cast<u64>(sysconf(_SC_PAGESIZE)); }

void fill_with_poison(void* begin, u64 bytes) {
  std::fill_n(static_cast<u32*>(begin), bytes / sizeof(u32), poison);
}

/// A file of poison in memory. Private mappings of it share its pages until they are written.
int poison_file() {
  static const int file = [] {
    const int created = memfd_create("andesite-sim-poison", MFD_CLOEXEC);
    if (created < 0) {
      throw std::bad_alloc();
    }
    void* const view =
        ftruncate(created, poison_file_size) == 0
            ? mmap(nullptr, poison_file_size, PROT_READ | PROT_WRITE, MAP_SHARED, created, 0)
            : MAP_FAILED;
    if (view == MAP_FAILED) {
      close(created);
      throw std::bad_alloc();
    }
    fill_with_poison(view, poison_file_size);
    munmap(view, poison_file_size);
    return created;
  }();
  return file;
}

void map_poison(u64 address, u64 length) {
  constexpr int access = PROT_READ | PROT_WRITE;
  if (length < poison_file_size) {
    if (mprotect(host_pointer(address), length, access) != 0) {
      throw std::bad_alloc();
    }
    fill_with_poison(host_pointer(address), length);
    return;
  }
  for (u64 done = 0; done < length; done += poison_file_size) {
    if (mmap(host_pointer(address + done), std::min(poison_file_size, length - done), access,
             MAP_PRIVATE | MAP_FIXED | MAP_NORESERVE, poison_file(), 0) == MAP_FAILED) {
      throw std::bad_alloc();
    }
  }
}

const char* name_of(RegionKind kind) {
  switch (kind) {
    case RegionKind::device: return "device allocation";
    case RegionKind::pinned_host: return "pinned host allocation";
    case RegionKind::constant: return "read-only segment";
    case RegionKind::module_data: return "data segment";
    case RegionKind::managed: return "managed allocation";
  }
  return "region";
}

}  // namespace

Pages::Pages(u64 bytes, u64 bytes_to_boundary) {
  constexpr u64 boundary = u64{1} << 32;
  const u64 page = page_size();
  const u64 lead = round_up(bytes_to_boundary, page) - bytes_to_boundary;
  const u64 length = round_up(lead + bytes, page);
  const u64 slack = bytes_to_boundary == 0 ? 0 : boundary;
  const u64 size = length + (2 * page);
  void* const base = size + slack < bytes
                         ? MAP_FAILED
                         : mmap(nullptr, size + slack, PROT_NONE,
                                MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  if (base == MAP_FAILED) {
    throw std::bad_alloc();
  }
  address_ = address_of(base) + page + lead;
  if (slack != 0) address_ = round_up(address_ + bytes_to_boundary, boundary) - bytes_to_boundary;
  reserved_ = {address_ - lead - page, size};
  const u64 before = reserved_.begin - address_of(base);
  if (before != 0) munmap(base, before);
  if (before != slack) munmap(host_pointer(reserved_.begin + size), slack - before);
  try {
    map_poison(address_ - lead, length);
  } catch (...) {
    munmap(host_pointer(reserved_.begin), size);
    throw;
  }
}

Pages::~Pages() { munmap(host_pointer(reserved_.begin), reserved_.size); }

AddressSpace::Grant::Grant(AddressSpace& space, const Region& region)
    : space_(&space), region_(region) {
  const std::scoped_lock lock(space.mutex_);
  space.regions_[region.begin] = region;
}

AddressSpace::Grant::~Grant() {
  const std::scoped_lock lock(space_->mutex_);
  space_->regions_.erase(region_.begin);
}

std::optional<Region> AddressSpace::find(u64 address) const {
  const std::scoped_lock lock(mutex_);
  const auto after = regions_.upper_bound(address);
  if (after != regions_.begin() && std::prev(after)->second.contains(address, 1)) {
    return std::prev(after)->second;
  }
  return std::nullopt;
}

std::optional<Region> AddressSpace::find_for_kernel(u64 address) const {
  std::optional<Region> region = find(address);
  if (checks_bounds_) return region;
  if (!region) region = find(address - (address % page_size()));
  if (region) region->size = round_up(region->begin + region->size, page_size()) - region->begin;
  return region;
}

void AddressSpace::remember_freed(const Region& region) {
  const std::scoped_lock lock(mutex_);
  freed_.add({region.begin, region.size});
}

std::string AddressSpace::describe(u64 address, u64 bytes) const {
  const std::scoped_lock lock(mutex_);
  if (const auto freed = freed_.find(address)) {
    return fmt::format("starts at byte {} of the freed allocation of {} bytes at {:#x}",
                       address - freed->begin, freed->size, freed->begin);
  }
  u64 nearest = u64{1} << 20;
  std::string text = "is outside every allocation";
  for (const auto& [begin, region] : regions_) {
    const bool before = address < begin;
    const u64 distance = before ? begin - address : address + bytes - (begin + region.size);
    if (distance < nearest) {
      nearest = distance;
      text = fmt::format("{} {} byte{} {} the {} of {} bytes at {:#x}", before ? "starts" : "ends",
                         distance, distance == 1 ? "" : "s", before ? "before" : "past",
                         name_of(region.kind), region.size, begin);
    }
  }
  return text;
}

}  // namespace andesite::detail::sim
