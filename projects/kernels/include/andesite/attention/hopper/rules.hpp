// The specs that attention's Hopper loop can run.
#pragma once

#include "andesite/attention/hopper/geometry.hpp"
#include "andesite/attention/rules.hpp"

namespace andesite::detail::attention::hopper {

constexpr Verdict<Rule> check(const Spec& spec, const Processor& processor) {
  Verdict<Rule> verdict = check_basics(spec, processor);
  if (!verdict.passes()) return verdict;

  const auto& [signature, algorithm] = spec;
  verdict.require(Rule::hopper_copies_inputs_as_they_are,
                  signature.cache == CacheKind::same && algorithm.transfer == Transfer::runs);
  verdict.require(Rule::hopper_has_two_or_three_consumers,
                  algorithm.waves == 2 || algorithm.waves == 3);
  verdict.require(Rule::hopper_step_is_64_or_128_keys,
                  algorithm.tile.n == 64 || algorithm.tile.n == 128);
  verdict.require(Rule::hopper_block_is_one_wgmma,
                  algorithm.tile.m == algorithm.waves * wgmma_rows &&
                      algorithm.tile.n == algorithm.instruction.n);
  if (!verdict.passes()) return verdict;

  constexpr int other_registers = 32;
  const Geometry geometry = geometry_of(spec, processor);
  verdict.require(Rule::tile_fits_lds, geometry.shared_bytes() <= processor.lds_bytes);
  verdict.require(Rule::tile_fits_registers,
                  geometry.result_registers() + other_registers <= geometry.consumer_registers());
  return verdict;
}

}  // namespace andesite::detail::attention::hopper
