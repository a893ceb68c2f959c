// The specs that the Hopper loop can run.
#pragma once

#include "andesite/gemm/hopper/geometry.hpp"
#include "andesite/gemm/problem.hpp"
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
  const Signature& signature = spec.signature;
  const auto is_readable = [&](Layout layout) {
    return layout == Layout::k_major || (layout == Layout::mn_major && a.input_bytes == 2);
  };
  verdict.require(Rule::hopper_inputs_are_contiguous, is_readable(signature.a_layout) &&
                                                          is_readable(signature.b_layout) &&
                                                          signature.source == Source::same);
  verdict.require(Rule::hopper_has_one_or_two_consumers, waves.size() <= max_consumer_groups);
  verdict.require(Rule::hopper_block_is_one_wgmma,
                  tile.m == waves.m * instruction.m &&
                      (geometry.promotes ? tile.n % (waves.n * instruction.n) == 0
                                         : tile.n == waves.n * instruction.n));
  verdict.require(Rule::hopper_block_is_whole_lines,
                  instruction.n >= 32 && instruction.n % (b.mn_major ? 64 : 16) == 0 &&
                      tile.k % a.line_inputs() == 0);
  verdict.require(Rule::hopper_promotes_each_scale_block,
                  (!geometry.promotes || tile.k == scale_block) &&
                      (signature.scaling != Scaling::blocks ||
                       (geometry.promotes && scale_block % instruction.n == 0)));
  verdict.require(Rule::tile_fits_registers,
                  !geometry.promotes || geometry.accumulators() <= max_result_registers);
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
