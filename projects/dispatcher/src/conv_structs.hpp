// Reads the C interface's structs for convolution, as gemm_structs.hpp does GEMM's.
#pragma once

#include "andesite/andesite.h"
#include "andesite/conv/problem.hpp"

namespace andesite::detail::dispatch {

[[nodiscard]] conv::Problem read_problem(const andesite_conv_problem* given);
[[nodiscard]] conv::Operands read_operands(const andesite_conv_operands* given);

}  // namespace andesite::detail::dispatch
