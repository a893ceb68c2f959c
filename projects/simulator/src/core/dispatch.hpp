// One launch of a kernel: its shape, its arguments, and the state in which its waves start.
#pragma once

#include <functional>
#include <vector>

#include "core/memory_port.hpp"
#include "core/program.hpp"

namespace andesite::detail::sim {

struct LaunchShape {
  Dim3 grid;  ///< In workgroups.
  Dim3 block;
  u32 dynamic_lds_bytes = 0;
  u32 stack_bytes = 1024;  ///< For each lane of a kernel whose compiler could not bound its stack.
};

/// What the runtime gives a launch for ROCm's device library. An address of zero means none.
struct Services {
  Region host_calls;
  /// Called whenever a wave sleeps, as one does that waits for the host. It may throw `Trap`.
  std::function<void()> on_sleep;
  u64 heap = 0;
  u64 grid_info = 0;
  u64 grid_barrier = 0;
};

/// The private memory of each lane.
u32 scratch_bytes_per_lane(const KernelInfo& kernel, const LaunchShape& shape);

class Dispatch {
 public:
  /// `arguments` is the start of the kernarg segment; the hidden arguments are filled in here.
  Dispatch(Program& program, const LaunchShape& shape, std::span<const u8> arguments,
           AddressSpace& space, Services services = {});

  [[nodiscard]] Program& program() const { return *program_; }
  [[nodiscard]] const LaunchShape& shape() const { return shape_; }
  [[nodiscard]] const AddressSpace& space() const { return *space_; }
  [[nodiscard]] const Services& services() const { return services_; }
  [[nodiscard]] u32 lds_bytes() const;
  [[nodiscard]] unsigned waves_per_workgroup() const;

  /// Poisons a wave, then gives it the registers that the kernel's descriptor asks for.
  void start(Wave& wave, Dim3 workgroup, unsigned index) const;

  void on_sleep() const {
    if (services_.on_sleep) services_.on_sleep();
  }

 private:
  void set_user_registers(Wave& wave) const;
  void set_system_registers(Wave& wave, Dim3 workgroup) const;
  void set_workitem_ids(Wave& wave) const;

  Program* program_;
  LaunchShape shape_;
  AddressSpace* space_;
  Services services_;
  Allocation kernarg_;
  Allocation packet_;
  const Instruction* entry_;
};

}  // namespace andesite::detail::sim
