// What a caller asks for: an 8-bit operand of a GEMM, and its scale. <andesite/andesite.h> gives
// the meaning of each member.
#pragma once

#include <cstdint>

#include "andesite/gemm/problem.hpp"

namespace andesite::detail::quantize {

struct Problem {
  std::int64_t rows = 0;
  std::int64_t columns = 0;
  std::int64_t batch = 1;
  gemm::Matrix input;
  gemm::Matrix output;
  gemm::Scale scale;
};

struct Operands {
  const void* input = nullptr;
  void* output = nullptr;
  void* scale = nullptr;
};

}  // namespace andesite::detail::quantize
