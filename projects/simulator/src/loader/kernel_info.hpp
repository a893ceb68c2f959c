// What a code object says about one kernel, in its descriptor and its metadata.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "core/isa.hpp"

namespace andesite::detail::sim {

struct KernelArgument {
  std::string kind;  ///< The metadata's `.value_kind`.
  u32 offset = 0;
  u32 size = 0;

  [[nodiscard]] bool is_hidden() const { return kind.starts_with("hidden_"); }
};

/// The registers that the kernel wants set when it starts.
struct EntryInputs {
  bool private_segment_buffer = false;
  bool dispatch_pointer = false;
  bool queue_pointer = false;
  bool kernarg_pointer = false;
  bool dispatch_id = false;
  bool flat_scratch_init = false;
  bool private_segment_size = false;
  unsigned preload_dwords = 0;
  unsigned preload_offset = 0;  ///< In dwords.
  unsigned user_sgpr_count = 0;
  std::array<bool, 3> workgroup_id{};
  bool workgroup_info = false;
  bool scratch_wave_offset = false;
  unsigned workitem_dimensions = 1;
};

/// What the compiler says that a kernel uses. Its descriptor rounds the registers up.
struct Usage {
  u32 vector_registers = 0;  ///< With the AGPRs where they share the file, else the larger count.
  u32 accumulator_registers = 0;
  u32 scalar_registers = 0;
  u32 vector_spills = 0;
  u32 scalar_spills = 0;
  bool spans_two_units = false;  ///< RDNA's WGP mode: a workgroup has two compute units' SIMDs.
};

struct KernelInfo {
  std::string name;
  u64 entry = 0;  ///< The loaded address of the first instruction.
  RegisterFile registers;
  EntryInputs inputs;
  u32 float_mode = 0;  ///< What MODE holds at the start.
  u32 lds_bytes = 0;
  u32 scratch_bytes = 0;  ///< Per lane.
  bool dynamic_stack = false;
  u32 kernarg_bytes = 0;
  std::vector<KernelArgument> arguments;
  u32 max_workgroup_size = 0;
  Usage usage;

  [[nodiscard]] bool has_argument(std::string_view kind) const {
    for (const KernelArgument& argument : arguments) {
      if (argument.kind == kind) return true;
    }
    return false;
  }
};

}  // namespace andesite::detail::sim
