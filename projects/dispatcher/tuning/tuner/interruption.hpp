// Stopping between two launches when asked to.
#pragma once

#include <array>
#include <csignal>
#include <stdexcept>

namespace andesite::detail::tuning {

class Interrupted : public std::runtime_error {
 public:
  Interrupted() : runtime_error("interrupted") {}
};

// While one lives, the first SIGINT, SIGTERM or SIGHUP only makes stop_if_interrupted() throw. A
// later one ends the process, in case a launch hangs.
class Interruptions {
 public:
  Interruptions();
  Interruptions(const Interruptions&) = delete;
  Interruptions& operator=(const Interruptions&) = delete;
  ~Interruptions();

 private:
  static constexpr std::array signals{SIGINT, SIGTERM, SIGHUP};

  std::array<struct sigaction, signals.size()> before_{};
};

void stop_if_interrupted();

}  // namespace andesite::detail::tuning
