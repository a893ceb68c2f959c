#include "semantics/buffer_descriptor.hpp"

#include "core/assembly.hpp"

namespace andesite::detail::sim {

BufferDescriptor::BufferDescriptor(const Wave& wave, unsigned first_slot, Generation generation) {
  const u64 low = wave.read64(first_slot);
  const u64 high = wave.read64(first_slot + 2);
  const u32 flags = high_word(high);
  if (generation == Generation::gfx1250) {
    if (flags >> 12 != 0) unsupported("a buffer with a stride, a swizzle or another type");
    base = low & low_bits(57);
    size = (low >> 57 | high << 7) & low_bits(45);
    return;
  }
  base = low & low_bits(48);
  size = low_word(high);
  constexpr unsigned adds_lane = 23;
  is_scratch = has_bit(low, 63) && has_bit(flags, adds_lane);
  if (is_scratch) return;
  if (low >> 48 != 0 || has_bit(flags, adds_lane))
    unsupported("a buffer with a stride or a swizzle");

  const u32 format = generation == Generation::gfx9 ? flags >> 15 & 0xf : flags >> 12 & 0x7f;
  // With a stride of 0, range check 0 passes nothing, and 1 and 2 only reject an empty buffer.
  const u32 check = generation == Generation::gfx9 ? 3 : flags >> 28 & 3;
  if (format == 0 || check == 0) size = 0;
  if (check != 3 && size != 0) size = low_bits(48);
}

}  // namespace andesite::detail::sim
