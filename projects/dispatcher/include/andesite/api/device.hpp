// Devices, streams, events and memory. Part of <andesite/andesite.hpp>.
#pragma once

#include <andesite/andesite.h>
#include <andesite/api/status.hpp>

#include <cstddef>
#include <cstdint>
#include <string>
#include <utility>

namespace andesite {

struct DeviceInfo {
  std::string name;
  std::string target;
  std::string runtime;
  std::string runtime_path;
  std::uint64_t memory_bytes = 0;
  int compute_units = 0;
  bool simulated = false;
};

inline Result<int> device_count() {
  int count = 0;
  Status status(andesite_device_count(&count));
  return {std::move(status), count};
}

inline Result<int> current_device() {
  int device = 0;
  Status status(andesite_device_get_current(&device));
  return {std::move(status), device};
}

inline Status set_current_device(int device) { return Status(andesite_device_set_current(device)); }

inline Result<DeviceInfo> device_info(int device) {
  andesite_device_info info = ANDESITE_DEVICE_INFO_INIT;
  Status status(andesite_device_get_info(device, &info));
  if (!status) {
    return {std::move(status), {}};
  }
  return {Status(),
          {info.name, info.target, info.runtime, info.runtime_path, info.memory_bytes,
           info.compute_units, info.simulated != 0}};
}

/// Owns a stream. A default-constructed one is the default stream.
class Stream {
 public:
  static Result<Stream> create() {
    andesite_stream handle = nullptr;
    Status status(andesite_stream_create(&handle));
    Stream stream;
    stream.handle_.reset(handle);
    return {std::move(status), std::move(stream)};
  }

  [[nodiscard]] andesite_stream get() const noexcept { return handle_.get(); }
  Status synchronize() const { return Status(andesite_stream_synchronize(get())); }

 private:
  detail::Handle<void, andesite_stream_destroy> handle_;
};

class Event {
 public:
  static Result<Event> create() {
    andesite_event* handle = nullptr;
    Status status(andesite_event_create(&handle));
    return {std::move(status), Event(handle)};
  }

  Status record(andesite_stream stream = nullptr) {
    return Status(andesite_event_record(handle_.get(), stream));
  }

  /// Waits for this event.
  Result<double> seconds_since(const Event& start) const {
    double seconds = 0;
    Status status(andesite_event_elapsed(start.handle_.get(), handle_.get(), &seconds));
    return {std::move(status), seconds};
  }

 private:
  explicit Event(andesite_event* handle) : handle_(handle) {}

  detail::Handle<andesite_event, andesite_event_destroy> handle_;
};

/// Device memory that a launch may use as it likes.
struct Workspace {
  void* data = nullptr;
  std::size_t size = 0;
};

/// Owns device memory.
class Buffer {
 public:
  static Result<Buffer> allocate(std::size_t bytes) {
    void* memory = nullptr;
    Status status(andesite_memory_allocate(bytes, &memory));
    Buffer buffer;
    buffer.memory_.reset(memory);
    buffer.size_ = bytes;
    return {std::move(status), std::move(buffer)};
  }

  [[nodiscard]] void* data() const noexcept { return memory_.get(); }
  [[nodiscard]] std::size_t size() const noexcept { return memory_ ? size_ : 0; }
  [[nodiscard]] Workspace as_workspace() const noexcept { return {data(), size()}; }

 private:
  detail::Handle<void, andesite_memory_free> memory_;
  std::size_t size_ = 0;
};

inline Status fill_memory(void* device, std::uint8_t value, std::size_t bytes,
                          andesite_stream stream = nullptr) {
  return Status(andesite_memory_fill(device, value, bytes, stream));
}

inline Status copy_to_device(void* destination, const void* source, std::size_t bytes,
                             andesite_stream stream = nullptr) {
  return Status(andesite_copy_to_device(destination, source, bytes, stream));
}

inline Status copy_to_host(void* destination, const void* source, std::size_t bytes,
                           andesite_stream stream = nullptr) {
  return Status(andesite_copy_to_host(destination, source, bytes, stream));
}

}  // namespace andesite
