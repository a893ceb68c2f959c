// What the library keeps for each device that a plan has been made on.
#pragma once

#include <any>
#include <map>
#include <mutex>
#include <string_view>

#include "andesite/runtime/driver.hpp"
#include "andesite/runtime/loaded_pack.hpp"
#include "andesite/spec/machine.hpp"
#include "selection.hpp"

namespace andesite::detail::dispatch {

// Devices are never destroyed, so a launch or a captured graph may outlive its plan.
class Device {
 public:
  // The calling thread's. Its pack is found on first use, and again after a failure.
  static Device& current();

  [[nodiscard]] const runtime::Driver& driver() const { return driver_; }
  [[nodiscard]] const Machine& machine() const { return machine_; }
  [[nodiscard]] runtime::FunctionHandle load(const runtime::KernelRecord& kernel) {
    return pack_.function(kernel);
  }

  // Throws Error(invalid_argument) if the calling thread has selected another device.
  void expect_current() const;

  template <class Operation>
  [[nodiscard]] const Catalog<Operation>& catalog() {
    const std::scoped_lock lock(mutex_);
    std::any& slot = catalogs_[Operation::name];
    if (!slot.has_value()) slot = Catalog<Operation>(pack_.pack().manifest());
    return std::any_cast<const Catalog<Operation>&>(slot);
  }

 private:
  Device(const runtime::Driver& driver, const runtime::DeviceProperties& properties);

  const runtime::Driver& driver_;
  int ordinal_;
  runtime::ContextId context_;
  runtime::LoadedPack pack_;
  Machine machine_;
  std::mutex mutex_;
  std::map<std::string_view, std::any> catalogs_;
};

}  // namespace andesite::detail::dispatch
