#include "core/dispatch.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cstring>
#include <numeric>

#include "core/errors.hpp"
#include "semantics/buffer_descriptor.hpp"

namespace andesite::detail::sim {
namespace {

/// hsa_kernel_dispatch_packet_t, which kernels read for their sizes.
struct DispatchPacket {
  u16 header = 2;
  u16 dimensions = 3;
  std::array<u16, 4> workgroup_size{};
  std::array<u32, 3> grid_size{};
  u32 private_segment_size = 0;
  u32 group_segment_size = 0;
  u64 kernel_object = 0;
  u64 kernarg_address = 0;
  std::array<u64, 2> reserved{};
};
static_assert(sizeof(DispatchPacket) == 64);

/// Services that the simulator lacks, such as queues on the device, get a null pointer.
u64 hidden_value(std::string_view kind, const LaunchShape& shape, const Services& services) {
  const std::map<std::string_view, u64> values = {
      {"hidden_block_count_x", shape.grid.x},
      {"hidden_block_count_y", shape.grid.y},
      {"hidden_block_count_z", shape.grid.z},
      {"hidden_group_size_x", shape.block.x},
      {"hidden_group_size_y", shape.block.y},
      {"hidden_group_size_z", shape.block.z},
      {"hidden_grid_dims", 3},
      {"hidden_dynamic_lds_size", shape.dynamic_lds_bytes},
      {"hidden_hostcall_buffer", services.host_calls.begin},
      {"hidden_heap_v1", services.heap},
      {"hidden_multigrid_sync_arg", services.grid_info},
      {"hidden_private_base", high_word(private_aperture)},
      {"hidden_shared_base", high_word(shared_aperture)},
  };
  const auto found = values.find(kind);
  return found == values.end() ? 0 : found->second;
}

/// Before gfx1250, firmware that preloads arguments skips the stub that would load them.
u64 first_address(const Program& program) {
  const bool has_stub =
      program.kernel().inputs.preload_dwords != 0 && program.isa().generation == Generation::gfx9;
  return program.kernel().entry + (has_stub ? 256 : 0);
}

}  // namespace

u32 scratch_bytes_per_lane(const KernelInfo& kernel, const LaunchShape& shape) {
  return std::max(kernel.scratch_bytes, kernel.dynamic_stack ? shape.stack_bytes : 0U);
}

// The compiler widens loads of arguments past the last one, within an aligned block.
Dispatch::Dispatch(Program& program, const LaunchShape& shape, std::span<const u8> arguments,
                   AddressSpace& space, Services services)
    : program_(&program),
      shape_(shape),
      space_(&space),
      services_(std::move(services)),
      kernarg_(space, round_up(program.kernel().kernarg_bytes, 64), RegionKind::constant),
      packet_(space, sizeof(DispatchPacket), RegionKind::constant),
      entry_(program.at({first_address(program), {}})) {
  const KernelInfo& kernel = program.kernel();
  std::copy_n(arguments.begin(), std::min<u64>(arguments.size(), kernel.kernarg_bytes),
              host_pointer<u8>(kernarg_.address()));
  for (const KernelArgument& argument : kernel.arguments) {
    if (argument.is_hidden()) {
      const u64 value = hidden_value(argument.kind, shape, services_);
      std::memcpy(host_pointer(kernarg_.address() + argument.offset), &value,
                  std::min<u64>(argument.size, sizeof value));
    }
  }
  const Dim3& block = shape.block;
  *host_pointer<DispatchPacket>(packet_.address()) = {
      .workgroup_size = {static_cast<u16>(block.x), static_cast<u16>(block.y),
                         static_cast<u16>(block.z), 0},
      .grid_size = {shape.grid.x * block.x, shape.grid.y * block.y, shape.grid.z * block.z},
      .private_segment_size = scratch_bytes_per_lane(kernel, shape_),
      .group_segment_size = lds_bytes(),
      .kernarg_address = kernarg_.address(),
  };
}

u32 Dispatch::lds_bytes() const { return program_->kernel().lds_bytes + shape_.dynamic_lds_bytes; }

unsigned Dispatch::waves_per_workgroup() const {
  const unsigned lanes = program_->kernel().registers.lanes;
  return static_cast<unsigned>(round_up(shape_.block.volume(), lanes) / lanes);
}

void Dispatch::start(Wave& wave, Dim3 workgroup, unsigned index) const {
  const KernelInfo& kernel = program_->kernel();
  wave.index = index;
  wave.lanes = kernel.registers.lanes;
  wave.all_lanes = low_bits(wave.lanes);
  wave.pc = entry_;
  wave.event = Event::none;

  Row poisoned{};
  poisoned.fill(poison);
  wave.vgpr.assign(kernel.registers.rows, poisoned);
  wave.scratch.assign(round_up(scratch_bytes_per_lane(kernel, shape_), 4) / 4 * wave.lanes, poison);
  wave.sgpr.fill(poison);

  const u64 remaining = shape_.block.volume() - (u64{index} * wave.lanes);
  wave.write64(slot::exec, low_bits(static_cast<unsigned>(remaining)) & wave.all_lanes);
  wave.write64(slot::zero, 0);
  wave.write64(slot::shared_base, shared_aperture);
  wave.write64(slot::private_base, private_aperture);
  wave.write64(slot::grid_barrier, services_.grid_barrier);
  wave.sgpr[slot::grid_awaited] = 0;
  wave.sgpr[slot::scc] = 0;
  wave.sgpr[slot::mode] = kernel.float_mode;
  set_user_registers(wave);
  set_system_registers(wave, workgroup);
  set_workitem_ids(wave);
}

// Each wave has scratch of its own, so its base address and offset are zero.
void Dispatch::set_user_registers(Wave& wave) const {
  const KernelInfo& kernel = program_->kernel();
  const EntryInputs& inputs = kernel.inputs;
  unsigned next = 0;
  const auto put64 = [&](bool wanted, u64 value) {
    if (wanted) wave.write64(std::exchange(next, next + 2), value);
  };
  put64(inputs.private_segment_buffer, join(scratch_descriptor[0], scratch_descriptor[1]));
  put64(inputs.private_segment_buffer, join(scratch_descriptor[2], scratch_descriptor[3]));
  put64(inputs.dispatch_pointer, packet_.address());
  put64(inputs.queue_pointer, 0);
  put64(inputs.kernarg_pointer, kernarg_.address());
  put64(inputs.dispatch_id, 0);
  put64(inputs.flat_scratch_init, 0);
  if (inputs.private_segment_size) wave.sgpr[next++] = scratch_bytes_per_lane(kernel, shape_);
  std::copy_n(host_pointer<u32>(kernarg_.address() + (u64{4} * inputs.preload_offset)),
              inputs.preload_dwords, wave.sgpr.begin() + next);
}

void Dispatch::set_system_registers(Wave& wave, Dim3 workgroup) const {
  const EntryInputs& inputs = program_->kernel().inputs;
  if (program_->isa().generation >= Generation::gfx12) {
    wave.sgpr[slot::ttmp + 6] = 0;  // The workgroup is in no cluster.
    wave.sgpr[slot::ttmp + 7] = workgroup.y | (inputs.workgroup_id[2] ? workgroup.z << 16 : 0);
    wave.sgpr[slot::ttmp + 8] = wave.index << 25;
    wave.sgpr[slot::ttmp + 9] = workgroup.x;
    return;
  }
  unsigned next = inputs.user_sgpr_count;
  const auto put = [&](bool wanted, u32 value) {
    if (wanted) wave.sgpr[next++] = value;
  };
  put(inputs.workgroup_id[0], workgroup.x);
  put(inputs.workgroup_id[1], workgroup.y);
  put(inputs.workgroup_id[2], workgroup.z);
  put(inputs.workgroup_info, (wave.index == 0 ? 1U << 31 : 0) | waves_per_workgroup());
  put(inputs.scratch_wave_offset, 0);
}

// Counting on from the first lane saves three divisions for each of the others.
void Dispatch::set_workitem_ids(Wave& wave) const {
  const Dim3 block = shape_.block;
  const unsigned dimensions = program_->kernel().inputs.workitem_dimensions;
  const bool packed = program_->isa().packed_workitem_ids;
  const u32 first = wave.index * wave.lanes;
  Dim3 id{first % block.x, first / block.x % block.y, first / block.x / block.y};
  Row* const rows = wave.vgpr.data();
  const auto active = static_cast<unsigned>(std::countr_one(wave.exec()));
  for (unsigned lane = 0; lane < active;) {
    const u32 others = (dimensions > 1 ? id.y << 10 : 0) | (dimensions > 2 ? id.z << 20 : 0);
    const unsigned count = std::min(active - lane, block.x - id.x);
    std::iota(&rows[0][lane], &rows[0][lane] + count, id.x | (packed ? others : 0));
    if (!packed && dimensions > 1) std::fill_n(&rows[1][lane], count, id.y);
    if (!packed && dimensions > 2) std::fill_n(&rows[2][lane], count, id.z);
    lane += count;
    id = id.y + 1 < block.y ? Dim3{0, id.y + 1, id.z} : Dim3{0, 0, id.z + 1};
  }
}

}  // namespace andesite::detail::sim
