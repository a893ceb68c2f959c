// What follows from a spec of attention's Hopper loop: its threads, and the layout of its shared
// memory. The kernel, the rules and the launch all read it from here.
#pragma once

#include <cstdint>

#include "andesite/attention/spec.hpp"
#include "andesite/gemm/hopper/geometry.hpp"

namespace andesite::detail::attention::hopper {

using gemm::hopper::group_threads;
using gemm::hopper::group_warps;
using gemm::hopper::line_bytes;
using gemm::hopper::mbarrier_bytes;
using gemm::hopper::output_panel_bytes;
using gemm::hopper::swizzle_lines;
using gemm::hopper::warp_lanes;
using gemm::hopper::warp_rows;
using gemm::hopper::wgmma_rows;

inline constexpr int element_bytes = 2;
inline constexpr int line_elements = line_bytes / element_bytes;
inline constexpr int wgmma_depth = gemm::hopper::wgmma_depth_bytes / element_bytes;
inline constexpr int chunk_bytes = run_length * element_bytes;
inline constexpr int line_chunks = line_bytes / chunk_bytes;
inline constexpr int address_bytes = 8;

inline constexpr int loader_warps = 3;
inline constexpr int letters = 4;
inline constexpr int job_bytes = 80;
inline constexpr int row_note_bytes = 16;

// Rows of Q, K or V. Each 64 elements of the head have a swizzled panel, with a line for each row.
struct Block {
  int rows = 0;
  int dim = 0;

  [[nodiscard]] constexpr int panels() const { return dim / line_elements; }
  [[nodiscard]] constexpr int panel_bytes() const { return rows * line_bytes; }
  [[nodiscard]] constexpr int bytes() const { return panels() * panel_bytes(); }

  // Where an element lies before swizzling.
  [[nodiscard]] constexpr int offset(int row, int element) const {
    return (element / line_elements * panel_bytes()) + (row * line_bytes) +
           (element % line_elements * element_bytes);
  }
};

// Where a ring's slots and its pairs of mbarriers are.
struct RingLayout {
  int slots = 0;
  int slot_bytes = 0;
  int offset = 0;
  int barrier_offset = 0;

  [[nodiscard]] constexpr int end() const { return offset + (slots * slot_bytes); }
  [[nodiscard]] constexpr int barrier_end() const {
    return barrier_offset + (2 * slots * mbarrier_bytes);
  }
};

// Shared memory holds the rings of Q, K and V, an output panel for each consumer warp, the address
// of each row that a loader gathers, the ring of letters (see letter.hpp), and the mbarriers.
struct Geometry {
  DataType type = DataType::f16;
  Block q;
  Block k;
  Block v;
  int query_stages = 0;
  int stages = 0;

  [[nodiscard]] constexpr int consumer_groups() const { return q.rows / wgmma_rows; }
  [[nodiscard]] constexpr int consumer_warps() const { return consumer_groups() * group_warps; }
  [[nodiscard]] constexpr int threads() const { return (1 + consumer_groups()) * group_threads; }

  [[nodiscard]] constexpr int output_offset() const {
    return (query_stages * q.bytes()) + (stages * (k.bytes() + v.bytes()));
  }
  [[nodiscard]] constexpr int q_addresses_offset() const {
    return output_offset() + (consumer_warps() * output_panel_bytes);
  }
  [[nodiscard]] constexpr int k_addresses_offset() const {
    return q_addresses_offset() + (q.rows * address_bytes);
  }
  [[nodiscard]] constexpr int v_addresses_offset() const {
    return k_addresses_offset() + (k.rows * address_bytes);
  }

  [[nodiscard]] constexpr RingLayout job_ring() const {
    const int offset = v_addresses_offset() + (v.rows * address_bytes);
    const int letter_bytes = job_bytes + (q.rows * row_note_bytes);
    return {letters, letter_bytes, offset, offset + (letters * letter_bytes)};
  }
  [[nodiscard]] constexpr RingLayout q_ring() const {
    return {query_stages, q.bytes(), 0, job_ring().barrier_end()};
  }
  [[nodiscard]] constexpr RingLayout k_ring() const {
    return {stages, k.bytes(), q_ring().end(), q_ring().barrier_end()};
  }
  [[nodiscard]] constexpr RingLayout v_ring() const {
    return {stages, v.bytes(), k_ring().end(), k_ring().barrier_end()};
  }
  [[nodiscard]] constexpr int demand_offset() const { return v_ring().barrier_end(); }
  [[nodiscard]] constexpr int shared_bytes() const { return demand_offset() + mbarrier_bytes; }

  // Of one lane: the sums, a step's scores, and the weights of the step before.
  [[nodiscard]] constexpr int result_registers() const {
    return (v.dim / 2) + (k.rows / 2) + (k.rows / 4);
  }

  // The groups divide the 512 registers of a lane's slot.
  [[nodiscard]] constexpr int producer_registers() const {
    return consumer_groups() == 2 ? 56 : 32;
  }
  [[nodiscard]] constexpr int consumer_registers() const {
    return consumer_groups() == 2 ? 224 : 160;
  }
};

// Q has a second stage if there is room, so that a job's queries land during the job before it.
constexpr Geometry geometry_of(const Spec& spec, const Processor& processor) {
  const auto& [signature, algorithm] = spec;
  Geometry geometry{.type = signature.type,
                    .q = {algorithm.tile.m, signature.k_dim},
                    .k = {algorithm.tile.n, signature.k_dim},
                    .v = {algorithm.tile.n, signature.v_dim},
                    .query_stages = 2,
                    .stages = algorithm.stages};
  if (geometry.shared_bytes() > processor.lds_bytes) geometry.query_stages = 1;
  return geometry;
}

}  // namespace andesite::detail::attention::hopper
