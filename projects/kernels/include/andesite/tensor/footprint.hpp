// The memory that a strided tensor occupies, and whether it shares any with itself or another.
#pragma once

#include <array>
#include <cstdint>

namespace andesite::detail {

struct Axis {
  std::int64_t extent = 1;
  std::int64_t stride = 0;  // in elements, of either sign
};

struct Footprint {
  static constexpr int max_rank = 5;

  int element_bytes = 1;
  std::array<Axis, max_rank> axes{};

  [[nodiscard]] bool is_empty() const;

  // Does every element lie within 2^60 bytes of the first? The functions below presume so.
  [[nodiscard]] bool is_addressable() const;
};

// These are exact for any layout that slicing and transposing can make, so two blocks of one matrix
// do not overlap although their rows interleave. The general question is NP-hard: they give up,
// and say no, after a few thousand steps. Neither allocates.
[[nodiscard]] bool overlaps_itself(const Footprint& tensor);
[[nodiscard]] bool overlap(const Footprint& first, const void* first_data, const Footprint& second,
                           const void* second_data);

}  // namespace andesite::detail
