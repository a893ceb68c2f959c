// The arguments that every kernel which writes C has in common. `operands` are oriented.
#pragma once

#include "andesite/gemm/epilogue/arguments.hpp"
#include "andesite/gemm/groups.hpp"
#include "andesite/gemm/problem.hpp"

namespace andesite::detail::gemm {

// The type that the epilogue computes in.
constexpr DataType epilogue_type(DataType c) {
  return c == DataType::f64 || c == DataType::i32 ? c : DataType::f32;
}

[[nodiscard]] OutputArguments output_arguments(const Oriented& problem, const Operands& operands);
[[nodiscard]] BlockScaleArguments block_scale_arguments(const InputScale& scale, const void* data);
[[nodiscard]] Groups groups_of(const Oriented& problem, const Operands& operands);

}  // namespace andesite::detail::gemm
