// Attention's Hopper loop. One workgroup stays on each multiprocessor and works through many jobs.
// In its first warp group one warp draws the jobs, and the others load Q, K and V. The other groups
// are consumers.
#pragma once

#include "andesite/attention/hopper/arguments.hpp"
#include "andesite/attention/hopper/consumer.hpp"
#include "andesite/attention/hopper/geometry.hpp"
#include "andesite/attention/hopper/jobs.hpp"
#include "andesite/attention/hopper/loaders.hpp"
#include "andesite/attention/hopper/ring.hpp"
#include "andesite/device/early_start.hpp"
#include "andesite/device/entry.hpp"
#include "andesite/device/hopper/cluster.hpp"
#include "andesite/device/hopper/warp_group.hpp"

namespace andesite::detail::attention::hopper {

// `arguments` must be the kernel's __grid_constant__ parameter: TMA reads the tensor maps in place.
template <Geometry geometry>
ANDESITE_DEVICE void attend(const Arguments& arguments) {
  const hw::SharedAddress shared = hw::dynamic_shared_memory();
  const int warp = hw::warp_index();
  const Rings<geometry> rings(shared);
  if (warp == 0 && hw::elect_one_lane()) rings.initialize();
  hw::Cluster<1>::publish_barriers();
  device::wait_for_earlier_kernel();

  if (warp < group_warps) {
    hw::shrink_registers<geometry.producer_registers()>();
    if (warp == 0) post_jobs(arguments, rings);
    if (warp == 1) load_queries(arguments, rings, shared);
    if (warp == 2) load_keys(arguments, rings, shared);
    if (warp == 3) load_values(arguments, rings, shared);
    hw::lane_copy::finish();
  } else {
    hw::grow_registers<geometry.consumer_registers()>();
    Consumer<geometry>(arguments, rings, shared, warp - group_warps).run();
  }
}

}  // namespace andesite::detail::attention::hopper
