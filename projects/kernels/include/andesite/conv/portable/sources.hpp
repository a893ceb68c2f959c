// Where the elements of a pass's inputs lie. A *source* gives a Place for a row and one for a term
// of the sum, whose offsets add up, and says whether the two name an element or padding. Terms
// that differ only in their last digit are in one *line*, along which `next` is a cheap step.
#pragma once

#include <cstdint>

#include "andesite/conv/pass.hpp"
#include "andesite/conv/portable/arguments.hpp"
#include "andesite/device/entry.hpp"

namespace andesite::detail::conv::portable {

// Are this many terms, from `number` on, in one line?
template <Summed summed>
ANDESITE_DEVICE bool are_in_line(const WindowArguments& windows, std::uint32_t number,
                                 std::uint32_t count) {
  const Radix& radix = (summed == Summed::taps ? windows.taps : windows.positions).radix;
  return radix.digits_of(number).at[digit_count - 1] + count <= radix.lower[digit_count - 2].value;
}

template <Summed summed>
class WindowSource {
 public:
  struct Place {
    std::uint64_t offset;
    std::uint32_t coordinates[spatial_rank];
  };

  ANDESITE_DEVICE explicit WindowSource(const Arguments& arguments) : windows_(arguments.a) {}

  [[nodiscard]] ANDESITE_DEVICE Place row(std::uint32_t number) const {
    Place place = summed == Summed::taps ? position(number) : tap(number);
    place.offset += windows_.start_offset;
#pragma unroll
    for (int axis = 0; axis < spatial_rank; ++axis)
      place.coordinates[axis] += windows_.starts[axis];
    return place;
  }

  [[nodiscard]] ANDESITE_DEVICE Place term(std::uint32_t number) const {
    return summed == Summed::taps ? tap(number) : position(number);
  }

  [[nodiscard]] ANDESITE_DEVICE bool are_in_line(std::uint32_t number, std::uint32_t count) const {
    return portable::are_in_line<summed>(windows_, number, count);
  }

  // The last digit of a tap is a channel, and that of a position the width.
  [[nodiscard]] ANDESITE_DEVICE Place next(Place term) const {
    const Walk& walk = summed == Summed::taps ? windows_.taps : windows_.positions;
    term.offset += walk.strides.at[digit_count - 1];
    if (summed == Summed::positions)
      term.coordinates[spatial_rank - 1] += walk.steps[spatial_rank - 1];
    return term;
  }

  [[nodiscard]] ANDESITE_DEVICE bool holds(const Place& row, const Place& term) const {
    bool inside = true;
#pragma unroll
    for (int axis = 0; axis < spatial_rank; ++axis) {
      inside &= row.coordinates[axis] + term.coordinates[axis] < windows_.extents[axis];
    }
    return inside;
  }

 private:
  [[nodiscard]] ANDESITE_DEVICE Place position(std::uint32_t number) const {
    return place_of</*depth_digit=*/1>(windows_.positions, number);
  }

  [[nodiscard]] ANDESITE_DEVICE Place tap(std::uint32_t number) const {
    return place_of</*depth_digit=*/0>(windows_.taps, number);
  }

  template <int depth_digit>
  ANDESITE_DEVICE static Place place_of(const Walk& walk, std::uint32_t number) {
    const Digits digits = walk.radix.digits_of(number);
    Place place{walk.strides.offset_of(digits), {}};
#pragma unroll
    for (int axis = 0; axis < spatial_rank; ++axis) {
      place.coordinates[axis] = digits.at[depth_digit + axis] * walk.steps[axis];
    }
    return place;
  }

  const WindowArguments& windows_;
};

// B, which has no padding. Its "rows" are the columns of C.
template <Summed summed>
class ChannelSource {
 public:
  struct Place {
    std::uint64_t offset;
  };

  ANDESITE_DEVICE explicit ChannelSource(const Arguments& arguments) : arguments_(arguments) {}

  [[nodiscard]] ANDESITE_DEVICE Place row(std::uint32_t number) const {
    return {number * static_cast<std::uint64_t>(arguments_.product.job.b.mn_stride)};
  }

  [[nodiscard]] ANDESITE_DEVICE Place term(std::uint32_t number) const {
    const Walk& walk = summed == Summed::taps ? arguments_.a.taps : arguments_.a.positions;
    return {arguments_.b.offset_of(walk.radix.digits_of(number))};
  }

  [[nodiscard]] ANDESITE_DEVICE bool are_in_line(std::uint32_t number, std::uint32_t count) const {
    return portable::are_in_line<summed>(arguments_.a, number, count);
  }

  [[nodiscard]] ANDESITE_DEVICE Place next(Place term) const {
    return {term.offset + arguments_.b.at[digit_count - 1]};
  }

  ANDESITE_DEVICE static bool holds(const Place& /*row*/, const Place& /*term*/) { return true; }

 private:
  const Arguments& arguments_;
};

}  // namespace andesite::detail::conv::portable
