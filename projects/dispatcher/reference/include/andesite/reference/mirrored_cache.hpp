// A paged cache in device memory, with a copy on the host of the pages that a trial uses.
#pragma once

#include <cstdint>

#include "andesite/andesite.hpp"
#include "andesite/reference/mirrored_tensor.hpp"

namespace andesite::detail::reference {

// Where one token's key or value is, for one head of the cache.
struct CacheRow {
  std::int64_t page = 0;
  std::int64_t place = 0;
  std::int64_t head = 0;
};

// K or V, whatever its layout.
class CacheSide {
 public:
  enum class Which : std::uint8_t { k, v };
  enum class Use : std::uint8_t { input, output };

  // An input starts as NaNs, and an output as guard bytes. Descales start as NaNs.
  CacheSide(const KvCache& cache, Which which, Use use, const Slices& pages, int offset);

  [[nodiscard]] std::int64_t dim() const { return dim_; }
  [[nodiscard]] Coordinates index_of(const CacheRow& row, std::int64_t element) const;
  [[nodiscard]] double descale(const CacheRow& row) const;  // 1 if there are none

  MirroredTensor elements;
  MirroredTensor descales;

 private:
  Which which_;
  std::int64_t dim_;
  std::int64_t vector_length_;  // 0 in the linear layout
};

// The sizes that the indices of K or of V have in the cache's layout.
[[nodiscard]] Coordinates shape_of(const KvCache& cache, CacheSide::Which which);

// Throws Error(out_of_memory) unless the host can mirror that many pages of K and V.
void expect_room_for(const KvCache& cache, std::int64_t pages);

}  // namespace andesite::detail::reference
