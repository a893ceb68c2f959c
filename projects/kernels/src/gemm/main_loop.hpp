// The host side of one main loop. Operation passes each question on to the loop that a spec names.
#pragma once

#include <vector>

#include "andesite/gemm/operation.hpp"

namespace andesite::detail::gemm {

struct MainLoop {
  KernelRecipe recipe;

  // Empty for a processor that cannot run the loop.
  std::vector<Spec> (*instances)(const Processor&);
  Verdict<Rule> (*check)(const Spec&, const Processor&);

  // These get a problem that is not empty and has the spec's types. The pointers of an input whose
  // layout is not `strided` are multiples of 16, and `Operands` are oriented as the problem is.
  Refusal (*supports)(const Spec&, const Oriented&);
  double (*estimate)(const Spec&, const Oriented&, const Machine&);
  runtime::Launch (*launch)(const Spec&, const Oriented&, const Operands&, const Machine&,
                            const runtime::TensorMapEncoder&);
};

namespace portable {
extern const MainLoop main_loop;
std::vector<Spec> instances(const Processor& processor);
}  // namespace portable

namespace hopper {
extern const MainLoop main_loop;
}

}  // namespace andesite::detail::gemm
