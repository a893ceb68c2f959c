#include "andesite/reference/mirrored_cache.hpp"

#include <algorithm>

#include "host_memory.hpp"
#include "trial_data.hpp"

namespace andesite::detail::reference {
namespace {

std::int64_t vector_length_of(const KvCache& cache) {
  if (cache.layout == KvLayout::linear) return 0;
  return static_cast<std::int64_t>(16 / NumberFormat::of(cache.k.type).bytes());
}

}  // namespace

Coordinates shape_of(const KvCache& cache, CacheSide::Which which) {
  const bool is_k = which == CacheSide::Which::k;
  const std::int64_t x = vector_length_of(cache);
  if (x == 0)
    return {cache.pages, cache.page_size, cache.heads, is_k ? cache.k_dim : cache.v_dim, 1};
  if (is_k) return {cache.pages, cache.heads, cache.k_dim / x, cache.page_size, x};
  return {cache.pages, cache.heads, cache.page_size / x, cache.v_dim, x};
}

void expect_room_for(const KvCache& cache, std::int64_t pages) {
  constexpr double bytes_to_list_a_page = 128;
  const double row_bytes = static_cast<double>(cache.k_dim + cache.v_dim) *
                           static_cast<double>(NumberFormat::of(cache.k.type).bytes());
  const double page_bytes = static_cast<double>(cache.page_size * cache.heads) * row_bytes;
  expect_host_memory(
      static_cast<double>(std::min(pages, cache.pages)) * (page_bytes + bytes_to_list_a_page),
      "pages");
}

CacheSide::CacheSide(const KvCache& cache, Which which, Use use, const Slices& pages, int offset)
    : which_(which),
      dim_(which == Which::k ? cache.k_dim : cache.v_dim),
      vector_length_(vector_length_of(cache)) {
  const auto& [type, strides] = which == Which::k ? cache.k : cache.v;
  const Coordinates shape = shape_of(cache, which);
  elements = use == Use::input ? input_tensor(type, shape, strides, offset, pages)
                               : output_tensor(type, shape, strides, offset, pages);
  const AttentionTensor& factors = which == Which::k ? cache.k_descale : cache.v_descale;
  if (factors.type == andesite::DataType::none) return;
  descales =
      input_tensor(factors.type, {cache.pages, cache.heads, 1, 1, 1}, factors.strides, 0, pages);
}

Coordinates CacheSide::index_of(const CacheRow& row, std::int64_t element) const {
  const auto [page, place, head] = row;
  const std::int64_t x = vector_length_;
  if (x == 0) return {page, place, head, element};
  if (which_ == Which::k) return {page, head, element / x, place, element % x};
  return {page, head, place / x, element, place % x};
}

double CacheSide::descale(const CacheRow& row) const {
  return descales.empty() ? 1 : descales.get({row.page, row.head});
}

}  // namespace andesite::detail::reference
