// A well-known GPU for each target, for explaining a choice where there is no device to ask.
#pragma once

#include <algorithm>
#include <array>
#include <string_view>

#include "andesite/targets/processor.hpp"

namespace andesite::detail::dispatch {

struct KnownGpu {
  std::string_view target;
  std::string_view name;
  int compute_units = 0;  // as the runtime counts them: on RDNA, workgroup processors
};

inline constexpr auto known_gpus = std::to_array<KnownGpu>({
    {"gfx900", "MI25", 64},        {"gfx906", "MI50", 60},          {"gfx908", "MI100", 120},
    {"gfx90a", "MI210", 104},      {"gfx90c", "Ryzen 7 5700G", 8},  {"gfx942", "MI300X", 304},
    {"gfx950", "MI355X", 256},     {"gfx1010", "RX 5700 XT", 20},   {"gfx1012", "RX 5500 XT", 11},
    {"gfx1030", "RX 6900 XT", 40}, {"gfx1031", "RX 6700 XT", 20},   {"gfx1032", "RX 6600 XT", 16},
    {"gfx1034", "RX 6500 XT", 8},  {"gfx1035", "Radeon 680M", 6},   {"gfx1100", "RX 7900 XTX", 48},
    {"gfx1101", "RX 7800 XT", 30}, {"gfx1102", "RX 7600", 16},      {"gfx1103", "Radeon 780M", 6},
    {"gfx1150", "Radeon 890M", 8}, {"gfx1151", "Radeon 8060S", 20}, {"gfx1200", "RX 9060 XT", 16},
    {"gfx1201", "RX 9070 XT", 32}, {"sm_90a", "H100 SXM", 132},
});

static_assert(std::ranges::all_of(known_gpus, [](const KnownGpu& gpu) {
  return std::ranges::count(processors, gpu.target, &Processor::name) == 1;
}));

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

}  // namespace andesite::detail::dispatch
