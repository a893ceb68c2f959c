// The memory that a program has allocated or registered.
#pragma once

#include <map>
#include <memory>

#include "core/address_space.hpp"
#include "hip/settings.hpp"

namespace andesite::detail::sim::hip {

inline constexpr u64 memory_per_device = u64{192} << 30;

/// A memory pool. It keeps nothing for reuse, so that a use after the free always shows.
struct Pool {
  int device = 0;
  u64 most_bytes = memory_per_device;
  u64 bytes = 0;
  std::map<int, u64> attributes;  ///< Those that were set, and the high-water marks.
  std::map<int, int> access;      ///< By other devices.
};

/// Which calls made a block, and so which may end it.
enum class Origin : u8 { device, managed, pinned, registered, variable };

struct Block {
  Region region;
  Origin origin = Origin::device;
  int device = 0;
  unsigned flags = 0;
  std::shared_ptr<void> storage;  ///< Keeps the region accessible.
  std::shared_ptr<Pool> pool;
  bool is_given_back = false;  ///< A stream is to free it.
};

class Blocks {
 public:
  Blocks(const Settings& settings, AddressSpace& space) : settings_(&settings), space_(&space) {}

  /// Poisoned memory. Refuses what the device or the pool has no room for.
  Block& allocate(u64 bytes, Origin origin, int device, const std::shared_ptr<Pool>& pool = {});
  /// Opens memory of the program's own to the devices.
  Block& adopt(const Region& region, Origin origin, int device);
  /// Counts a block, unless it is live already.
  Block& add(const Block& block);
  /// Does nothing if there is no such block.
  void remove(u64 begin);
  void remove_all_of(int device);

  /// The block that holds a byte, or null.
  Block* find(const void* pointer);
  /// The block that starts there, or null.
  Block* starting_at(const void* pointer);

  [[nodiscard]] u64 free_bytes(int device) { return memory_per_device - bytes_in_use_[device]; }
  [[nodiscard]] bool has_any_shared_with_host() const { return shared_with_host_ != 0; }

 private:
  const Settings* settings_;
  AddressSpace* space_;
  std::map<u64, Block> blocks_;
  std::map<int, u64> bytes_in_use_;
  u64 shared_with_host_ = 0;  ///< How many blocks are.
};

}  // namespace andesite::detail::sim::hip
