// Finishing, as the kernel generator and the commands see an operation. Only a convolution's plan
// launches its kernels: see conv::Operation::enqueue.
#pragma once

#include <string_view>
#include <vector>

#include "andesite/conv/finish/spec.hpp"
#include "andesite/conv/problem.hpp"
#include "andesite/spec/text.hpp"

namespace andesite::detail::conv::finish {

struct Operation {
  using Spec = finish::Spec;

  static constexpr std::string_view name = Spec::operation;

  [[nodiscard]] static std::vector<Spec> instances(const Processor& /*processor*/) {
    using enum DataType;
    return {{Job::slots, f32},
            {Job::slots, i32},
            {Job::merged_slots, f32},
            {Job::empty_sums, f32},
            {Job::empty_sums, i32}};
  }
  [[nodiscard]] static Rule check(const Spec& spec, const Processor& /*processor*/) {
    return first_broken_rule(spec);
  }

  // Each needs this kernel beside the default one for inputs of any layout.
  [[nodiscard]] static std::vector<Problem> probes(const Spec& spec);
};

[[nodiscard]] constexpr KernelRecipe recipe_of(const Spec& /*spec*/) {
  return {.family = "conv-portable",
          .header = "andesite/conv/finish/kernel.hpp",
          .spec_type = "conv::finish::Spec",
          .kernel_template = "conv::finish::Kernel"};
}

}  // namespace andesite::detail::conv::finish
