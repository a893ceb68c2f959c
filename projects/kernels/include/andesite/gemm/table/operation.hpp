// Writing a table, as the kernel generator and the commands see an operation. Only an array's plan
// launches its kernel: see ../array.hpp.
#pragma once

#include <string_view>
#include <vector>

#include "andesite/gemm/table/spec.hpp"
#include "andesite/spec/text.hpp"

namespace andesite::detail::gemm::table {

struct Operation {
  using Spec = table::Spec;

  static constexpr std::string_view name = Spec::operation;

  [[nodiscard]] static std::vector<Spec> instances(const Processor& /*processor*/) { return {{}}; }
  [[nodiscard]] static Rule check(const Spec& /*spec*/, const Processor& /*processor*/) {
    return Rule::none;
  }
};

// It is too small for a source file of its own.
[[nodiscard]] constexpr KernelRecipe recipe_of(const Spec& /*spec*/) {
  return {.family = "gemm-portable",
          .header = "andesite/gemm/table/kernel.hpp",
          .spec_type = "gemm::table::Spec",
          .kernel_template = "gemm::table::Kernel"};
}

}  // namespace andesite::detail::gemm::table
