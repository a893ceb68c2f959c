// A convolution's spec in GEMM's terms.
#pragma once

#include "andesite/conv/pass.hpp"
#include "andesite/conv/spec.hpp"
#include "andesite/gemm/hopper/geometry.hpp"
#include "andesite/gemm/spec.hpp"

namespace andesite::detail::conv {

// In the Hopper loop, an instruction that is narrower than the tile's 64 columns multiplies one
// group of that many channels. This is their number, or 0.
constexpr int diagonal_side(const Algorithm& algorithm) {
  const int side = algorithm.instruction.n;
  const bool is_diagonal =
      algorithm.loop == Loop::hopper && algorithm.tile.n == 64 && (side == 16 || side == 32);
  return is_diagonal ? side : 0;
}

// In the Hopper loop, a step of several lines is that many taps along the width, which share their
// loads: see hopper/geometry.hpp. Otherwise this is 1.
constexpr int strip_taps(const Signature& signature, const Algorithm& algorithm) {
  const std::int64_t bytes = std::int64_t{algorithm.tile.k} * size_of(signature.type);
  const bool has_strips = algorithm.loop == Loop::hopper &&
                          summed_in(signature.direction) == Summed::taps && bytes > 0 &&
                          bytes % gemm::hopper::line_bytes == 0;
  return has_strips ? static_cast<int>(bytes / gemm::hopper::line_bytes) : 1;
}

// Chunks run along the channels, which are summed or not as the table in pass.hpp has it. For the
// direct loop, this is a spec of the portable one that cuts a pass up in the same way.
constexpr gemm::Spec product_spec(const Signature& signature, const Algorithm& algorithm) {
  const auto layout = [](Transfer transfer, bool sums_channels) {
    if (transfer == Transfer::elements) return gemm::Layout::strided;
    return sums_channels ? gemm::Layout::k_major : gemm::Layout::mn_major;
  };
  Tile tile = algorithm.tile;
  tile.k /= strip_taps(signature, algorithm);
  MatrixInstruction instruction = algorithm.instruction;
  if (diagonal_side(algorithm) != 0) instruction.n = algorithm.tile.n;
  return {{.a = signature.type,
           .b = signature.type,
           .a_layout = layout(algorithm.a, signature.direction != Direction::backward_weight),
           .b_layout = layout(algorithm.b, signature.direction == Direction::forward)},
          {.loop = algorithm.loop == Loop::hopper ? gemm::Loop::hopper : gemm::Loop::portable,
           .tile = tile,
           .waves = algorithm.waves,
           .instruction = instruction,
           .stages = algorithm.stages,
           .cluster = algorithm.cluster}};
}

}  // namespace andesite::detail::conv
