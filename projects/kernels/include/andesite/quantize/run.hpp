// Moves a run between memory and registers. `count` is how much of the row is left, at least 1.
#pragma once

#include <cstddef>
#include <cstdint>

#include "andesite/device/entry.hpp"
#include "andesite/device/numbers.hpp"
#include "andesite/device/vector.hpp"
#include "andesite/quantize/arguments.hpp"

namespace andesite::detail::quantize {

struct Run {
  float values[run_length];
};

// Element `index` of a run, from the word that holds it.
template <DataType type>
ANDESITE_DEVICE float value_of(std::uint32_t word, int index) {
  if constexpr (type == DataType::f32) {
    return __builtin_bit_cast(float, word);
  } else {
    return device::widen<type>(word, index % 2 != 0);
  }
}

// A short run repeats its last element, which changes no maximum and needs no branch.
template <DataType type>
ANDESITE_DEVICE Run load_run(const View<const std::byte>& input, const std::byte* first,
                             std::int64_t count) {
  constexpr int chunk_elements = sizeof(device::Chunk) / size_of(type);
  Run run;
  if (input.wide && count >= run_length) {
#pragma unroll
    for (int start = 0; start < run_length; start += chunk_elements) {
      const auto chunk = device::load<device::Chunk>(first + std::ptrdiff_t{start} * size_of(type));
#pragma unroll
      for (int index = 0; index < chunk_elements; ++index) {
        run.values[start + index] = value_of<type>(chunk[index * 4 / chunk_elements], index);
      }
    }
    return run;
  }
  const int last = count < run_length ? static_cast<int>(count) - 1 : run_length - 1;
#pragma unroll
  for (int index = 0; index < run_length; ++index) {
    run.values[index] = value_of<type>(type == DataType::f32 ? device::load<std::uint32_t>(first)
                                                             : device::load<std::uint16_t>(first),
                                       0);
    first += index < last ? input.column_stride : 0;
  }
  return run;
}

ANDESITE_DEVICE void store_run(const View<std::byte>& output, std::byte* first, std::int64_t count,
                               const device::Chunk& bytes) {
  if (output.wide && count >= run_length) {
    device::store(first, bytes);
    return;
  }
  const int length = count < run_length ? static_cast<int>(count) : run_length;
#pragma unroll
  for (int index = 0; index < run_length; ++index) {
    if (index >= length) break;
    device::store(first, static_cast<std::uint8_t>(bytes[index / 4] >> (index % 4 * 8)));
    first += output.column_stride;
  }
}

}  // namespace andesite::detail::quantize
