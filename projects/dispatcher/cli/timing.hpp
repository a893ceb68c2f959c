// Times a plan's launches on the current device, after checking its result.
#pragma once

#include <algorithm>
#include <cstdint>
#include <vector>

#include "andesite/andesite.hpp"
#include "andesite/reference/fault.hpp"
#include "reports.hpp"

namespace andesite::detail::cli {

// Returns whether the result was right.
bool check(const auto& plan, auto&& trial, BenchReport& report) {
  report.kernel = plan.kernel_name();
  report.workspace_bytes = plan.workspace_size();
  const reference::Fault fault = trial.run(plan);
  if (fault) report.error = "the result is wrong, so it was not timed: " + *fault;
  return !fault;
}

// Each launch starts with cold caches.
class Stopwatch {
 public:
  // It fills twice the largest cache of any target, which is MI300's 256 MB.
  explicit Stopwatch(const DeviceInfo& device)
      : flush_(Buffer::allocate(device.simulated
                                    ? 0
                                    : std::min(std::uint64_t{512} << 20, device.memory_bytes / 8))
                   .value()) {}

  // Of one launch, in seconds.
  [[nodiscard]] double time(const auto& plan, const auto& operands, Workspace workspace) {
    // This empties the caches, and keeps the GPU busy while the host enqueues the launch.
    fill_memory(flush_.data(), 0, flush_.size()).throw_if_failed();
    start_.record().throw_if_failed();
    plan.launch(operands, workspace).throw_if_failed();
    stop_.record().throw_if_failed();
    return stop_.seconds_since(start_).value();
  }

 private:
  Buffer flush_;
  Event start_ = Event::create().value();
  Event stop_ = Event::create().value();
};

inline int warm_ups(const DeviceInfo& device) { return device.simulated ? 0 : 5; }
inline int usual_repeats(const DeviceInfo& device) { return device.simulated ? 1 : 25; }

inline double median_of(const std::vector<double>& sorted) {
  return (sorted[(sorted.size() - 1) / 2] + sorted[sorted.size() / 2]) / 2;
}

// In seconds, sorted.
std::vector<double> time_launches(const auto& plan, const auto& operands, const DeviceInfo& device,
                                  int repeats) {
  Stopwatch stopwatch(device);
  const Buffer workspace = Buffer::allocate(plan.workspace_size()).value();
  std::vector<double> seconds;
  for (int run = -warm_ups(device); run < repeats; ++run) {
    const double elapsed = stopwatch.time(plan, operands, workspace.as_workspace());
    if (run >= 0) seconds.push_back(elapsed);
  }
  std::ranges::sort(seconds);
  return seconds;
}

}  // namespace andesite::detail::cli
