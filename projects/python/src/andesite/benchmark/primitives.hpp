// The primitives' public calls with their default Configs, and CUB's, behind one signature.
#pragma once

#include <cstddef>

namespace andesite::detail::benchmarks {

struct Arrays {
  std::size_t size;
  const void* items;  // of 32 bits
  const void* more;   // a flag of one byte for each item, or a value of 32 bits
  void* items_out;
  void* more_out;  // how many were selected, in 64 bits, or the values
};

// Enqueues on the default stream, and gives a cudaError_t. Without storage it only sets the bytes.
using Call = int (*)(void* storage, std::size_t* bytes, const Arrays* arrays);

// Null if the algorithm has no such row.
extern "C" Call andesite_raced_call(const char* algorithm, bool of_floats, bool of_cub);

// As CUB numbers them: 300001 is 3.0.1.
extern "C" int andesite_raced_cub_version();

}  // namespace andesite::detail::benchmarks
