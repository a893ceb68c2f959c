// Memory that was freed lately.
#pragma once

#include <deque>
#include <optional>

#include "core/basics.hpp"

namespace andesite::detail::sim {

/// Keeps the addresses of freed allocations reserved, so that a stale pointer does not lead into a
/// new one. That takes no memory.
class Quarantine {
 public:
  struct Entry {
    u64 begin = 0;
    u64 size = 0;
  };

  Quarantine() = default;
  Quarantine(const Quarantine&) = delete;
  Quarantine& operator=(const Quarantine&) = delete;
  ~Quarantine();

  /// The pages must have been unmapped.
  void add(Entry freed);

  [[nodiscard]] std::optional<Entry> find(u64 address) const;

 private:
  void release_oldest();

  std::deque<Entry> entries_;
  u64 bytes_ = 0;
};

}  // namespace andesite::detail::sim
