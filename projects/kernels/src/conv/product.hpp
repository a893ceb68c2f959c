// A pass in GEMM's terms, and the host side of the portable and the direct loop.
#pragma once

#include <optional>

#include "../gemm/splitting.hpp"
#include "andesite/conv/pass.hpp"
#include "andesite/conv/portable/arguments.hpp"
#include "andesite/conv/rows.hpp"

namespace andesite::detail::conv {

// The distance from each number to the next, if it is always the same.
[[nodiscard]] std::optional<std::int64_t> even_stride(const PerDigit& extents,
                                                      const PerDigit& strides);

// It has the pass's sizes, and of its strides what GEMM's host code needs. Where rows are not
// evenly spaced, their stride is one that divides every distance between them.
[[nodiscard]] gemm::Oriented product_of(const Pass& pass);
// The pointers to the pass's first elements.
[[nodiscard]] gemm::Operands at_origins(const Pass& pass, gemm::Operands operands);

[[nodiscard]] Radix radix_of(const PerDigit& extents);
[[nodiscard]] DigitStrides byte_strides(const PerDigit& strides, DataType type);
[[nodiscard]] RowArguments row_arguments(const Pass& pass);

// The launches take operands that are at their origins.
namespace portable {
[[nodiscard]] Refusal supports(const gemm::Spec& spec, const Pass& pass);
[[nodiscard]] runtime::Launch launch(const gemm::Spec& spec, const Pass& pass,
                                     const gemm::Oriented& product, const gemm::Operands& operands,
                                     const Machine& machine);
[[nodiscard]] Arguments arguments_of(const gemm::Spec& spec, const Pass& pass,
                                     const gemm::Oriented& product, const gemm::Operands& operands,
                                     const Machine& machine);
}  // namespace portable

namespace direct {
// See Arguments::width.
[[nodiscard]] std::int64_t width_of(const Pass& pass);
// With its groups for columns, as the functions below take it.
[[nodiscard]] Pass exchanged(Pass pass);
[[nodiscard]] gemm::CostedSplit resolve(const gemm::Spec& spec, const Pass& pass,
                                        std::int64_t width, gemm::Oriented product,
                                        const Machine& machine, std::size_t room);
[[nodiscard]] runtime::Launch launch(const gemm::Spec& spec, const Pass& pass, std::int64_t width,
                                     const gemm::Oriented& product, const gemm::Operands& operands,
                                     const Machine& machine);
}  // namespace direct

}  // namespace andesite::detail::conv
