// A batch of matrices in TMA's terms.
#pragma once

#include <cstdint>
#include <string_view>

#include "andesite/gemm/hopper/geometry.hpp"
#include "andesite/runtime/launch.hpp"

namespace andesite::detail::gemm::hopper {

// In bytes: of a tensor's address and strides, and of the pieces in which TMA stores.
inline constexpr std::int64_t tma_alignment = 16;

// Coordinates are signed 32-bit numbers, and run past an edge by less than a patch.
inline constexpr std::int64_t max_extent = (std::int64_t{1} << 31) - (1 << 16);

// The stride counts elements, and means nothing if the extent is 1.
struct Axis {
  std::int64_t extent = 0;
  std::int64_t stride = 0;
};

struct Tensor {
  int element_bytes = 0;
  Axis along;   // a line
  Axis across;  // from line to line
  Axis batch;

  // Why TMA cannot address it, or nothing.
  [[nodiscard]] std::string_view obstacle() const {
    constexpr std::int64_t stride_limit = std::int64_t{1} << 40;
    if (along.extent > 1 && along.stride != 1) return "is not contiguous the way this kernel reads";
    for (const Axis& axis : {across, batch}) {
      if (axis.extent == 1) continue;
      if (axis.stride <= 0) return "has a stride that is not positive, which TMA cannot follow";
      if (axis.stride >= stride_limit / element_bytes) {
        return "has a stride of 2^40 bytes or more, which TMA cannot follow";
      }
      if (axis.stride * element_bytes % tma_alignment != 0) {
        return "has a stride that is not a multiple of 16 bytes, which TMA cannot follow";
      }
    }
    return {};
  }

  [[nodiscard]] std::uint64_t byte_stride(Axis axis) const {
    return static_cast<std::uint64_t>(axis.extent == 1 ? tma_alignment
                                                       : axis.stride * element_bytes);
  }

  // For copies of `box_lines` lines of a panel.
  [[nodiscard]] runtime::TensorMapLayout layout(const void* base, int box_lines) const {
    const auto extent = [](Axis axis) { return static_cast<std::uint64_t>(axis.extent); };
    return {.base = base,
            .element_bytes = static_cast<std::uint32_t>(element_bytes),
            .rank = 3,
            .extents = {extent(along), extent(across), extent(batch)},
            .byte_strides = {byte_stride(across), byte_stride(batch)},
            .box = {static_cast<std::uint32_t>(line_bytes / element_bytes),
                    static_cast<std::uint32_t>(box_lines), 1},
            .swizzle_bytes = line_bytes,
            .l2_promotion_bytes = line_bytes};
  }
};

}  // namespace andesite::detail::gemm::hopper
