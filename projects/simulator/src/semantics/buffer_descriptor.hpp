// The four scalar registers that describe a buffer.
#pragma once

#include <utility>

#include "core/isa.hpp"
#include "core/wave.hpp"

namespace andesite::detail::sim {

/// What a kernel gets for its scratch before gfx942 and gfx11: base 0, swizzled by lane.
inline constexpr std::array<u32, 4> scratch_descriptor = {0, 0x8000'0000, 0xffff'ffff, 0x00e2'7000};

/// A buffer of bytes or of records, or the wave's scratch.
struct BufferDescriptor {
  /// What the range check compares with `size`. The first four are RDNA's numbers.
  enum class Check : u8 { index_and_stride, index, not_empty, bytes, bytes_of_all_records };

  /// `is_indexed` if the instruction has `idxen`. Throws `Trap` for another swizzled buffer.
  BufferDescriptor(const Wave& wave, unsigned first_slot, Generation generation, bool is_indexed);

  /// The base and the bytes that a scalar load sees. It looks at no other field.
  static std::pair<u64, u64> scalar_range(const Wave& wave, unsigned first_slot,
                                          Generation generation);

  /// How many bytes pass the range check, from this place on.
  [[nodiscard]] u64 room(u64 index, u64 offset, u64 scalar_offset) const;

  u64 base = 0;
  u64 size = 0;
  u64 stride = 0;
  Check check = Check::bytes;
  bool is_scratch = false;
};

}  // namespace andesite::detail::sim
