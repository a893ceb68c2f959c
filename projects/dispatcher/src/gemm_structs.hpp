// Reads the C interface's structs for matrices and GEMM. These refuse what only the C form can get
// wrong, such as an unknown number or a reserved member. Operation::validate judges the rest.
#pragma once

#include <string_view>

#include "andesite/andesite.h"
#include "andesite/gemm/problem.hpp"

namespace andesite::detail::dispatch {

// `name` is what a refusal calls the matrix, such as "A".
[[nodiscard]] gemm::Matrix read_matrix(const andesite_matrix& matrix, std::string_view name);
[[nodiscard]] gemm::Scale read_scale(const andesite_scale& scale);
// `index` is its place in the epilogue.
[[nodiscard]] gemm::EpilogueOp read_epilogue_op(const andesite_epilogue_op& op, std::size_t index);

// Each takes the struct of any version, and allocates only to refuse it.
[[nodiscard]] gemm::Problem read_problem(const andesite_gemm_problem* given);
[[nodiscard]] gemm::Operands read_operands(const andesite_gemm_operands* given);

}  // namespace andesite::detail::dispatch
