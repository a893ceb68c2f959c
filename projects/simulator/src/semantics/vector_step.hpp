// What surrounds a lane operation in a vector instruction: its operands, modifiers and EXEC.
#pragma once

#include <optional>

#include "core/assembly.hpp"
#include "semantics/dpp.hpp"
#include "semantics/lane_operation.hpp"

namespace andesite::detail::sim {

/// A byte, a half or the whole of a register.
struct Field {
  unsigned shift = 0;
  unsigned bits = 32;
};

struct VectorSource {
  enum class Kind : u8 { vector, constant, scalar, mask };

  Kind kind = Kind::vector;
  Type type = Type::b32;
  unsigned index = 0;  ///< The row or the scalar slot.
  const Row* constant = nullptr;

  // Applied in this order, to the upper row of a 64-bit value.
  Field field;
  bool sign_extend = false;
  unsigned low_from = 0;  ///< Where each half of a pair comes from.
  unsigned high_from = 16;
  u32 keep_bits = ~0U;
  u32 flip_bits = 0;

  [[nodiscard]] bool is_plain() const {
    return width_of(type) >= 32 && field.bits == 32 && low_from == 0 && high_from == 16 &&
           keep_bits == ~0U && flip_bits == 0;
  }
};

struct VectorDestination {
  /// What becomes of the register's bits outside `field`.
  enum class Rest : u8 { zero, sign, keep };

  Type type = Type::b32;
  unsigned row = 0;
  float scale = 1;
  bool clamp = false;
  bool since_gfx12 = false;  ///< MODE then has no say in `scale` and `clamp`.
  Field field;
  Rest rest = Rest::zero;

  [[nodiscard]] bool is_plain() const { return field.bits == 32 && scale == 1 && !clamp; }
};

struct VectorStep {
  LaneLoop loop = nullptr;
  unsigned lanes = 0;
  unsigned arity = 0;
  std::array<VectorSource, max_sources> sources;
  VectorDestination destination;
  std::optional<unsigned> mask_slot;  ///< Where a carry or a comparison goes.
  bool writes_exec = false;
  std::optional<Dpp> dpp;
  u32 heeded_mode = 0;  ///< The bits of MODE that bear on its sources and its result.
};

InstructionPtr vector_instruction(const VectorStep& step);
/// Both steps read their sources before either writes.
InstructionPtr vector_instruction(const VectorStep& first, const VectorStep& second);

/// For a step without modifiers, or null if it has no short way. It goes to `in_general` when lanes
/// are idle or the float mode is unusual.
InstructionPtr direct_instruction(const VectorStep& step,
                                  void (*in_general)(const VectorStep&, Wave&));

InstructionPtr bind_vector(Assembly& assembly, const LaneOperation& operation);
InstructionPtr bind_packed(Assembly& assembly, const LaneOperation& operation);

}  // namespace andesite::detail::sim
