// What trials put in their operands and around them.
#pragma once

#include <algorithm>
#include <cstdint>
#include <random>
#include <vector>

#include "andesite/reference/gemm_trial.hpp"
#include "andesite/reference/mirrored_tensor.hpp"

namespace andesite::detail::reference {

using Random = std::mt19937_64;

// Repeated, this is a signalling NaN in f16 and below -4e37 in the wider floats. No sound result is
// that, and neither is a NaN that has leaked from the inputs' gaps.
inline constexpr std::uint8_t guard_byte = 0xfd;
inline constexpr int guard_elements = 512;

inline std::uint64_t repeated(std::uint8_t byte, const NumberFormat& format) {
  return (0x0101'0101'0101'0101ULL * byte) >> (64 - 8 * format.bytes());
}

inline double fraction(Random& random) { return static_cast<double>(random() >> 11) * 0x1p-53; }

inline double draw_element(const NumberFormat& format, Values values, Random& random) {
  if (values == Values::integers) return static_cast<double>(random() % 17) - 8;
  if (format.is_integer()) return static_cast<std::int32_t>(random());
  // These keep clear of f16's subnormals, which would only widen the bound on gfx90a.
  return (random() % 2 == 0 ? 1 : -1) * std::max(fraction(random), 0x1p-13);
}

void randomize(auto& tensor, decltype(draw_element) draw, Values values, Random& random) {
  if (tensor.empty()) return;
  // Drawing from a table is much quicker than encoding every element.
  std::vector<std::uint64_t> table(1024);
  for (std::uint64_t& bits : table) {
    bits = tensor.format().encode(draw(tensor.format(), values, random));
  }
  tensor.for_each_index([&](const auto& index) { tensor.set_bits(index, table[random() % 1024]); });
}

// It has NaNs in its gaps, ends where its allocation does, and has one element along a stride of 0.
inline MirroredTensor input_tensor(andesite::DataType type, Coordinates extents,
                                   const Coordinates& strides, int offset) {
  for (std::size_t index = 0; index < max_rank; ++index) {
    if (strides[index] == 0) extents[index] = std::min<std::int64_t>(extents[index], 1);
  }
  return {type, extents, strides, {NumberFormat::of(type).poison_byte(), offset, 0}};
}

inline MirroredTensor output_tensor(andesite::DataType type, const Coordinates& extents,
                                    const Coordinates& strides, int offset) {
  return {type, extents, strides, {guard_byte, guard_elements + offset, guard_elements}};
}

}  // namespace andesite::detail::reference
