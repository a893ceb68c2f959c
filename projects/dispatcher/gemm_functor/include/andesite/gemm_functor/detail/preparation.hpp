// The host's part of launch_gemm. It is the library's own validation and argument building, but
// linked statically: the arguments must fit the kernels in the program, whichever libandesite it
// later meets.
#pragma once

#include "andesite/andesite.hpp"
#include "andesite/gemm/portable/arguments.hpp"
#include "andesite/gemm_functor/detail/specs.hpp"
#include "andesite/runtime/launch.hpp"

namespace andesite::detail::gemm_functor {

struct Preparation {
  bool is_empty = true;
  bool is_fast = false;
  bool is_transposed = false;
  runtime::Dim3 grid{};
  gemm::portable::Arguments arguments{};
};

// That of the current device. Null if it is unknown, or if libandesite drives another vendor's
// GPUs.
const Processor* current_processor(Vendor vendor);

// Without a processor, only the general kernel is chosen.
Result<Preparation> prepare(const Kernels& kernels, const Processor* processor,
                            const GemmProblem& problem, const GemmOperands& operands);

}  // namespace andesite::detail::gemm_functor
