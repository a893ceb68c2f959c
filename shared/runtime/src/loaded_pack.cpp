#include "andesite/runtime/loaded_pack.hpp"

#include <fmt/format.h>

#include <utility>

namespace andesite::detail::runtime {

LoadedPack::LoadedPack(const Driver& driver, Pack pack) : driver_(driver), pack_(std::move(pack)) {
  const Processor& processor = *pack_.manifest().target.processor;
  const RuntimeInfo& runtime = driver.info();
  if (runtime.version >= processor.min_runtime) return;
  const bool amd = processor.vendor == Vendor::amd;
  throw Error(
      ErrorKind::no_runtime,
      fmt::format("the kernels for {} need {} {}.{} or later, but {} is {}. Install a newer "
                  "one{}.",
                  processor.name, amd ? "ROCm" : "a driver for CUDA", processor.min_runtime.major,
                  processor.min_runtime.minor, runtime.path, runtime.name,
                  amd ? ", and set ROCM_PATH to it" : ""));
}

FunctionHandle LoadedPack::function(const KernelRecord& kernel) {
  const std::scoped_lock lock(mutex_);
  if (const auto known = functions_.find(kernel.symbol); known != functions_.end()) {
    return known->second;
  }
  if (!modules_.contains(kernel.object)) {
    modules_.try_emplace(kernel.object, driver_, pack_.read_object(kernel));
  }
  FunctionHandle function = modules_.at(kernel.object).function(kernel.symbol);
  return functions_[kernel.symbol] = function;
}

}  // namespace andesite::detail::runtime
