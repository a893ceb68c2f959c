// The kernels that the tests of convolution run: between them, every way to read each input.
#pragma once

#include "andesite/conv/launch.hpp"
#include "andesite/gemm/portable/rules.hpp"

namespace andesite::detail::conv::test {

inline constexpr int portable_kernel_count = 8;
inline constexpr int hopper_kernel_count = 3;

constexpr PassSpec portable_kernel(int index, const Processor& processor) {
  using enum gemm::Layout;
  using enum DataType;
  const auto spec = [&](DataType type, gemm::Layout a, gemm::Layout b, int step_bytes) {
    const int band = 2 * processor.lds_banks;
    const MatrixInstruction instruction =
        gemm::portable::best_instruction(type, gemm::Precision::full, processor)
            .value_or(TypedInstruction{})
            .instruction;
    const Tile tile{a == mn_major ? band : 64, b == mn_major ? band : 64,
                    step_bytes / size_of(type)};
    return gemm::Spec{{type, type, a, b},
                      {gemm::Loop::portable, tile, {128 / processor.wave_size, 2}, instruction, 2}};
  };
  switch (index) {
    case 0: return {spec(bf16, k_major, k_major, 128), Summed::taps};
    case 1: return {spec(bf16, k_major, mn_major, 128), Summed::taps};
    case 2: return {spec(bf16, mn_major, mn_major, 128), Summed::positions};
    case 3: return {spec(f16, strided, strided, 64), Summed::taps};
    case 4: return {spec(f32, strided, strided, 64), Summed::positions};
    case 5: return {spec(i8, strided, k_major, 64), Summed::taps};
    case 6: return {{{f32, f32}, {}}, Summed::taps, /*is_direct=*/true};
    default: return {{{f16, f16}, {}}, Summed::positions, /*is_direct=*/true};
  }
}

constexpr PassSpec hopper_kernel(int index) {
  using enum gemm::Layout;
  const gemm::Layout a = index == 2 ? mn_major : k_major;
  const gemm::Layout b = index == 0 ? k_major : mn_major;
  const int waves = index == 1 ? 1 : 2;
  return {{{DataType::bf16, DataType::bf16, a, b},
           {gemm::Loop::hopper,
            {64 * waves, 128, 64},
            {waves, 1},
            {MatrixKind::wgmma, 64, 128, 16},
            4,
            {waves, 1}}},
          a == k_major ? Summed::taps : Summed::positions};
}

}  // namespace andesite::detail::conv::test
