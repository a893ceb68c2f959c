// The C interface's devices, streams, events and memory.
#include <map>
#include <mutex>
#include <string>

#include "andesite/targets/error.hpp"
#include "boundary.hpp"

using namespace andesite::detail;
using namespace andesite::detail::dispatch;
using runtime::driver;

namespace {

int checked_device(int device) {
  const int count = driver().device_count();
  if (device >= 0 && device < count) return device;
  throw Error(ErrorKind::invalid_argument, "there is no device " + std::to_string(device) +
                                               ": the devices are numbered 0 to " +
                                               std::to_string(count - 1));
}

// Kept for ever, because callers hold its strings.
const runtime::DeviceProperties& lasting_properties(int device) {
  static std::mutex mutex;
  static auto& known = *new std::map<int, runtime::DeviceProperties>;
  const std::scoped_lock lock(mutex);
  if (!known.contains(device)) known.emplace(device, driver().properties(checked_device(device)));
  return known.at(device);
}

runtime::EventHandle event_of(andesite_event* event, std::string_view name) {
  return reinterpret_cast<runtime::EventHandle>(require(event, name));
}

// Leaves a zero in `*out` if `make` fails.
template <class T>
andesite_status produce(T* out, std::string_view name, auto make) {
  return guarded([&] {
    *require(out, name) = T{};
    *out = make();
  });
}

andesite_status copy(auto direction, void* to, const void* from, size_t bytes,
                     andesite_stream stream) {
  return guarded([&] {
    if (bytes != 0) {
      require(to, "destination");
      require(from, "source");
      (driver().*direction)(to, from, bytes, handle_of(stream));
    }
    driver().synchronize(handle_of(stream));
  });
}

}  // namespace

andesite_status andesite_device_count(int* count) {
  return produce(count, "count", [] { return driver().device_count(); });
}

andesite_status andesite_device_get_info(int device, andesite_device_info* info) {
  return guarded([&] {
    write_struct({}, info, "info");
    const runtime::DeviceProperties& properties = lasting_properties(device);
    write_struct({.name = properties.name.c_str(),
                  .target = properties.target.c_str(),
                  .runtime = driver().info().name.c_str(),
                  .runtime_path = driver().info().path.c_str(),
                  .memory_bytes = properties.memory_bytes,
                  .compute_units = properties.compute_units,
                  .simulated = properties.simulated() ? 1 : 0},
                 info, "info");
  });
}

andesite_status andesite_device_get_current(int* device) {
  return produce(device, "device", [] { return driver().current_device(); });
}

andesite_status andesite_device_set_current(int device) {
  return guarded([&] { driver().set_current_device(checked_device(device)); });
}

andesite_status andesite_stream_create(andesite_stream* stream) {
  return produce(stream, "stream", [] { return driver().create_stream(); });
}

andesite_status andesite_stream_synchronize(andesite_stream stream) {
  return guarded([&] { driver().synchronize(handle_of(stream)); });
}

andesite_status andesite_stream_destroy(andesite_stream stream) {
  return guarded([&] {
    if (stream) driver().destroy(handle_of(stream));
  });
}

andesite_status andesite_event_create(andesite_event** event) {
  return produce(event, "event",
                 [] { return reinterpret_cast<andesite_event*>(driver().create_event()); });
}

andesite_status andesite_event_record(andesite_event* event, andesite_stream stream) {
  return guarded([&] {
    runtime::EventHandle handle = event_of(event, "event");
    driver().record(handle, handle_of(stream));
  });
}

andesite_status andesite_event_elapsed(andesite_event* start, andesite_event* stop,
                                       double* seconds) {
  return produce(seconds, "seconds", [&] {
    runtime::EventHandle first = event_of(start, "start");
    runtime::EventHandle second = event_of(stop, "stop");
    return driver().elapsed_seconds(first, second);
  });
}

andesite_status andesite_event_destroy(andesite_event* event) {
  return guarded([&] {
    if (event) driver().destroy(event_of(event, "event"));
  });
}

andesite_status andesite_memory_allocate(size_t bytes, void** memory) {
  return produce(memory, "memory", [&] { return bytes == 0 ? nullptr : driver().allocate(bytes); });
}

andesite_status andesite_memory_free(void* memory) {
  return guarded([&] {
    if (memory) driver().free(memory);
  });
}

andesite_status andesite_memory_fill(void* memory, uint8_t value, size_t bytes,
                                     andesite_stream stream) {
  return guarded([&] {
    if (bytes == 0) return;
    require(memory, "memory");
    driver().fill(memory, value, bytes, handle_of(stream));
  });
}

andesite_status andesite_copy_to_device(void* destination, const void* source, size_t bytes,
                                        andesite_stream stream) {
  return copy(&runtime::Driver::copy_to_device, destination, source, bytes, stream);
}

andesite_status andesite_copy_to_host(void* destination, const void* source, size_t bytes,
                                      andesite_stream stream) {
  return copy(&runtime::Driver::copy_to_host, destination, source, bytes, stream);
}
