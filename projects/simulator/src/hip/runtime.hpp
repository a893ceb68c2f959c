// The state of the stand-in runtime, and the frame of every HIP call.
#pragma once

#include <map>
#include <set>

#include "hip/blocks.hpp"
#include "hip/functions.hpp"
#include "hip/graph.hpp"

namespace andesite::detail::sim::hip {

// Facts of the simulated card that the target does not decide.
inline constexpr u32 max_block_size = 1024;
inline constexpr Dim3 max_grid{0x7fff'ffff, 65'535, 65'535};
inline constexpr u32 max_scratch_per_lane = 128 << 10;

class HostCalls;

/// What a program can set for one device.
struct DeviceState {
  unsigned flags = 0;
  int cache_preference = 0;
  std::array<std::size_t, 3> limits = {1024, 1 << 20, 8 << 20};  ///< By `hipLimit_t`.
  std::set<int> peers;
  Pool* default_pool = nullptr;
  Pool* current_pool = nullptr;
  std::shared_ptr<HostCalls> host_calls;
};

struct Runtime {
  Settings settings;
  AddressSpace space{settings.checks_bounds};
  Blocks blocks{settings, space};
  std::map<int, DeviceState> devices;
  u64 launches = 0;  ///< That have run.
  Queues queues;
  Graphs graphs;
  Handles<Event> events{"event"};
  Handles<Module> modules{"module"};
  Handles<Function> functions{"function"};
  Handles<GraphExec> executable_graphs{"executable graph"};
  Handles<Pool> pools{"memory pool"};

  std::shared_ptr<Stream> stream(Stream* handle);
  // These refuse a device that does not exist.
  void check_device(int device) const;
  [[nodiscard]] const TargetId& target_of(int device) const;
  DeviceState& state_of(int device);
};

/// Of the calling thread.
int& current_device();

Status call(const char* name, void (*invoke)(const void*, Runtime&), const void* body);

/// Runs the body of the HIP call `name`, one call at a time, and turns its failure into a status.
template <class Body>
Status call(const char* name, const Body& body) {
  return call(
      name, [](const void* own, Runtime& runtime) { (*static_cast<const Body*>(own))(runtime); },
      &body);
}

}  // namespace andesite::detail::sim::hip
