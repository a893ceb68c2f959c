// HIP under the names that programs use. It is made from the simulator's declarations, because a
// toolchain may lack HIP's headers; header_test.cpp holds those declarations to the real ones.
#pragma once

#include "hip/functions.hpp"

namespace andesite::detail::sim {

#define ANDESITE_SIM_USE(name, ...) using hip::name;
ANDESITE_SIM_HIP_FUNCTIONS(ANDESITE_SIM_USE)
ANDESITE_SIM_HIP_LATER_FUNCTIONS(ANDESITE_SIM_USE)
ANDESITE_SIM_HIP_ERRORS(ANDESITE_SIM_USE)
ANDESITE_SIM_HIP_ATTRIBUTES(ANDESITE_SIM_USE)
ANDESITE_SIM_HIP_CONSTANTS(ANDESITE_SIM_USE)
#undef ANDESITE_SIM_USE

using hipError_t = hip::Status;
using hipDeviceProp_t = hip::Properties5;
using hipStream_t = hip::Stream*;
using hipEvent_t = hip::Event*;
using hipModule_t = hip::Module*;
using hipFunction_t = hip::Function*;
using hipGraph_t = hip::Graph*;
using hipGraphExec_t = hip::GraphExec*;

inline constexpr unsigned hipStreamNonBlocking = hip::stream_non_blocking;
inline void* const HIP_LAUNCH_PARAM_BUFFER_POINTER =
    reinterpret_cast<void*>(hip::launch_buffer_pointer);
inline void* const HIP_LAUNCH_PARAM_BUFFER_SIZE = reinterpret_cast<void*>(hip::launch_buffer_size);
inline void* const HIP_LAUNCH_PARAM_END = reinterpret_cast<void*>(hip::launch_end);

struct dim3 {
  constexpr dim3(unsigned width = 1, unsigned height = 1, unsigned depth = 1)
      : x(width), y(height), z(depth) {}
  unsigned x, y, z;
};

}  // namespace andesite::detail::sim
