// GEMM's multiplier, for a main loop whose loads branch.
#pragma once

#include "andesite/device/demand.hpp"
#include "andesite/gemm/portable/multiplier.hpp"

namespace andesite::detail::conv::portable {

// clang would sink plain multiply-adds past the branches, and keep all their operands in registers
// until then. So their sums are demanded after each slice.
template <gemm::portable::Geometry geometry, DataType type>
class Multiplier : public gemm::portable::Multiplier<geometry, type> {
  using Base = gemm::portable::Multiplier<geometry, type>;

 public:
  template <int first = 0, int end = Base::blocks_down>
  ANDESITE_DEVICE void multiply(const typename Base::Slice& slice) {
    Base::template multiply<first, end>(slice);
    if constexpr (geometry.lanes.instruction.kind == MatrixKind::fma) {
#pragma unroll
      for (int down = first; down < end; ++down) {
#pragma unroll
        for (int across = 0; across < Base::blocks_across; ++across)
          demand(this->sums(down, across));
      }
    }
  }

 private:
  ANDESITE_DEVICE static void demand(const typename Base::Atom::Sums& sums) {
#pragma unroll
    for (int index = 0; index < Base::Atom::results; ++index) {
      device::hints::demand(static_cast<typename Base::Sum>(sums[index]));
    }
  }
};

}  // namespace andesite::detail::conv::portable
