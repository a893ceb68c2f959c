// Which tile a workgroup takes on a GPU of several dies. This is plain C++, for host code too.
//
// The dies take workgroups in turn, and each has its own L2. In the Schedule's own order, the tiles
// of one die would lie far apart and share few inputs. So in each *round* of workgroups, a die gets
// a run of neighbouring tiles.
#pragma once

#include <cstdint>

namespace andesite::detail::gemm::portable {

// About as many as a die runs at once. In a band of the Schedule they are 8 high and 4 wide.
inline constexpr std::uint32_t chiplet_run = 32;

// Permutes the numbers below `tiles`. The last round has shorter runs, and what it cannot deal out
// evenly stays in place.
constexpr std::uint32_t tile_for_chiplet(std::uint32_t workgroup, std::uint32_t tiles,
                                         std::uint32_t chiplets) {
  const std::uint32_t in_round = workgroup % (chiplets * chiplet_run);
  const std::uint32_t first = workgroup - in_round;
  const std::uint32_t share = (tiles - first) / chiplets;
  const std::uint32_t run = share < chiplet_run ? share : chiplet_run;
  if (in_round >= run * chiplets) return workgroup;
  return first + in_round % chiplets * run + in_round / chiplets;
}

}  // namespace andesite::detail::gemm::portable
