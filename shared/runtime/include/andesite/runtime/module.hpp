// A code object that is loaded on a device.
#pragma once

#include <string>
#include <utility>

#include "andesite/runtime/driver.hpp"
#include "andesite/targets/error.hpp"

namespace andesite::detail::runtime {

// Loads on the current device, and keeps the image, which HIP reads until the module is unloaded.
class Module {
 public:
  Module(const Driver& driver, std::string image)
      : driver_(driver),
        image_(std::move(image)),
        context_(driver.current_context()),
        handle_(driver.load(image_.data())) {}

  Module(const Module&) = delete;
  Module& operator=(const Module&) = delete;

  ~Module() {
    try {
      driver_.unload(handle_);
    } catch (const Error&) {  // NOLINT(bugprone-empty-catch): the device is gone, and the code too.
    }
  }

  [[nodiscard]] FunctionHandle function(const std::string& symbol) const {
    // HIP would abort the process.
    if (driver_.current_context() != context_) {
      throw Error(ErrorKind::invalid_argument,
                  "kernel " + symbol + " was loaded on another device than the current one");
    }
    return driver_.find_function(handle_, symbol);
  }

 private:
  const Driver& driver_;
  std::string image_;
  ContextId context_;
  ModuleHandle handle_;
};

}  // namespace andesite::detail::runtime
