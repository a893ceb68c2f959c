// Where the rows of a pass's result lie, and those of its epilogue's tensors.
#pragma once

#include <cstdint>

#include "andesite/conv/digits.hpp"
#include "andesite/gemm/epilogue/arguments.hpp"
#include "andesite/gemm/finish/arguments.hpp"

namespace andesite::detail::conv {

struct RowArguments {
  Radix radix;
  DigitStrides strides[1 + gemm::max_epilogue_ops];  // of C, and then of each operation's tensor
};

// For the kernel that adds up a split sum.
struct FinishArguments {
  gemm::finish::Arguments slots;
  RowArguments rows;
  std::uint32_t merged_groups = 1;
};

}  // namespace andesite::detail::conv
