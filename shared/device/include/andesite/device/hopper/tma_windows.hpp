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

// Every form is given all the operands, and names those that it takes.
// clang-format off
#define ANDESITE_LOAD_WINDOWS(RANK, START, TAP, MULTICAST, RANKS)                              \
  asm volatile("cp.async.bulk.tensor." RANK ".shared::cluster.global.im2col"                   \
               ".mbarrier::complete_tx::bytes" MULTICAST                                       \
               " [%0], [%1, {%2, " START ", %6}], [%7], {" TAP "}" RANKS ";"                   \
               :: "r"(to), "l"(map), "r"(from.channel), "r"(from.corner[2]),                   \
                  "r"(from.corner[1]), "r"(from.corner[0]), "r"(from.image),                   \
                  "r"(landed.address), "h"(from.tap[2]), "h"(from.tap[1]), "h"(from.tap[0]),   \
                  "h"(ranks)                                                                   \
               : "memory")
#define ANDESITE_LOAD_WINDOWS_ALONG(AXES, RANK, START, TAP)                      \
  if constexpr (axes == (AXES) && is_multicast) {                                \
    ANDESITE_LOAD_WINDOWS(RANK, START, TAP, ".multicast::cluster", ", %11");     \
  } else if constexpr (axes == (AXES)) {                                         \
    ANDESITE_LOAD_WINDOWS(RANK, START, TAP, "", "");                             \
  }
// clang-format on

// The map has that many axes of space. Only a multicast has a use for `ranks`.
template <int axes, bool is_multicast = false>
ANDESITE_DEVICE void load_windows(SharedAddress to, const void* map, const WindowStart& from,
                                  Mbarrier landed, std::uint16_t ranks = 0) {
  static_assert(axes >= 1 && axes <= 3);
  ANDESITE_LOAD_WINDOWS_ALONG(1, "3d", "%3", "%8")
  ANDESITE_LOAD_WINDOWS_ALONG(2, "4d", "%3, %4", "%8, %9")
  ANDESITE_LOAD_WINDOWS_ALONG(3, "5d", "%3, %4, %5", "%8, %9, %10")
}

#undef ANDESITE_LOAD_WINDOWS
#undef ANDESITE_LOAD_WINDOWS_ALONG

}  // namespace andesite::detail::device::hopper::tma
