// A kernel for block scales that is unlike any that is shipped: A is transposed on its way to LDS,
// which reorders its rows, and a wave of 32 has two rows for each lane.
#pragma once

#include "andesite/gemm/portable/rules.hpp"

namespace andesite::detail::gemm::test {

constexpr Spec block_scales_spec(const Processor& processor) {
  const MatrixInstruction instruction =
      portable::best_instruction(DataType::bf16, Precision::full, processor)
          .value_or(TypedInstruction{})
          .instruction;
  return {{DataType::bf16, DataType::bf16, Layout::mn_major, Layout::k_major, Source::any_fp8,
           Scaling::blocks},
          {Loop::portable, {128, 2 * instruction.n, 32}, {2, 2}, instruction, 1}};
}

}  // namespace andesite::detail::gemm::test
