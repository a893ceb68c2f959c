// The state of one wave. All of it is here, so a wave can be suspended after any instruction.
#pragma once

#include <cstring>
#include <vector>

#include "core/basics.hpp"

namespace andesite::detail::sim {

struct Instruction;
class MemoryPort;
class NamedBarriers;

/// Slots of `Wave::sgpr` beyond s0 to s105. A 64-bit register takes two slots.
namespace slot {
inline constexpr unsigned vcc = 106;
inline constexpr unsigned ttmp = 108;
inline constexpr unsigned m0 = 124;
inline constexpr unsigned scc = 125;
inline constexpr unsigned exec = 126;
inline constexpr unsigned flat_scratch = 128;
inline constexpr unsigned shared_base = 130;
inline constexpr unsigned private_base = 132;
inline constexpr unsigned zero = 134;     ///< What `null` reads.
inline constexpr unsigned discard = 136;  ///< Where `null` is written.
inline constexpr unsigned mode = 138;
inline constexpr unsigned grid_barrier = 140;  ///< The address of its count of arrivals.
inline constexpr unsigned grid_awaited = 142;  ///< The count that the wave waits for, or zero.
inline constexpr unsigned count = 144;
}  // namespace slot

/// What an instruction asks of the workgroup that runs it.
enum class Event : u8 {
  none,
  branch,  ///< Go to the instruction's own target.
  jump,    ///< Go to `Wave::jump_address`.
  sleep,
  barrier,  ///< Signal, then wait.
  barrier_signal,
  barrier_signal_first,  ///< Also sets SCC if no other wave has signalled yet.
  barrier_wait,
  named_barrier_change,
  named_barrier_wait,
  end,
};

struct Wave {
  std::array<u32, slot::count> sgpr{};
  Event event = Event::none;
  unsigned lanes = 0;
  u64 all_lanes = 0;
  const Instruction* pc = nullptr;
  u64 jump_address = 0;
  std::vector<Row> vgpr;
  std::vector<u32> scratch;  ///< Each lane's private memory, one after the other.
  MemoryPort* memory = nullptr;
  NamedBarriers* barriers = nullptr;
  unsigned index = 0;  ///< Within the workgroup.
  /// Counts what the wave did that others could see, or that the host could have changed.
  u64 effects = 0;
  /// Working space of the current instruction.
  std::array<Row, 16> temporary{};

  // One host access each, as a wide load from two narrow stores would stall.
  [[nodiscard]] u64 read64(unsigned first) const {
    u64 value = 0;
    std::memcpy(&value, &sgpr[first], sizeof value);
    return value;
  }

  void write64(unsigned first, u64 value) { std::memcpy(&sgpr[first], &value, sizeof value); }

  /// Lane masks take one register in a wave of 32, and two in a wave of 64.
  [[nodiscard]] u64 read_mask(unsigned first) const {
    return lanes == 64 ? read64(first) : sgpr[first];
  }

  void write_mask(unsigned first, u64 mask) {
    if (lanes == 64) {
      write64(first, mask);
    } else {
      sgpr[first] = low_word(mask);
    }
  }

  [[nodiscard]] u64 exec() const { return read_mask(slot::exec); }

  [[nodiscard]] unsigned first_active_lane() const {
    return exec() == 0 ? 0 : static_cast<unsigned>(std::countr_zero(exec()));
  }
};

}  // namespace andesite::detail::sim
