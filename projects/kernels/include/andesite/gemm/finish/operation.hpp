// Finishing, as the kernel generator and the commands see an operation. Only a GEMM's plan launches
// its kernel: see gemm::Operation::finishing_launch.
#pragma once

#include <string_view>
#include <vector>

#include "andesite/gemm/finish/spec.hpp"
#include "andesite/spec/text.hpp"

namespace andesite::detail::gemm::finish {

struct Operation {
  using Spec = finish::Spec;

  static constexpr std::string_view name = Spec::operation;

  [[nodiscard]] static std::vector<Spec> instances(const Processor& /*processor*/) {
    return {{DataType::f32}, {DataType::f64}, {DataType::i32}};
  }
  [[nodiscard]] static Rule check(const Spec& spec, const Processor& /*processor*/) {
    return first_broken_rule(spec);
  }
};

// It is too small for a source file of its own.
[[nodiscard]] constexpr KernelRecipe recipe_of(const Spec& /*spec*/) {
  return {.family = "gemm-portable",
          .header = "andesite/gemm/finish/kernel.hpp",
          .spec_type = "gemm::finish::Spec",
          .kernel_template = "gemm::finish::Kernel"};
}

}  // namespace andesite::detail::gemm::finish
