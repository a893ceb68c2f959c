// Where the keys of a step lie in the pool. One thread follows the page table for each key, and
// leaves in LDS what all the others need. So pages of any size cost the same, and this is the one
// place that decides what may be read.
#pragma once

#include <cstddef>
#include <cstdint>

#include "andesite/attention/portable/job.hpp"
#include "andesite/device/vector.hpp"

namespace andesite::detail::attention::portable {

enum class Side : std::uint8_t { k, v };

// There are two, for odd and for even steps.
template <Spec spec>
class KeyTable {
 public:
  // No offset in a tensor has these upper bits.
  static constexpr std::int64_t nowhere = std::int64_t{1} << 62;
  ANDESITE_DEVICE static bool is_somewhere(std::int64_t offset) {
    return offset >> 32 != nowhere >> 32;
  }

  ANDESITE_DEVICE KeyTable(const Job& job, std::uint32_t step)
      : start_(job.lds + first_byte + step % 2 * bytes) {}

  // The page of this thread's key. It is a load from memory, so it is asked for a step ahead.
  ANDESITE_DEVICE static std::uint32_t find_page(const Job& job, std::uint32_t step) {
    constexpr std::uint32_t no_page = ~std::uint32_t{0};
    if (device::thread_index() >= keys || step >= job.work.end_step) return no_page;
    const Arguments& arguments = job.arguments();
    const std::uint32_t key = job.work.first_key(step, keys) + device::thread_index();
    // A run of vectorized V is eight keys of one page, which are read together.
    const bool in_eights =
        spec.algorithm.transfer == Transfer::runs && arguments.cache.v.token.shift != 0;
    const std::uint32_t count = in_eights ? run_length : 1;
    if (!job.work.seen.meets(key & -count, count)) return no_page;
    return (arguments.page_indices + job.work.first_entry)[arguments.cache.page_size.quotient(key)];
  }

  ANDESITE_DEVICE void fill(const Job& job, std::uint32_t step, std::uint32_t page) const {
    const unsigned own = device::thread_index();
    if (own >= keys) return;
    const CacheArguments& cache = job.arguments().cache;
    const std::uint32_t key = job.work.first_key(step, keys) + own;
    const std::uint32_t token = key - cache.page_size.quotient(key) * cache.page_size.value;
    const bool is_read = page < cache.pages;
    const auto enter = [&](Side side, const CacheTensor& tensor) {
      const std::int64_t offset = page * tensor.page_stride + tensor.token.offset(token);
      device::store(offset_address(side, own), is_read ? offset : nowhere);
      if (!holds_fp8<spec>(cache) || !tensor.descales.vary()) return;
      device::store(descale_address(side, own),
                    is_read ? device::load<float>(tensor.descales.at(page, job.cache_head)) : 0);
    };
    enter(Side::k, cache.k);
    enter(Side::v, cache.v);
  }

  // In bytes, from the head's start in page 0.
  [[nodiscard]] ANDESITE_DEVICE std::int64_t offset(Side side, unsigned key) const {
    return device::load<std::int64_t>(offset_address(side, key));
  }
  // Only if they vary with the page.
  [[nodiscard]] ANDESITE_DEVICE float descale(Side side, unsigned key) const {
    return device::load<float>(descale_address(side, key));
  }

 private:
  static constexpr unsigned keys = spec.algorithm.tile.n;
  static constexpr unsigned first_byte = geometry_for<spec>.table_start();
  static constexpr unsigned bytes = geometry_for<spec>.table_bytes();

  [[nodiscard]] ANDESITE_DEVICE std::byte* offset_address(Side side, unsigned key) const {
    return start_ + 8 * key + (side == Side::k ? 0 : 8 * keys);
  }
  [[nodiscard]] ANDESITE_DEVICE std::byte* descale_address(Side side, unsigned key) const {
    return start_ + 4 * key + (side == Side::k ? 16 * keys : 20 * keys);
  }

  std::byte* start_;
};

}  // namespace andesite::detail::attention::portable
