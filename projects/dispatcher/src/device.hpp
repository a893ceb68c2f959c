// What the library keeps for each device that a plan has been made on.
#pragma once

#include <map>
#include <memory>
#include <mutex>
#include <string_view>

#include "andesite/runtime/driver.hpp"
#include "andesite/spec/machine.hpp"
#include "kernel_store.hpp"
#include "planner.hpp"

namespace andesite::detail::dispatch {

// Devices are never destroyed, so a launch or a captured graph may outlive its plan.
class Device {
 public:
  // The calling thread's. Its pack is found on first use, and again after a failure.
  static Device& current();

  // The same if this thread used it last, and else null. It opens no runtime.
  static const Device* latest_if_current();

  [[nodiscard]] const runtime::Driver& driver() const { return driver_; }
  [[nodiscard]] const Machine& machine() const { return machine_; }
  [[nodiscard]] KernelStore& kernels() { return kernels_; }

  // Throws Error(invalid_argument) if the calling thread has selected another device.
  void expect_current() const;

  template <class Operation>
  [[nodiscard]] Planner<Operation>& planner() {
    const std::scoped_lock lock(mutex_);
    std::shared_ptr<void>& slot = planners_[Operation::name];
    if (!slot) slot = std::make_shared<Planner<Operation>>(kernels_, machine_);
    return *static_cast<Planner<Operation>*>(slot.get());
  }

 private:
  Device(const runtime::Driver& driver, const runtime::DeviceProperties& properties);

  static Device& of_context(const runtime::Driver& driver, runtime::ContextId context);

  const runtime::Driver& driver_;
  int ordinal_;
  runtime::ContextId context_;
  KernelStore kernels_;
  Machine machine_;
  std::mutex mutex_;
  std::map<std::string_view, std::shared_ptr<void>> planners_;
};

}  // namespace andesite::detail::dispatch
