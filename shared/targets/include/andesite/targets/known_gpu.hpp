// A well-known GPU for each target, for explaining a choice where there is no device to ask.
// Its rows are generated from targets.json.
#pragma once

#include <array>
#include <string_view>

#include "andesite/targets/processor.hpp"

namespace andesite::detail {

struct KnownGpu {
  std::string_view target;
  std::string_view name;
  int compute_units = 0;  // as the runtime counts them: on RDNA, workgroup processors
};

inline constexpr std::array known_gpus{
#include "andesite/targets/known_gpu_table.inc"
};

// For a target that the table lacks, one of the same architecture, or else a nameless large one.
constexpr KnownGpu known_gpu_for(const Processor& processor) {
  for (const KnownGpu& gpu : known_gpus) {
    if (gpu.target == processor.name) return gpu;
  }
  for (const KnownGpu& gpu : known_gpus) {
    if (find_processor(gpu.target)->architecture == processor.architecture) return gpu;
  }
  return {processor.name, "a large GPU", 256};
}

}  // namespace andesite::detail
