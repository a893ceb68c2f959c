// Which workgroup computes which tile of C.
#pragma once

#include <cstdint>

namespace andesite::detail::gemm {

// In tiles.
struct TilePlace {
  std::uint32_t row = 0;
  std::uint32_t column = 0;
  std::uint32_t batch = 0;
};

// Tiles are numbered down the columns of a band of rows, so those in flight together form a
// near-square that shares its A and B in the L2 cache.
struct Schedule {
  static constexpr std::uint32_t band_rows = 8;
  // A grid axis has fewer than 2^32 threads, so more tiles than this go on in the next row.
  static constexpr std::uint32_t grid_width = 1U << 21;

  std::uint32_t rows = 0;
  std::uint32_t columns = 0;
  std::uint32_t batches = 0;

  [[nodiscard]] constexpr std::uint32_t size() const { return rows * columns * batches; }

  [[nodiscard]] constexpr TilePlace operator[](std::uint32_t index) const {
    const std::uint32_t in_batch = index % (rows * columns);
    const std::uint32_t top = in_batch / columns / band_rows * band_rows;
    const std::uint32_t height = rows - top < band_rows ? rows - top : band_rows;
    const std::uint32_t in_band = in_batch - top * columns;
    return {top + in_band % height, in_band / height, index / (rows * columns)};
  }
};

}  // namespace andesite::detail::gemm
