// Which specs the portable loop can run.
#pragma once

#include <bit>

#include "andesite/attention/portable/geometry.hpp"
#include "andesite/attention/rules.hpp"
#include "andesite/gemm/portable/rules.hpp"

namespace andesite::detail::attention::portable {

constexpr Verdict<Rule> check(const Spec& spec, const Processor& processor) {
  Verdict<Rule> verdict = check_basics(spec, processor);
  if (!verdict.passes()) return verdict;

  const Geometry geometry = geometry_of(spec, processor);
  const auto [rows, keys] = geometry.tile;
  const auto is_power_of_two = [](int size) {
    return std::has_single_bit(static_cast<unsigned>(size));
  };
  verdict.require(Rule::portable_has_one_stage, spec.algorithm.stages == 1);
  verdict.require(Rule::threads_fit_workgroup, geometry.threads() <= max_workgroup_size);
  verdict.require(Rule::tile_divides_among_waves, rows % (geometry.waves * geometry.side()) == 0);
  if (verdict.require(Rule::portable_step_is_whole_fragments, is_power_of_two(keys) &&
                                                                  keys >= geometry.lanes.depth() &&
                                                                  keys >= geometry.side())) {
    const int v_runs = geometry.v_runs();
    verdict.require(Rule::portable_copies_divide_among_threads,
                    is_power_of_two(geometry.waves) && keys <= geometry.threads() &&
                        geometry.k_runs() >= 1 && v_runs >= 2 && v_runs <= run_length);
  }
  verdict.require(Rule::tile_fits_lds, geometry.lds_bytes() <= processor.lds_bytes);
  verdict.require(
      Rule::tile_fits_registers,
      geometry.least_registers() <= gemm::portable::registers_per_lane(geometry.waves, processor));
  return verdict;
}

}  // namespace andesite::detail::attention::portable
