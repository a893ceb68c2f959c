// TMA for convolutions: copies from a window that slides over images, and from tensors of rank 5.
#pragma once

#include <cstdint>

#include "andesite/device/hopper/tma.hpp"

namespace andesite::detail::device::hopper::tma {

// The first element of a box, from the contiguous axis outwards.
struct Corner5 {
  int at[5];
};

ANDESITE_DEVICE void load(SharedAddress to, const void* map, const Corner5& from, Mbarrier landed) {
  asm volatile(
      "cp.async.bulk.tensor.5d.shared::cluster.global.mbarrier::complete_tx::bytes"
      " [%0], [%1, {%2, %3, %4, %5, %6}], [%7];" ::"r"(to),
      "l"(map), "r"(from.at[0]), "r"(from.at[1]), "r"(from.at[2]), "r"(from.at[3]), "r"(from.at[4]),
      "r"(landed.address)
      : "memory");
}

ANDESITE_DEVICE void multicast(SharedAddress to, const void* map, const Corner5& from,
                               Mbarrier landed, std::uint16_t ranks) {
  asm volatile(
      "cp.async.bulk.tensor.5d.shared::cluster.global.mbarrier::complete_tx::bytes"
      ".multicast::cluster [%0], [%1, {%2, %3, %4, %5, %6}], [%7], %8;" ::"r"(to),
      "l"(map), "r"(from.at[0]), "r"(from.at[1]), "r"(from.at[2]), "r"(from.at[3]), "r"(from.at[4]),
      "r"(landed.address), "h"(ranks)
      : "memory");
}

// Where a copy through a window map starts. Axes of space are depth, height and width, and a map
// with fewer has the last of them.
struct WindowStart {
  int channel;
  int image;
  int corner[3];         // of the first window
  std::uint16_t tap[3];  // the pixel that each window gives, counted from its corner
};

ANDESITE_DEVICE void load_windows(SharedAddress to, const void* map, int spatial_rank,
                                  const WindowStart& from, Mbarrier landed) {
  const auto [depth, height, width] = from.corner;
  if (spatial_rank == 2) {
    asm volatile(
        "cp.async.bulk.tensor.4d.shared::cluster.global.im2col.mbarrier::complete_tx::bytes"
        " [%0], [%1, {%2, %3, %4, %5}], [%6], {%7, %8};" ::"r"(to),
        "l"(map), "r"(from.channel), "r"(width), "r"(height), "r"(from.image), "r"(landed.address),
        "h"(from.tap[2]), "h"(from.tap[1])
        : "memory");
  } else if (spatial_rank == 1) {
    asm volatile(
        "cp.async.bulk.tensor.3d.shared::cluster.global.im2col.mbarrier::complete_tx::bytes"
        " [%0], [%1, {%2, %3, %4}], [%5], {%6};" ::"r"(to),
        "l"(map), "r"(from.channel), "r"(width), "r"(from.image), "r"(landed.address),
        "h"(from.tap[2])
        : "memory");
  } else {
    asm volatile(
        "cp.async.bulk.tensor.5d.shared::cluster.global.im2col.mbarrier::complete_tx::bytes"
        " [%0], [%1, {%2, %3, %4, %5, %6}], [%7], {%8, %9, %10};" ::"r"(to),
        "l"(map), "r"(from.channel), "r"(width), "r"(height), "r"(depth), "r"(from.image),
        "r"(landed.address), "h"(from.tap[2]), "h"(from.tap[1]), "h"(from.tap[0])
        : "memory");
  }
}

}  // namespace andesite::detail::device::hopper::tma
