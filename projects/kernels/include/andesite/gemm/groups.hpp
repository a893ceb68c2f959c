// Grouped rows: the offsets lie in device memory, and only kernels read them.
//
// A group ends at the greatest offset so far, held between 0 and M. So offsets that decrease or
// pass the end make groups empty or short, and never lead outside an operand. The rows after the
// last group count as one more, the *tail*, which has no steps along K and becomes zeros.
#pragma once

#include <cstdint>

namespace andesite::detail::gemm {

struct Groups {
  const std::int32_t* offsets = nullptr;  // null if rows are not grouped
  std::int32_t count = 0;
  std::int32_t rows = 0;  // M

  // No offsets make more tiles of `height` rows than this, the tail's included.
  [[nodiscard]] constexpr std::int64_t most_tiles(int height) const {
    const std::int64_t with_rows = count < rows ? count + 1 : rows;
    return (rows + with_rows * (height - 1)) / height;
  }

  // Where the group ends whose offset this is, if the one before it ends at `start`.
  [[nodiscard]] constexpr std::int32_t end(std::int32_t start, std::int32_t offset) const {
    return offset < start ? start : offset < rows ? offset : rows;
  }
};

}  // namespace andesite::detail::gemm
