// Which specs the portable loop can run.
#pragma once

#include <optional>

#include "andesite/gemm/portable/geometry.hpp"
#include "andesite/gemm/rules.hpp"

namespace andesite::detail::gemm::portable {

// The first that the table lists, of those that this loop takes.
constexpr std::optional<TypedInstruction> best_instruction(DataType type, Precision precision,
                                                           const Processor& processor) {
  for (const TypedInstruction& entry : processor.matrix_instructions) {
    if (entry.input == type && entry.instruction.kind != MatrixKind::wgmma &&
        entry.is_reduced == (precision == Precision::reduced)) {
      return entry;
    }
  }
  return std::nullopt;
}

constexpr Verdict<Rule> check_for(Inputs inputs, const Spec& spec, const Processor& processor) {
  Verdict<Rule> verdict = check_basics(spec, processor);
  if (!verdict.passes()) return verdict;

  const auto& [loop, tile, waves, instruction, stages, cluster] = spec.algorithm;
  const Geometry geometry = geometry_of(spec, processor, inputs);
  verdict.require(Rule::portable_extra_stages_copy_directly, stages <= 2 || geometry.is_direct);
  verdict.require(Rule::portable_has_no_cluster, cluster == Grid2{});
  verdict.require(
      Rule::portable_tile_lies_in_one_scale_block,
      !geometry.scales_blocks || (scale_block % tile.n == 0 && scale_block % tile.k == 0));
  verdict.require(Rule::threads_fit_workgroup, geometry.threads() <= max_workgroup_size);
  verdict.require(Rule::tile_divides_among_waves, tile.m % (waves.m * instruction.m) == 0 &&
                                                      tile.n % (waves.n * instruction.n) == 0);
  if (verdict.require(Rule::portable_depth_is_whole_fragments,
                      (tile.k & (tile.k - 1)) == 0 && tile.k >= geometry.lanes.depth())) {
    verdict.require(Rule::portable_copies_divide_among_threads,
                    geometry.a.divides_evenly() && geometry.b.divides_evenly());
  }
  verdict.require(Rule::tile_fits_lds, geometry.lds_bytes() <= processor.lds_bytes);
  verdict.require(Rule::tile_fits_registers,
                  geometry.least_registers() <= registers_per_lane(waves.size(), processor));
  return verdict;
}

constexpr Verdict<Rule> check(const Spec& spec, const Processor& processor) {
  return check_for(Inputs::matrices, spec, processor);
}

}  // namespace andesite::detail::gemm::portable
