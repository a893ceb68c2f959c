// The memory that a device can reach.
#pragma once

#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <string>

#include "core/basics.hpp"
#include "core/quarantine.hpp"

namespace andesite::detail::sim {

enum class RegionKind : u8 { device, pinned_host, constant, module_data, managed };

struct Region {
  u64 begin = 0;
  u64 size = 0;
  RegionKind kind = RegionKind::device;

  [[nodiscard]] bool contains(u64 address, u64 bytes) const {
    return address - begin <= size && bytes <= size - (address - begin);
  }

  [[nodiscard]] bool is_shared_with_host() const {
    return kind == RegionKind::pinned_host || kind == RegionKind::managed;
  }
};

/// Pages reserved with mmap, between two that cannot be touched. They read as poison, and cost
/// memory only once they are written. Throws `std::bad_alloc`.
class Pages {
 public:
  /// `bytes_to_boundary`, unless it is zero, is how far they start before a multiple of 4 GB.
  explicit Pages(u64 bytes, u64 bytes_to_boundary = 0);
  Pages(const Pages&) = delete;
  Pages& operator=(const Pages&) = delete;
  ~Pages();

  [[nodiscard]] u64 address() const { return address_; }

 private:
  u64 address_ = 0;
  Region reserved_;
};

/// The regions that kernels may access, exact to the byte. Thread-safe.
class AddressSpace {
 public:
  /// Without `checks_bounds`, kernels may also access the rest of a region's last page.
  explicit AddressSpace(bool checks_bounds = true) : checks_bounds_(checks_bounds) {}

  /// Keeps a region accessible for as long as it lives.
  class Grant {
   public:
    Grant(AddressSpace& space, const Region& region);
    Grant(const Grant&) = delete;
    Grant& operator=(const Grant&) = delete;
    ~Grant();

    [[nodiscard]] const Region& region() const { return region_; }

   private:
    AddressSpace* space_;
    Region region_;
  };

  [[nodiscard]] bool checks_bounds() const { return checks_bounds_; }

  /// The region that holds the byte at `address`.
  [[nodiscard]] std::optional<Region> find(u64 address) const;

  /// The same, as far as a kernel can reach.
  [[nodiscard]] std::optional<Region> find_for_kernel(u64 address) const;

  /// Takes note of an allocation whose pages have just been given back.
  void remember_freed(const Region& region);

  /// Says where a stray access lies relative to the nearest region.
  [[nodiscard]] std::string describe(u64 address, u64 bytes) const;

 private:
  mutable std::mutex mutex_;
  std::map<u64, Region> regions_;
  Quarantine freed_;
  bool checks_bounds_;
};

/// Poisoned memory that kernels may access.
class Allocation {
 public:
  Allocation(AddressSpace& space, u64 bytes, RegionKind kind, u64 bytes_to_boundary = 0)
      : pages_(bytes, bytes_to_boundary), grant_(space, {pages_.address(), bytes, kind}) {}

  [[nodiscard]] const Region& region() const { return grant_.region(); }
  [[nodiscard]] u64 address() const { return pages_.address(); }

 private:
  Pages pages_;
  AddressSpace::Grant grant_;
};

}  // namespace andesite::detail::sim
