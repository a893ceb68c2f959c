#include "semantics/buffer_descriptor.hpp"

#include <algorithm>

#include "core/assembly.hpp"

namespace andesite::detail::sim {
namespace {

struct BufferExtent {
  u64 base;
  u64 size;
  u64 stride;
};

BufferExtent extent_of(const Wave& wave, unsigned first_slot, Generation generation) {
  const u64 low = wave.read64(first_slot);
  const u64 high = wave.read64(first_slot + 2);
  if (generation != Generation::gfx1250)
    return {low & low_bits(48), low_word(high), low >> 48 & 0x3fff};
  constexpr std::array<u64, 4> stride_scales = {1, 4, 8, 32};
  return {low & low_bits(57), (low >> 57 | high << 7) & low_bits(45),
          (high >> 44 & 0x3fff) * stride_scales[high >> 58 & 3]};
}

}  // namespace

BufferDescriptor::BufferDescriptor(const Wave& wave, unsigned first_slot, Generation generation,
                                   bool is_indexed) {
  const BufferExtent extent = extent_of(wave, first_slot, generation);
  base = extent.base;
  size = extent.size;
  stride = extent.stride;
  const u32 flags = wave.sgpr[first_slot + 3];
  if (generation == Generation::gfx1250) {
    if (flags >> 28 != 0)
      unsupported("a buffer with a swizzle, a check of strides or another type");
    check = Check::bytes_of_all_records;
    return;
  }
  constexpr unsigned adds_lane = 23;
  // From gfx11 on, bit 30 of this word is part of the swizzle. Before, it only steers a cache.
  const bool swizzles =
      wave.sgpr[first_slot + 1] >> (generation < Generation::gfx11 ? 31 : 30) != 0;
  is_scratch = swizzles && has_bit(flags, adds_lane) && !is_indexed;
  if (is_scratch) return;
  if (swizzles || has_bit(flags, adds_lane)) unsupported("a swizzled buffer other than scratch");

  if (generation == Generation::gfx9) {
    check = is_indexed && stride != 0 ? Check::index : Check::bytes;
  } else {
    check = static_cast<Check>(flags >> 28 & 3);
  }
  const u32 format = generation == Generation::gfx9 ? flags >> 15 & 0xf : flags >> 12 & 0x7f;
  if (format == 0) size = 0;
}

std::pair<u64, u64> BufferDescriptor::scalar_range(const Wave& wave, unsigned first_slot,
                                                   Generation generation) {
  const BufferExtent extent = extent_of(wave, first_slot, generation);
  if (extent.stride != 0) unsupported("a scalar load from a buffer with a stride");
  return {extent.base, extent.size};
}

u64 BufferDescriptor::room(u64 index, u64 offset, u64 scalar_offset) const {
  constexpr u64 plenty = ~u64{0};
  const auto rest = [](u64 whole, u64 used) { return whole - std::min(used, whole); };
  switch (check) {
    case Check::index_and_stride: return index < size ? rest(stride, offset) : 0;
    case Check::index: return index < size ? plenty : 0;
    case Check::not_empty: return size != 0 ? plenty : 0;
    case Check::bytes: return rest(size, offset + scalar_offset);
    default: return rest(size, (index * stride) + offset + scalar_offset);
  }
}

}  // namespace andesite::detail::sim
