// Reads a wave's fragments of one operand out of LDS, for the woven loop. A lane works out its few
// addresses once, and each read adds only a constant to one of them.
#pragma once

#include <cstddef>
#include <utility>

#include "andesite/device/transposing_read.hpp"
#include "andesite/device/vector.hpp"
#include "andesite/device/workgroup.hpp"
#include "andesite/gemm/portable/geometry.hpp"

namespace andesite::detail::gemm::portable {

template <Copy plan, device::LaneMap lanes, device::Operand operand, int slices>
class FragmentReader {
  static constexpr int pieces = lanes.pieces(operand);

 public:
  using Fragment = device::Words<4 * pieces>;

  // The wave's rows of the operand's tile start at `first_row`.
  ANDESITE_DEVICE explicit FragmentReader(unsigned first_row) {
    constexpr Copy copy = plan;
    constexpr device::LaneMap map = lanes;
    const unsigned lane = device::lane_index();
#pragma unroll
    for (int index = 0; index < addresses; ++index) {
      if constexpr (in_panels) {
        constexpr device::PanelTile tile = plan.panels();
        const device::ChunkPlace place = map.source(operand, lane, 0, 0);
        const Corner own = tile.share({place.row, place.chunk * chunk_inputs});
        addresses_[index] = tile.offset({first_row + index * side + own.mn, own.k});
      } else {
        const device::ChunkPlace place = map.source(operand, lane, index % pieces, index / pieces);
        addresses_[index] = copy.tile.offset(first_row + place.row, place.chunk);
      }
    }
  }

  // To the other stage. The addresses change in place: a copy of them would go to registers that a
  // product has just read, for which gfx1250 needs idle slots.
  ANDESITE_DEVICE void shift(int bytes) {
#pragma unroll
    for (int index = 0; index < addresses; ++index) addresses_[index] += bytes;
  }

  template <int block, int slice>
  ANDESITE_DEVICE Fragment read(const std::byte* tile) const {
    return join<block, slice>(tile, std::make_integer_sequence<int, pieces * piece_reads>());
  }

 private:
  static constexpr bool in_panels = plan.is_in_panels();
  static constexpr int side = lanes.instruction.m;
  static constexpr int chunk_inputs = plan.chunk_inputs();
  static constexpr int read_bytes = in_panels ? plan.panel_read_bytes : chunk_bytes;
  static constexpr int piece_reads = chunk_bytes / read_bytes;
  // The XOR of a panel tells its blocks apart, and that of a row its chunks.
  static constexpr int addresses = in_panels ? device::PanelTile::width / side : slices * pieces;
  static_assert(side % plan.tile.line_chunks == 0,
                "all blocks must have their rows permuted alike");

  using Part = device::Words<read_bytes / 4>;

  template <int block, int slice, int... part>
  ANDESITE_DEVICE Fragment join(const std::byte* tile,
                                std::integer_sequence<int, part...> /*all*/) const {
    const Part parts[] = {read_part<block, slice, part>(tile)...};
    return __builtin_bit_cast(Fragment, parts);
  }

  template <int block, int slice, int part>
  ANDESITE_DEVICE Part read_part(const std::byte* tile) const {
    if constexpr (in_panels) {
      constexpr unsigned chunk = lanes.source(operand, 0, part / piece_reads, slice).chunk;
      constexpr unsigned k = (chunk * piece_reads + part % piece_reads) * plan.panels().read_inputs;
      constexpr unsigned further =
          block / addresses * plan.panels().panel_bytes() + k * device::PanelTile::line_bytes;
      return device::read_transposed<read_bytes / 4>(tile + addresses_[block % addresses] +
                                                     further);
    } else {
      constexpr unsigned further = block * side * plan.tile.row_bytes();
      return device::load<Part>(tile + addresses_[slice * pieces + part] + further);
    }
  }

  unsigned addresses_[addresses];
};

}  // namespace andesite::detail::gemm::portable
