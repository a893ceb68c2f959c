// What follows from a spec of the Hopper loop: its threads, and the layout of its shared memory.
// The kernel, the rules and the launch all read it from here.
#pragma once

#include <cstdint>

#include "andesite/gemm/spec.hpp"

namespace andesite::detail::gemm::hopper {

inline constexpr int warp_lanes = 32;
inline constexpr int group_warps = 4;
inline constexpr int group_threads = group_warps * warp_lanes;
inline constexpr int wgmma_rows = 64;
inline constexpr int wgmma_depth_bytes = 32;
inline constexpr int warp_rows = wgmma_rows / group_warps;

// Everything in shared memory is a *panel*: a stack of 128-byte lines, swizzled in eights.
inline constexpr int line_bytes = 128;
inline constexpr int swizzle_lines = 8;

// One stage's tile of A or B. Lines run the way the operand does in global memory, since TMA does
// not transpose and wgmma can.
struct OperandTile {
  int mn = 0;
  int k = 0;
  bool mn_major = false;
  int sharers = 1;  // workgroups of the cluster that need this tile; each fetches a share of it
  int input_bytes = 2;
  bool slides = false;  // each panel along K is the one before it, from a line further on

  [[nodiscard]] constexpr int line_inputs() const { return line_bytes / input_bytes; }
  [[nodiscard]] constexpr int lines() const { return mn_major ? k : mn; }
  [[nodiscard]] constexpr int panels() const { return (mn_major ? mn : k) / line_inputs(); }
  [[nodiscard]] constexpr int panel_bytes() const { return (slides ? 1 : lines()) * line_bytes; }
  [[nodiscard]] constexpr int bytes() const {
    return slides ? (lines() + swizzle_lines) * line_bytes : panels() * panel_bytes();
  }
  [[nodiscard]] constexpr int share_lines() const { return lines() / sharers; }

  // Where an element lies before swizzling.
  [[nodiscard]] constexpr int offset(int at_mn, int at_k) const {
    const int line = mn_major ? at_k : at_mn;
    const int along = mn_major ? at_mn : at_k;
    return along / line_inputs() * panel_bytes() + line * line_bytes +
           along % line_inputs() * input_bytes;
  }
};

// Results leave through small panels, of which each consumer warp has its own.
inline constexpr int output_panel_bytes = warp_rows * line_bytes;
inline constexpr int output_panels_per_warp = 2;
inline constexpr int mbarrier_bytes = 8;
inline constexpr int letter_bytes = 32;

// Shared memory holds the stages (A, then B), the output panels, a tile's factors (see
// factors.hpp), the mailbox, and two mbarriers for each stage and for the factors.
struct Geometry {
  OperandTile a;
  OperandTile b;
  int stages = 0;
  int consumer_groups = 0;
  int block_columns = 0;  // each consumer group computes one block of the tile, `wgmma_rows` high
  int wgmma_columns = 0;
  bool promotes = false;  // wgmma sums only a line's depth at a time (see multiplier.hpp)
  int diagonal_side = 0;  // of B's squares, if it is block-diagonal (see diagonal.hpp)

  [[nodiscard]] constexpr int cluster_size() const { return a.sharers * b.sharers; }
  [[nodiscard]] constexpr int consumer_warps() const { return consumer_groups * group_warps; }
  [[nodiscard]] constexpr int threads() const { return (1 + consumer_groups) * group_threads; }

  [[nodiscard]] constexpr int stage_bytes() const {
    return a.bytes() + (diagonal_side != 0 ? diagonal_side * b.k * b.input_bytes : b.bytes());
  }
  [[nodiscard]] constexpr int output_offset() const { return stages * stage_bytes(); }
  [[nodiscard]] constexpr int factor_offset() const {
    return output_offset() + consumer_warps() * output_panels_per_warp * output_panel_bytes;
  }
  [[nodiscard]] constexpr int mailbox_offset() const {
    return factor_offset() + (a.mn + 2 * b.mn) * size_of(DataType::f32);
  }
  // The producer may be a tile a stage ahead of the tile that a consumer is still storing.
  [[nodiscard]] constexpr int letters() const { return stages + 1; }
  [[nodiscard]] constexpr int barrier_offset() const {
    return mailbox_offset() + letters() * letter_bytes;
  }
  [[nodiscard]] constexpr int shared_bytes() const {
    return barrier_offset() + 2 * (stages + 1) * mbarrier_bytes;
  }

  [[nodiscard]] constexpr Grid2 patch() const { return {a.mn * b.sharers, b.mn * a.sharers}; }

  // Of one lane.
  [[nodiscard]] constexpr int accumulators() const {
    return (block_columns + (promotes ? wgmma_columns : 0)) / 2;
  }

  // A lone consumer can have all that a lane can name. Two have to take from the producer.
  [[nodiscard]] constexpr bool moves_registers() const { return consumer_groups > 1; }
};

// With a producer and two consumers, a lane starts with 168 of the 512 registers of its slot.
inline constexpr int max_consumer_groups = 2;
inline constexpr int producer_registers = 40;
inline constexpr int consumer_registers = 232;
inline constexpr int max_result_registers = 192;  // the rest are for addresses and counters

constexpr Geometry geometry_of(const Spec& spec) {
  const Algorithm& algorithm = spec.algorithm;
  const Signature& signature = spec.signature;
  const Tile tile = algorithm.tile;
  const int bytes = size_of(signature.a);
  return {
      .a = {tile.m, tile.k, signature.a_layout == Layout::mn_major, algorithm.cluster.n, bytes},
      .b = {tile.n, tile.k, signature.b_layout == Layout::mn_major, algorithm.cluster.m, bytes},
      .stages = algorithm.stages,
      .consumer_groups = algorithm.waves.m * algorithm.waves.n,
      .block_columns = tile.n / algorithm.waves.n,
      .wgmma_columns = algorithm.instruction.n,
      .promotes = is_fp8(signature.a) && signature.precision == Precision::full,
  };
}

}  // namespace andesite::detail::gemm::hopper
