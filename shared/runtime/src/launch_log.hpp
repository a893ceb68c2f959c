// If ANDESITE_LAUNCH_LOG names a file, each kernel adds a line to it when it is first launched:
// "simulated" or "hardware", the device's target and the kernel's symbol, separated by tabs.
// Test lanes are judged by these lines.
#pragma once

#include <map>
#include <mutex>
#include <string>

#include "andesite/runtime/driver.hpp"

namespace andesite::detail::runtime {

class LaunchLog {
 public:
  LaunchLog();

  // Prepares the line, so that launching allocates nothing. Throws if the file cannot be written.
  void found(const Driver& driver, FunctionHandle function, const std::string& symbol);
  void launched(FunctionHandle function);

 private:
  void append(const std::string& text) const;

  std::string path_;
  std::mutex mutex_;
  std::map<FunctionHandle, std::string> unwritten_;
};

}  // namespace andesite::detail::runtime
