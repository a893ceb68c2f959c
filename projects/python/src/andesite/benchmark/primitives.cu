#include <cstdint>
#include <string_view>

#include "andesite/primitives/device/device_radix_sort.hpp"
#include "andesite/primitives/device/device_reduce.hpp"
#include "andesite/primitives/device/device_scan.hpp"
#include "andesite/primitives/device/device_select.hpp"
#include "cub.cuh"
#include "primitives.hpp"

namespace andesite::detail::benchmarks {
namespace {

struct IsPositive {
  template <class T>
  __device__ bool operator()(T item) const {
    return item > 0;
  }
};

enum class Work : std::uint8_t { reduce, scan, select, select_flagged, sort, sort_pairs };

template <Work work, class T>
struct Sides {
  static int ours(void* storage, std::size_t* bytes, const Arrays* arrays) {
    const auto* in = static_cast<const T*>(arrays->items);
    auto* out = static_cast<T*>(arrays->items_out);
    auto* count = static_cast<std::int64_t*>(arrays->more_out);
    const std::size_t size = arrays->size;
    if constexpr (work == Work::reduce) {
      return primitives::reduce(storage, *bytes, in, out, size);
    } else if constexpr (work == Work::scan) {
      return primitives::inclusive_scan(storage, *bytes, in, out, size);
    } else if constexpr (work == Work::select) {
      return primitives::select(storage, *bytes, in, out, count, size, IsPositive());
    } else if constexpr (work == Work::select_flagged) {
      const auto* flags = static_cast<const bool*>(arrays->more);
      return primitives::select(storage, *bytes, in, flags, out, count, size);
    } else if constexpr (work == Work::sort) {
      return primitives::radix_sort_keys(storage, *bytes, in, out, size);
    } else {
      const auto* values = static_cast<const int*>(arrays->more);
      auto* values_out = static_cast<int*>(arrays->more_out);
      return primitives::radix_sort_pairs(storage, *bytes, in, out, values, values_out, size);
    }
  }

  static int peer(void* storage, std::size_t* bytes, const Arrays* arrays) {
    const auto* in = static_cast<const T*>(arrays->items);
    auto* out = static_cast<T*>(arrays->items_out);
    auto* count = static_cast<std::int64_t*>(arrays->more_out);
    const auto size = static_cast<int>(arrays->size);  // for which CUB has its quickest kernels
    if constexpr (work == Work::reduce) {
      return cub::DeviceReduce::Sum(storage, *bytes, in, out, size);
    } else if constexpr (work == Work::scan) {
      return cub::DeviceScan::InclusiveSum(storage, *bytes, in, out, size);
    } else if constexpr (work == Work::select) {
      return cub::DeviceSelect::If(storage, *bytes, in, out, count, size, IsPositive());
    } else if constexpr (work == Work::select_flagged) {
      const auto* flags = static_cast<const bool*>(arrays->more);
      return cub::DeviceSelect::Flagged(storage, *bytes, in, flags, out, count, size);
    } else if constexpr (work == Work::sort) {
      return cub::DeviceRadixSort::SortKeys(storage, *bytes, in, out, size);
    } else {
      const auto* values = static_cast<const int*>(arrays->more);
      auto* values_out = static_cast<int*>(arrays->more_out);
      return cub::DeviceRadixSort::SortPairs(storage, *bytes, in, out, values, values_out, size);
    }
  }
};

template <Work work, class T>
Call side(bool of_cub) {
  return of_cub ? Sides<work, T>::peer : Sides<work, T>::ours;
}

template <class T>
Call call_for_any_type(std::string_view name, bool of_cub) {
  if (name == "reduce") return side<Work::reduce, T>(of_cub);
  if (name == "scan") return side<Work::scan, T>(of_cub);
  if (name == "select") return side<Work::select, T>(of_cub);
  if (name == "sort") return side<Work::sort, T>(of_cub);
  return nullptr;
}

}  // namespace

Call andesite_raced_call(const char* algorithm, bool of_floats, bool of_cub) {
  const std::string_view name = algorithm;
  if (of_floats) return call_for_any_type<float>(name, of_cub);
  if (name == "select-flagged") return side<Work::select_flagged, int>(of_cub);
  if (name == "sort-pairs") return side<Work::sort_pairs, int>(of_cub);
  return call_for_any_type<int>(name, of_cub);
}

int andesite_raced_cub_version() { return CUB_VERSION; }

}  // namespace andesite::detail::benchmarks
