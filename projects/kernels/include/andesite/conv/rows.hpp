// Where the rows of a pass's result lie, and those of its epilogue's tensors.
#pragma once

#include <cstdint>

#include "andesite/conv/digits.hpp"
#include "andesite/gemm/epilogue/arguments.hpp"

namespace andesite::detail::conv {

struct RowArguments {
  Radix radix;
  DigitStrides strides[1 + gemm::max_epilogue_ops];  // of C, and then of each operation's tensor
};

}  // namespace andesite::detail::conv
