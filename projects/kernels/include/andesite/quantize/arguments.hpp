// What the host passes to a quantizing kernel.
//
// A *block* is the elements that share a factor. A *team* of threads quantizes one, and each thread
// takes a *run* of a row at a time.
#pragma once

#include <cstddef>
#include <cstdint>

#include "andesite/targets/data_type.hpp"

namespace andesite::detail::quantize {

inline constexpr int workgroup_threads = 256;
inline constexpr int run_length = 16;
// More workgroups go along y.
inline constexpr std::uint32_t grid_width = 1 << 16;

// Strides are in bytes.
template <class Byte>
struct View {
  Byte* data = nullptr;
  std::int64_t row_stride = 0;
  std::int64_t column_stride = 0;
  std::int64_t batch_stride = 0;
  bool wide = false;  // each run is contiguous, and starts at a multiple of 16 bytes

  [[nodiscard]] constexpr Byte* at(std::int64_t batch, std::int64_t row,
                                   std::int64_t column) const {
    return data + batch * batch_stride + row * row_stride + column * column_stride;
  }
};

// Some bits of a thread's number. Which digit is lowest decides how neighbouring threads read.
struct Digit {
  std::uint32_t shift = 0;
  std::uint32_t count = 1;  // a power of two

  [[nodiscard]] constexpr std::uint32_t of(std::uint32_t thread) const {
    return thread >> shift & (count - 1);
  }
};

struct Arguments {
  View<const std::byte> input;
  View<std::byte> output;
  View<std::byte> scale;
  DataType output_type = DataType::i8;

  std::int64_t rows = 0;
  std::int64_t columns = 0;
  std::int64_t block_rows = 0;
  std::int64_t block_columns = 0;

  std::uint32_t scale_rows = 0;
  std::uint32_t scale_columns = 0;
  std::uint32_t blocks = 0;  // of the whole batch
  bool across = false;       // neighbouring teams go down the rows, and not along them

  Digit team;
  Digit row;  // a thread's first in its block
  Digit run;  // and its first in a row
};

}  // namespace andesite::detail::quantize
