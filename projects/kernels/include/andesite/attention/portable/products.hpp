// A wave's two matrix products: Q times K, and the weights times V.
#pragma once

#include <cstddef>
#include <cstdint>

#include "andesite/attention/portable/job.hpp"
#include "andesite/device/lanes.hpp"
#include "andesite/device/matrix_atom.hpp"
#include "andesite/device/quick_rounding.hpp"

namespace andesite::detail::attention::portable {

template <Spec spec>
using AtomFor = device::MatrixAtom<spec.algorithm.instruction, spec.signature.type>;

// What a weight of 1 is in the second product. The matrix unit of gfx90a takes a subnormal for 0,
// and in f16 that would drop every key whose logit is 10 below the peak, however many there are.
template <Spec spec>
inline constexpr float weight_gain =
    spec.signature.type == DataType::f16 &&
            device::this_processor.architecture == Architecture::cdna2
        ? 0x1p15F
        : 1;

// A lane's accumulators of `width` blocks for each block of its wave's queries.
template <Spec spec, int width>
struct Blocks {
  static constexpr int height = geometry_for<spec>.query_blocks();

  typename AtomFor<spec>::Sums at[height][width] = {};

  // Replaces each by `change(value, own, block, slot)`, where `own` numbers the lane's queries.
  template <class Change>
  ANDESITE_DEVICE void update(Change change) {
    constexpr Geometry geometry = geometry_for<spec>;
#pragma unroll
    for (int row = 0; row < height; ++row) {
#pragma unroll
      for (int block = 0; block < width; ++block) {
#pragma unroll
        for (int slot = 0; slot < AtomFor<spec>::results; ++slot) {
          const int own = row * geometry.lane_queries() + geometry.lane_query(slot);
          at[row][block][slot] = change(at[row][block][slot], own, block, slot);
        }
      }
    }
  }
};

template <Spec spec>
using Scores = Blocks<spec, geometry_for<spec>.key_blocks()>;
template <Spec spec>
using Sums = Blocks<spec, geometry_for<spec>.value_blocks()>;

template <Spec spec>
ANDESITE_DEVICE unsigned first_wave_row() {
  constexpr unsigned rows = geometry_for<spec>.wave_rows();
  return device::uniform(device::wave_index()) * rows;
}

// The row of the tile that is a lane's query number `own`.
template <Spec spec>
ANDESITE_DEVICE unsigned row_of(int own) {
  constexpr Geometry geometry = geometry_for<spec>;
  return first_wave_row<spec>() + own / geometry.lane_queries() * geometry.side() +
         geometry.place(device::lane_index(), own % geometry.lane_queries() * 2).query;
}

template <Spec spec>
class Products {
 public:
  // Q's tile is in LDS. If it is kept in registers, that is free again after the next barrier.
  ANDESITE_DEVICE explicit Products(const Job& job) : lds_(job.lds) {
    if constexpr (keeps_queries) {
#pragma unroll
      for (int slice = 0; slice < head_slices; ++slice) {
#pragma unroll
        for (int row = 0; row < height; ++row) queries_[slice][row] = read_queries(row, slice);
      }
    }
  }

  [[nodiscard]] ANDESITE_DEVICE Scores<spec> score() const {
    constexpr Geometry geometry = geometry_for<spec>;
    const std::byte* const keys = lds_ + geometry.k_start();
    Scores<spec> scores;
    if constexpr (keeps_queries) {
#pragma unroll
      for (int slice = 0; slice < head_slices; ++slice) {
        multiply(queries_[slice], keys, geometry.k_tile(), slice, scores);
      }
    } else {
#pragma unroll 1
      for (int slice = 0; slice < head_slices; ++slice) {
        Queries queries[height];
#pragma unroll
        for (int row = 0; row < height; ++row) queries[row] = read_queries(row, slice);
        multiply(queries, keys, geometry.k_tile(), slice, scores);
      }
    }
    return scores;
  }

  // The weights are rounded to the type of the products.
  ANDESITE_DEVICE void add_values(const Scores<spec>& weights, Sums<spec>& sums) const {
    constexpr Geometry geometry = geometry_for<spec>;
    constexpr int slices = geometry.tile.n / geometry.lanes.depth();
    const std::byte* const values = lds_ + geometry.v_start();
    Queries fragments[height];
    if constexpr (geometry.keeps_weights()) {
#pragma unroll
      for (int slice = 0; slice < slices; ++slice) {
#pragma unroll
        for (int row = 0; row < height; ++row) fragments[row] = fragment_of(weights, row, slice);
        multiply(fragments, values, geometry.v_tile(), slice, sums);
      }
    } else {
      write_weights(weights);
      device::wave_barrier();
#pragma unroll 1
      for (int slice = 0; slice < slices; ++slice) {
#pragma unroll
        for (int row = 0; row < height; ++row) {
          fragments[row] =
              read_rows(lds_ + geometry.weight_start(), geometry.weight_tile(), row, slice);
        }
        multiply(fragments, values, geometry.v_tile(), slice, sums);
      }
    }
  }

 private:
  using Atom = AtomFor<spec>;
  static constexpr bool queries_are_rows = geometry_for<spec>.queries_are_rows();
  static constexpr auto own_side = queries_are_rows ? device::Operand::a : device::Operand::b;
  static constexpr auto other_side = queries_are_rows ? device::Operand::b : device::Operand::a;
  // A fragment of Q, or of the weights.
  using Queries = typename Atom::template Fragment<own_side>;

  static constexpr bool keeps_queries = geometry_for<spec>.keeps_queries();
  static constexpr int height = geometry_for<spec>.query_blocks();
  static constexpr int side = geometry_for<spec>.side();
  static constexpr int head_slices = spec.signature.k_dim / geometry_for<spec>.lanes.depth();

  ANDESITE_DEVICE static Queries read_rows(const std::byte* start, LdsTile tile, int row,
                                           int slice) {
    return Atom::template read<own_side>(start, tile, first_wave_row<spec>(), row * side, slice);
  }
  [[nodiscard]] ANDESITE_DEVICE Queries read_queries(int row, int slice) const {
    constexpr LdsTile tile = geometry_for<spec>.q_tile();
    return read_rows(lds_, tile, row, slice);
  }

  // One slice of the queries' fragments, times all the rows of a tile.
  template <int width>
  ANDESITE_DEVICE static void multiply(const Queries (&queries)[height], const std::byte* start,
                                       LdsTile tile, int slice, Blocks<spec, width>& result) {
#pragma unroll
    for (int block = 0; block < width; ++block) {
      const auto other = Atom::template read<other_side>(start, tile, 0, block * side, slice);
#pragma unroll
      for (int row = 0; row < height; ++row) {
        if constexpr (queries_are_rows) {
          Atom::multiply(queries[row], other, result.at[row][block]);
        } else {
          Atom::multiply(other, queries[row], result.at[row][block]);
        }
      }
    }
  }

  // A weight that is a NaN has made its row's sum one, unless a descale of V brought it later.
  ANDESITE_DEVICE static std::uint32_t round_weights(float low, float high) {
    constexpr DataType type = spec.signature.type;
    low *= weight_gain<spec>;
    high *= weight_gain<spec>;
    return spec.signature.cache == CacheKind::same ? device::round_pair_quickly<type>(low, high)
                                                   : device::round_pair<type>(low, high);
  }

  ANDESITE_DEVICE static Queries fragment_of(const Scores<spec>& weights, int row, int slice) {
    constexpr int words = 4 * Atom::template pieces<own_side>;
    Queries fragment;
#pragma unroll
    for (int word = 0; word < words; ++word) {
      const int first = 2 * (slice * words + word);
      const auto& block = weights.at[row][first / Atom::results];
      fragment[word] =
          round_weights(block[first % Atom::results], block[first % Atom::results + 1]);
    }
    return fragment;
  }

  ANDESITE_DEVICE void write_weights(Scores<spec> weights) const {
    weights.update([&](float weight, int own, int block, int slot) {
      constexpr Geometry geometry = geometry_for<spec>;
      const unsigned key = geometry.key_at(device::lane_index(), block, slot);
      const unsigned offset =
          geometry.weight_tile().offset(row_of<spec>(0), key / run_length, own * side);
      device::store(lds_ + geometry.weight_start() + offset + key % run_length * 2,
                    static_cast<std::uint16_t>(round_weights(weight, 0)));
      return weight;
    });
  }

  std::byte* lds_;
  Queries queries_[keeps_queries ? head_slices : 1][height];
};

}  // namespace andesite::detail::attention::portable
