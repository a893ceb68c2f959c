// Writes new tokens into a cache. A thread moves one run at a time.
#pragma once

#include <cstddef>
#include <cstdint>

#include "andesite/attention/append/arguments.hpp"
#include "andesite/attention/append/spec.hpp"
#include "andesite/attention/runs.hpp"
#include "andesite/device/fp8_rounding.hpp"
#include "andesite/device/late_arguments.hpp"
#include "andesite/device/workgroup.hpp"

namespace andesite::detail::attention::append {

ANDESITE_DEVICE Floats read_run(const Source& source, const std::byte* address) {
  const TokenTensor& tensor = source.tensor;
  Floats values;
  if (tensor.type == DataType::f32) {
#pragma unroll
    for (int index = 0; index < run_length; ++index) {
      values.at[index] = device::load<float>(address + index * tensor.stride);
    }
    return values;
  }
  const Chunk run =
      source.reads_aligned
          ? device::load<Chunk>(address)
          : gather_run<std::uint16_t>([&](int index) { return address + index * tensor.stride; });
#pragma unroll
  for (int index = 0; index < run_length; ++index) {
    values.at[index] = widen_half(run[index / 2], index % 2 == 1, tensor.type);
  }
  return values;
}

ANDESITE_DEVICE device::Words<2> quantize(Floats values, DataType type, float descale) {
#pragma unroll
  for (float& value : values.at) value /= descale;
  const device::Fp8Rounding rounding(type);
  const float* at = values.at;
  return device::Words<2>{rounding.round(at[0], at[1], at[2], at[3]),
                          rounding.round(at[4], at[5], at[6], at[7])};
}

ANDESITE_DEVICE void append_run(const Arguments& arguments, std::uint32_t row, unsigned element) {
  const CacheArguments& cache = arguments.cache;
  const bool is_k = device::workgroup_y() == 0;
  const CacheTensor& target = is_k ? cache.k : cache.v;
  const Source& source = is_k ? arguments.k : arguments.v;
  const std::uint32_t token = cache.heads.quotient(row);
  const std::uint32_t head = row - token * cache.heads.value;

  // As unsigned, a negative slot is past every pool.
  const std::byte* const entry = arguments.slots.at(token, 0);
  const std::uint64_t slot = arguments.slots.type == DataType::i64
                                 ? device::load<std::int64_t>(entry)
                                 : device::load<std::int32_t>(entry);
  const std::uint32_t page_size = cache.page_size.value;
  if (element >= target.dim || slot >= std::uint64_t{cache.pages} * page_size) return;
  const auto page = static_cast<std::uint32_t>(slot / page_size);
  const auto place = static_cast<std::uint32_t>(slot) - page * page_size;

  const Floats values =
      read_run(source, source.tensor.at(token, head) + element * source.tensor.stride);
  std::byte* const address =
      target.at(page, head) + target.token.offset(place) + target.element.offset(element);
  const std::int64_t stride =
      target.element.shift != 0 ? target.element.inner_stride : target.element.stride;
  if (!is_fp8(cache.type)) {
    store_floats(address, stride, cache.type, source.writes_aligned, values);
    return;
  }
  const float descale =
      target.descales.data != nullptr ? device::load<float>(target.descales.at(page, head)) : 1;
  store_run<std::uint8_t, 2>(address, stride, source.writes_aligned,
                             quantize(values, cache.type, descale));
}

template <Spec spec>
struct Kernel {
  using Arguments = append::Arguments;

  static constexpr int threads = workgroup_threads;

  ANDESITE_DEVICE static void run(const Arguments& arguments) {
    const unsigned shift = arguments.row_shift;
    const unsigned element = (device::thread_index() & ((1U << shift) - 1)) * run_length;
#pragma unroll 1
    for (std::uint32_t row = (device::workgroup_x() * threads + device::thread_index()) >> shift;
         row < arguments.rows; row += arguments.workgroups * threads >> shift) {
      append_run(device::from_here(arguments), row, element);
    }
  }
};

}  // namespace andesite::detail::attention::append
