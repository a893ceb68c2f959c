// How a HIP call fails.
#pragma once

#include <stdexcept>
#include <string>

#include "hip/api.hpp"

namespace andesite::detail::sim::hip {

/// The caller gets the status, and the reason goes to standard error.
class Refusal : public std::runtime_error {
 public:
  Refusal(Status status, const std::string& reason) : std::runtime_error(reason), status_(status) {}

  [[nodiscard]] Status status() const { return status_; }

 private:
  Status status_;
};

inline void require(bool condition, Status status, const char* reason) {
  if (!condition) throw Refusal(status, reason);
}

/// Where a call puts its result.
template <class T>
T& output(T* pointer) {
  require(pointer != nullptr, hipErrorInvalidValue, "a pointer for a result is null");
  return *pointer;
}

}  // namespace andesite::detail::sim::hip
