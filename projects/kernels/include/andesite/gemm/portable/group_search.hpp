// How a workgroup finds its group of rows. There may be thousands, so a whole wave searches.
#pragma once

#include <cstdint>

#include "andesite/device/lanes.hpp"
#include "andesite/device/workgroup.hpp"
#include "andesite/gemm/groups.hpp"

namespace andesite::detail::gemm::portable {

// Each lane's word, combined with those of all the lanes below it.
template <class Combine>
ANDESITE_DEVICE std::uint32_t scan_wave(std::uint32_t word, Combine combine) {
  const unsigned lane = device::lane_index();
#pragma unroll 1
  for (unsigned distance = 1; distance < device::wave_size; distance *= 2) {
    const std::uint32_t lower = device::permute(word, lane - distance);
    if (lane >= distance) word = combine(word, lower);
  }
  return word;
}

struct GroupTile {
  std::uint32_t group = 0;  // the count of groups for the tail
  std::uint32_t row = 0;
  std::uint32_t rows = 0;  // from there to the group's end; 0 if there is no such tile
};

// Each group starts a tile of `height` rows, and the tiles are numbered through all the groups.
// Every wave finds number `wanted` by itself, looking at a few neighbouring groups with each lane.
template <unsigned height>
ANDESITE_DEVICE GroupTile find_group_tile(const Groups& groups, std::uint32_t wanted) {
  constexpr unsigned lane_groups = 4;
  constexpr unsigned last_lane = device::wave_size - 1;
  const auto larger = [](std::uint32_t a, std::uint32_t b) { return a < b ? b : a; };
  const auto sum = [](std::uint32_t a, std::uint32_t b) { return a + b; };
  const auto tiles_of = [](std::uint32_t rows) { return (rows + height - 1) / height; };
  const unsigned lane = device::lane_index();
  const std::uint32_t count = groups.count;

  std::uint32_t passed_rows = 0;
#pragma unroll 1
  for (std::uint32_t first = 0; first <= count; first += lane_groups * device::wave_size) {
    // Group number `index` of this lane lies between two of these bounds.
    const std::uint32_t own_first = first + lane * lane_groups;
    std::uint32_t bounds[lane_groups + 1] = {passed_rows};
#pragma unroll
    for (unsigned index = 0; index < lane_groups; ++index) {
      const std::uint32_t group = own_first + index;
      bounds[index + 1] = group < count ? groups.offsets[group] : groups.rows;
    }
#pragma unroll
    for (unsigned index = 0; index < lane_groups; ++index) {
      bounds[index + 1] = groups.end(static_cast<std::int32_t>(bounds[index]),
                                     static_cast<std::int32_t>(bounds[index + 1]));
    }
    const std::uint32_t end = scan_wave(bounds[lane_groups], larger);
    const std::uint32_t end_below = device::permute(end, lane - 1);
    if (lane != 0) bounds[0] = end_below;

    std::uint32_t own_tiles = 0;
#pragma unroll
    for (unsigned index = 0; index < lane_groups; ++index) {
      bounds[index + 1] = larger(bounds[index + 1], bounds[0]);
      own_tiles += tiles_of(bounds[index + 1] - bounds[index]);
    }
    const std::uint32_t tiles_so_far = scan_wave(own_tiles, sum);

    if (const device::LaneMask later = device::ballot(tiles_so_far > wanted); later != 0) {
      GroupTile found;
      std::uint32_t tiles_before = tiles_so_far - own_tiles;
#pragma unroll
      for (unsigned index = 0; index < lane_groups; ++index) {
        const std::uint32_t row = bounds[index] + (wanted - tiles_before) * height;
        if (tiles_before <= wanted) found = {own_first + index, row, bounds[index + 1] - row};
        tiles_before += tiles_of(bounds[index + 1] - bounds[index]);
      }
      const unsigned owner = device::lowest_lane(later);
      return {device::read_lane(found.group, owner), device::read_lane(found.row, owner),
              device::read_lane(found.rows, owner)};
    }
    wanted -= device::read_lane(tiles_so_far, last_lane);
    passed_rows = device::read_lane(end, last_lane);
  }
  return {};
}

}  // namespace andesite::detail::gemm::portable
