// Elements that are packed, from the lowest bit up, into one lane of consecutive registers.
#pragma once

#include "core/basics.hpp"

namespace andesite::detail::sim {

/// At most 32 bits, which may straddle two registers.
inline u32 read_field(const Row* rows, unsigned lane, unsigned first_bit, unsigned width) {
  const Row* const row = rows + (first_bit / 32);
  const unsigned shift = first_bit % 32;
  const u64 both = join(row[0][lane], shift + width > 32 ? row[1][lane] : 0);
  return low_word(both >> shift & low_bits(width));
}

inline void write_field(Row* rows, unsigned lane, unsigned first_bit, unsigned width, u32 value) {
  Row* const row = rows + (first_bit / 32);
  const unsigned shift = first_bit % 32;
  const u64 mask = low_bits(width) << shift;
  const u64 bits = u64{value} << shift & mask;
  row[0][lane] = (row[0][lane] & ~low_word(mask)) | low_word(bits);
  if (shift + width > 32) row[1][lane] = (row[1][lane] & ~high_word(mask)) | high_word(bits);
}

}  // namespace andesite::detail::sim
