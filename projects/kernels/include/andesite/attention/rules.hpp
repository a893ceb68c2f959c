// Why a target cannot run an attention spec. The rules that both loops share are checked here, and
// each loop checks its own beside its kernel.
#pragma once

#include <cstdint>
#include <string_view>

#include "andesite/attention/spec.hpp"
#include "andesite/spec/verdict.hpp"

namespace andesite::detail::attention {

// Each is named for what must hold. src/attention/rules.cpp has its sentence.
enum class Rule : std::uint8_t {
  none,
  sizes_in_range,
  type_is_f16_or_bf16,
  head_sizes_are_64_128_or_256,
  target_has_instruction,
  loop_takes_instruction,
  threads_fit_workgroup,
  tile_divides_among_waves,
  tile_fits_lds,
  tile_fits_registers,

  portable_step_is_whole_fragments,
  portable_copies_divide_among_threads,
  portable_has_one_stage,

  hopper_copies_inputs_as_they_are,
  hopper_has_two_or_three_consumers,
  hopper_step_is_64_or_128_keys,
  hopper_block_is_one_wgmma,

  count,
};

[[nodiscard]] std::string_view spelling(Rule rule);
[[nodiscard]] std::string_view explain(Rule rule);

// If these do not pass, the spec's numbers are not fit to compute with.
constexpr Verdict<Rule> check_basics(const Spec& spec, const Processor& processor) {
  const auto& [signature, algorithm] = spec;
  const auto up_to = [](int most, int size) { return size >= 1 && size <= most; };
  const auto is_head_size = [](int size) { return size == 64 || size == 128 || size == 256; };

  Verdict<Rule> verdict;
  verdict.require(Rule::sizes_in_range,
                  up_to(512, algorithm.tile.m) && up_to(512, algorithm.tile.n) &&
                      up_to(64, algorithm.waves) && up_to(16, algorithm.stages) &&
                      up_to(256, algorithm.instruction.n));
  verdict.require(Rule::head_sizes_are_64_128_or_256,
                  is_head_size(signature.k_dim) && is_head_size(signature.v_dim));
  if (verdict.require(Rule::type_is_f16_or_bf16,
                      signature.type == DataType::f16 || signature.type == DataType::bf16)) {
    verdict.require(Rule::target_has_instruction,
                    processor.has(algorithm.instruction, signature.type));
  }
  verdict.require(Rule::loop_takes_instruction, (algorithm.instruction.kind == MatrixKind::wgmma) ==
                                                    (algorithm.loop == Loop::hopper));
  return verdict;
}

}  // namespace andesite::detail::attention
