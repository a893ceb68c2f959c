// The algorithms that suit a target. The packs hold them, and the builder takes its defaults from
// them. Only Hopper's have been timed: the others are chosen from the compiler's register counts.
#pragma once

#include <algorithm>

#include "andesite/conv/rules.hpp"

namespace andesite::detail::conv {

class Algorithms {
 public:
  // The type is one that `is_input_of` some direction.
  constexpr Algorithms(DataType type, const Processor& processor)
      : bytes_(size_of(type)),
        processor_(processor),
        instruction_(gemm::portable::best_instruction(type, gemm::Precision::full, processor)
                         .value_or(TypedInstruction{})
                         .instruction) {}

  [[nodiscard]] constexpr bool has_hopper_loop() const {
    return processor_.has_tensor_copies && bytes_ <= 2;
  }

  [[nodiscard]] constexpr Algorithm hopper(Grid2 tile, Grid2 consumers, int stages,
                                           int cluster_rows = 1, int lines = 1) const {
    namespace loop = gemm::hopper;
    return {.loop = Loop::hopper,
            .tile = {tile.m, tile.n, lines * loop::line_bytes / bytes_},
            .waves = consumers,
            .instruction = {MatrixKind::wgmma, loop::wgmma_rows, tile.n / consumers.n,
                            loop::wgmma_depth_bytes / bytes_},
            .stages = stages,
            .cluster = {cluster_rows, 1},
            .a = Transfer::chunks,
            .b = Transfer::chunks};
  }

  // For groups of 16 or 32 channels in and out, where taps are summed.
  [[nodiscard]] constexpr Algorithm diagonal(int channels, int strip_taps) const {
    Algorithm algorithm = hopper({128, 64}, {2, 1}, strip_taps == 1 ? 8 : 6, 1, strip_taps);
    algorithm.instruction.n = channels;
    return algorithm;
  }

  // For channels-last problems of no special shape.
  [[nodiscard]] constexpr Algorithm general() const {
    return has_hopper_loop() ? hopper({128, 128}, {2, 1}, 6) : wide();
  }

  // The rest are of the portable loop.
  [[nodiscard]] constexpr Algorithm wide() const {
    if (bytes_ == 4 && instruction_.kind != MatrixKind::fma) {
      return portable({128, 64}, {128 / processor_.wave_size, 2}, 2);
    }
    switch (instruction_.kind) {
      case MatrixKind::mfma:
        return portable({128, 128}, {2, 2}, processor_.lds_banks == 64 ? 2 : 1);
      case MatrixKind::wmma:
        return portable({128, 128}, {4, 2},
                        processor_.matrix_layout == MatrixLayout::rdna3 ? 1 : 2);
      case MatrixKind::mma: return portable({128, 64}, {4, 2}, 2);
      default: return portable({64, 64}, {128 / processor_.wave_size, 2}, 1);
    }
  }

  // For few channels, or few positions.
  [[nodiscard]] constexpr Algorithm small() const {
    return instruction_.kind == MatrixKind::fma ? wide() : portable({64, 64}, {2, 2}, 2);
  }

  // For groups that are one instruction wide. So few columns cannot be transposed in chunks.
  [[nodiscard]] constexpr Algorithm narrow(Direction direction) const {
    Algorithm algorithm = portable({128, std::max(instruction_.n, 16)}, {4, 1}, 2);
    if (direction != Direction::forward) algorithm.b = Transfer::elements;
    return algorithm;
  }

  // For any strides. Each element has a load and a register of its own, so many threads share a
  // small tile.
  [[nodiscard]] constexpr Algorithm strided() const {
    Algorithm algorithm = portable({64, 64}, {128 / processor_.wave_size, 2}, 1);
    algorithm.tile.k = 64 / bytes_;
    algorithm.a = algorithm.b = Transfer::elements;
    return algorithm;
  }

 private:
  [[nodiscard]] constexpr int step_bytes() const {
    const bool is_short = (instruction_.kind == MatrixKind::fma && bytes_ != 2) ||
                          (instruction_.kind == MatrixKind::wmma && processor_.lds_banks == 32);
    return is_short ? 64 : 128;
  }

  [[nodiscard]] constexpr Algorithm portable(Grid2 tile, Grid2 waves, int stages) const {
    return {.tile = {tile.m, tile.n, step_bytes() / bytes_},
            .waves = waves,
            .instruction = instruction_,
            .stages = stages,
            .a = Transfer::chunks,
            .b = Transfer::chunks};
  }

  int bytes_;
  const Processor& processor_;
  MatrixInstruction instruction_;
};

// Every pack has its code. Unless both inputs are channels_last, it takes every problem.
constexpr Algorithm default_algorithm(const Signature& signature, const Processor& processor) {
  const Algorithms algorithms(signature.type, processor);
  const Roles roles = roles_in(signature.direction);
  const bool takes_chunks = member_for(roles.a, signature) == Layout::channels_last &&
                            member_for(roles.b, signature) == Layout::channels_last;
  return takes_chunks ? algorithms.general() : algorithms.strided();
}

}  // namespace andesite::detail::conv
