// Rounds f32 to a 16-bit float, for an inner loop that needs less than round_pair() promises.
#pragma once

#include <cstdint>

#include "andesite/device/numbers.hpp"
#include "andesite/device/this_processor.hpp"

namespace andesite::detail::device {

// To nearest, but a tie may go either way and a NaN may be lost. Where bf16 has no instruction to
// round it, that takes a third of the work.
template <DataType type>
ANDESITE_DEVICE std::uint32_t round_pair_quickly(float low, float high) {
  constexpr Architecture architecture = this_processor.architecture;
  if constexpr (type == DataType::f16 || architecture == Architecture::cdna4 ||
                architecture == Architecture::cdna5 || architecture == Architecture::hopper) {
    return round_pair<type>(low, high);
  } else {
    constexpr std::uint32_t half = 0x8000;
    return pair_halves(__builtin_bit_cast(std::uint32_t, low) + half,
                       __builtin_bit_cast(std::uint32_t, high) + half, /*high=*/true);
  }
}

}  // namespace andesite::detail::device
