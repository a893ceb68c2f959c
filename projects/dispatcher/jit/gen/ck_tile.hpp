// One kernel in Composable Kernel's terms, and the GEMM spec that it comes to.
#pragma once

#include <string>

#include "sweep.hpp"

namespace andesite::detail::gen {

struct CkTile {
  std::string type;    // "fp8"
  std::string layout;  // "rcr"
  Tile tile;
  Tile warps;
  Tile warp_tile;  // what one call of the warp's GEMM covers
  int stages = 1;
  int scale_depth = 0;  // the K of a quantization group; 0 without any
};

// Adds its wish, and a note wherever the spec is not quite what was asked for.
void add_ck_tile(Sweep& sweep, const CkTile& tile, std::string place, const Processor& processor);

}  // namespace andesite::detail::gen
