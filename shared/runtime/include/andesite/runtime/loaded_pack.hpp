// A pack on one device, whose code objects are loaded as their kernels are first asked for.
#pragma once

#include <map>
#include <mutex>
#include <string>

#include "andesite/runtime/driver.hpp"
#include "andesite/runtime/module.hpp"
#include "andesite/runtime/pack.hpp"

namespace andesite::detail::runtime {

// Two devices of one target each need their own, because a module belongs to one device.
class LoadedPack {
 public:
  // Throws Error(no_runtime) if the runtime is too old for the pack's target, and
  // Error(incompatible_pack) if its kernels are instrumented in a way that would fault here.
  LoadedPack(const Driver& driver, Pack pack);

  [[nodiscard]] const Pack& pack() const { return pack_; }

  // Thread-safe. The handle lives as long as this object.
  [[nodiscard]] FunctionHandle function(const KernelRecord& kernel);

 private:
  const Driver& driver_;
  Pack pack_;
  std::mutex mutex_;
  std::map<std::string, Module> modules_;
  std::map<std::string, FunctionHandle> functions_;
};

}  // namespace andesite::detail::runtime
