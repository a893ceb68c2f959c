// Reads the C interface's structs for attention, as gemm_structs.hpp does GEMM's.
#pragma once

#include "andesite/andesite.h"
#include "andesite/attention/append/problem.hpp"
#include "andesite/attention/problem.hpp"

namespace andesite::detail::dispatch {

[[nodiscard]] attention::Problem read_problem(const andesite_attention_problem* given);
[[nodiscard]] attention::Operands read_operands(const andesite_attention_operands* given);

[[nodiscard]] attention::append::Problem read_problem(const andesite_append_kv_problem* given);
[[nodiscard]] attention::append::Operands read_operands(const andesite_append_kv_operands* given);

}  // namespace andesite::detail::dispatch
