#include "semantics/matrix_layout.hpp"

#include <algorithm>

namespace andesite::detail::sim {
namespace {

/// Bytes and wider elements go in runs of at most 128 bits, and narrower ones in runs of 32.
unsigned longest_run(Element element) { return bits_in(element) < 8 ? 32 : 128 / bits_in(element); }

RegisterLayout cdna_layout(const MatrixShape& shape) {
  const unsigned group_lanes = shape.size * shape.blocks;
  const unsigned groups = 64 / group_lanes;
  RegisterLayout layout;
  for (unsigned i = 0; i < 2; ++i) {
    const unsigned k = shape.is_sparse && i == 0 ? shape.k / 2 : shape.k;
    layout.inputs[i] = {std::min(k / groups, longest_run(shape.inputs[i])), groups, group_lanes};
  }
  layout.selectors = layout.inputs[0];
  const bool is_wide = shape.d == Element::f64;
  if (shape.size == 4) {
    layout.sums = is_wide ? Deal{1, 4} : Deal{4, 1};
  } else {
    layout.sums = {is_wide ? 1U : 4U, 64 / shape.size, shape.size};
  }
  return layout;
}

RegisterLayout gfx11_layout(const MatrixShape& shape, unsigned lanes) {
  const Deal whole{shape.k, 1};
  return {.inputs = {whole, whole}, .selectors = {}, .sums = {1, lanes / 16}, .pads_sums = true};
}

RegisterLayout gfx12_layout(const MatrixShape& shape, unsigned lanes) {
  const unsigned bits = bits_in(shape.inputs[0]);
  // A lane holds at least a register, so the smallest inputs leave half a wave of 64 unused.
  const auto deal = [&](unsigned k) {
    const unsigned groups = std::min(lanes / 16, k * bits / 32);
    return bits == 16 ? Deal{k / 4, groups} : Deal{k / groups, groups, 16, groups == 4};
  };
  const Deal a = deal(shape.is_sparse ? shape.k / 2 : shape.k);
  return {.inputs = {a, deal(shape.k)},
          .selectors = a,
          .sums = lanes == 32 ? Deal{8, 2} : Deal{4, 4, 16, true}};
}

RegisterLayout gfx1250_layout(const MatrixShape& shape) {
  RegisterLayout layout{.inputs = {}, .selectors = {shape.k / 4, 2}, .sums = {8, 2}};
  for (unsigned i = 0; i < 2; ++i) {
    unsigned run = longest_run(shape.inputs[i]);
    if (shape.is_sparse && i == 1) run *= 2;
    // The order of k does not show in a plain product, and sources differ on it.
    if (!shape.is_sparse && !shape.has_formats && shape.inputs[i] != Element::fp4) {
      run = std::min(8U, shape.k / 2);
    }
    layout.inputs[i] = {run, 2};
  }
  return layout;
}

}  // namespace

Place Deal::place(unsigned index, unsigned width) const {
  const unsigned turn = index / run % groups;
  const unsigned group = is_crossed ? (turn % 2 * 2) + (turn / 2) : turn;
  const unsigned bit = ((index / (run * groups) * run) + (index % run)) * width;
  return {static_cast<u8>(bit / 32), static_cast<u8>(group * group_lanes),
          static_cast<u8>(bit % 32)};
}

RegisterLayout register_layout(const MatrixShape& shape, Generation generation, unsigned lanes) {
  switch (generation) {
    case Generation::gfx11: return gfx11_layout(shape, lanes);
    case Generation::gfx12: return gfx12_layout(shape, lanes);
    case Generation::gfx1250: return gfx1250_layout(shape);
    default: return cdna_layout(shape);
  }
}

}  // namespace andesite::detail::sim
