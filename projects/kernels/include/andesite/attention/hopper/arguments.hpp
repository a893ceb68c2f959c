// What the host passes to a kernel of attention's Hopper loop.
#pragma once

#include <cstdint>

#include "andesite/attention/arguments.hpp"
#include "andesite/runtime/launch.hpp"

namespace andesite::detail::attention::hopper {

struct Arguments : attention::Arguments {
  // Indexed by element, token, head and page. A box is one panel's lines for `box_keys` keys.
  runtime::TensorMap k_map;
  runtime::TensorMap v_map;
  // It divides both a page and a step. 0 means that there are no maps.
  std::uint32_t box_keys = 0;
  float inverse_cap = 0;
};

}  // namespace andesite::detail::attention::hopper
