// Statuses, results and the version. Part of <andesite/andesite.hpp>.
#pragma once

#include <andesite/andesite.h>

#include <cstdlib>
#include <memory>
#include <stdexcept>
#include <string>
#include <string_view>
#include <utility>

namespace andesite {

/// How a call ended, and why if it failed.
class [[nodiscard]] Status {
 public:
  Status() = default;
  /// Wraps what a C function has just returned on this thread.
  explicit Status(andesite_status code)
      : code_(code), message_(code == ANDESITE_SUCCESS ? "" : andesite_last_error()) {}
  Status(andesite_status code, std::string message) : code_(code), message_(std::move(message)) {}

  [[nodiscard]] bool ok() const noexcept { return code_ == ANDESITE_SUCCESS; }
  explicit operator bool() const noexcept { return ok(); }
  [[nodiscard]] andesite_status code() const noexcept { return code_; }
  [[nodiscard]] const std::string& message() const noexcept { return message_; }

  /// Turns a failure into a StatusError, for callers who prefer exceptions.
  void throw_if_failed() const;

 private:
  andesite_status code_ = ANDESITE_SUCCESS;
  std::string message_;
};

class StatusError : public std::runtime_error {
 public:
  explicit StatusError(const Status& status)
      : std::runtime_error(status.message()), code_(status.code()) {}
  [[nodiscard]] andesite_status code() const noexcept { return code_; }

 private:
  andesite_status code_;
};

inline void Status::throw_if_failed() const {
  if (ok()) {
    return;
  }
#ifdef __cpp_exceptions
  throw StatusError(*this);
#else
  std::abort();
#endif
}

/// A value, or the reason why there is none. Reaching for a missing value throws StatusError.
template <typename T>
class [[nodiscard]] Result {
 public:
  Result(Status status, T value) : status_(std::move(status)), value_(std::move(value)) {}

  [[nodiscard]] bool ok() const noexcept { return status_.ok(); }
  explicit operator bool() const noexcept { return ok(); }
  [[nodiscard]] const Status& status() const noexcept { return status_; }

  [[nodiscard]] T& value() & {
    status_.throw_if_failed();
    return value_;
  }
  [[nodiscard]] const T& value() const& {
    status_.throw_if_failed();
    return value_;
  }
  [[nodiscard]] T value() && { return std::move(value()); }

  T& operator*() & { return value(); }
  const T& operator*() const& { return value(); }
  T operator*() && { return std::move(value()); }
  T* operator->() { return &value(); }
  const T* operator->() const { return &value(); }

 private:
  Status status_;
  T value_;
};

namespace detail {

template <auto Destroy>
struct HandleDeleter {
  template <typename T>
  void operator()(T* handle) const noexcept {
    static_cast<void>(Destroy(handle));
  }
};

template <typename T, auto Destroy>
using Handle = std::unique_ptr<T, HandleDeleter<Destroy>>;

}  // namespace detail

[[nodiscard]] inline std::string_view version() noexcept { return andesite_version(); }

}  // namespace andesite
