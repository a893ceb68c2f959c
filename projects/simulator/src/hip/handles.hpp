// The objects of one kind that a program holds handles to.
#pragma once

#include <cstdint>
#include <map>
#include <memory>

#include "hip/refusal.hpp"

namespace andesite::detail::sim::hip {

/// A handle is a serial number, not an address, so one that was destroyed is never valid again.
inline std::uintptr_t next_handle() {
  static std::uintptr_t last = 0x1000;
  return last += 0x10;
}

template <class T>
class Handles {
 public:
  explicit Handles(const char* kind) : kind_(kind) {}

  T* add(std::shared_ptr<T> object) {
    T* const handle = reinterpret_cast<T*>(next_handle());
    objects_.emplace(handle, std::move(object));
    return handle;
  }

  const std::shared_ptr<T>& at(T* handle) const {
    const auto found = objects_.find(handle);
    if (found == objects_.end()) {
      throw Refusal(hipErrorInvalidHandle, std::string("there is no such ") + kind_);
    }
    return found->second;
  }

  [[nodiscard]] bool contains(T* handle) const { return objects_.contains(handle); }

  void remove(T* handle) {
    at(handle);
    objects_.erase(handle);
  }

  [[nodiscard]] const std::map<T*, std::shared_ptr<T>>& all() const { return objects_; }

 private:
  const char* kind_;
  std::map<T*, std::shared_ptr<T>> objects_;
};

}  // namespace andesite::detail::sim::hip
