// Quantizing, as the dispatcher and the kernel generator see an operation.
#pragma once

#include <string_view>
#include <vector>

#include "andesite/quantize/problem.hpp"
#include "andesite/quantize/spec.hpp"
#include "andesite/runtime/launch.hpp"
#include "andesite/spec/text.hpp"

namespace andesite::detail::quantize {

struct Operation {
  using Spec = quantize::Spec;

  static constexpr std::string_view name = Spec::operation;

  // Throws Error(invalid_argument) for a problem that has no meaning, and Error(unsupported) for
  // one that no kernel takes. The functions below presume a valid problem.
  static void validate(const Problem& problem);
  // Throws Error(invalid_argument) for null, misaligned or overlapping operands. Allocates only
  // then.
  static void validate(const Problem& problem, const Operands& operands);

  // Has the scale no elements? Rows without columns still get their factors.
  [[nodiscard]] static bool is_empty(const Problem& problem);

  [[nodiscard]] static std::vector<Spec> instances(const Processor& processor);
  [[nodiscard]] static Rule check(const Spec& spec, const Processor& /*processor*/) {
    return first_broken_rule(spec);
  }

  // The one kernel that serves the problem.
  [[nodiscard]] static Spec spec_for(const Problem& problem) { return {problem.input.type}; }
  // The problem must not be empty.
  [[nodiscard]] static runtime::Launch launch(const Problem& problem, const Operands& operands);

  // A few small problems for the spec, which between them reach each of its edges.
  [[nodiscard]] static std::vector<Problem> probes(const Spec& spec);
};

[[nodiscard]] KernelRecipe recipe_of(const Spec& spec);

}  // namespace andesite::detail::quantize
