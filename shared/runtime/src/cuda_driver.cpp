#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <initializer_list>
#include <string_view>
#include <utility>

#include "andesite/runtime/window_map.hpp"
#include "cuda_api.hpp"
#include "drivers.hpp"
#include "launch_log.hpp"

namespace andesite::detail::runtime::cuda {
namespace {

struct Api {
  SharedLibrary library;
  ANDESITE_CUDA_FUNCTIONS(ANDESITE_RESOLVE)
};

Address address_of(const void* pointer) { return reinterpret_cast<Address>(pointer); }

// CUDA's enumerator for a size in a tensor map's layout.
int enumerator_for(std::string_view field, std::uint32_t bytes,
                   std::initializer_list<std::pair<std::uint32_t, int>> choices) {
  for (const auto& [size, enumerator] : choices) {
    if (size == bytes) return enumerator;
  }
  throw Error(ErrorKind::invalid_argument,
              fmt::format("a tensor map cannot have {} of {} bytes", field, bytes));
}

struct MapEnumerators {
  int type;
  int swizzle;
  int promotion;
};

MapEnumerators enumerators_of(const TensorMapLayout& layout) {
  return {
      enumerator_for(
          "elements", layout.element_bytes,
          {{1, tensor_uint8}, {2, tensor_uint16}, {4, tensor_uint32}, {8, tensor_uint64}}),
      enumerator_for("a swizzle", layout.swizzle_bytes,
                     {{0, swizzle_none}, {32, swizzle_32}, {64, swizzle_64}, {128, swizzle_128}}),
      enumerator_for(
          "an L2 promotion", layout.l2_promotion_bytes,
          {{0, promotion_none}, {64, promotion_64}, {128, promotion_128}, {256, promotion_256}})};
}

class CudaDriver final : public Driver, public WindowMapEncoder {
 public:
  explicit CudaDriver(const SharedLibrary& library) : api_{library} {
    int version = 0;
    check(api_.cuDriverGetVersion(&version), "reading its version");
    info_.version = {version / 1000, version / 10 % 100};
    info_.name = fmt::format("CUDA {}.{}", info_.version.major, info_.version.minor);
    info_.path = library.path;
  }

  const RuntimeInfo& info() const override { return info_; }

  int device_count() const override {
    int count = 0;
    check(api_.cuInit(default_flags), "starting");
    check(api_.cuDeviceGetCount(&count), "counting devices");
    if (count == 0) check(no_device, "counting devices");
    return count;
  }

  DeviceProperties properties(int ordinal) const override {
    const Device device = device_at(ordinal);
    std::array<char, 256> name{};
    check(api_.cuDeviceGetName(name.data(), name.size() - 1, device), "reading a device's name");
    std::size_t bytes = 0;
    check(api_.cuDeviceTotalMem_v2(&bytes, device), "reading a device's memory size");
    std::string target = fmt::format("sm_{}{}", attribute(capability_major, device),
                                     attribute(capability_minor, device));
    // The suffix marks code that needs exactly this processor, which every device of it runs.
    if (find_processor(target + "a") != nullptr) target += "a";
    return {.name = name.data(),
            .target = target,
            .memory_bytes = bytes,
            .compute_units = attribute(multiprocessor_count, device)};
  }

  int current_device() const override {
    if (bound_context() == nullptr) return 0;
    Device device = 0;  // A device's handle is its ordinal.
    check(api_.cuCtxGetDevice(&device), "finding the current device");
    return device;
  }

  // Unlike its address, a context's id is not used again after cudaDeviceReset.
  ContextId current_context() const override {
    unsigned long long id = 0;
    check(api_.cuCtxGetId(ensure_context(), &id), "identifying the current context");
    return static_cast<ContextId>(id);
  }

  // The primary context is the one that the CUDA runtime, cuBLAS and PyTorch use. It is never
  // released, because our modules live in it.
  void set_current_device(int ordinal) const override {
    Context context = nullptr;
    check(api_.cuDevicePrimaryCtxRetain(&context, device_at(ordinal)), "opening a device");
    check(api_.cuCtxSetCurrent(context), "selecting a device");
  }

  void* allocate(std::size_t bytes) const override {
    Address memory = 0;
    check(api().cuMemAlloc_v2(&memory, bytes), fmt::format("allocating {} bytes", bytes));
    return reinterpret_cast<void*>(memory);
  }

  void free(void* memory) const override {
    check(api().cuMemFree_v2(address_of(memory)), "freeing memory");
  }

  void fill(void* memory, std::uint8_t value, std::size_t bytes,
            StreamHandle stream) const override {
    check(api().cuMemsetD8Async(address_of(memory), value, bytes, stream), "filling memory");
  }

  void copy_to_device(void* device, const void* host, std::size_t bytes,
                      StreamHandle stream) const override {
    check(api().cuMemcpyHtoDAsync_v2(address_of(device), host, bytes, stream),
          "copying to a device");
  }

  void copy_to_host(void* host, const void* device, std::size_t bytes,
                    StreamHandle stream) const override {
    check(api().cuMemcpyDtoHAsync_v2(host, address_of(device), bytes, stream),
          "copying to the host");
  }

  StreamHandle create_stream() const override {
    StreamHandle stream = nullptr;
    check(api().cuStreamCreate(&stream, default_flags), "creating a stream");
    return stream;
  }

  void synchronize(StreamHandle stream) const override {
    check(api().cuStreamSynchronize(stream), "waiting for a stream");
  }

  void destroy(StreamHandle stream) const override {
    check(api().cuStreamDestroy_v2(stream), "destroying a stream");
  }

  EventHandle create_event() const override {
    EventHandle event = nullptr;
    check(api().cuEventCreate(&event, default_flags), "creating an event");
    return event;
  }

  void record(EventHandle event, StreamHandle stream) const override {
    check(api().cuEventRecord(event, stream), "recording an event");
  }

  double elapsed_seconds(EventHandle start, EventHandle stop) const override {
    float milliseconds = 0;
    check(api().cuEventSynchronize(stop), "waiting for an event");
    check(api().cuEventElapsedTime(&milliseconds, start, stop), "timing two events");
    return milliseconds / 1e3;
  }

  void destroy(EventHandle event) const override {
    check(api().cuEventDestroy_v2(event), "destroying an event");
  }

  ModuleHandle load(const void* image) const override {
    ModuleHandle module = nullptr;
    check(api().cuModuleLoadData(&module, image), "loading a code object");
    return module;
  }

  // A kernel must opt in to more than 48 KB of shared memory. Doing so here keeps it off launches.
  FunctionHandle find_function(ModuleHandle module, const std::string& symbol) const override {
    FunctionHandle function = nullptr;
    check(api().cuModuleGetFunction(&function, module, symbol.c_str()), "finding " + symbol);
    int static_bytes = 0;
    check(api().cuFuncGetAttribute(&static_bytes, function_static_shared_bytes, function),
          "reading a kernel's shared memory size");
    const int limit = attribute(max_shared_bytes_opt_in, current_device()) - static_bytes;
    check(api().cuFuncSetAttribute(function, function_max_dynamic_shared_bytes, limit),
          "raising a kernel's shared memory limit");
    log_.found(*this, function, symbol);
    return function;
  }

  void unload(ModuleHandle module) const override {
    check(api().cuModuleUnload(module), "unloading a code object");
  }

  void launch(FunctionHandle function, const Launch& launch, StreamHandle stream) const override {
    const auto& [grid, block, lds_bytes] = launch.shape;
    void* argument = const_cast<std::byte*>(launch.arguments.data());
    // A graph can capture an early start from CUDA 12.3 on.
    const bool early = launch.may_start_early && info_.version >= RuntimeVersion{12, 3};
    LaunchAttribute overlap{programmatic_serialization, {1}};
    const LaunchConfig config{grid, {block}, lds_bytes, stream, &overlap, early ? 1U : 0U};
    check(api().cuLaunchKernelEx(&config, function, &argument, nullptr), "launching a kernel");
    log_.launched(function);
  }

  TensorMap encode(const TensorMapLayout& layout) const override {
    const auto [type, swizzle, promotion] = enumerators_of(layout);
    constexpr std::array<std::uint32_t, TensorMapLayout::max_rank> every_element{1, 1, 1, 1, 1};
    TensorMap map{};
    check(api().cuTensorMapEncodeTiled(
              &map, type, layout.rank, const_cast<void*>(layout.base), layout.extents.data(),
              layout.byte_strides.data(), layout.box.data(), every_element.data(),
              tensor_not_interleaved, swizzle, promotion, tensor_fill_zeros),
          "encoding a tensor map");
    return map;
  }

  TensorMap encode_windows(const WindowMapLayout& layout) const override {
    const TensorMapLayout& tensor = layout.tensor;
    const auto [type, swizzle, promotion] = enumerators_of(tensor);
    std::array<std::uint32_t, TensorMapLayout::max_rank> steps{1, 1, 1, 1, 1};
    std::ranges::copy(layout.steps, steps.begin() + 1);
    TensorMap map{};
    check(api().cuTensorMapEncodeIm2col(&map, type, tensor.rank, const_cast<void*>(tensor.base),
                                        tensor.extents.data(), tensor.byte_strides.data(),
                                        layout.before.data(), layout.after.data(), tensor.box[0],
                                        tensor.box[1], steps.data(), tensor_not_interleaved,
                                        swizzle, promotion, tensor_fill_zeros),
          "encoding a tensor map of windows");
    return map;
  }

 private:
  Context bound_context() const {
    Context context = nullptr;
    check(api_.cuCtxGetCurrent(&context), "finding the current context");
    return context;
  }

  // A thread that has chosen nothing gets device 0, as it does from the CUDA runtime.
  Context ensure_context() const {
    if (Context context = bound_context()) return context;
    set_current_device(0);
    return bound_context();
  }

  // For the calls that need a context.
  const Api& api() const {
    ensure_context();
    return api_;
  }

  Device device_at(int ordinal) const {
    Device device = 0;
    check(api_.cuDeviceGet(&device, ordinal), "finding a device");
    return device;
  }

  int attribute(int which, Device device) const {
    int value = 0;
    check(api_.cuDeviceGetAttribute(&value, which, device), "reading a device's attribute");
    return value;
  }

  void check(Result result, std::string_view action) const {
    if (result == success) return;
    const char* name = nullptr;
    api_.cuGetErrorName(result, &name);
    const ErrorKind kind = result == out_of_memory ? ErrorKind::out_of_memory
                           : result == no_device   ? ErrorKind::no_device
                                                   : ErrorKind::runtime_failure;
    throw Error(kind, fmt::format("CUDA reported {} while {}",
                                  name ? name : fmt::format("error {}", result), action));
  }

  Api api_;
  RuntimeInfo info_;
  mutable LaunchLog log_;
};

}  // namespace
}  // namespace andesite::detail::runtime::cuda

namespace andesite::detail::runtime {

std::unique_ptr<Driver> make_cuda_driver(const SharedLibrary& library) {
  return std::make_unique<cuda::CudaDriver>(library);
}

}  // namespace andesite::detail::runtime
