// The arguments of the kernels in kernels.hip.
#pragma once

#include <cstdint>

namespace andesite::detail::device::test {

inline constexpr int convert_threads = 256;

// One thread for each word: both its halves as floats, as f16 and then as bf16.
struct WidenArguments {
  const std::uint32_t* pairs;
  float* values;  // four a thread
};

// One thread for each two floats: rounded to a pair of f16, and then of bf16.
struct RoundArguments {
  const float* values;
  std::uint32_t* pairs;  // two a thread
};

// One wave multiplies by one entry of the processor's table. Rows of A and B run along K.
struct ProductArguments {
  static constexpr int rows = 32;
  static constexpr int depth = 64;

  const std::uint16_t* a;
  const std::uint16_t* b;
  float* c;  // as large as the instruction's result
  int entry;
};

}  // namespace andesite::detail::device::test
