// The columns of the target table that say how data can travel to a matrix unit. Its rows are
// generated from targets.json.
#pragma once

#include <array>
#include <string_view>

#include "andesite/targets/processor.hpp"

namespace andesite::detail {

struct DataPaths {
  std::string_view name;  // of the processor
  // Loads of 16 bytes a lane that land in LDS, and hold no registers on their way.
  bool has_direct_copies = false;
  // What a lane gets from an LDS load that transposes 16-bit elements; 0 if there is none.
  int transposing_read_bytes = 0;
  // The dies of the largest part, each with its own L2. They take a launch's workgroups in turn.
  int chiplets = 1;
};

inline constexpr std::array data_paths{
#include "andesite/targets/data_paths_table.inc"
};

constexpr DataPaths data_paths_of(const Processor& processor) {
  for (const DataPaths& paths : data_paths) {
    if (paths.name == processor.name) return paths;
  }
  return {};
}

}  // namespace andesite::detail
