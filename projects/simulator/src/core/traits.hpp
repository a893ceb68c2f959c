// What checks and statistics need to know of an instruction, worked out when it is decoded.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "core/wave.hpp"

namespace andesite::detail::sim {

class Assembly;

enum class Unit : u8 {
  scalar_alu,
  vector_alu,
  matrix,
  lds,
  vector_memory,
  scalar_memory,
  branch,
  barrier,
  wait,   ///< For a counter.
  other,  ///< Idle slots, hints, cache control and the end of the program.
};

/// Operations that a wait counter counts. Those of one queue complete in order, scalar ones aside.
/// Before gfx10, stores are in `vector`.
enum class Queue : u8 { vector, vector_store, lds, scalar, asynchronous, tensor };
inline constexpr unsigned queue_count = 6;

/// A wait leaves at most so many operations in each queue.
using WaitLimits = std::array<u8, queue_count>;
inline constexpr u8 no_limit = 0xff;

/// What an instruction does to order memory.
enum class Ordering : u8 {
  none,
  barrier,
  barrier_signal,
  barrier_wait,
  named_barrier_signal,
  named_barrier_wait,
  end,
  write_back,  ///< Of every cache that keeps stores from the rest of the device.
  invalidate,  ///< Of every cache that keeps the rest of the device's stores from vector loads.
  invalidate_scalar,
};

/// Some registers, in halves, since 16-bit instructions leave the other half alone. Scalar
/// registers come first.
struct RegisterRange {
  static constexpr unsigned first_vector = 2 * slot::count;

  unsigned first = 0;
  unsigned count = 0;

  [[nodiscard]] bool overlaps(const RegisterRange& other) const {
    return std::max(first, other.first) < std::min(first + count, other.first + other.count);
  }
};

/// How one operation that names a vector register passes data on.
struct Flow {
  RegisterRange to;                 ///< Empty unless it is a vector register.
  std::vector<RegisterRange> from;  ///< Empty ranges stand for constants.
  /// The slot of the lane mask that chooses between two sources.
  std::optional<unsigned> selector;
  bool computes = false;     ///< It does more than move data.
  bool leaves_lane = false;  ///< For memory, a scalar register or another lane.
  bool shuffles = false;     ///< It only copies from one lane to others.
};

struct Traits {
  std::string mnemonic;  ///< Of the first operation of a dual instruction.
  Unit unit = Unit::other;
  Ordering ordering = Ordering::none;
  /// Whether its global access goes past the caches that other workgroups cannot see.
  bool device_scope = false;
  /// A flat instruction is in `lds` too.
  std::optional<Queue> queue;
  bool is_flat = false;
  WaitLimits limits{no_limit, no_limit, no_limit, no_limit, no_limit, no_limit};
  /// What it writes only when it completes.
  RegisterRange result;
  /// The other registers that it names.
  std::vector<RegisterRange> operands;
  std::vector<Flow> flows;
};

enum class BarrierKind : u8 { workgroup, cluster, named, other };

/// Of the barrier that a signal or a wait names.
BarrierKind barrier_kind(const Assembly& assembly);

/// These take an operation that has been bound.
Traits traits_of(const Assembly& assembly);
void add_operands(Traits& traits, const Assembly& assembly);

}  // namespace andesite::detail::sim
