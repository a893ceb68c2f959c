#include "hip/execution.hpp"

#include <algorithm>

#include "checks/races.hpp"
#include "core/scheduler.hpp"
#include "hip/host_calls.hpp"
#include "statistics/counter.hpp"

namespace andesite::detail::sim::hip {
namespace {

/// What the device library reads in a cooperative launch. The rest is for several devices.
struct GridInfo {
  std::array<u64, 4> several_devices{};
  u32 software_barrier = 0;
  u32 hardware_barrier = 0;  ///< The library leaves this word unused.
  u32 workgroups = 0;
};

Schedule next_schedule(Runtime& runtime, const Execution& execution) {
  const Settings& settings = runtime.settings;
  Schedule schedule{.threads = settings.threads,
                    .resident_workgroups = execution.is_cooperative
                                               ? low_word(execution.shape.grid.volume())
                                               : settings.resident_workgroups,
                    .instruction_limit = settings.instruction_limit};
  // Each launch has an order of its own, as it would on a card.
  if (settings.shuffle) schedule.shuffle = join(low_word(runtime.launches), *settings.shuffle);
  ++runtime.launches;
  return schedule;
}

Services host_services(Runtime& runtime, const Execution& execution, const Schedule& schedule) {
  const KernelInfo& kernel = execution.function->program.kernel();
  if (!kernel.has_argument("hidden_hostcall_buffer")) return {};
  std::shared_ptr<HostCalls>& host =
      runtime.state_of(execution.function->module->device).host_calls;
  if (!host) host = std::make_shared<HostCalls>(runtime.space);
  const u64 lanes = kernel.registers.lanes;
  const u64 waves = std::min<u64>(execution.shape.grid.volume(), schedule.resident_workgroups) *
                    (round_up(execution.shape.block.volume(), lanes) / lanes);
  return {.host_calls = host->begin(waves),
          .on_sleep = [host] { host->answer(); },
          .heap = host->heap()};
}

}  // namespace

void execute(Runtime& runtime, const Execution& execution) {
  const Settings& settings = runtime.settings;
  Function& function = *execution.function;
  Schedule schedule = next_schedule(runtime, execution);
  Services services = host_services(runtime, execution, schedule);
  std::optional<Allocation> grid;
  if (execution.is_cooperative) {
    services.grid_info =
        grid.emplace(runtime.space, sizeof(GridInfo), RegionKind::device).address();
    services.grid_barrier = services.grid_info + offsetof(GridInfo, hardware_barrier);
    *host_pointer<GridInfo>(services.grid_info) = {.workgroups = schedule.resident_workgroups};
  }
  const Dispatch dispatch(function.program, execution.shape, execution.arguments, runtime.space,
                          std::move(services));
  statistics::Counter counter(dispatch, *function.module->processor);
  if (!settings.statistics_file.empty()) schedule.monitors.push_back(&counter);
  const auto races = settings.checks_races ? race_monitor(dispatch, settings.known_races) : nullptr;
  if (races) schedule.monitors.push_back(races.get());
  run_dispatch(dispatch, schedule);
  if (!settings.statistics_file.empty()) counter.add_to(settings.statistics_file);
}

// AddressSanitizer's constructors only mark shadow memory, which the simulator works out by itself.
void construct_variables(Runtime& runtime, const std::shared_ptr<Module>& module) {
  const std::vector<KernelInfo>& kernels = module->code.kernels();
  const auto found = std::ranges::find(kernels, "amdgcn.device.init", &KernelInfo::name);
  if (found == kernels.end() || !module->code.debug_info().asan_reports().empty()) return;
  execute(runtime, {.function = std::make_shared<Function>(module, *found)});
}

}  // namespace andesite::detail::sim::hip
