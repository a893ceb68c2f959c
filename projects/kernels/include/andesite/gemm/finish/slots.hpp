// Moves runs of sums to and from the slots of a split K, 16 bytes at a time.
#pragma once

#include <cstddef>
#include <cstdint>

#include "andesite/device/vector.hpp"
#include "andesite/gemm/division.hpp"
#include "andesite/gemm/epilogue/run_access.hpp"

namespace andesite::detail::gemm::finish {

template <class Sum>
inline constexpr int chunk_sums = sizeof(device::Chunk) / sizeof(Sum);

template <class Sum>
ANDESITE_DEVICE void store_slot(const Partials& partials, std::uint32_t slot, unsigned row,
                                unsigned column, const Run<Sum>& run) {
  std::byte* address = partials.data + partials.element(slot, row, column) * sizeof(Sum);
#pragma unroll
  for (int first = 0; first < run_length; first += chunk_sums<Sum>) {
    device::Vector<Sum, chunk_sums<Sum>> chunk;
#pragma unroll
    for (int index = 0; index < chunk_sums<Sum>; ++index) chunk[index] = run.values[first + index];
    device::store(address + first * sizeof(Sum), chunk);
  }
}

template <class Sum>
ANDESITE_DEVICE Run<Sum> load_slot(const Partials& partials, std::uint32_t slot, unsigned row,
                                   unsigned column) {
  const std::byte* address = partials.data + partials.element(slot, row, column) * sizeof(Sum);
  Run<Sum> run;
#pragma unroll
  for (int first = 0; first < run_length; first += chunk_sums<Sum>) {
    const auto chunk =
        device::load<device::Vector<Sum, chunk_sums<Sum>>>(address + first * sizeof(Sum));
#pragma unroll
    for (int index = 0; index < chunk_sums<Sum>; ++index) run.values[first + index] = chunk[index];
  }
  return run;
}

}  // namespace andesite::detail::gemm::finish
