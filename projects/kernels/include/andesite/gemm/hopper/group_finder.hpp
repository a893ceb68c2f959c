// Finds the group of rows that a patch belongs to, where patches are numbered group after group.
// A whole warp calls it, and looks at a group a lane.
#pragma once

#include <cstdint>

#include "andesite/device/entry.hpp"
#include "andesite/device/lanes.hpp"
#include "andesite/device/workgroup.hpp"
#include "andesite/gemm/groups.hpp"
#include "andesite/gemm/hopper/geometry.hpp"

namespace andesite::detail::gemm::hopper {

template <int patch_rows>
struct GroupFinder {
  int number = -1;
  int start = 0;  // its rows
  int end = 0;
  std::uint32_t end_patch = 0;

  ANDESITE_DEVICE static std::uint32_t rows_of_patches(std::uint32_t rows) {
    return (rows + patch_rows - 1) / patch_rows;
  }

  // Moves on to the group of `patch`, unless there is none. A group has `columns` patches across.
  ANDESITE_DEVICE bool seek(const Groups& groups, std::uint32_t columns, std::uint32_t patch) {
#pragma unroll 1
    while (patch >= end_patch) {
      if (number >= groups.count) return false;
      const unsigned lane = device::lane_index();
      const int own = number + 1 + static_cast<int>(lane);
      const int offset = own < groups.count ? groups.offsets[own] : groups.rows;
      const std::uint32_t own_end =
          scan(groups.end(end, offset), [](auto x, auto y) { return max(x, y); });
      const std::uint32_t below = device::permute(own_end, lane - 1);
      const std::uint32_t own_start = lane == 0 ? end : below;
      const std::uint32_t own_end_patch =
          end_patch + scan(rows_of_patches(own_end - own_start) * columns,
                           [](auto x, auto y) { return x + y; });

      const unsigned found =
          device::lowest_lane(device::ballot(patch < own_end_patch || lane == warp_lanes - 1));
      number += static_cast<int>(found) + 1;
      start = static_cast<int>(device::read_lane(own_start, found));
      end = static_cast<int>(device::read_lane(own_end, found));
      end_patch = device::read_lane(own_end_patch, found);
    }
    return true;
  }

 private:
  ANDESITE_DEVICE static std::uint32_t scan(std::uint32_t value, auto combine) {
    const unsigned lane = device::lane_index();
#pragma unroll
    for (unsigned distance = 1; distance < warp_lanes; distance *= 2) {
      const std::uint32_t below = device::permute(value, lane - distance);
      if (lane >= distance) value = combine(value, below);
    }
    return value;
  }
};

}  // namespace andesite::detail::gemm::hopper
