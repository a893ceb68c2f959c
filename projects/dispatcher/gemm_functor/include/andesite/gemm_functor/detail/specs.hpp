// The kernels that a form compiles to.
//
// The host builds a kernel's arguments from its tile, without seeing which of a program's targets
// will run. So the general kernel has one tile everywhere, and the fast kernel has the same on a
// processor as on its generic target.
#pragma once

#include <algorithm>
#include <utility>

#include "andesite/detail/type_numbers.hpp"
#include "andesite/gemm/portable/rules.hpp"
#include "andesite/gemm_functor/form.hpp"

namespace andesite::detail::gemm_functor {

inline constexpr int threads = 256;

constexpr gemm::Spec spec_for(const gemm::Signature& signature, const Processor& processor) {
  const MatrixInstruction instruction =
      gemm::portable::best_instruction(signature.a, gemm::Precision::full, processor)
          .value_or(TypedInstruction{})
          .instruction;
  // The others have no registers for a large tile.
  const bool is_large = signature.a_layout != gemm::Layout::strided &&
                        instruction.kind != MatrixKind::fma && size_of(signature.a) < 8;
  const int side = is_large ? 128 : 64;
  return {signature,
          {.loop = gemm::Loop::portable,
           .tile = {side, side, std::min(64, 128 / size_of(signature.a))},
           .waves = {threads / processor.wave_size / 2, 2},
           .instruction = instruction}};
}

// LDS must be static too, as the launch asks for none.
constexpr bool runs_on(const gemm::Signature& signature, const Processor& processor) {
  const gemm::Spec spec = spec_for(signature, processor);
  return gemm::portable::check(spec, processor).passes() &&
         gemm::portable::geometry_of(spec, processor).lds_bytes() <= processor.static_lds_bytes;
}

struct Kernels {
  DataType a = DataType::f16;
  DataType b = DataType::f16;
  gemm::Signature general;  // takes every problem of those types
  gemm::Signature fast;     // the same, for a form without orders; some targets cannot run it
};

constexpr Kernels kernels_for(const GemmForm& form) {
  using gemm::Layout;
  const DataType a = from_public(static_cast<andesite_data_type>(form.a)).value_or(DataType::f16);
  const DataType b = from_public(static_cast<andesite_data_type>(form.b)).value_or(a);
  // Not every target multiplies a given fp8 type, but each can widen it exactly.
  gemm::Signature fast{.a = a, .b = b};
  if (is_fp8(a) && is_fp8(b)) {
    fast = {.a = DataType::bf16, .b = DataType::bf16, .source = gemm::Source::any_fp8};
  }
  gemm::Signature general = fast;
  general.a_layout = general.b_layout = Layout::strided;
  if (is_fp8(a)) general.scaling = gemm::Scaling::blocks;
  if (form.a_order == Order::any || form.b_order == Order::any) return {a, b, general, general};

  fast.a_layout = form.a_order == Order::row_major ? Layout::k_major : Layout::mn_major;
  fast.b_layout = form.b_order == Order::column_major ? Layout::k_major : Layout::mn_major;
  // Such a product is computed as its transpose: see gemm::Oriented.
  if (form.c_order == Order::column_major) std::swap(fast.a_layout, fast.b_layout);
  return {a, b, general, fast};
}

}  // namespace andesite::detail::gemm_functor
