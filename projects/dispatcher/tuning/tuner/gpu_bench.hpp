// Benches on the current device. They go through the library's public interface, so what they time
// is what a plan does with the record.
#pragma once

#include <cstddef>
#include <map>
#include <memory>
#include <new>
#include <optional>
#include <string>

#include "andesite/andesite.hpp"
#include "andesite/targets/error.hpp"
#include "andesite/tuning/shape.hpp"
#include "bench.hpp"
#include "lengths.hpp"
#include "timing.hpp"

namespace andesite::detail::tuning {

// A lack of memory, on the device or the host, is thrown as Refused.
auto unless_out_of_memory(auto action) {
  try {
    return action();
  } catch (const StatusError& error) {
    if (error.code() != ANDESITE_ERROR_OUT_OF_MEMORY) throw;
    throw Refused(error.what());
  } catch (const Error& error) {
    if (error.kind() != ErrorKind::out_of_memory) throw;
    throw Refused(error.what());
  } catch (const std::bad_alloc&) {
    throw Refused("the host has too little memory for its copy of the operands");
  }
}

// What the benches of one GPU share. It must outlive them.
class GpuBenches {
 public:
  GpuBenches(const DeviceInfo& device, std::optional<std::size_t> max_workspace_bytes)
      : stopwatch_(device), max_workspace_bytes_(max_workspace_bytes) {}

  [[nodiscard]] std::unique_ptr<Bench> bench_for(AnyProblem problem, Lengths lengths = {});

 private:
  template <class Problem>
  friend class GpuBench;

  cli::Stopwatch stopwatch_;
  std::optional<std::size_t> max_workspace_bytes_;
  // By the name of the code, since neither depends on the problem.
  std::map<std::string, std::string> compile_failures_;
  std::map<std::string, std::optional<std::string>> probe_faults_;
};

}  // namespace andesite::detail::tuning
