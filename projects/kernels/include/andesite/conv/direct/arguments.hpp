// What the host passes to the direct kernel.
#pragma once

#include <cstdint>

#include "andesite/conv/portable/arguments.hpp"

namespace andesite::detail::conv::direct {

struct Arguments {
  // Of a pass in which the groups and the columns have changed places, in all but A.
  portable::Arguments pass;
  // Where taps are summed, a group with 2, 4 or 8 channels in and out is that many neighbouring
  // columns, and a term is a place of the window with all of those channels. Elsewhere this is 1.
  std::uint32_t width = 1;
  int width_log2 = 0;
  // May a run of columns be loaded at once?
  bool a_takes_runs = false;
  bool b_takes_runs = false;
};

}  // namespace andesite::detail::conv::direct
