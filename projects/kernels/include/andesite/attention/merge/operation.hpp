// Merging, as the kernel generator and the commands see an operation. Only attention's plan
// launches its kernel: see attention::Operation::enqueue.
#pragma once

#include <string_view>
#include <vector>

#include "andesite/attention/merge/spec.hpp"
#include "andesite/attention/rules.hpp"
#include "andesite/spec/text.hpp"

namespace andesite::detail::attention::merge {

struct Operation {
  using Spec = merge::Spec;

  static constexpr std::string_view name = Spec::operation;

  [[nodiscard]] static std::vector<Spec> instances(const Processor& /*processor*/) { return {{}}; }
  [[nodiscard]] static Rule check(const Spec& /*spec*/, const Processor& /*processor*/) {
    return Rule::none;
  }
};

[[nodiscard]] constexpr KernelRecipe recipe_of(const Spec& /*spec*/) {
  return {.family = "attention-portable",
          .header = "andesite/attention/merge/kernel.hpp",
          .spec_type = "attention::merge::Spec",
          .kernel_template = "attention::merge::Kernel"};
}

}  // namespace andesite::detail::attention::merge
