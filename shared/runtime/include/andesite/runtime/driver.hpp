// The GPU runtime of this process, HIP or CUDA, behind one interface.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string>

#include "andesite/runtime/launch.hpp"
#include "andesite/targets/processor.hpp"

namespace andesite::detail::runtime {

// The runtime's own handles, as types that cannot be mixed up.
using StreamHandle = struct OpaqueStream*;
using EventHandle = struct OpaqueEvent*;
using ModuleHandle = struct OpaqueModule*;
using FunctionHandle = struct OpaqueFunction*;

// What a loaded module belongs to: a device under HIP, a context under CUDA.
enum class ContextId : std::uint64_t {};

struct RuntimeInfo {
  std::string name;  // "HIP 6.3"
  RuntimeVersion version;
  std::string path;
};

struct DeviceProperties {
  std::string name;
  std::string target;  // as the device spells it, so possibly not in the table
  std::uint64_t memory_bytes = 0;
  int compute_units = 0;

  [[nodiscard]] bool simulated() const { return name.starts_with("Andesite simulator"); }
};

// Every call is thread-safe, acts on the calling thread's current device, and throws Error.
class Driver : public TensorMapEncoder {
 public:
  [[nodiscard]] virtual const RuntimeInfo& info() const = 0;

  // At least 1: having no device is an error.
  [[nodiscard]] virtual int device_count() const = 0;
  [[nodiscard]] virtual DeviceProperties properties(int device) const = 0;
  [[nodiscard]] virtual int current_device() const = 0;
  [[nodiscard]] virtual ContextId current_context() const = 0;
  virtual void set_current_device(int device) const = 0;

  [[nodiscard]] virtual void* allocate(std::size_t bytes) const = 0;
  virtual void free(void* memory) const = 0;

  // These three only enqueue.
  virtual void fill(void* memory, std::uint8_t value, std::size_t bytes,
                    StreamHandle stream) const = 0;
  virtual void copy_to_device(void* device, const void* host, std::size_t bytes,
                              StreamHandle stream) const = 0;
  virtual void copy_to_host(void* host, const void* device, std::size_t bytes,
                            StreamHandle stream) const = 0;

  [[nodiscard]] virtual StreamHandle create_stream() const = 0;
  virtual void synchronize(StreamHandle stream) const = 0;
  virtual void destroy(StreamHandle stream) const = 0;

  [[nodiscard]] virtual EventHandle create_event() const = 0;
  virtual void record(EventHandle event, StreamHandle stream) const = 0;
  // Waits for `stop`.
  [[nodiscard]] virtual double elapsed_seconds(EventHandle start, EventHandle stop) const = 0;
  virtual void destroy(EventHandle event) const = 0;

  // HIP trusts the image and keeps the pointer: use Module, which takes care of both.
  [[nodiscard]] virtual ModuleHandle load(const void* image) const = 0;
  [[nodiscard]] virtual FunctionHandle find_function(ModuleHandle module,
                                                     const std::string& symbol) const = 0;
  virtual void unload(ModuleHandle module) const = 0;

  virtual void launch(FunctionHandle function, const Launch& launch, StreamHandle stream) const = 0;
};

// The first runtime that has a GPU, kept until the process ends. A failure lists everything that
// was tried, and is not remembered: the process may load a runtime later, as importing torch does.
const Driver& driver();

}  // namespace andesite::detail::runtime
