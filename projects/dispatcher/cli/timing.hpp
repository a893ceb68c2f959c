// Times a plan's launches on the current device.
#pragma once

#include <algorithm>
#include <cstdint>
#include <vector>

#include "andesite/andesite.hpp"

namespace andesite::detail::cli {

// In seconds, sorted. Each launch starts with cold caches.
std::vector<double> time_launches(const auto& plan, const auto& operands, const DeviceInfo& device,
                                  int repeats) {
  // Twice the largest cache of any target, which is MI300's 256 MB.
  const std::uint64_t flush_bytes =
      device.simulated ? 0 : std::min(std::uint64_t{512} << 20, device.memory_bytes / 8);
  const Buffer flush = Buffer::allocate(flush_bytes).value();
  const Buffer workspace = Buffer::allocate(plan.workspace_size()).value();
  Event start = Event::create().value();
  Event stop = Event::create().value();

  std::vector<double> seconds;
  const int warm_ups = device.simulated ? 0 : 5;
  for (int run = -warm_ups; run < repeats; ++run) {
    // This empties the caches, and keeps the GPU busy while the host enqueues the launch.
    fill_memory(flush.data(), 0, flush.size()).throw_if_failed();
    start.record().throw_if_failed();
    plan.launch(operands, workspace.as_workspace()).throw_if_failed();
    stop.record().throw_if_failed();
    const double elapsed = stop.seconds_since(start).value();
    if (run >= 0) seconds.push_back(elapsed);
  }
  std::ranges::sort(seconds);
  return seconds;
}

}  // namespace andesite::detail::cli
