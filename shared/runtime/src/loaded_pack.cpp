#include "andesite/runtime/loaded_pack.hpp"

#include <dlfcn.h>
#include <fmt/format.h>

#include <utility>

namespace andesite::detail::runtime {
namespace {

void check_sanitizer(const Pack& pack, const Driver& driver) {
  const Sanitizer sanitizer = pack.manifest().sanitizer;
  if (sanitizer == Sanitizer::none) return;
  const DeviceProperties device = driver.properties(driver.current_device());
  if (device.simulated()) return;

  const auto refusal = [&](std::string_view why) {
    return Error(ErrorKind::incompatible_pack,
                 fmt::format("the kernel pack in {} cannot run on {}: {}", pack.folder().string(),
                             device.name, why));
  };
  if (sanitizer == Sanitizer::asan_simulator) {
    throw refusal(
        "its ASAN kernels run only under andesite-sim. For a card, build them with a ROCm whose "
        "clang has asanrtl.bc, or use a HOST_ASAN build.");
  }
  if (dlsym(RTLD_DEFAULT, "__asan_init") == nullptr) {
    throw refusal(
        "its ASAN kernels read the shadow memory of the process, which has none. Use the library "
        "of the ASAN build.");
  }
}

}  // namespace

LoadedPack::LoadedPack(const Driver& driver, Pack pack) : driver_(driver), pack_(std::move(pack)) {
  check_sanitizer(pack_, driver);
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
