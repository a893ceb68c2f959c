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

/// The same for a result that the caller need not ask for.
template <class T, class Value>
void offer(T* pointer, const Value& value) {
  if (pointer != nullptr) *pointer = value;
}

/// What a call is given by address.
template <class T>
const T& input(const T* pointer) {
  require(pointer != nullptr, hipErrorInvalidValue, "a pointer to parameters is null");
  return *pointer;
}

/// Says why the call `name` failed, and makes that the thread's last error.
Status refuse(const char* name, Status status, const char* reason);

/// Ends the process, where a real runtime does.
[[noreturn]] void abort_process(const std::string& report);

}  // namespace andesite::detail::sim::hip
