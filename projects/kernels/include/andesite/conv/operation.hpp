// Convolution, as the dispatcher and the kernel generator see an operation. A function that
// gemm::Operation has too keeps that one's contract.
#pragma once

#include <array>
#include <cstddef>
#include <string_view>
#include <tuple>
#include <vector>

#include "andesite/conv/problem.hpp"
#include "andesite/conv/rules.hpp"
#include "andesite/conv/spec.hpp"
#include "andesite/spec/machine.hpp"
#include "andesite/spec/queue.hpp"
#include "andesite/spec/text.hpp"

namespace andesite::detail::conv {

struct Operation {
  using Spec = conv::Spec;
  using Problem = conv::Problem;
  using Operands = conv::Operands;
  using Split = gemm::Split;

  static constexpr std::string_view name = Spec::operation;

  static void validate(const Problem& problem);
  static void validate(const Problem& problem, const Operands& operands);
  static void validate_workspace(const Problem& problem, const Operands& operands,
                                 const void* workspace, std::size_t bytes);

  using EpilogueShape = std::array<std::pair<gemm::EpilogueKind, Tensor>, gemm::max_epilogue_ops>;
  using Key =
      std::tuple<Direction, int, std::array<std::int64_t, 4>, std::array<Axis, spatial_rank>,
                 Tensor, Tensor, Tensor, Split, EpilogueShape>;
  [[nodiscard]] static Key key_of(const Problem& problem);

  // Has the result no elements?
  [[nodiscard]] static bool is_empty(const Problem& problem);

  [[nodiscard]] static std::vector<Spec> instances(const Processor& processor);
  [[nodiscard]] static BrokenRule check(const Spec& spec, const Processor& processor);
  [[nodiscard]] static Spec code_of(const Spec& spec);
  [[nodiscard]] static int dynamic_lds_bytes(const Spec& spec, const Processor& processor);

  // The direction counts as a type.
  [[nodiscard]] static bool takes_types(const Spec& spec, const Problem& problem);
  [[nodiscard]] static Refusal supports(const Spec& spec, const Problem& problem);
  [[nodiscard]] static bool accepts(const Spec& spec, const Operands& operands);
  [[nodiscard]] static bool accepts_any_operands(const Spec& spec);
  [[nodiscard]] static bool is_preferred(const Spec& spec) {
    return spec.algorithm.loop == Loop::hopper;
  }

  static constexpr std::size_t max_slot_bytes = std::size_t{128} << 20;

  // All passes have the one split, and use the workspace in turn.
  [[nodiscard]] static Split split_for(const Spec& spec, const Problem& problem,
                                       const Machine& machine, std::size_t room = max_slot_bytes);

  // For the four functions below, the problem's split is one that `split_for` gave.
  [[nodiscard]] static double estimate(const Spec& spec, const Problem& problem,
                                       const Machine& machine);
  [[nodiscard]] static std::size_t workspace_bytes(const Spec& spec, const Problem& problem,
                                                   const Machine& machine);
  [[nodiscard]] static HelperNames helpers(const Spec& spec, const Problem& problem,
                                           const Machine& machine);
  static void enqueue(const Spec& spec, const Problem& problem, const Operands& operands,
                      const Machine& machine, const Queue& queue);

  // How many groups share a tile, with that split.
  [[nodiscard]] static std::int64_t merged_groups(const Spec& spec, const Problem& problem);

  // They are for `code_of(spec)`.
  [[nodiscard]] static std::vector<Problem> probes(const Spec& spec);
};

[[nodiscard]] KernelRecipe recipe_of(const Spec& spec);

template <class Own>
[[nodiscard]] KernelRecipe recipe_of(const SpecWith<Own>& spec) {
  return recipe_of(any_spec(spec));
}

}  // namespace andesite::detail::conv
