#include "launch_log.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <cerrno>
#include <cstdlib>
#include <system_error>

#include "andesite/targets/error.hpp"

namespace andesite::detail::runtime {

LaunchLog::LaunchLog() {
  if (const char* path = secure_getenv("ANDESITE_LAUNCH_LOG")) path_ = path;
}

void LaunchLog::found(const Driver& driver, FunctionHandle function, const std::string& symbol) {
  if (path_.empty()) return;
  append("");
  const DeviceProperties device = driver.properties(driver.current_device());
  const std::string origin = device.simulated() ? "simulated" : "hardware";
  const std::scoped_lock lock(mutex_);
  unwritten_[function] = origin + '\t' + device.target + '\t' + symbol + '\n';
}

void LaunchLog::launched(FunctionHandle function) {
  if (path_.empty()) return;
  const std::scoped_lock lock(mutex_);
  if (const auto line = unwritten_.find(function); line != unwritten_.end()) {
    append(line->second);
    unwritten_.erase(line);
  }
}

// One write() for a line, so that the lines of several processes stay whole.
void LaunchLog::append(const std::string& text) const {
  const int file = open(path_.c_str(), O_WRONLY | O_APPEND | O_CREAT | O_CLOEXEC, 0666);
  const bool written = file >= 0 && write(file, text.data(), text.size()) == std::ssize(text);
  const int error = errno;
  if (file >= 0) close(file);
  if (!written) {
    throw Error(ErrorKind::runtime_failure, "ANDESITE_LAUNCH_LOG: cannot write to " + path_ + ": " +
                                                std::generic_category().message(error));
  }
}

}  // namespace andesite::detail::runtime
