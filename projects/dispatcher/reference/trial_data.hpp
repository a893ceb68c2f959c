// What trials put in their operands and around them.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <optional>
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

inline double draw_factor(const NumberFormat& /*format*/, Values values, Random& random) {
  return values == Values::integers ? static_cast<double>(1 + random() % 8) / 8
                                    : 0.25 + fraction(random);
}

using Draw = decltype(draw_element);

// Drawing from a table is much quicker than encoding every element.
class RandomBits {
 public:
  RandomBits(const NumberFormat& format, Draw draw, Values values, Random& random)
      : random_(random) {
    for (std::uint64_t& bits : table_) bits = format.encode(draw(format, values, random));
  }

  std::uint64_t operator()() { return table_[random_() % table_.size()]; }

 private:
  Random& random_;
  std::array<std::uint64_t, 1024> table_{};
};

void randomize(auto& tensor, Draw draw, Values values, Random& random) {
  if (tensor.empty()) return;
  RandomBits next(tensor.format(), draw, values, random);
  tensor.for_each_index([&](const auto& index) { tensor.set_bits(index, next()); });
}

// How many of `all` results to compute, if each takes that many multiplications.
inline std::int64_t sample_size(std::int64_t all, std::int64_t cost) {
  constexpr std::int64_t full_check_limit = 100'000'000;
  constexpr std::int64_t multiplications_to_spend = 20'000'000;
  constexpr std::int64_t least = 64;
  if (all <= std::max(full_check_limit / cost, least)) return all;
  return std::max(multiplications_to_spend / cost, least);
}

// Padding, masks and the ends of tiles are at the edges.
inline std::int64_t draw_favoring_edges(std::int64_t extent, Random& random) {
  const std::uint64_t kind = random() % 8;
  return kind == 0 ? 0 : kind == 1 ? extent - 1 : static_cast<std::int64_t>(random() % extent);
}

// It has NaNs in its gaps, ends where its allocation does, and has one element along a stride of 0.
inline MirroredTensor input_tensor(andesite::DataType type, Coordinates extents,
                                   const Coordinates& strides, int offset,
                                   std::optional<Slices> slices = {}) {
  if (strides[0] == 0) slices.reset();
  for (std::size_t index = 0; index < max_rank; ++index) {
    if (strides[index] == 0) extents[index] = std::min<std::int64_t>(extents[index], 1);
  }
  return {
      type, extents, strides, {NumberFormat::of(type).poison_byte(), offset, 0}, std::move(slices)};
}

inline MirroredTensor output_tensor(andesite::DataType type, const Coordinates& extents,
                                    const Coordinates& strides, int offset,
                                    std::optional<Slices> slices = {}) {
  return {type,
          extents,
          strides,
          {guard_byte, guard_elements + offset, guard_elements},
          std::move(slices)};
}

}  // namespace andesite::detail::reference
