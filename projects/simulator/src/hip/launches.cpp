// HIP's calls that launch kernels.
#include <algorithm>
#include <cstring>

#include "hip/execution.hpp"
#include "loader/caller_memory.hpp"

namespace andesite::detail::sim::hip {
namespace {

using std::to_string;

/// What stands between `<<<` and `>>>`.
struct CallConfiguration {
  Size3 grid;
  Size3 block;
  std::size_t dynamic_lds_bytes;
  Stream* stream;
};

// A launch's arguments are evaluated after its configuration, and may launch kernels themselves.
// The stack has no destructor, so that the destructors of statics can still launch.
thread_local std::array<CallConfiguration, 64> configurations;
thread_local std::size_t configuration_count = 0;

void check_shape(const LaunchShape& shape, const KernelInfo& kernel, const Processor& processor) {
  const auto& [grid, block, dynamic_lds, stack] = shape;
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

void check_needs(const KernelInfo& kernel, const LaunchShape& shape) {
  require(!kernel.has_argument("hidden_printf_buffer"), hipErrorNotSupported,
          "the simulator lacks the buffer of -mprintf-kind=buffered; use hostcall, the default");
  require(scratch_bytes_per_lane(kernel, shape) <= max_scratch_per_lane, hipErrorLaunchFailure,
          "the kernel needs more than 128 KiB of scratch for each lane");
}

void check_residency(const Runtime& runtime, const Function& function, const LaunchShape& shape) {
  const u64 most = blocks_per_unit(function, shape.block.volume(), shape.dynamic_lds_bytes) *
                   static_cast<u64>(runtime.settings.compute_units);
  if (shape.grid.volume() > most) {
    throw Refusal(hipErrorCooperativeLaunchTooLarge, "the device has room for " + to_string(most) +
                                                         " of these blocks, and the grid has " +
                                                         to_string(shape.grid.volume()));
  }
}

/// The explicit arguments, as they lie at the start of the kernarg segment.
std::vector<u8> pack_arguments(const Function& function, void** parameters, void** extra,
                               bool capturing) {
  const KernelInfo& kernel = function.program.kernel();
  // Damaged metadata can ask for more than the caller has. One look at that is enough.
  const auto readable = [&](const void* first, std::size_t size) {
    require(function.launched || is_readable({static_cast<const u8*>(first), size}),
            hipErrorInvalidValue, "the kernel has more or larger arguments than were passed");
    return static_cast<const u8*>(first);
  };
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
    if (parameters != nullptr) {
      std::memcpy(static_cast<void*>(&from),
                  readable(static_cast<void*>(&parameters[index++]), sizeof from), sizeof from);
    }
    if (extra != nullptr && extra[1] != nullptr)
      from = static_cast<const u8*>(extra[1]) + argument.offset;
    require(from != nullptr, hipErrorInvalidValue, "an argument of the kernel is missing");
    bytes.resize(std::max<std::size_t>(bytes.size(), argument.offset + argument.size));
    std::copy_n(readable(from, argument.size), argument.size, bytes.begin() + argument.offset);
  }
  // A direct launch ignores the size in `extra`, but a capture keeps only that many bytes.
  if (extra != nullptr && capturing)
    bytes.resize(std::min(bytes.size(), *static_cast<std::size_t*>(extra[3])));
  return bytes;
}

/// For a graph, which keeps the arguments where the program can read them.
KernelNode node_of(const KernelParameters& given, const Execution& execution) {
  KernelNode node{given, execution.is_cooperative, execution.arguments};
  const KernelInfo& kernel = execution.function->program.kernel();
  node.arguments.resize(kernel.kernarg_bytes);
  for (const KernelArgument& argument : kernel.arguments) {
    if (!argument.is_hidden()) node.offsets.push_back(argument.offset);
  }
  return node;
}

Operation operation_of(Runtime& runtime, const KernelParameters& given, int device,
                       bool is_cooperative, bool is_node) {
  const std::shared_ptr<Function> function = find_function(runtime, given.func, device);
  require(device == function->module->device, hipErrorInvalidDevice,
          "the kernel and the stream belong to different devices");
  const auto dimensions = [](Size3 size) { return Dim3{size.x, size.y, size.z}; };
  const LaunchShape shape{dimensions(given.gridDim), dimensions(given.blockDim),
                          given.sharedMemBytes,
                          low_word(runtime.state_of(device).limits[hipLimitStackSize])};
  check_shape(shape, function->program.kernel(), *function->module->processor);
  check_needs(function->program.kernel(), shape);
  if (is_cooperative) check_residency(runtime, *function, shape);
  if (!function->launched) function->module->check_image();
  const Execution execution{function, shape,
                            pack_arguments(*function, given.kernelParams, given.extra, is_node),
                            is_cooperative};
  function->launched = true;
  return {.type = NodeType::kernel,
          .work = [&runtime, execution] { execute(runtime, execution); },
          .parameters = is_node ? node_of(given, execution) : std::any()};
}

/// A launch, in any of the forms that HIP's calls give it.
struct Request {
  const void* kernel = nullptr;
  Size3 grid{};
  Size3 block{};
  std::size_t dynamic_lds_bytes = 0;
  Stream* stream = nullptr;
  void** parameters = nullptr;
  void** extra = nullptr;
  bool is_cooperative = false;
  Event* start = nullptr;
  Event* stop = nullptr;
};

void launch(Runtime& runtime, const Request& request) {
  const std::shared_ptr<Stream> stream = runtime.stream(request.stream);
  require(high_word(request.dynamic_lds_bytes) == 0, hipErrorInvalidValue,
          "the size of dynamic LDS does not fit in 32 bits");
  const Operation operation =
      operation_of(runtime,
                   {request.block, request.extra, host_pointer(address_of(request.kernel)),
                    request.grid, request.parameters, low_word(request.dynamic_lds_bytes)},
                   stream->device, request.is_cooperative, stream->capture != nullptr);
  Event* const start = request.start == nullptr ? nullptr : runtime.events.at(request.start).get();
  Event* const stop = request.stop == nullptr ? nullptr : runtime.events.at(request.stop).get();
  if (start != nullptr) record_event(runtime, stream, *start);
  submit(runtime, stream, operation);
  if (stop != nullptr) record_event(runtime, stream, *stop);
}

Status launch_symbol(const char* name, const Request& request) {
  return call(name, [&](Runtime& runtime) { launch(runtime, request); });
}

void launch_handle(Runtime& runtime, const Request& request) {
  runtime.functions.at(host_pointer<Function>(address_of(request.kernel)));
  launch(runtime, request);
}

unsigned whole_blocks(unsigned threads, unsigned block) {
  require(block == 0 || threads % block == 0, hipErrorNotSupported,
          "the simulator needs a global size that is a multiple of the block's");
  return block == 0 ? 0 : threads / block;
}

}  // namespace

Operation kernel_operation(Runtime& runtime, const KernelParameters& kernel, bool is_cooperative) {
  return operation_of(runtime, kernel, current_device(), is_cooperative, true);
}

Status hipLaunchKernel(const void* symbol, Size3 grid, Size3 block, void** parameters,
                       std::size_t dynamic_lds_bytes, Stream* stream) {
  return launch_symbol(__func__, {symbol, grid, block, dynamic_lds_bytes, stream, parameters});
}

// The one flag lets the launch overtake earlier ones, which it need not do.
Status hipExtLaunchKernel(const void* symbol, Size3 grid, Size3 block, void** parameters,
                          std::size_t dynamic_lds_bytes, Stream* stream, Event* start, Event* stop,
                          int /*flags*/) {
  return launch_symbol(__func__, {symbol, grid, block, dynamic_lds_bytes, stream, parameters,
                                  nullptr, false, start, stop});
}

Status hipLaunchCooperativeKernel(const void* symbol, Size3 grid, Size3 block, void** parameters,
                                  unsigned dynamic_lds_bytes, Stream* stream) {
  return launch_symbol(__func__,
                       {symbol, grid, block, dynamic_lds_bytes, stream, parameters, nullptr, true});
}

Status hipLaunchKernelExC(const LaunchConfiguration* configuration, const void* symbol,
                          void** parameters) {
  return call(__func__, [&](Runtime& runtime) {
    const auto& [grid, block, lds_bytes, stream, attributes, count] = input(configuration);
    Request request{symbol, grid, block, lds_bytes, stream, parameters};
    for (unsigned index = 0; index < count; ++index) {
      const auto& [id, value] = (&input(attributes))[index];
      if (id == hipLaunchAttributeCooperative) {
        request.is_cooperative = value[0] != 0;
      } else if (id != hipLaunchAttributeIgnore && id != hipLaunchAttributeAccessPolicyWindow &&
                 id != hipLaunchAttributePriority) {
        throw Refusal(hipErrorNotSupported, "the simulator has no attribute " + to_string(id));
      }
    }
    launch(runtime, request);
  });
}

Status hipModuleLaunchKernel(Function* function, unsigned grid_x, unsigned grid_y, unsigned grid_z,
                             unsigned block_x, unsigned block_y, unsigned block_z,
                             unsigned dynamic_lds_bytes, Stream* stream, void** parameters,
                             void** extra) {
  return call(__func__, [&](Runtime& runtime) {
    const Size3 grid{grid_x, grid_y, grid_z};
    const Size3 block{block_x, block_y, block_z};
    launch_handle(runtime, {function, grid, block, dynamic_lds_bytes, stream, parameters, extra});
  });
}

Status hipModuleLaunchCooperativeKernel(Function* function, unsigned grid_x, unsigned grid_y,
                                        unsigned grid_z, unsigned block_x, unsigned block_y,
                                        unsigned block_z, unsigned dynamic_lds_bytes,
                                        Stream* stream, void** parameters) {
  return call(__func__, [&](Runtime& runtime) {
    const Size3 grid{grid_x, grid_y, grid_z};
    const Size3 block{block_x, block_y, block_z};
    launch_handle(runtime,
                  {function, grid, block, dynamic_lds_bytes, stream, parameters, nullptr, true});
  });
}

Status hipExtModuleLaunchKernel(Function* function, unsigned threads_x, unsigned threads_y,
                                unsigned threads_z, unsigned block_x, unsigned block_y,
                                unsigned block_z, std::size_t dynamic_lds_bytes, Stream* stream,
                                void** parameters, void** extra, Event* start, Event* stop,
                                unsigned /*flags*/) {
  return call(__func__, [&](Runtime& runtime) {
    const Size3 grid{whole_blocks(threads_x, block_x), whole_blocks(threads_y, block_y),
                     whole_blocks(threads_z, block_z)};
    const Size3 block{block_x, block_y, block_z};
    launch_handle(runtime, {function, grid, block, dynamic_lds_bytes, stream, parameters, extra,
                            false, start, stop});
  });
}

// `hip_ext.h` has long declared it with C++'s linkage.
[[gnu::visibility("default"), gnu::alias("hipExtModuleLaunchKernel")]]
decltype(hipExtModuleLaunchKernel) mangled_module_launch asm(
    "_Z24hipExtModuleLaunchKernelP18ihipModuleSymbol_tjjjjjjmP12ihipStream_tPPvS4_P11ihipEvent_tS6_"
    "j");

Status __hipPushCallConfiguration(Size3 grid, Size3 block, std::size_t dynamic_lds_bytes,
                                  Stream* stream) {
  return call(__func__, [&](Runtime&) {
    require(configuration_count < configurations.size(), hipErrorNotSupported,
            "launches are nested too deeply in one another's arguments");
    configurations.at(configuration_count++) = {grid, block, dynamic_lds_bytes, stream};
  });
}

Status __hipPopCallConfiguration(Size3* grid, Size3* block, std::size_t* dynamic_lds_bytes,
                                 Stream** stream) {
  return call(__func__, [&](Runtime&) {
    // The compiler ignores the status and launches, so a failure leaves an empty grid.
    const CallConfiguration last =
        configuration_count == 0 ? CallConfiguration{} : configurations.at(configuration_count - 1);
    output(grid) = last.grid;
    output(block) = last.block;
    output(dynamic_lds_bytes) = last.dynamic_lds_bytes;
    output(stream) = last.stream;
    require(configuration_count != 0, hipErrorMissingConfiguration,
            "a kernel was called without <<<>>>");
    --configuration_count;
  });
}

}  // namespace andesite::detail::sim::hip
