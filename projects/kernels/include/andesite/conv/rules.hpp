// Why a target cannot run a convolution's spec: a rule of its own, or one of GEMM's main loop.
#pragma once

#include <cstdint>
#include <string_view>

#include "andesite/conv/direct/shape.hpp"
#include "andesite/conv/hopper/geometry.hpp"
#include "andesite/conv/product_spec.hpp"
#include "andesite/gemm/hopper/rules.hpp"
#include "andesite/gemm/portable/rules.hpp"

namespace andesite::detail::conv {

// Each is named for what must hold. sentences.hpp words it, and tests/broken_specs.txt breaks it.
enum class Rule : std::uint8_t {
  none,
  direction_suits_spec,
  dimensions_in_range,
  type_suits_direction,
  result_suits_type,
  epilogue_fits,
  chunks_are_channels_last,
  direct_has_one_algorithm,
  hopper_cluster_shares_only_b,
  hopper_step_is_one_line,
  hopper_narrow_instruction_sums_taps,
  split_and_merging_in_range,
  merged_groups_are_split,
  count,
};

// At most one of the two is not `none`.
struct BrokenRule {
  Rule own = Rule::none;
  gemm::Rule product = gemm::Rule::none;

  static const BrokenRule none;

  friend constexpr bool operator==(const BrokenRule&, const BrokenRule&) = default;
};

inline constexpr BrokenRule BrokenRule::none{};

[[nodiscard]] std::string_view spelling(BrokenRule rule);
[[nodiscard]] std::string_view explain(BrokenRule rule);

constexpr Verdict<Rule> check_own(const Spec& spec, const Processor& processor) {
  const auto& [signature, algorithm, own] = spec;
  const Summed summed = summed_in(signature.direction);
  const Roles roles = roles_in(signature.direction);
  const auto suits = [&](Transfer transfer, Role role) {
    return transfer == Transfer::elements ||
           member_for(role, spec.signature) == Layout::channels_last;
  };

  Verdict<Rule> verdict;
  verdict.require(Rule::direction_suits_spec, own.index() == own_for(signature.direction).index());
  verdict.require(Rule::dimensions_in_range,
                  signature.dimensions >= 0 && signature.dimensions <= spatial_rank);
  verdict.require(Rule::type_suits_direction, is_input_of(signature.direction, signature.type));
  verdict.require(
      Rule::result_suits_type,
      signature.result_type.is_any || gemm::can_store(signature.type, signature.result_type.value));
  verdict.require(Rule::epilogue_fits, signature.epilogue.count <= gemm::max_epilogue_ops);
  verdict.require(Rule::chunks_are_channels_last,
                  suits(algorithm.a, roles.a) && suits(algorithm.b, roles.b));
  if (algorithm.loop == Loop::direct) {
    verdict.require(Rule::direct_has_one_algorithm,
                    algorithm == direct::algorithm_for(summed, processor));
  }
  if (algorithm.loop == Loop::hopper) {
    verdict.require(Rule::hopper_cluster_shares_only_b, algorithm.cluster.n == 1);
    const int taps = strip_taps(signature, algorithm);
    const bool has_strips = taps > 1 && taps <= hopper::max_strip_taps && algorithm.tile.n == 64;
    verdict.require(Rule::hopper_step_is_one_line,
                    summed == Summed::positions || has_strips ||
                        algorithm.tile.k == gemm::hopper::line_bytes / size_of(signature.type));
    verdict.require(
        Rule::hopper_narrow_instruction_sums_taps,
        diagonal_side(algorithm) == 0 || (summed == Summed::taps && size_of(signature.type) == 2));
  }
  if (std::holds_alternative<BackwardWeight>(own)) {
    const auto [split, merged_groups] = std::get<BackwardWeight>(own);
    verdict.require(Rule::split_and_merging_in_range, split >= 0 && merged_groups >= 0);
    verdict.require(Rule::merged_groups_are_split,
                    merged_groups <= 1 || (split != 1 && algorithm.loop != Loop::direct));
  }
  return verdict;
}

constexpr BrokenRule check(const Spec& spec, const Processor& processor) {
  const Rule own = check_own(spec, processor).first();
  const Loop loop = spec.algorithm.loop;
  if (own != Rule::none || loop == Loop::direct) return {.own = own};
  const gemm::Spec product = product_spec(spec.signature, spec.algorithm);
  if (loop == Loop::portable) {
    using gemm::portable::Inputs;
    return {.product = gemm::portable::check_for(Inputs::gathered, product, processor).first()};
  }
  Verdict<gemm::Rule> verdict = gemm::hopper::check(product, processor);
  if (verdict.passes()) {
    const int bytes = hopper::geometry_of(spec.signature, spec.algorithm).shared_bytes();
    verdict.require(gemm::Rule::tile_fits_lds, bytes <= processor.lds_bytes);
  }
  return {.product = verdict.first()};
}

// Stops the compile of a kernel that the processor cannot run.
template <BrokenRule broken>
constexpr bool kernel_is_refused() {
  return spec_breaks_rule<broken.own>() || spec_breaks_rule<broken.product>();
}

}  // namespace andesite::detail::conv
