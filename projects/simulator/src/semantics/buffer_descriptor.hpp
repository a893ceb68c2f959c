// The four scalar registers that describe a buffer.
#pragma once

#include "core/isa.hpp"
#include "core/wave.hpp"

namespace andesite::detail::sim {

/// What a kernel gets for its scratch before gfx942 and gfx11: base 0, swizzled by lane.
inline constexpr std::array<u32, 4> scratch_descriptor = {0, 0x8000'0000, 0xffff'ffff, 0x00e2'7000};

/// A raw buffer, or the wave's scratch.
struct BufferDescriptor {
  /// Throws `Trap` for a structured buffer.
  BufferDescriptor(const Wave& wave, unsigned first_slot, Generation generation);

  u64 base = 0;
  u64 size = 0;  ///< The bytes that pass the range check.
  bool is_scratch = false;
};

}  // namespace andesite::detail::sim
