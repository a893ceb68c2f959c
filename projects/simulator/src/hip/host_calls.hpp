// What ROCm's device library asks of the host: `printf`, a failed `assert`, and memory for
// `malloc`.
//
// A wave takes a packet from a stack of free ones, fills a slot for each lane, puts it on a stack
// of ready ones, and sleeps until it is answered. The sleep is when the simulator answers, so no
// thread listens and the order is that of the waves.
#pragma once

#include <list>
#include <vector>

#include "core/address_space.hpp"

namespace andesite::detail::sim::hip {

/// Of one device.
class HostCalls {
 public:
  explicit HostCalls(AddressSpace& space) : space_(&space) {}

  /// Begins a launch that has at most so many waves at once, and returns the buffer for it.
  Region begin(u64 waves);
  /// Answers the packets that are ready. Thread-safe. Throws `Trap`.
  void answer();

  /// The state of the device's `malloc`.
  u64 heap();

 private:
  using Slot = std::array<u64, 8>;

  /// What `malloc` was given.
  struct Slab {
    std::unique_ptr<Pages> pages;
    std::unique_ptr<AddressSpace::Grant> grant;
  };

  void continue_message(Slot& slot);
  void serve_memory(Slot& slot);

  AddressSpace* space_;
  std::mutex mutex_;
  u64 packets_ = 0;
  std::unique_ptr<Allocation> buffer_;
  std::unique_ptr<Allocation> heap_;
  std::map<u64, std::vector<u64>> messages_;  ///< That have begun and not ended, by their ids.
  u64 last_message_ = 0;
  std::map<u64, Slab> slabs_;
  std::list<std::unique_ptr<Pages>> freed_;  ///< Mapped until the launch is over.
};

}  // namespace andesite::detail::sim::hip
