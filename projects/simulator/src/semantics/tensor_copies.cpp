// gfx1250's copies between LDS and a tile of a tensor, which scalar registers describe.
#include <algorithm>

#include "semantics/table.hpp"
#include "semantics/transfer.hpp"

namespace andesite::detail::sim {
namespace {

/// The descriptor's four groups of registers. Those that an instruction leaves out are zero.
using DescriptorGroups = std::array<std::array<u32, 8>, 4>;

struct TensorAxis {
  u64 size;    ///< What the tensor has from the tile's corner on.
  u64 tile;    ///< Zero if the axis is not used.
  u64 stride;  ///< In elements.
};

class TensorTile {
 public:
  explicit TensorTile(const DescriptorGroups& groups)
      : groups_(groups),
        gathers_(field(0, 31, 1) != 0),
        axes_{{{field(1, 48, 32), field(1, 112, 16), 1},
               {field(1, 80, 32), field(1, 128, 16), field(1, 160, 48)},
               {field(2, 0, 32), field(1, 144, 16), field(1, 208, 48)},
               {field(2, 32, 32), field(2, 112, 16), field(2, 64, 48)},
               {field(3, 48, 32), field(3, 80, 16), field(3, 0, 48)}}} {
    if (field(1, 18, 2) != 0) unsupported("a tensor copy that iterates, or arrives at a barrier");
    // The last two groups then hold the numbers of the rows.
    if (gathers_) std::fill(axes_.begin() + 2, axes_.end(), TensorAxis{});
    if (gathers_ && axes_[1].tile * index_bits() > 256) unsupported("a gather of so many rows");
  }

  [[nodiscard]] unsigned element_bytes() const { return 1U << field(1, 16, 2); }

  /// Saturates far beyond any LDS, where the copy faults anyway.
  [[nodiscard]] u64 elements() const {
    u64 count = field(0, 0, 2) != 0 && axes_[0].tile != 0 ? 1 : 0;
    for (const TensorAxis& axis : axes_) {
      count = std::min(count * std::max<u64>(axis.tile, 1), low_bits(32));
    }
    return count;
  }

  /// Nothing if that element of the tile is outside the tensor.
  [[nodiscard]] std::optional<u64> global_address(u64 element) const {
    u64 offset = 0;
    for (const TensorAxis& axis : axes_) {
      if (axis.tile == 0) continue;
      u64 position = element % axis.tile;
      element /= axis.tile;
      if (gathers_ && &axis == &axes_[1]) position = gathered_row(low_word(position));
      if (position >= axis.size) return std::nullopt;
      offset += position * axis.stride;
    }
    return field(0, 64, 57) + (offset * element_bytes());
  }

  /// Only a load leaves gaps.
  [[nodiscard]] u64 lds_address(u64 element, bool loads) const {
    const u64 offset = element * element_bytes();
    const u64 gaps = loads && field(1, 20, 1) != 0 ? offset >> (field(1, 22, 3) + 3) : 0;
    return low_word(field(0, 32, 32) + offset + (gaps * 4 * (field(1, 25, 7) + 1)));
  }

 private:
  [[nodiscard]] u64 field(unsigned group, unsigned first, unsigned bits) const {
    const auto& words = groups_[group];
    const unsigned word = first / 32;
    return join(words[word], word + 1 < words.size() ? words[word + 1] : 0) >> first % 32 &
           low_bits(bits);
  }

  [[nodiscard]] unsigned index_bits() const { return field(0, 30, 1) != 0 ? 32 : 16; }

  [[nodiscard]] u64 gathered_row(unsigned number) const {
    const unsigned bit = number * index_bits();
    return field(2 + (bit / 128), bit % 128, index_bits());
  }

  DescriptorGroups groups_;
  bool gathers_;
  std::array<TensorAxis, 5> axes_;
};

/// EXEC plays no part. To the checks, the copy looks like accesses of one element for each lane.
void copy_tile(Wave& wave, const TensorTile& tile, bool loads) {
  const Format format{tile.element_bytes()};
  Row* const data = wave.temporary.data();
  for (u64 first = 0, count = tile.elements(); first < count; first += wave.lanes) {
    const u64 lanes = low_bits(low_word(std::min<u64>(count - first, wave.lanes)));
    u64 inside = 0;
    LaneAddresses global{};
    LaneAddresses lds{};
    for_each_lane(lanes, [&](unsigned lane) {
      const std::optional<u64> address = tile.global_address(first + lane);
      inside |= u64{address.has_value()} << lane;
      global[lane] = address.value_or(0);
      lds[lane] = tile.lds_address(first + lane, loads);
    });
    if (loads) {
      load(wave, Space::global, inside, global, format, data);
      load_zeros(lanes & ~inside, format, data);
      store(wave, Space::lds, lanes, lds, format, data);
    } else {
      // The whole tile must fit in LDS, which also bounds the work.
      load(wave, Space::lds, lanes, lds, format, data);
      store(wave, Space::global, inside, global, format, data);
    }
  }
}

InstructionPtr bind_tensor_copy(Assembly& assembly) {
  assembly.ignore_cache_policy();
  std::vector<std::pair<unsigned, unsigned>> tuples;
  for (unsigned group = 0; group < std::min(assembly.operand_count(), 4U); ++group) {
    tuples.emplace_back(assembly.scalar(group), std::min(assembly.operand(group).count, 8U));
  }
  return instruction([tuples, loads = assembly.mnemonic().ends_with("to_lds")](Wave& wave) {
    DescriptorGroups groups{};
    for (std::size_t group = 0; group < tuples.size(); ++group) {
      std::copy_n(&wave.sgpr[tuples[group].first], tuples[group].second, groups[group].begin());
    }
    copy_tile(wave, TensorTile(groups), loads);
  });
}

}  // namespace

void add_tensor_copies(Table& table) {
  table.add("tensor_load_to_lds tensor_store_from_lds", bind_tensor_copy);
}

}  // namespace andesite::detail::sim
