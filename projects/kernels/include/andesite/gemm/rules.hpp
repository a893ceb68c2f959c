// Why a target cannot run a spec. The rules that both main loops share are checked here, and each
// loop checks its own beside its kernel.
#pragma once

#include <cstdint>
#include <string_view>

#include "andesite/gemm/spec.hpp"
#include "andesite/spec/verdict.hpp"

namespace andesite::detail::gemm {

// Each is named for what must hold. sentences.hpp has its sentence, and tests/broken_specs.txt
// a spec that breaks it alone.
enum class Rule : std::uint8_t {
  none,
  sizes_in_range,
  inputs_match,
  any_fp8_widens_to_bf16,
  block_scales_are_for_fp8,
  target_has_instruction,
  precision_suits_instruction,
  loop_takes_instruction,
  threads_fit_workgroup,
  tile_divides_among_waves,
  tile_fits_lds,
  tile_fits_registers,

  portable_depth_is_whole_fragments,
  portable_copies_divide_among_threads,
  portable_extra_stages_copy_directly,
  portable_has_no_cluster,
  portable_tile_lies_in_one_scale_block,

  hopper_inputs_are_contiguous,
  hopper_has_one_or_two_consumers,
  hopper_block_is_one_wgmma,
  hopper_block_is_whole_lines,
  hopper_promotes_each_scale_block,
  hopper_has_two_stages_or_more,
  hopper_cluster_fits_device,
  hopper_loads_divide_among_cluster,
  hopper_loads_fit_tma_box,

  count,
};

[[nodiscard]] std::string_view spelling(Rule rule);
[[nodiscard]] std::string_view explain(Rule rule);

// If these do not pass, the spec's numbers are not fit to compute with.
constexpr Verdict<Rule> check_basics(const Spec& spec, const Processor& processor) {
  const auto& [signature, algorithm] = spec;
  const auto up_to = [](int most, int size) { return size >= 1 && size <= most; };

  Verdict<Rule> verdict;
  verdict.require(Rule::sizes_in_range,
                  up_to(1024, algorithm.tile.m) && up_to(1024, algorithm.tile.n) &&
                      up_to(1024, algorithm.tile.k) && up_to(1024, algorithm.instruction.n) &&
                      up_to(64, algorithm.waves.m) && up_to(64, algorithm.waves.n) &&
                      up_to(64, algorithm.stages) && up_to(64, algorithm.cluster.m) &&
                      up_to(64, algorithm.cluster.n));
  const bool widens = signature.source == Source::any_fp8;
  const bool are_fp8 = is_fp8(signature.a) && is_fp8(signature.b);
  verdict.require(Rule::any_fp8_widens_to_bf16, !widens || signature.a == DataType::bf16);
  verdict.require(Rule::block_scales_are_for_fp8,
                  signature.scaling != Scaling::blocks || widens || are_fp8);
  if (verdict.require(Rule::inputs_match, signature.a == signature.b || are_fp8)) {
    verdict.require(Rule::target_has_instruction,
                    processor.has(algorithm.instruction, signature.a) &&
                        processor.has(algorithm.instruction, signature.b));
  }
  // wgmma sums fp8 products in fewer bits than f32 has, which the Hopper loop may make up for.
  const bool has_either_precision = are_fp8 && algorithm.loop == Loop::hopper;
  verdict.require(Rule::precision_suits_instruction,
                  has_either_precision || processor.reduces(algorithm.instruction, signature.a) ==
                                              (signature.precision == Precision::reduced));
  verdict.require(
      Rule::loop_takes_instruction,
      (algorithm.loop == Loop::hopper) == (algorithm.instruction.kind == MatrixKind::wgmma));
  return verdict;
}

}  // namespace andesite::detail::gemm
