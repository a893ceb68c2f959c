// Repacking, as the kernel generator and the commands see an operation. Only a GEMM's plan launches
// its kernel: see repacking.hpp.
#pragma once

#include <optional>
#include <string_view>
#include <vector>

#include "andesite/gemm/problem.hpp"
#include "andesite/gemm/repack/spec.hpp"
#include "andesite/gemm/spec.hpp"
#include "andesite/spec/text.hpp"

namespace andesite::detail::gemm::repack {

struct Operation {
  using Spec = repack::Spec;

  static constexpr std::string_view name = Spec::operation;

  // Those whose copies have a reader.
  [[nodiscard]] static std::vector<Spec> instances(const Processor& processor);
  [[nodiscard]] static Rule check(const Spec& spec, const Processor& /*processor*/) {
    return first_broken_rule(spec);
  }

  // A shipped GEMM kernel with a small tile that can multiply the copies, if there is one.
  [[nodiscard]] static std::optional<gemm::Spec> reader(const Spec& spec,
                                                        const Processor& processor);
  // A few small problems of the reader's types that no fast kernel takes. Between them they reach
  // each edge of the copy.
  [[nodiscard]] static std::vector<Problem> probes(const gemm::Spec& reader);
};

// It is too small for a source file of its own.
[[nodiscard]] constexpr KernelRecipe recipe_of(const Spec& /*spec*/) {
  return {.family = "gemm-portable",
          .header = "andesite/gemm/repack/kernel.hpp",
          .spec_type = "gemm::repack::Spec",
          .kernel_template = "gemm::repack::Kernel"};
}

}  // namespace andesite::detail::gemm::repack
