// What one workgroup of the portable loop has to do.
#pragma once

#include <cstddef>
#include <cstdint>

#include "andesite/attention/arguments.hpp"
#include "andesite/attention/portable/geometry.hpp"
#include "andesite/device/late_arguments.hpp"
#include "andesite/device/this_processor.hpp"
#include "andesite/device/workgroup.hpp"

namespace andesite::detail::attention::portable {

template <Spec spec>
inline constexpr Geometry geometry_for = geometry_of(spec, device::this_processor);

// Known when compiling, for most specs.
template <Spec spec>
ANDESITE_DEVICE bool holds_fp8(const CacheArguments& cache) {
  constexpr CacheKind kind = spec.signature.cache;
  return kind == CacheKind::any ? is_fp8(cache.type) : kind == CacheKind::fp8;
}

struct Job {
  const Arguments& all_arguments;
  const Work& work;
  std::uint32_t cache_head;
  std::byte* lds;

  // There are more than the scalar registers can hold, so each stage loads those that it needs.
  [[nodiscard]] ANDESITE_DEVICE const Arguments& arguments() const {
    return device::from_here(all_arguments);
  }

  // Rows past the tile's end repeat its last, so they read nothing that it does not.
  [[nodiscard]] ANDESITE_DEVICE Query query_at(unsigned row, const Divisor& group) const {
    return query_of(work.first_row + lesser(row, work.rows - 1), cache_head, group);
  }
  [[nodiscard]] ANDESITE_DEVICE std::byte* address_in(const TokenTensor& tensor,
                                                      Query query) const {
    return tensor.at(work.first_token + query.index, query.head);
  }
};

}  // namespace andesite::detail::attention::portable
