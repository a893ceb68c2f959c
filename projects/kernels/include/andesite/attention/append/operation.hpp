// Appending to a cache, as the dispatcher and the kernel generator see an operation. A function
// that quantize::Operation has too keeps that one's contract.
#pragma once

#include <string_view>
#include <vector>

#include "andesite/attention/append/problem.hpp"
#include "andesite/attention/append/spec.hpp"
#include "andesite/attention/rules.hpp"
#include "andesite/runtime/launch.hpp"
#include "andesite/spec/text.hpp"

namespace andesite::detail::attention::append {

struct Operation {
  using Spec = append::Spec;

  static constexpr std::string_view name = Spec::operation;

  [[nodiscard]] static std::vector<Spec> instances(const Processor& /*processor*/) { return {{}}; }
  [[nodiscard]] static Rule check(const Spec& /*spec*/, const Processor& /*processor*/) {
    return Rule::none;
  }

  static void validate(const Problem& problem);
  static void validate(const Problem& problem, const Operands& operands);

  [[nodiscard]] static bool is_empty(const Problem& problem) {
    return problem.tokens == 0 || problem.cache.pages == 0;
  }
  [[nodiscard]] static runtime::Launch launch(const Problem& problem, const Operands& operands);

  // Whoever runs one makes up its slots.
  [[nodiscard]] static std::vector<Problem> probes(const Spec& spec);
};

[[nodiscard]] constexpr KernelRecipe recipe_of(const Spec& /*spec*/) {
  return {.family = "attention-portable",
          .header = "andesite/attention/append/kernel.hpp",
          .spec_type = "attention::append::Spec",
          .kernel_template = "attention::append::Kernel"};
}

}  // namespace andesite::detail::attention::append
