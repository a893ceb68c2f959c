// A wave's smallest matrix product, with one interface over every target's instruction.
#pragma once

#include <cstddef>
#include <cstdint>
#include <type_traits>

#include "andesite/device/atoms/fma.hpp"
#include "andesite/device/lane_map.hpp"
#include "andesite/device/lds_tile.hpp"
#include "andesite/device/this_processor.hpp"
#include "andesite/device/vector.hpp"
#include "andesite/device/workgroup.hpp"

// By target macro, because __has_builtin is true for instructions that a target lacks.
#if defined(__NVCC__)
#include "andesite/device/atoms/mma_sync.hpp"
#elif defined(__GFX9__)
#include "andesite/device/atoms/mfma.hpp"
#else
#include "andesite/device/atoms/wmma.hpp"
#endif

namespace andesite::detail::device {

// The two types differ only if both are fp8.
template <MatrixInstruction instruction, DataType a_type, DataType b_type = a_type>
class MatrixAtom {
  static_assert(this_processor.has(instruction, a_type) && this_processor.has(instruction, b_type));
  static constexpr LaneMap map = LaneMap::of(instruction, a_type, this_processor);
  static constexpr DataType sum_type = sum_type_of(a_type);

 public:
  static constexpr int results = map.results();

  template <Operand operand>
  static constexpr int pieces = map.pieces(operand);
  template <Operand operand>
  using Fragment = Words<4 * pieces<operand>>;
  using Sum =
      std::conditional_t<sum_type == DataType::f32, float,
                         std::conditional_t<sum_type == DataType::f64, double, std::int32_t>>;
  using Sums = Vector<Sum, results>;

  // Reads fragment number `slice` along K, of the rows of a tile that start at `row + further`.
  template <Operand operand>
  ANDESITE_DEVICE static Fragment<operand> read(const std::byte* lds, LdsTile tile, unsigned row,
                                                unsigned further, unsigned slice) {
    constexpr LaneMap lanes = map;
    // Added to the address last, whole lines stay an immediate offset even where `lds` changes in a
    // loop. As part of the offset, they would take a register for each block.
    const unsigned near = further % tile.line_chunks;
    const unsigned far_bytes = (further - near) * tile.row_bytes();
    Fragment<operand> fragment;
#pragma unroll
    for (int piece = 0; piece < pieces<operand>; ++piece) {
      const ChunkPlace place = lanes.source(operand, lane_index(), piece, slice);
      const Chunk chunk =
          read_chunk(lds + tile.offset(row + place.row, place.chunk, near) + far_bytes);
#pragma unroll
      for (int word = 0; word < 4; ++word) fragment[4 * piece + word] = chunk[word];
    }
    return fragment;
  }

  ANDESITE_DEVICE static void multiply(Fragment<Operand::a> a, Fragment<Operand::b> b, Sums& sums) {
    if constexpr (instruction.kind == MatrixKind::fma) {
      sums = atoms::fma<a_type, results>(a, b, sums);
    } else {
#pragma unroll
      for (int index = 0; index < instructions; ++index) {
        sums = atoms::multiply<instruction, a_type, b_type>(part(a, index), part(b, index), sums);
      }
    }
  }

  // The element of the result that this lane has in `sums[slot]`.
  ANDESITE_DEVICE static ResultPlace place_of(unsigned slot) {
    constexpr LaneMap lanes = map;
    return lanes.result(lane_index(), slot);
  }

 private:
  static constexpr int instructions = map.instructions();
  static constexpr int part_words = 4 * pieces<Operand::b> / instructions;

  // What one instruction takes of a fragment.
  ANDESITE_DEVICE static Words<part_words> part(Fragment<Operand::b> fragment, int index) {
    Words<part_words> words;
#pragma unroll
    for (int word = 0; word < part_words; ++word) words[word] = fragment[index * part_words + word];
    return words;
  }

  ANDESITE_DEVICE static Chunk read_chunk(const std::byte* address) {
#ifdef __NVCC__
    if constexpr (map.uses_ldmatrix()) return atoms::load_matrix(address);
#endif
    return load<Chunk>(address);
  }
};

}  // namespace andesite::detail::device
