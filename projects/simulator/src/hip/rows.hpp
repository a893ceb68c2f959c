// The memory that one side of a copy or a fill covers: slices of rows of bytes.
#pragma once

#include "core/address_space.hpp"
#include "hip/structs.hpp"

namespace andesite::detail::sim::hip {

enum class Wait : bool { no, yes };

class Rows {
 public:
  /// Refuses rows that overlap, that start in an allocation and leave it, or that start or end
  /// where there is no memory. The extent is in bytes, and not empty.
  Rows(const AddressSpace& space, const PitchedPointer& memory, const Position& start,
       const Extent& extent, bool must_be_reachable);

  /// Whether a device can reach them; if not, they are in pageable host memory.
  [[nodiscard]] bool are_reachable() const { return region_.has_value(); }
  [[nodiscard]] bool are_on_host() const { return !region_ || region_->is_shared_with_host(); }

  /// A graph can outlive the memory that it names, so work checks its rows again when it runs.
  void check_again() const;

  [[nodiscard]] u64 count() const { return extent_.height * extent_.depth; }
  [[nodiscard]] std::span<u8> operator[](u64 row) const;

 private:
  [[nodiscard]] std::optional<Region> check(bool must_be_reachable) const;

  const AddressSpace* space_;
  Extent extent_;
  u64 pitch_;
  u64 slice_ = 0;
  u64 first_ = 0;
  u64 bytes_ = 0;  ///< From the first to the last.
  std::optional<Region> region_;
};

inline bool is_empty(const Extent& extent) {
  return extent.width == 0 || extent.height == 0 || extent.depth == 0;
}

}  // namespace andesite::detail::sim::hip
