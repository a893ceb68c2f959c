// GEMM with a functor of the caller's own at the end of its epilogue. The kernels are compiled into
// the program, so this needs clang -x hip or nvcc. docs/gemm.md is the manual.
#pragma once

// First, because the standard headers need its macros where HIP's own are missing.
#include "andesite/primitives/platform.hpp"
// The rest.
#include <type_traits>

#include "andesite/andesite.hpp"
#include "andesite/gemm_functor/detail/kernel.hpp"
#include "andesite/gemm_functor/detail/preparation.hpp"
#include "andesite/gemm_functor/form.hpp"

namespace andesite {

/// Enqueues `problem` on `stream`. What the scales and the operations make of an element goes
/// through `functor(value, row, column, batch)` before it is rounded. Like a plan's launch, this
/// allocates nothing and waits for nothing.
template <GemmForm form, class Functor>
Status launch_gemm(const GemmProblem& problem, const GemmOperands& operands, const Functor& functor,
                   andesite_stream stream = nullptr) {
  namespace own = detail::gemm_functor;
  static_assert(form.a != DataType::none && form.b != DataType::none, "a form needs both types");
  static_assert(std::is_trivially_copyable_v<Functor>, "a functor reaches the device as its bytes");

  constexpr own::Kernels kernels = own::kernels_for(form);
  const Result<own::Preparation> prepared =
      own::prepare(kernels, own::current_processor(own::vendor), problem, operands);
  if (!prepared || prepared->is_empty) return prepared.status();
  return prepared->is_fast ? own::start<kernels.fast>(*prepared, functor, stream)
                           : own::start<kernels.general>(*prepared, functor, stream);
}

}  // namespace andesite
