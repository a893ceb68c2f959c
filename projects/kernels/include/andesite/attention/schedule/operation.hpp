// Scheduling, as the kernel generator and the commands see an operation. Only attention's plan
// launches its kernel: see attention::Operation::enqueue.
#pragma once

#include <string_view>
#include <vector>

#include "andesite/attention/rules.hpp"
#include "andesite/attention/schedule/spec.hpp"
#include "andesite/spec/text.hpp"

namespace andesite::detail::attention::schedule {

struct Operation {
  using Spec = schedule::Spec;

  static constexpr std::string_view name = Spec::operation;

  [[nodiscard]] static std::vector<Spec> instances(const Processor& /*processor*/) { return {{}}; }
  [[nodiscard]] static Rule check(const Spec& /*spec*/, const Processor& /*processor*/) {
    return Rule::none;
  }
};

[[nodiscard]] constexpr KernelRecipe recipe_of(const Spec& /*spec*/) {
  return {.family = "attention-portable",
          .header = "andesite/attention/schedule/kernel.hpp",
          .spec_type = "attention::schedule::Spec",
          .kernel_template = "attention::schedule::Kernel"};
}

}  // namespace andesite::detail::attention::schedule
