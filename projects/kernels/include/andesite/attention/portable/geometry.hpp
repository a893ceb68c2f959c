// What follows from a spec of the portable loop: which lane has what, and the layout of LDS. The
// kernel, the rules, the estimate and the launch all read it from here.
//
// A wave has some rows of the tile, and all the keys of a step. Its two products, the *scores* and
// the *sums*, are grids of blocks, one instruction high and wide. They are turned so that a lane's
// accumulators belong to as few queries as can be, since it keeps a softmax for each: on AMD
// targets the queries are the columns, and on Hopper the rows.
#pragma once

#include "andesite/attention/spec.hpp"
#include "andesite/device/lane_map.hpp"
#include "andesite/device/lds_tile.hpp"

namespace andesite::detail::attention::portable {

using device::chunk_bytes;
using device::LdsTile;

// V lies transposed in LDS. Neighbouring threads load neighbouring runs, so they would write rows
// that are a run apart, on the same banks. Each *band* of eight runs is therefore stored as a
// transposed square. This takes an element of the head to its row, and back.
inline constexpr int band_length = run_length * run_length;

constexpr unsigned across_band(unsigned index) {
  return index / band_length * band_length + index % run_length * run_length +
         index / run_length % run_length;
}

// Of one block.
struct Place {
  unsigned query = 0;
  unsigned other = 0;  // a row of K's tile, or of V's
};

struct Geometry {
  device::LaneMap lanes;
  Grid2 tile;
  int waves = 0;
  int k_dim = 0;
  int v_dim = 0;
  int line_chunks = 0;
  bool prefetches = false;  // the next step's K and V wait in registers

  [[nodiscard]] constexpr int threads() const { return waves * lanes.wave_size; }
  [[nodiscard]] constexpr int side() const { return lanes.instruction.m; }
  [[nodiscard]] constexpr int wave_rows() const { return tile.m / waves; }
  [[nodiscard]] constexpr int query_blocks() const { return wave_rows() / side(); }
  [[nodiscard]] constexpr int key_blocks() const { return tile.n / side(); }
  [[nodiscard]] constexpr int value_blocks() const { return v_dim / side(); }

  [[nodiscard]] constexpr bool queries_are_rows() const {
    return lanes.layout == MatrixLayout::hopper;
  }
  [[nodiscard]] constexpr Place place(unsigned lane, unsigned slot) const {
    const auto [row, column] = lanes.result(lane, slot);
    return queries_are_rows() ? Place{row, column} : Place{column, row};
  }
  // How many queries a lane has in a block, and which of them an accumulator is for.
  [[nodiscard]] constexpr int lane_queries() const { return queries_are_rows() ? 2 : 1; }
  [[nodiscard]] constexpr int lane_query(int slot) const { return slot / 2 % lane_queries(); }
  // The lanes that share a query differ in these bits of their numbers.
  [[nodiscard]] constexpr unsigned sharing_bits() const {
    return queries_are_rows() ? 3 : lanes.wave_size - side();
  }

  // Where the lanes split the second product's K between them, a lane's scores are already its part
  // of that product's input. Elsewhere each lane needs all of its query's, and they go through LDS.
  [[nodiscard]] constexpr bool keeps_weights() const { return lanes.k_groups() > 1; }
  // For that, a lane's accumulators must be whole chunks of keys, so K's rows are in another order.
  [[nodiscard]] constexpr bool deals_keys() const { return keeps_weights() && !queries_are_rows(); }

  [[nodiscard]] constexpr unsigned key_at(unsigned lane, unsigned block, unsigned slot) const {
    if (!deals_keys()) return block * side() + place(lane, slot).other;
    const unsigned own = block * lanes.results() + slot;
    return (own / run_length * lanes.groups() + lane / side()) * run_length + own % run_length;
  }
  [[nodiscard]] constexpr unsigned row_of_key(unsigned key) const {
    if (!deals_keys()) return key;
    const unsigned chunk = key / run_length;
    const unsigned own = chunk / lanes.groups() * run_length + key % run_length;
    return own / lanes.results() * side() +
           place(chunk % lanes.groups() * side(), own % lanes.results()).other;
  }

  // How many runs each thread copies.
  [[nodiscard]] constexpr int q_runs() const { return tile.m * k_dim / run_length / threads(); }
  [[nodiscard]] constexpr int k_runs() const { return tile.n * k_dim / run_length / threads(); }
  [[nodiscard]] constexpr int v_runs() const { return tile.n * v_dim / run_length / threads(); }

  [[nodiscard]] constexpr int sum_registers() const {
    return wave_rows() * v_dim / lanes.wave_size;
  }
  [[nodiscard]] constexpr int q_registers() const {
    return wave_rows() * k_dim / 2 / lanes.wave_size;
  }
  // Otherwise Q stays in LDS, and each step reads it again.
  [[nodiscard]] constexpr bool keeps_queries() const {
    return keeps_weights() && sum_registers() + q_registers() <= 128;
  }
  [[nodiscard]] constexpr int least_registers() const {
    constexpr int fragments_and_addresses = 64;
    return sum_registers() + (keeps_queries() ? q_registers() : 0) +
           wave_rows() * tile.n / lanes.wave_size + (prefetches ? 4 * (k_runs() + v_runs()) : 0) +
           fragments_and_addresses;
  }

  [[nodiscard]] constexpr LdsTile q_tile() const {
    return {tile.m, k_dim / run_length, line_chunks};
  }
  [[nodiscard]] constexpr LdsTile k_tile() const {
    return {tile.n, k_dim / run_length, line_chunks};
  }
  [[nodiscard]] constexpr LdsTile v_tile() const {
    return {v_dim, tile.n / run_length, line_chunks};
  }
  [[nodiscard]] constexpr LdsTile weight_tile() const {
    return {keeps_weights() ? 0 : tile.m, tile.n / run_length, line_chunks};
  }
  // One band of the f32 sums of every row.
  [[nodiscard]] constexpr LdsTile strip() const { return {tile.m, band_length / 4, line_chunks}; }
  // For each key, two offsets and two descales.
  [[nodiscard]] constexpr int table_bytes() const { return tile.n * 24; }

  // Q's tile and the strip both start at 0. Each shares its bytes with what is not needed with it.
  [[nodiscard]] constexpr int k_start() const { return keeps_queries() ? 0 : q_tile().bytes(); }
  [[nodiscard]] constexpr int v_start() const { return k_start() + k_tile().bytes(); }
  [[nodiscard]] constexpr int weight_start() const { return v_start() + v_tile().bytes(); }
  [[nodiscard]] constexpr int table_start() const { return weight_start() + weight_tile().bytes(); }
  [[nodiscard]] constexpr int lds_bytes() const {
    const int loop = table_start() + 2 * table_bytes();
    const int ends = q_tile().bytes() > strip().bytes() ? q_tile().bytes() : strip().bytes();
    return loop > ends ? loop : ends;
  }
};

constexpr Geometry geometry_of(const Spec& spec, const Processor& processor) {
  const auto& [signature, algorithm] = spec;
  return {.lanes = device::LaneMap::of(algorithm.instruction, signature.type, processor),
          .tile = algorithm.tile,
          .waves = algorithm.waves,
          .k_dim = signature.k_dim,
          .v_dim = signature.v_dim,
          .line_chunks = processor.lds_banks * 4 / chunk_bytes,
          .prefetches = algorithm.transfer == Transfer::runs};
}

}  // namespace andesite::detail::attention::portable
