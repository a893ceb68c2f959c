// GEMM, as the dispatcher and the kernel generator see an operation.
#pragma once

#include <array>
#include <cstddef>
#include <string>
#include <string_view>
#include <tuple>
#include <utility>
#include <vector>

#include "andesite/gemm/problem.hpp"
#include "andesite/gemm/repack/repacking.hpp"
#include "andesite/gemm/rules.hpp"
#include "andesite/gemm/spec.hpp"
#include "andesite/runtime/launch.hpp"
#include "andesite/spec/machine.hpp"
#include "andesite/spec/queue.hpp"
#include "andesite/spec/text.hpp"

namespace andesite::detail::gemm {

struct Operation {
  using Spec = gemm::Spec;
  using Problem = gemm::Problem;
  using Operands = gemm::Operands;
  using Repacking = gemm::Repacking;
  using Split = gemm::Split;

  static constexpr std::string_view name = Spec::operation;

  // Throws Error(invalid_argument) for a problem that has no meaning, and Error(unsupported) for
  // types that no kernel takes. The functions below presume a valid problem.
  static void validate(const Problem& problem);
  // Throws Error(invalid_argument) for null, misaligned or overlapping operands. Allocates only
  // then.
  static void validate(const Problem& problem, const Operands& operands);
  // The same, for an operand that overlaps the bytes of the workspace that a plan will write.
  static void validate_workspace(const Problem& problem, const Operands& operands,
                                 const void* workspace, std::size_t bytes);

  // All of a problem that selection looks at. An epilogue's numbers may change with every call.
  using EpilogueShape = std::array<std::pair<EpilogueKind, Matrix>, max_epilogue_ops>;
  using Key = std::tuple<std::int64_t, std::int64_t, std::int64_t, std::int64_t, Matrix, Matrix,
                         Matrix, Scale, Scale, Flags, Split, EpilogueShape>;
  [[nodiscard]] static Key key_of(const Problem& problem);

  // Has C no elements? With K = 0 there is still work: C becomes zeros.
  [[nodiscard]] static bool is_empty(const Problem& problem);

  // The specs that are built ahead of time for a processor.
  [[nodiscard]] static std::vector<Spec> instances(const Processor& processor);

  [[nodiscard]] static Verdict<Rule> verdict(const Spec& spec, const Processor& processor);
  // The first rule broken, or none. The functions below presume a spec that passes.
  [[nodiscard]] static Rule check(const Spec& spec, const Processor& processor);

  // The LDS that a launch asks for, beyond what the code object declares.
  [[nodiscard]] static int dynamic_lds_bytes(const Spec& spec, const Processor& processor);

  // The first thing that `supports` asks.
  [[nodiscard]] static bool takes_types(const Spec& spec, const Problem& problem);
  [[nodiscard]] static Refusal supports(const Spec& spec, const Problem& problem);
  // Are the pointers as aligned as the kernel needs?
  [[nodiscard]] static bool accepts(const Spec& spec, const Operands& operands);
  [[nodiscard]] static bool accepts_any_operands(const Spec& spec);

  // The Hopper loop is the faster wherever it applies. The two loops' estimates are not exact
  // enough to be left to say so.
  [[nodiscard]] static bool is_preferred(const Spec& spec) {
    return spec.algorithm.loop == Loop::hopper;
  }

  // Do the two give the same bits, if K is not split?
  [[nodiscard]] static bool sums_alike(const Spec& first, const Spec& second);
  // A large, dense problem with the same arithmetic. It owes nothing to this one's sizes or
  // strides.
  [[nodiscard]] static Problem typical_of(const Problem& problem);

  // The most workspace that an automatic split may take.
  static constexpr std::size_t max_slot_bytes = std::size_t{128} << 20;

  // The problem's split, or for `automatic` the cheapest whose slots fit in `room`. It is `none`
  // wherever every tile stays whole.
  [[nodiscard]] static Split split_for(const Spec& spec, const Problem& problem,
                                       const Machine& machine, std::size_t room = max_slot_bytes);
  // In cycles, with that split. Good for ranking specs and no more.
  [[nodiscard]] static double estimate(const Spec& spec, const Problem& problem,
                                       const Machine& machine);

  // The functions below take an `automatic` split for `none`. Where `Operands::partials`
  // needs any bytes, the finishing kernel must follow the launch.
  [[nodiscard]] static std::size_t workspace_bytes(const Spec& spec, const Problem& problem,
                                                   const Machine& machine);
  [[nodiscard]] static runtime::Launch launch(const Spec& spec, const Problem& problem,
                                              const Operands& operands, const Machine& machine,
                                              const runtime::TensorMapEncoder& encoder);
  [[nodiscard]] static runtime::Launch finishing_launch(const Spec& spec, const Problem& problem,
                                                        const Operands& operands,
                                                        const Machine& machine);
  // The kernels of the pack that `enqueue` launches beside the spec's.
  [[nodiscard]] static HelperNames helpers(const Spec& spec, const Problem& problem,
                                           const Machine& machine);
  static void enqueue(const Spec& spec, const Problem& problem, const Operands& operands,
                      const Machine& machine, const Queue& queue);

  // A few small problems that the spec supports, which between them reach each of its edges.
  [[nodiscard]] static std::vector<Problem> probes(const Spec& spec);
};

[[nodiscard]] KernelRecipe recipe_of(const Spec& spec);

}  // namespace andesite::detail::gemm
