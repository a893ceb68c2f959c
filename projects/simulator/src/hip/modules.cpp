// HIP's calls that load code objects and launch their kernels.
#include <algorithm>
#include <cstring>

#include "core/scheduler.hpp"
#include "hip/runtime.hpp"

namespace andesite::detail::sim::hip {

struct Module {
  Module(std::span<const u8> image, AddressSpace& space)
      : callers_image(image), original(image.begin(), image.end()), code(original, space) {}

  /// HIP keeps the caller's pointer, and reads through it when a kernel is first needed.
  void check_image() const {
    require(is_readable(callers_image) && std::ranges::equal(callers_image, original),
            hipErrorInvalidImage,
            "the bytes given to hipModuleLoadData were changed or freed; keep them until "
            "hipModuleUnload");
  }

  std::span<const u8> callers_image;
  std::vector<u8> original;
  CodeObject code;
  int device = current_device();
  std::map<std::string, Function*> functions;
};

struct Function {
  Function(std::shared_ptr<Module> owner, const KernelInfo& kernel, const Processor& processor)
      : module(std::move(owner)), program(module->code, kernel, processor) {}

  std::shared_ptr<Module> module;
  Program program;
  bool launched = false;
};

namespace {

using std::to_string;

void check_target(const CodeObjectTarget& target, const Settings& settings) {
  if (!runs_on(target.id, settings.device)) {
    throw Refusal(hipErrorNoBinaryForGpu, "the code object is for " + detail::to_string(target.id) +
                                              ", and the device is " +
                                              detail::to_string(settings.device));
  }
  require(target.version < 6 || settings.hip_version >= RuntimeVersion{6, 3}, hipErrorInvalidImage,
          "a code object of version 6 needs HIP 6.3");
}

void check_shape(const LaunchShape& shape, const KernelInfo& kernel, const Processor& processor) {
  const auto& [grid, block, dynamic_lds] = shape;
  require(grid.x != 0 && grid.y != 0 && grid.z != 0 && block.x != 0 && block.y != 0 && block.z != 0,
          hipErrorInvalidValue, "the grid or the block has a size of zero");
  require(
      std::max({block.x, block.y, block.z}) <= max_block_size && block.volume() <= max_block_size,
      hipErrorInvalidConfiguration, "a block has at most 1024 threads");
  if (block.volume() > kernel.max_workgroup_size) {
    throw Refusal(hipErrorLaunchFailure, "a block of " + to_string(block.volume()) +
                                             " threads is above the launch bound of " +
                                             kernel.name + ", " +
                                             to_string(kernel.max_workgroup_size));
  }
  require(grid.x <= max_grid.x && grid.y <= max_grid.y && grid.z <= max_grid.z,
          hipErrorInvalidConfiguration, "a grid ends at 2^31 - 1 in x, and at 65,535 in y and z");
  require(high_word(u64{grid.x} * block.x) == 0, hipErrorInvalidConfiguration,
          "grid times block must stay below 2^32 on each axis");
  if (u64{kernel.lds_bytes} + dynamic_lds > static_cast<u64>(processor.lds_bytes)) {
    throw Refusal(hipErrorInvalidValue, to_string(kernel.lds_bytes) + " bytes of static LDS and " +
                                            to_string(dynamic_lds) +
                                            " of dynamic LDS exceed the device's " +
                                            to_string(processor.lds_bytes));
  }
}

void check_needs(const Program& program) {
  const KernelInfo& kernel = program.kernel();
  // Every instrumented kernel asks for the buffer, for reports that the simulator makes without it.
  require(!kernel.has_argument("hidden_hostcall_buffer") || program.is_instrumented(),
          hipErrorIllegalState,
          "the kernel makes host calls, which need PCIe atomics, and this device has none");
  require(scratch_bytes_per_lane(kernel) <= 128 << 10, hipErrorLaunchFailure,
          "the kernel needs more than 128 KiB of scratch for each lane");
}

/// The explicit arguments, as they lie at the start of the kernarg segment.
std::vector<u8> pack_arguments(const KernelInfo& kernel, void** parameters, void** extra,
                               bool capturing) {
  require(parameters == nullptr || extra == nullptr, hipErrorInvalidValue,
          "kernelParams and extra cannot both be given");
  if (extra != nullptr) {
    require(address_of(extra[0]) == launch_buffer_pointer &&
                address_of(extra[2]) == launch_buffer_size && address_of(extra[4]) == launch_end &&
                extra[3] != nullptr,
            hipErrorInvalidValue,
            "extra must hold a buffer's pointer, its size and the end mark, in that order");
  }
  std::vector<u8> bytes;
  for (std::size_t index = 0; const KernelArgument& argument : kernel.arguments) {
    if (argument.is_hidden()) continue;
    const u8* from = nullptr;
    if (parameters != nullptr) from = static_cast<const u8*>(parameters[index++]);
    if (extra != nullptr && extra[1] != nullptr)
      from = static_cast<const u8*>(extra[1]) + argument.offset;
    require(from != nullptr, hipErrorInvalidValue, "an argument of the kernel is missing");
    bytes.resize(std::max<std::size_t>(bytes.size(), argument.offset + argument.size));
    std::copy_n(from, argument.size, bytes.begin() + argument.offset);
  }
  // A direct launch ignores the size in `extra`, but a capture keeps only that many bytes.
  if (extra != nullptr && capturing)
    bytes.resize(std::min(bytes.size(), *static_cast<std::size_t*>(extra[3])));
  return bytes;
}

}  // namespace

Status hipModuleLoadData(Module** handle, const void* image) {
  return call(__func__, [&](Runtime& runtime) {
    output(handle) = nullptr;
    require(image != nullptr, hipErrorInvalidValue, "the image is null");
    const std::span<const u8> file = elf_extent(image);
    check_target(read_target(file), runtime.settings);
    auto module = std::make_shared<Module>(file, runtime.space);
    for (const KernelInfo& kernel : module->code.kernels()) {
      require(!kernel.has_argument("hidden_dynamic_lds_size") ||
                  runtime.settings.hip_version >= RuntimeVersion{6, 1},
              hipErrorInvalidImage, "a kernel has hidden_dynamic_lds_size, which needs HIP 6.1");
    }
    *handle = runtime.modules.add(std::move(module));
  });
}

Status hipModuleUnload(Module* handle) {
  return call(__func__, [&](Runtime& runtime) {
    for (const auto& [name, function] : runtime.modules.at(handle)->functions)
      runtime.functions.remove(function);
    runtime.modules.remove(handle);
  });
}

Status hipModuleGetFunction(Function** handle, Module* module_handle, const char* name) {
  return call(__func__, [&](Runtime& runtime) {
    output(handle) = nullptr;
    require(name != nullptr, hipErrorInvalidValue, "the name is null");
    const std::shared_ptr<Module> module = runtime.modules.at(module_handle);
    if (module->device != current_device()) {
      abort_process("hipModuleGetFunction: the module belongs to device " +
                    to_string(module->device) + ", but device " + to_string(current_device()) +
                    " is current");
    }
    module->check_image();
    if (!module->functions.contains(name)) {
      const auto kernel = std::ranges::find(module->code.kernels(), name, &KernelInfo::name);
      if (kernel == module->code.kernels().end()) {
        throw Refusal(hipErrorNotFound, std::string("the module has no kernel ") + name);
      }
      const auto function =
          std::make_shared<Function>(module, *kernel, *runtime.settings.device.processor);
      module->functions[name] = runtime.functions.add(function);
    }
    *handle = module->functions[name];
  });
}

Status hipModuleLaunchKernel(Function* handle, unsigned grid_x, unsigned grid_y, unsigned grid_z,
                             unsigned block_x, unsigned block_y, unsigned block_z,
                             unsigned dynamic_lds_bytes, Stream* stream_handle, void** parameters,
                             void** extra) {
  return call(__func__, [&](Runtime& runtime) {
    const std::shared_ptr<Function> function = runtime.functions.at(handle);
    const std::shared_ptr<Stream> stream = runtime.stream(stream_handle);
    const KernelInfo& kernel = function->program.kernel();
    const LaunchShape shape{
        {grid_x, grid_y, grid_z}, {block_x, block_y, block_z}, dynamic_lds_bytes};
    require(stream->device == function->module->device, hipErrorInvalidDevice,
            "the kernel and the stream belong to different devices");
    check_shape(shape, kernel, *runtime.settings.device.processor);
    check_needs(function->program);
    if (!function->launched) function->module->check_image();
    function->launched = true;
    runtime.queues.submit(stream, [=, &runtime,
                                   arguments = pack_arguments(kernel, parameters, extra,
                                                              stream->capture.has_value())] {
      run_dispatch(Dispatch(function->program, shape, arguments, runtime.space),
                   {.threads = runtime.settings.threads, .resident_workgroups = 2 * compute_units});
    });
  });
}

}  // namespace andesite::detail::sim::hip
