// One launch of a kernel: its shape, its arguments, and the state in which its waves start.
#pragma once

#include <vector>

#include "core/memory_port.hpp"
#include "core/program.hpp"

namespace andesite::detail::sim {

struct LaunchShape {
  Dim3 grid;  ///< In workgroups.
  Dim3 block;
  u32 dynamic_lds_bytes = 0;
};

/// The private memory of each lane. A kernel that recurses gets HIP's default stack of 1 KiB.
u32 scratch_bytes_per_lane(const KernelInfo& kernel);

class Dispatch {
 public:
  /// `arguments` is the start of the kernarg segment; the hidden arguments are filled in here.
  Dispatch(Program& program, const LaunchShape& shape, std::span<const u8> arguments,
           AddressSpace& space);

  [[nodiscard]] Program& program() const { return *program_; }
  [[nodiscard]] const LaunchShape& shape() const { return shape_; }
  [[nodiscard]] const AddressSpace& space() const { return *space_; }
  [[nodiscard]] u32 lds_bytes() const;
  [[nodiscard]] unsigned waves_per_workgroup() const;

  /// Poisons a wave, then gives it the registers that the kernel's descriptor asks for.
  void start(Wave& wave, Dim3 workgroup, unsigned index) const;

 private:
  void set_user_registers(Wave& wave) const;
  void set_system_registers(Wave& wave, Dim3 workgroup) const;
  void set_workitem_ids(Wave& wave) const;

  Program* program_;
  LaunchShape shape_;
  AddressSpace* space_;
  Allocation kernarg_;
  Allocation packet_;
  const Instruction* entry_;
};

}  // namespace andesite::detail::sim
