// One warp fills a block from rows that may each lie anywhere, 16 bytes a lane at a time.
#pragma once

#include <cstddef>
#include <cstdint>

#include "andesite/attention/hopper/geometry.hpp"
#include "andesite/attention/hopper/ring.hpp"
#include "andesite/device/entry.hpp"
#include "andesite/device/hopper/lane_copy.hpp"
#include "andesite/device/lanes.hpp"

namespace andesite::detail::attention::hopper {

// The lanes first locate every row between them, which needs no free slot, and then copy.
template <Block block>
class Gather {
 public:
  // `addresses` has room for one address a row.
  ANDESITE_DEVICE explicit Gather(hw::SharedAddress addresses) : addresses_(addresses) {}

  // A row that does not exist arrives as zeros.
  ANDESITE_DEVICE void locate(std::uint32_t row, const std::byte* address, bool exists) {
    has_gaps_ |= !exists;
    hw::store_shared(addresses_ + row * address_bytes, exists ? address : nullptr);
  }

  // So do the elements from `dim` on.
  template <RingLayout layout>
  ANDESITE_DEVICE void fill(const Ring<layout>& ring, std::uint32_t dim) const {
    hw::sync_warp();
    ring.await_empty();
    if (device::ballot(has_gaps_) != 0) {
      copy<true>(ring.slot(), dim);
    } else {
      copy<false>(ring.slot(), dim);
    }
    hw::lane_copy::keep_open_until_landed(ring.full());
    ring.full().arrive();
    hw::sync_warp();
  }

 private:
  static constexpr int panels = block.panels();
  static constexpr int panel_bytes = block.panel_bytes();

  // Eight lanes copy a line, and take two neighbouring rows of every eight.
  struct alignas(16) Pair {
    const std::byte* rows[2];
  };

  template <bool has_gaps>
  ANDESITE_DEVICE void copy(hw::SharedAddress slot, std::uint32_t dim) const {
    constexpr int batch = has_gaps || panels == 1 ? 2 : 4;
    const int first_row = hw::lane_index() / line_chunks * 2;
    const std::uint32_t byte = hw::lane_index() % line_chunks * chunk_bytes;
#pragma unroll 1
    for (int start = 0; start < block.rows; start += batch * swizzle_lines) {
      Pair pairs[batch];
#pragma unroll
      for (int index = 0; index < batch; ++index) {
        pairs[index] = hw::load_shared<Pair>(
            addresses_ + (start + index * swizzle_lines + first_row) * address_bytes);
      }
#pragma unroll
      for (int index = 0; index < 2 * batch; ++index) {
        const std::byte* from = pairs[index / 2].rows[index % 2];
        const hw::SharedAddress to =
            hw::swizzled(slot, first_row + index % 2, static_cast<int>(byte)) +
            (start + index / 2 * swizzle_lines) * line_bytes;
#pragma unroll
        for (int panel = 0; panel < panels; ++panel) {
          const bool is_in_head = panel * line_bytes + byte < dim * element_bytes;
          hw::lane_copy::load(to + panel * panel_bytes, from + byte + panel * line_bytes,
                              is_in_head && (!has_gaps || from != nullptr));
        }
      }
    }
  }

  hw::SharedAddress addresses_;
  bool has_gaps_ = false;
};

}  // namespace andesite::detail::attention::hopper
