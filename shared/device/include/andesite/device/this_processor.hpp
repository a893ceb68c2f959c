// The row of the target table for the processor that is being compiled for.
#pragma once

#include "andesite/targets/processor.hpp"

namespace andesite::detail::device {

constexpr Processor find_this_processor() {
#ifdef __NVCC__
  return *find_processor("sm_90a");
#else
  // clang writes gfx11_generic for gfx11-generic.
  char name[] = __amdgcn_processor__;
  for (char& letter : name) {
    if (letter == '_') letter = '-';
  }
  return *find_processor(name);
#endif
}

inline constexpr Processor this_processor = find_this_processor();
inline constexpr int wave_size = this_processor.wave_size;

}  // namespace andesite::detail::device
