// A pass's inputs in TMA's terms: the windows, and the other input, which is called the matrix.
// For a kernel with strips, a strip counts as one tap of the pass.
#pragma once

#include "andesite/conv/hopper/arguments.hpp"
#include "andesite/conv/pass.hpp"
#include "andesite/conv/spec.hpp"
#include "andesite/gemm/operation.hpp"

namespace andesite::detail::conv::hopper {

[[nodiscard]] std::int64_t line_inputs(const Pass& pass);
// The pass's taps, with whole lines for channels.
[[nodiscard]] PerDigit panels_of(const Pass& pass);

[[nodiscard]] Refusal refuse_maps(const Spec& spec, const Pass& pass);

// How many lines one copy fetches.
struct Boxes {
  int windows = 0;
  int matrix = 0;
};

// All but the pass's place among the rows. The operands are at their origins.
[[nodiscard]] PassArguments pass_arguments(const Spec& spec, const Pass& pass,
                                           const gemm::Operands& operands, Boxes boxes,
                                           const runtime::TensorMapEncoder& encoder);

// For a batch that is the groups.
[[nodiscard]] BatchSteps steps_between_groups(const Pass& pass);

// For copies of `lines` positions.
[[nodiscard]] runtime::TensorMap encode_windows(const Pass& pass, const void* data, int lines,
                                                const runtime::TensorMapEncoder& encoder);

}  // namespace andesite::detail::conv::hopper
