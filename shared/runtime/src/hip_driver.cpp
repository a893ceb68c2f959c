#include <fmt/format.h>

#include <array>
#include <cstring>
#include <string_view>

#include "drivers.hpp"
#include "hip_api.hpp"
#include "launch_log.hpp"

namespace andesite::detail::runtime::hip {
namespace {

struct Api {
  SharedLibrary library;
  ANDESITE_HIP_FUNCTIONS(ANDESITE_RESOLVE)
  PropertiesLayout layout =
      library.find<GetProperties>(rocm6_properties.function) ? rocm6_properties : rocm5_properties;
  GetProperties* get_properties = library.require<GetProperties>(layout.function);
};

class HipDriver final : public Driver {
 public:
  explicit HipDriver(const SharedLibrary& library) : api_{library} {
    int version = 0;
    check(api_.hipRuntimeGetVersion(&version), "reading its version");
    info_.version = {version / 10'000'000, version / 100'000 % 100};
    info_.name = fmt::format("HIP {}.{}", info_.version.major, info_.version.minor);
    info_.path = library.path;
  }

  const RuntimeInfo& info() const override { return info_; }

  int device_count() const override {
    int count = 0;
    check(api_.hipGetDeviceCount(&count), "counting devices");
    if (count == 0) check(no_device, "counting devices");
    return count;
  }

  DeviceProperties properties(int device) const override {
    // Oversized, in case a later runtime lengthens the struct.
    alignas(std::max_align_t) std::array<char, 4 * rocm6_properties.bytes> raw{};
    check(api_.get_properties(raw.data(), device), "reading a device's properties");
    const auto text_at = [&](std::size_t offset) {
      return std::string(&raw[offset], strnlen(&raw[offset], properties_text_bytes));
    };
    DeviceProperties properties{.name = text_at(0), .target = text_at(api_.layout.target_offset)};
    if (!properties.target.starts_with("gfx")) {
      throw Error(ErrorKind::runtime_failure,
                  fmt::format("{} of {} names no gfx target for device {}", api_.layout.function,
                              info_.path, device));
    }
    std::size_t bytes = 0;
    check(api_.hipDeviceTotalMem(&bytes, device), "reading a device's memory size");
    properties.memory_bytes = bytes;
    check(api_.hipDeviceGetAttribute(&properties.compute_units, multiprocessor_count, device),
          "counting a device's compute units");
    return properties;
  }

  int current_device() const override {
    int device = 0;
    check(api_.hipGetDevice(&device), "finding the current device");
    return device;
  }

  ContextId current_context() const override { return static_cast<ContextId>(current_device()); }

  void set_current_device(int device) const override {
    check(api_.hipSetDevice(device), "selecting a device");
  }

  void* allocate(std::size_t bytes) const override {
    void* memory = nullptr;
    check(api_.hipMalloc(&memory, bytes), fmt::format("allocating {} bytes", bytes));
    return memory;
  }

  void free(void* memory) const override { check(api_.hipFree(memory), "freeing memory"); }

  void fill(void* memory, std::uint8_t value, std::size_t bytes,
            StreamHandle stream) const override {
    check(api_.hipMemsetAsync(memory, value, bytes, stream), "filling memory");
  }

  void copy_to_device(void* device, const void* host, std::size_t bytes,
                      StreamHandle stream) const override {
    check(api_.hipMemcpyAsync(device, host, bytes, host_to_device, stream), "copying to a device");
  }

  void copy_to_host(void* host, const void* device, std::size_t bytes,
                    StreamHandle stream) const override {
    check(api_.hipMemcpyAsync(host, device, bytes, device_to_host, stream), "copying to the host");
  }

  StreamHandle create_stream() const override {
    StreamHandle stream = nullptr;
    check(api_.hipStreamCreateWithFlags(&stream, default_stream_flags), "creating a stream");
    return stream;
  }

  void synchronize(StreamHandle stream) const override {
    check(api_.hipStreamSynchronize(stream), "waiting for a stream");
  }

  void destroy(StreamHandle stream) const override {
    check(api_.hipStreamDestroy(stream), "destroying a stream");
  }

  EventHandle create_event() const override {
    EventHandle event = nullptr;
    check(api_.hipEventCreate(&event), "creating an event");
    return event;
  }

  void record(EventHandle event, StreamHandle stream) const override {
    check(api_.hipEventRecord(event, stream), "recording an event");
  }

  double elapsed_seconds(EventHandle start, EventHandle stop) const override {
    float milliseconds = 0;
    check(api_.hipEventSynchronize(stop), "waiting for an event");
    check(api_.hipEventElapsedTime(&milliseconds, start, stop), "timing two events");
    return milliseconds / 1e3;
  }

  void destroy(EventHandle event) const override {
    check(api_.hipEventDestroy(event), "destroying an event");
  }

  ModuleHandle load(const void* image) const override {
    ModuleHandle module = nullptr;
    check(api_.hipModuleLoadData(&module, image), "loading a code object");
    return module;
  }

  FunctionHandle find_function(ModuleHandle module, const std::string& symbol) const override {
    FunctionHandle function = nullptr;
    check(api_.hipModuleGetFunction(&function, module, symbol.c_str()), "finding " + symbol);
    log_.found(*this, function, symbol);
    return function;
  }

  void unload(ModuleHandle module) const override {
    check(api_.hipModuleUnload(module), "unloading a code object");
  }

  void launch(FunctionHandle function, const Launch& launch, StreamHandle stream) const override {
    const auto& [grid, block, lds_bytes] = launch.shape;
    void* argument = const_cast<std::byte*>(launch.arguments.data());
    check(api_.hipModuleLaunchKernel(function, grid.x, grid.y, grid.z, block, 1, 1, lds_bytes,
                                     stream, &argument, nullptr),
          "launching a kernel");
    log_.launched(function);
  }

  TensorMap encode(const TensorMapLayout& /*layout*/) const override {
    throw Error(ErrorKind::unsupported, "HIP has no tensor maps");
  }

 private:
  void check(Result result, std::string_view action) const {
    if (result == success) return;
    // HIP keeps an error until it is read, and the caller's next check would find ours.
    api_.hipGetLastError();
    const ErrorKind kind = result == out_of_memory ? ErrorKind::out_of_memory
                           : result == no_device   ? ErrorKind::no_device
                                                   : ErrorKind::runtime_failure;
    throw Error(kind,
                fmt::format("HIP reported {} while {}", api_.hipGetErrorName(result), action));
  }

  Api api_;
  RuntimeInfo info_;
  mutable LaunchLog log_;
};

}  // namespace
}  // namespace andesite::detail::runtime::hip

namespace andesite::detail::runtime {

std::unique_ptr<Driver> make_hip_driver(const SharedLibrary& library) {
  return std::make_unique<hip::HipDriver>(library);
}

}  // namespace andesite::detail::runtime
