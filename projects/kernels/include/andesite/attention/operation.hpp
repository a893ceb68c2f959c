// Attention, as the dispatcher and the kernel generator see an operation. A function that
// gemm::Operation has too keeps that one's contract.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <string_view>
#include <tuple>
#include <vector>

#include "andesite/attention/problem.hpp"
#include "andesite/attention/rules.hpp"
#include "andesite/attention/spec.hpp"
#include "andesite/spec/machine.hpp"
#include "andesite/spec/queue.hpp"
#include "andesite/spec/text.hpp"

namespace andesite::detail::attention {

struct Operation {
  using Spec = attention::Spec;
  using Problem = attention::Problem;
  using Operands = attention::Operands;
  using Split = gemm::Split;

  static constexpr std::string_view name = Spec::operation;

  static void validate(const Problem& problem);
  static void validate(const Problem& problem, const Operands& operands);
  static void validate_workspace(const Problem& problem, const Operands& operands,
                                 const void* workspace, std::size_t bytes);
  // Throws Error(invalid_argument) for the first offset, length or used page index that is out of
  // range. It waits for the stream.
  static void validate_tables(const Problem& problem, const Operands& operands,
                              const runtime::Driver& driver, runtime::StreamHandle stream);

  // Of the scale and the soft cap, selection looks only at whether each is positive.
  using Key = std::tuple<std::array<std::int64_t, 4>, Tensor, Tensor, KvCache, PageTable, Mask,
                         std::array<bool, 2>, std::array<OptionalTensor, 4>, Split>;
  [[nodiscard]] static Key key_of(const Problem& problem);

  // Has it no requests, or no tokens?
  [[nodiscard]] static bool is_empty(const Problem& problem);

  [[nodiscard]] static std::vector<Spec> instances(const Processor& processor);
  [[nodiscard]] static Verdict<Rule> verdict(const Spec& spec, const Processor& processor);
  [[nodiscard]] static Rule check(const Spec& spec, const Processor& processor);
  [[nodiscard]] static int dynamic_lds_bytes(const Spec& spec, const Processor& processor);

  [[nodiscard]] static bool takes_types(const Spec& spec, const Problem& problem);
  [[nodiscard]] static Refusal supports(const Spec& spec, const Problem& problem);
  [[nodiscard]] static bool accepts(const Spec& spec, const Operands& operands);
  [[nodiscard]] static bool accepts_any_operands(const Spec& spec);
  [[nodiscard]] static bool is_preferred(const Spec& spec) {
    return spec.algorithm.loop == Loop::hopper;
  }

  static constexpr std::size_t max_slot_bytes = std::size_t{128} << 20;

  // For `automatic` it is `stream`, unless no tile could gain by it or its slots do not fit.
  [[nodiscard]] static Split split_for(const Spec& spec, const Problem& problem,
                                       const Machine& machine, std::size_t room = max_slot_bytes);

  // For the four functions below, the problem's split is one that `split_for` gave. The lengths
  // are on the device, so the estimate is for equal requests that fill the table.
  [[nodiscard]] static double estimate(const Spec& spec, const Problem& problem,
                                       const Machine& machine);
  // Never 0, since the schedule lies there.
  [[nodiscard]] static std::size_t workspace_bytes(const Spec& spec, const Problem& problem,
                                                   const Machine& machine);
  [[nodiscard]] static HelperNames helpers(const Spec& spec, const Problem& problem,
                                           const Machine& machine);
  static void enqueue(const Spec& spec, const Problem& problem, const Operands& operands,
                      const Machine& machine, const Queue& queue);

  // Whoever runs one makes up its lengths and tables.
  [[nodiscard]] static std::vector<Problem> probes(const Spec& spec);
  // For the kernels that schedule and merge, beside whichever a plan chooses.
  [[nodiscard]] static std::vector<Problem> helper_probes();
};

[[nodiscard]] KernelRecipe recipe_of(const Spec& spec);

}  // namespace andesite::detail::attention
