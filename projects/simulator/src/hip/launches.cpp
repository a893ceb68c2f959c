// HIP's calls that launch kernels.
#include <algorithm>
#include <cstring>

#include "checks/races.hpp"
#include "core/scheduler.hpp"
#include "hip/modules.hpp"
#include "loader/caller_memory.hpp"
#include "statistics/counter.hpp"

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

Schedule next_schedule(Runtime& runtime) {
  const Settings& settings = runtime.settings;
  Schedule schedule{.threads = settings.threads,
                    .resident_workgroups = settings.resident_workgroups,
                    .instruction_limit = settings.instruction_limit};
  // Each launch has an order of its own, as it would on a card.
  if (settings.shuffle) schedule.shuffle = join(low_word(runtime.launches), *settings.shuffle);
  ++runtime.launches;
  return schedule;
}

void launch(Runtime& runtime, const std::shared_ptr<Function>& function, const LaunchShape& shape,
            const std::shared_ptr<Stream>& stream, void** parameters, void** extra) {
  const KernelInfo& kernel = function->program.kernel();
  require(stream->device == function->module->device, hipErrorInvalidDevice,
          "the kernel and the stream belong to different devices");
  check_shape(shape, kernel, *function->module->processor);
  check_needs(function->program);
  if (!function->launched) function->module->check_image();
  std::vector<u8> packed =
      pack_arguments(*function, parameters, extra, stream->capture.has_value());
  function->launched = true;
  runtime.queues.submit(stream, [=, &runtime, arguments = std::move(packed)] {
    const Settings& settings = runtime.settings;
    const Dispatch dispatch(function->program, shape, arguments, runtime.space);
    Schedule schedule = next_schedule(runtime);
    statistics::Counter counter(dispatch, *function->module->processor);
    if (!settings.statistics_file.empty()) schedule.monitors.push_back(&counter);
    const auto races =
        settings.checks_races ? race_monitor(dispatch, settings.known_races) : nullptr;
    if (races) schedule.monitors.push_back(races.get());
    run_dispatch(dispatch, schedule);
    if (!settings.statistics_file.empty()) counter.add_to(settings.statistics_file);
  });
}

}  // namespace

Status hipModuleLaunchKernel(Function* handle, unsigned grid_x, unsigned grid_y, unsigned grid_z,
                             unsigned block_x, unsigned block_y, unsigned block_z,
                             unsigned dynamic_lds_bytes, Stream* stream, void** parameters,
                             void** extra) {
  return call(__func__, [&](Runtime& runtime) {
    const std::shared_ptr<Function> function = runtime.functions.at(handle);
    launch(runtime, function,
           {{grid_x, grid_y, grid_z}, {block_x, block_y, block_z}, dynamic_lds_bytes},
           runtime.stream(stream), parameters, extra);
  });
}

Status hipLaunchKernel(const void* symbol, Size3 grid, Size3 block, void** parameters,
                       std::size_t dynamic_lds_bytes, Stream* handle) {
  return call(__func__, [&](Runtime& runtime) {
    const std::shared_ptr<Stream> stream = runtime.stream(handle);
    require(high_word(dynamic_lds_bytes) == 0, hipErrorInvalidValue,
            "the size of dynamic LDS does not fit in 32 bits");
    launch(runtime, registered_function(runtime, symbol, stream->device),
           {{grid.x, grid.y, grid.z}, {block.x, block.y, block.z}, low_word(dynamic_lds_bytes)},
           stream, parameters, nullptr);
  });
}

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
