#pragma once

#include <cstddef>
#include <cstdint>

#include "andesite/attention/arguments.hpp"

namespace andesite::detail::attention::append {

inline constexpr int workgroup_threads = 256;

// K or V.
struct Source {
  TokenTensor tensor{};
  bool reads_aligned = false;  // runs of 16-bit elements
  bool writes_aligned = false;
};

// The grid's second axis is K and V.
struct Arguments {
  CacheArguments cache{};
  Source k{};
  Source v{};
  TokenTensor slots{};
  std::uint32_t rows = 0;       // the tokens times the heads
  std::uint32_t row_shift = 0;  // 2^this threads are enough for the runs of a head
  std::uint32_t workgroups = 0;
};

}  // namespace andesite::detail::attention::append
