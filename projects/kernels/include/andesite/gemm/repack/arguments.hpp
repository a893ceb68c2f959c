// What the host passes to the repacking kernel. Strides are in bytes.
#pragma once

#include <cstddef>
#include <cstdint>

namespace andesite::detail::gemm::repack {

inline constexpr int workgroup_threads = 256;
inline constexpr int chunk_bytes = 16;
inline constexpr int word_lines = 4;

// One input and its copy, whose lines run along K. Each thread fills one chunk of the copy. If
// `by_words`, the lines are neighbouring bytes, and a thread fills that chunk of a word's lines.
//
// A line is cut into *bands* of `band_chunks` chunks. Neighbouring threads go along a band and then
// down the lines, so the width of a band decides along which axis they read.
struct Job {
  const std::byte* input = nullptr;
  std::int64_t line_stride = 0;
  std::int64_t k_stride = 0;
  std::int64_t batch_stride = 0;

  std::byte* copy = nullptr;
  std::uint32_t pitch = 0;

  std::uint32_t k = 0;
  std::uint32_t lines = 0;  // of one matrix
  std::uint32_t band_chunks = 0;
  std::uint32_t bands = 0;    // of one line
  std::uint32_t threads = 0;  // of the whole batch, or 0 for an input that stays where it is
  bool by_words = false;
};

struct Arguments {
  Job a;
  Job b;
};

}  // namespace andesite::detail::gemm::repack
