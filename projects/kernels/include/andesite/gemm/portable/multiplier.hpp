// One wave's part of a tile: its accumulators, and the matrix instructions that fill them.
#pragma once

#include <cstddef>

#include "andesite/device/hints.hpp"
#include "andesite/device/matrix_atom.hpp"
#include "andesite/gemm/portable/geometry.hpp"

namespace andesite::detail::gemm::portable {

template <Geometry geometry, DataType a_type, DataType b_type = a_type>
class Multiplier {
  using Operand = device::Operand;
  static constexpr MatrixInstruction instruction = geometry.lanes.instruction;

 public:
  using Atom = device::MatrixAtom<instruction, a_type, b_type>;
  using Sum = typename Atom::Sum;

  static constexpr int blocks_down = geometry.blocks().m;
  static constexpr int blocks_across = geometry.blocks().n;

  // This wave's place among the waves.
  ANDESITE_DEVICE static unsigned wave_row() { return device::wave_index() / geometry.waves.n; }
  ANDESITE_DEVICE static unsigned wave_column() { return device::wave_index() % geometry.waves.n; }

  // This wave's fragments for one slice of K.
  struct Slice {
    typename Atom::template Fragment<Operand::a> a[blocks_down];
    typename Atom::template Fragment<Operand::b> b[blocks_across];
  };

  ANDESITE_DEVICE static Slice read(const std::byte* stage, int index) {
    constexpr Geometry shape = geometry;
    Slice slice;
#pragma unroll
    for (int across = 0; across < blocks_across; ++across) {
      slice.b[across] = Atom::template read<Operand::b>(stage + shape.a.bytes(), shape.b.tile,
                                                        wave_column() * shape.wave_columns(),
                                                        across * instruction.n, index);
    }
#pragma unroll
    for (int down = 0; down < blocks_down; ++down) {
      slice.a[down] = Atom::template read<Operand::a>(
          stage, shape.a.tile, wave_row() * shape.wave_rows(), down * instruction.m, index);
    }
    return slice;
  }

  // Adds a slice's product to some rows of blocks, by default all.
  template <int first = 0, int end = blocks_down>
  ANDESITE_DEVICE void multiply(const Slice& slice) {
#pragma unroll
    for (int down = first; down < end; ++down) {
#pragma unroll
      for (int across = 0; across < blocks_across; ++across) {
        Atom::multiply(slice.a[down], slice.b[across], sums_[down][across]);
      }
    }
  }

  // The same for one block. They are numbered row by row.
  template <int block>
  ANDESITE_DEVICE void multiply_block(const Slice& slice) {
    constexpr int down = block / blocks_across;
    constexpr int across = block % blocks_across;
    sums_[down][across] = product(slice.a[down], slice.b[across], sums_[down][across]);
  }

  // Where a wave needs the accumulation registers, left to itself clang fills them with a mix of
  // sums and fragments, and moves sums between the two kinds in each step. It does not if the sums
  // are pinned before the loop, after it, and where it joins the path of an empty K.
  ANDESITE_DEVICE void pin() {
    if constexpr (geometry.pins_sums) {
#pragma unroll
      for (int block = 0; block < blocks_down * blocks_across; ++block) {
        device::hints::pin_to_accumulators(sums_[block / blocks_across][block % blocks_across]);
      }
    }
  }

  // A pipeline calls this when it has multiplied all the slices of a step.
  ANDESITE_DEVICE void end_step() {}

  ANDESITE_DEVICE typename Atom::Sums sums(int down, int across) const {
    return sums_[down][across];
  }

 private:
  // This is not `always_inline`, so clang unrolls its loops once, and only then inlines it. With a
  // copy of them for each product, a kernel would have too many branches to inline anything else.
  // NOLINTNEXTLINE(readability-redundant-inline-specifier)
  __attribute__((device)) static inline typename Atom::Sums product(
      typename Atom::template Fragment<Operand::a> a,
      typename Atom::template Fragment<Operand::b> b, typename Atom::Sums sums) {
    Atom::multiply(a, b, sums);
    return sums;
  }

  typename Atom::Sums sums_[blocks_down][blocks_across] = {};
};

}  // namespace andesite::detail::gemm::portable
