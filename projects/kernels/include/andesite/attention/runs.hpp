// Moves and converts *runs*: eight neighbouring elements of a head. An aligned run is contiguous,
// at a multiple of its size or of 16 bytes, and moves whole. Any other moves element by element.
#pragma once

#include <cstddef>
#include <cstdint>

#include "andesite/attention/kv_cache.hpp"
#include "andesite/device/fp8_widening.hpp"
#include "andesite/device/numbers.hpp"
#include "andesite/device/vector.hpp"

namespace andesite::detail::attention {

using device::Chunk;

struct Floats {
  float at[run_length];
};

// Of f16 or bf16.
ANDESITE_DEVICE float widen_half(std::uint32_t pair, bool high, DataType type) {
  return type == DataType::f16 ? device::widen<DataType::f16>(pair, high)
                               : device::widen<DataType::bf16>(pair, high);
}

// An element of f16, bf16 or f32.
ANDESITE_DEVICE float read_float(const std::byte* address, DataType type) {
  if (type == DataType::f32) return device::load<float>(address);
  return widen_half(device::load<std::uint16_t>(address), /*high=*/false, type);
}

// An aligned run of 16-bit elements, or one of bytes in the first two words.
ANDESITE_DEVICE Chunk load_run(const std::byte* address, bool is_bytes) {
  if (!is_bytes) return device::load<Chunk>(address);
  const auto words = device::load<device::Words<2>>(address);
  return Chunk{words[0], words[1], 0, 0};
}

// The same of any run. `address_of(index)` may be null, for a zero.
template <class Element, class AddressOf>
ANDESITE_DEVICE Chunk gather_run(AddressOf address_of) {
  constexpr int word_elements = 4 / sizeof(Element);
  std::uint32_t elements[run_length];
#pragma unroll
  for (int index = 0; index < run_length; ++index) {
    const std::byte* address = address_of(index);
    elements[index] = address != nullptr ? device::load<Element>(address) : 0;
  }
  Chunk run{};
#pragma unroll
  for (int index = 0; index < run_length; ++index) {
    run[index / word_elements] |= elements[index] << index % word_elements * 8 * sizeof(Element);
  }
  return run;
}

template <class AddressOf>
ANDESITE_DEVICE Chunk gather_run(bool is_bytes, AddressOf address_of) {
  return is_bytes ? gather_run<std::uint8_t>(address_of) : gather_run<std::uint16_t>(address_of);
}

// From fp8 to f16 or bf16, which both hold every value.
template <DataType type>
ANDESITE_DEVICE Chunk widen_run(Chunk bytes, const device::Fp8Widening& widening) {
  Chunk run = widening(device::Words<2>{bytes[0], bytes[1]});
  if constexpr (type == DataType::f16) {
#pragma unroll
    for (int pair = 0; pair < 4; ++pair) {
      run[pair] = device::round_pair<type>(device::widen<DataType::bf16>(run[pair], /*high=*/false),
                                           device::widen<DataType::bf16>(run[pair], /*high=*/true));
    }
  }
  return run;
}

// To f16 or bf16.
template <DataType type>
ANDESITE_DEVICE Chunk round_run(const Floats& values) {
  Chunk run;
#pragma unroll
  for (int pair = 0; pair < 4; ++pair) {
    run[pair] = device::round_pair<type>(values.at[2 * pair], values.at[2 * pair + 1]);
  }
  return run;
}

// The run's elements are in `words`, one after the other.
template <class Element, int size>
ANDESITE_DEVICE void scatter_run(std::byte* address, std::int64_t stride,
                                 device::Words<size> words) {
  constexpr int word_elements = 4 / sizeof(Element);
#pragma unroll
  for (int index = 0; index < size * word_elements; ++index, address += stride) {
    device::store(address, static_cast<Element>(words[index / word_elements] >>
                                                index % word_elements * 8 * sizeof(Element)));
  }
}

template <class Element, int size>
ANDESITE_DEVICE void store_run(std::byte* address, std::int64_t stride, bool is_aligned,
                               device::Words<size> words) {
  if (is_aligned) {
    device::store(address, words);
  } else {
    scatter_run<Element, size>(address, stride, words);
  }
}

// Four of the values, as they are.
ANDESITE_DEVICE Chunk bits_of(const Floats& values, int first) {
  Chunk bits;
#pragma unroll
  for (int index = 0; index < 4; ++index) {
    bits[index] = __builtin_bit_cast(std::uint32_t, values.at[first + index]);
  }
  return bits;
}

// As f16, bf16 or f32.
ANDESITE_DEVICE void store_floats(std::byte* address, std::int64_t stride, DataType type,
                                  bool is_aligned, const Floats& values) {
  if (type == DataType::f32) {
    store_run<std::uint32_t, 4>(address, stride, is_aligned, bits_of(values, 0));
    store_run<std::uint32_t, 4>(address + 4 * stride, stride, is_aligned, bits_of(values, 4));
  } else {
    store_run<std::uint16_t, 4>(address, stride, is_aligned,
                                type == DataType::f16 ? round_run<DataType::f16>(values)
                                                      : round_run<DataType::bf16>(values));
  }
}

// From two aligned chunks of f32.
ANDESITE_DEVICE Floats load_floats(const std::byte* low, const std::byte* high) {
  using Four = device::Vector<float, 4>;
  const auto first = device::load<Four>(low);
  const auto second = device::load<Four>(high);
  return {{first[0], first[1], first[2], first[3], second[0], second[1], second[2], second[3]}};
}

}  // namespace andesite::detail::attention
