// Moves runs between memory and registers, for any strides and any type of the epilogue.
#pragma once

#include <cstddef>
#include <cstdint>
#include <type_traits>

#include "andesite/device/fp8_rounding.hpp"
#include "andesite/device/numbers.hpp"
#include "andesite/device/word_hints.hpp"
#include "andesite/gemm/epilogue/run.hpp"

namespace andesite::detail::gemm {

// Where a run lies. Only its first `count` elements exist, and there is at least one.
template <class Byte>
struct RunPlace {
  Byte* first;
  std::int64_t stride;
  int count;
  bool takes_runs;

  [[nodiscard]] ANDESITE_DEVICE bool is_wide() const { return takes_runs && count == run_length; }
};

// A run of elements of `bytes` each, as contiguous memory would hold it.
template <int bytes>
class PackedRun {
  static constexpr int size = run_length * bytes / 4;
  static constexpr int access_words = size < 4 ? size : 4;
  using Access = device::Words<access_words>;
  using Element =
      std::conditional_t<bytes <= 2, std::conditional_t<bytes == 1, std::uint8_t, std::uint16_t>,
                         std::conditional_t<bytes == 4, std::uint32_t, std::uint64_t>>;

 public:
  // Elements that do not exist repeat the last that does. So no load needs a branch, and all are
  // under way at once.
  ANDESITE_DEVICE static PackedRun load(const RunPlace<const std::byte>& place) {
    PackedRun run{};
    if (place.is_wide()) {
#pragma unroll
      for (int word = 0; word < size; word += access_words) {
        const auto access = device::load<Access>(place.first + 4 * word);
#pragma unroll
        for (int index = 0; index < access_words; ++index) run.words[word + index] = access[index];
      }
    } else if (place.stride == 0) {
      const auto element = device::load<Element>(place.first);
#pragma unroll
      for (int index = 0; index < run_length; ++index) run.insert(index, element);
    } else {
      // From the end, or the compiler would share the first load with the case above and wait for
      // it.
      const std::uint32_t last = device::hints::anew(place.count - 1);
      const std::byte* address = place.first + last * place.stride;
#pragma unroll
      for (int index = run_length - 1; index >= 0; --index) {
        run.insert(index, device::load<Element>(address));
        if (index > 0 && index <= static_cast<int>(last)) address -= place.stride;
      }
    }
    return run;
  }

  ANDESITE_DEVICE void store(const RunPlace<std::byte>& place) const {
    if (place.is_wide()) {
#pragma unroll
      for (int word = 0; word < size; word += access_words) {
        Access access;
#pragma unroll
        for (int index = 0; index < access_words; ++index) access[index] = words[word + index];
        device::store(place.first + 4 * word, access);
      }
      return;
    }
    PackedRun rest = *this;
    std::byte* address = place.first;
    int left = place.count;
#pragma unroll 1
    do {
      device::store(address, rest.take_first());
      address += place.stride;
    } while (--left > 0);
  }

  std::uint32_t words[size];

 private:
  // The element must be zero so far.
  ANDESITE_DEVICE void insert(int index, Element element) {
    const int word = index * bytes / 4;
    words[word] |= static_cast<std::uint32_t>(element) << index * bytes % 4 * 8;
    if constexpr (bytes == 8) words[word + 1] = static_cast<std::uint32_t>(element >> 32);
  }

  // The others move up, since registers can be indexed only by constants.
  ANDESITE_DEVICE Element take_first() {
    const auto first = static_cast<Element>(std::uint64_t{words[1]} << 32 | words[0]);
    if constexpr (bytes >= 4) {
#pragma unroll
      for (int word = bytes / 4; word < size; ++word) words[word - bytes / 4] = words[word];
    } else {
#pragma unroll
      for (int word = 0; word < size; ++word) {
        const std::uint32_t above = word + 1 < size ? words[word + 1] << (32 - 8 * bytes) : 0;
        words[word] = words[word] >> 8 * bytes | above;
      }
    }
    return first;
  }
};

// Reads elements of the type Value itself.
template <class Value>
ANDESITE_DEVICE Run<Value> load_run(const RunPlace<const std::byte>& place) {
  return __builtin_bit_cast(Run<Value>, PackedRun<sizeof(Value)>::load(place));
}

// Floats may come from f16 or bf16 too.
template <class Value>
ANDESITE_DEVICE Run<Value> load_run(const RunPlace<const std::byte>& place,
                                    [[maybe_unused]] DataType type) {
  if constexpr (std::is_same_v<Value, float>) {
    if (type == DataType::f16 || type == DataType::bf16) {
      const auto pairs = PackedRun<2>::load(place);
      Run<float> run;
#pragma unroll
      for (int index = 0; index < run_length; ++index) {
        const std::uint32_t pair = pairs.words[index / 2];
        run.values[index] = type == DataType::f16
                                ? device::widen<DataType::f16>(pair, index % 2 != 0)
                                : device::widen<DataType::bf16>(pair, index % 2 != 0);
      }
      return run;
    }
  }
  return load_run<Value>(place);
}

template <DataType type>
ANDESITE_DEVICE PackedRun<2> round_to_pairs(const Run<float>& run) {
  PackedRun<2> pairs;
#pragma unroll
  for (int word = 0; word < run_length / 2; ++word) {
    pairs.words[word] = device::round_pair<type>(run.values[2 * word], run.values[2 * word + 1]);
  }
  return pairs;
}

ANDESITE_DEVICE PackedRun<1> round_to_fp8(const Run<float>& run, DataType type) {
  const device::Fp8Rounding rounding(
      static_cast<DataType>(device::hints::anew(static_cast<std::uint32_t>(type))));
  const float* values = run.values;
  return {{rounding.round(values[0], values[1], values[2], values[3]),
           rounding.round(values[4], values[5], values[6], values[7])}};
}

// Floats may be rounded to f16, bf16 or fp8. Other values keep their type.
template <class Value>
ANDESITE_DEVICE void store_run(const Run<Value>& run, const RunPlace<std::byte>& place,
                               [[maybe_unused]] DataType type) {
  if constexpr (std::is_same_v<Value, float>) {
    if (type == DataType::f16 || type == DataType::bf16) {
      (type == DataType::f16 ? round_to_pairs<DataType::f16>(run)
                             : round_to_pairs<DataType::bf16>(run))
          .store(place);
      return;
    }
    if (type != DataType::f32) {
      round_to_fp8(run, type).store(place);
      return;
    }
  }
  __builtin_bit_cast(PackedRun<sizeof(Value)>, run).store(place);
}

// Zero is the same bytes in every type, so this needs none of store_run's cases.
ANDESITE_DEVICE void clear_run(const RunPlace<std::byte>& place, DataType type) {
  const int bytes = size_of(type);
  if (place.is_wide()) {
#pragma unroll 1
    for (int offset = 0; offset < run_length * bytes; offset += 8) {
      device::store(place.first + offset, std::uint64_t{0});
    }
    return;
  }
#pragma unroll 1
  for (int index = 0; index < place.count; ++index) {
#pragma unroll 1
    for (int byte = 0; byte < bytes; ++byte)
      place.first[index * place.stride + byte] = std::byte{0};
  }
}

}  // namespace andesite::detail::gemm
