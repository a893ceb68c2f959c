// Specs of the portable loop that pass their checks and are unlike any that is shipped.
#pragma once

#include "andesite/gemm/portable/rules.hpp"

namespace andesite::detail::gemm::test {

// The last two are for the woven loop, which only AMD's matrix instructions have.
constexpr int unusual_spec_count(const Processor& processor) {
  return processor.vendor == Vendor::amd && processor.matrix_layout != MatrixLayout::none ? 8 : 6;
}

constexpr Spec unusual_spec(int index, const Processor& processor) {
  using enum Layout;
  // The table's third entry is a second shape of instruction, where the processor has one.
  const TypedInstruction first = processor.matrix_instructions[0];
  const TypedInstruction third = processor.matrix_instructions[2];
  const bool has_third = size_of(third.input) == 2 && third.instruction.kind != MatrixKind::wgmma;
  const MatrixInstruction best = first.instruction;
  const DataType best_type = first.input;
  const MatrixInstruction other = has_third ? third.instruction : best;
  const DataType other_type = has_third ? third.input : best_type;
  const TypedInstruction matrix = has_third && other.kind == best.kind ? third : first;
  const int band = 2 * processor.lds_banks;
  const auto best_for = [&](DataType type) {
    return portable::best_instruction(type, Precision::full, processor)->instruction;
  };

  switch (index) {
    case 0:  // one wave, one block, and rows longer than the banks
      return {{best_type, best_type}, {Loop::portable, {best.m, best.n, 128}, {1, 1}, best, 2}};
    case 1:  // three waves, and a tile that is no power of two
      return {{other_type, other_type, k_major, strided},
              {Loop::portable, {96, 48 + other.n / 32 * 48, 32}, {3, 1}, other, 1}};
    case 2:  // one input transposed and the other strided
      return {{other_type, other_type, strided, mn_major},
              {Loop::portable, {32, band, 64}, {1, band / 32}, other, 2}};
    case 3:  // bytes that are transposed, and more threads than A has chunks
      return {{DataType::i8, DataType::i8, k_major, mn_major},
              {Loop::portable,
               {best_for(DataType::i8).m, 2 * band, 64},
               {1, 2 * band / processor.wave_size},
               best_for(DataType::i8),
               1}};
    case 4:  // fp8 that is both widened and transposed
      return {{DataType::bf16, DataType::bf16, mn_major, k_major, Source::any_fp8},
              {Loop::portable,
               {band, best_for(DataType::bf16).n, 64},
               {band / 32, 1},
               best_for(DataType::bf16),
               2}};
    case 6:  // woven, with waves that are half a panel wide, and blocks of 32 where there are any
      return {{matrix.input, matrix.input, k_major, mn_major},
              {Loop::portable, {128, 128, 32}, {1, 4}, matrix.instruction, 2}};
    case 7:  // woven, with three waves, of which one copies rows that B's tile does not have
      return {{best_type, best_type}, {Loop::portable, {192, 64, 32}, {3, 1}, best, 2}};
    default:  // plain FMAs, also where there are matrix instructions
      return {{DataType::bf16, DataType::bf16, mn_major, k_major},
              {Loop::portable,
               {band, 32, 32},
               {128 / processor.wave_size, 1},
               {MatrixKind::fma, 8, 8, 8},
               2}};
  }
}

}  // namespace andesite::detail::gemm::test
