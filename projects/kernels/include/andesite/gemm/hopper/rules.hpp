// The specs that the Hopper loop can run.
#pragma once

#include "andesite/gemm/hopper/geometry.hpp"
#include "andesite/gemm/rules.hpp"

namespace andesite::detail::gemm::hopper {

inline constexpr int max_cluster_size = 8;
inline constexpr int max_box_lines = 256;

constexpr Verdict<Rule> check(const Spec& spec, const Processor& processor) {
  Verdict<Rule> verdict = check_basics(spec, processor);
  if (!verdict.passes()) return verdict;

  const auto& [loop, tile, waves, instruction, stages, cluster] = spec.algorithm;
  const Geometry geometry = geometry_of(spec);
  const OperandTile& a = geometry.a;
  const OperandTile& b = geometry.b;
  verdict.require(
      Rule::hopper_inputs_are_contiguous,
      spec.signature.a_layout != Layout::strided && spec.signature.b_layout != Layout::strided);
  verdict.require(Rule::hopper_has_one_or_two_consumers, waves.size() <= max_consumer_groups);
  verdict.require(Rule::hopper_block_is_one_wgmma,
                  tile.m == waves.m * instruction.m && tile.n == waves.n * instruction.n);
  verdict.require(Rule::hopper_block_is_whole_lines,
                  instruction.n % line_inputs == 0 && tile.k % line_inputs == 0);
  // A consumer takes the next stage before it gives back the last.
  verdict.require(Rule::hopper_has_two_stages_or_more, stages >= 2);
  verdict.require(Rule::hopper_cluster_fits_device, cluster.size() <= max_cluster_size);
  verdict.require(
      Rule::hopper_loads_divide_among_cluster,
      a.lines() % (a.sharers * swizzle_lines) == 0 && b.lines() % (b.sharers * swizzle_lines) == 0);
  verdict.require(Rule::hopper_loads_fit_tma_box,
                  a.share_lines() <= max_box_lines && b.share_lines() <= max_box_lines);
  verdict.require(Rule::tile_fits_lds, geometry.shared_bytes() <= processor.lds_bytes);
  return verdict;
}

}  // namespace andesite::detail::gemm::hopper
