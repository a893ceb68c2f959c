// The shadow memory that kernels built with AddressSanitizer read before each access.
#pragma once

#include "core/address_space.hpp"

namespace andesite::detail::sim {

/// One shadow byte says how much of eight bytes may be accessed, at the address where clang expects
/// it. The bytes are worked out from the address space as they are read. So all that lies between
/// allocations is red zone, a large allocation costs nothing, and the shadow of a host that has a
/// sanitizer of its own, which is at the same addresses, is never touched.
class ShadowMemory {
 public:
  explicit ShadowMemory(const AddressSpace& space) : space_(&space) {}

  /// If these lanes all load from the shadow, points their addresses at the bytes to be read, which
  /// last until the next call.
  bool serve(u64 lanes, unsigned bytes, std::span<u64, max_lanes> addresses);

 private:
  u8 shadow_of(u64 granule);

  const AddressSpace* space_;
  Region recent_;
  /// Enough for the widest vector load, and so also for a scalar one.
  std::array<u8, std::size_t{16} * max_lanes> served_{};
};

}  // namespace andesite::detail::sim
