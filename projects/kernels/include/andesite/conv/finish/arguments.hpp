// What the host passes to a convolution's finishing kernels.
#pragma once

#include <cstdint>

#include "andesite/conv/problem.hpp"
#include "andesite/conv/reach.hpp"
#include "andesite/conv/rows.hpp"
#include "andesite/gemm/finish/arguments.hpp"

namespace andesite::detail::conv::finish {

struct SlotArguments {
  gemm::finish::Arguments slots;
  RowArguments rows;
  std::uint32_t merged_groups = 1;
  bool is_transposed = false;  // the slots of merged groups have taps for columns
};

// The rows and columns are those of the whole result. A row that is reached along every axis has
// terms, and is left alone.
struct EmptySumArguments {
  gemm::OutputArguments output;
  RowArguments rows;
  Reach reaches[spatial_rank];
  std::uint32_t workgroups = 0;
};

}  // namespace andesite::detail::conv::finish
