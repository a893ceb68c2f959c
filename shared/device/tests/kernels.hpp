// The arguments of the kernels in kernels.hip.
#pragma once

#include <cstddef>
#include <cstdint>

#include "andesite/targets/data_type.hpp"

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

// One thread for each eight bytes of fp8, which it widens to bf16.
struct WidenFp8Arguments {
  const std::byte* from;
  std::byte* to;
  DataType type;
};

// The other fp8 type of the same encoding. Any other type is its own partner.
constexpr DataType partner_of(DataType type) {
  switch (type) {
    case DataType::f8_e4m3: return DataType::f8_e5m2;
    case DataType::f8_e5m2: return DataType::f8_e4m3;
    case DataType::f8_e4m3_fnuz: return DataType::f8_e5m2_fnuz;
    case DataType::f8_e5m2_fnuz: return DataType::f8_e4m3_fnuz;
    default: return type;
  }
}

// One wave multiplies by one entry of the processor's table. Rows of A and B run along K.
struct ProductArguments {
  static constexpr int rows = 32;
  static constexpr int row_bytes = 256;

  const std::byte* a;
  const std::byte* b;
  void* c;  // as large as the instruction's result
  int entry;
  DataType b_type;  // the entry's own, or the other fp8 type of its encoding
};

inline constexpr int memory_threads = 96;

struct Tallies {
  std::uint64_t sum;
  std::uint64_t most;
  std::uint32_t bits;
  std::uint32_t last;
  std::uint32_t replaced;  // the sum of all that `last` has held before
  float halves;
};

// Each thread adds its value to the tallies, those of 32 bits by its low word.
struct TallyArguments {
  const std::uint64_t* values;
  Tallies* tallies;
};

// Workgroups take turns by ticket. Each adds one to all that the one before it wrote: to a row of
// plain words, and to as many words of a flag as the target can store atomically.
struct RelayArguments {
  static constexpr int flag_bytes = 16;

  std::uint32_t* ticket;
  std::uint32_t* flags;
  std::uint32_t* rows;
};

// Each thread has 32 bytes, and copies 31 of them in accesses of 16, 8, 4, 2 and 1.
struct CopyArguments {
  const unsigned char* from;
  unsigned char* to;
  bool streaming;
};

}  // namespace andesite::detail::device::test
