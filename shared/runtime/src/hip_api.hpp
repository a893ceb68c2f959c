// The part of HIP's binary interface that we use. Tests hold it to HIP's own header.
#pragma once

#include <cstddef>

#include "andesite/runtime/driver.hpp"

namespace andesite::detail::runtime::hip {

using Result = int;

inline constexpr Result success = 0;
inline constexpr Result out_of_memory = 2;
inline constexpr Result no_device = 100;

inline constexpr int host_to_device = 1;
inline constexpr int device_to_host = 2;
inline constexpr int multiprocessor_count = 63;
inline constexpr unsigned default_stream_flags = 0;

// hipDeviceProp_t starts with the device's name, and holds its target further on.
struct PropertiesLayout {
  const char* function;
  std::size_t bytes;
  std::size_t target_offset;
};
inline constexpr std::size_t properties_text_bytes = 256;
// ROCm 6 changed the struct and renamed the function. The old name still gives the old struct.
inline constexpr PropertiesLayout rocm5_properties{"hipGetDeviceProperties", 792, 396};
inline constexpr PropertiesLayout rocm6_properties{"hipGetDevicePropertiesR0600", 1472, 1160};
using GetProperties = Result(void*, int);

// clang-format off
#define ANDESITE_HIP_FUNCTIONS(X)                                                       \
  X(hipRuntimeGetVersion, Result(int*))                                                 \
  X(hipGetErrorName, const char*(Result))                                               \
  X(hipGetLastError, Result())                                                          \
  X(hipGetDeviceCount, Result(int*))                                                    \
  X(hipGetDevice, Result(int*))                                                         \
  X(hipSetDevice, Result(int))                                                          \
  X(hipDeviceGetAttribute, Result(int*, int, int))                                      \
  X(hipDeviceTotalMem, Result(std::size_t*, int))                                       \
  X(hipMalloc, Result(void**, std::size_t))                                             \
  X(hipFree, Result(void*))                                                             \
  X(hipMemsetAsync, Result(void*, int, std::size_t, StreamHandle))                      \
  X(hipMemcpyAsync, Result(void*, const void*, std::size_t, int, StreamHandle))         \
  X(hipStreamCreateWithFlags, Result(StreamHandle*, unsigned))                          \
  X(hipStreamSynchronize, Result(StreamHandle))                                         \
  X(hipStreamDestroy, Result(StreamHandle))                                             \
  X(hipEventCreate, Result(EventHandle*))                                               \
  X(hipEventRecord, Result(EventHandle, StreamHandle))                                  \
  X(hipEventSynchronize, Result(EventHandle))                                           \
  X(hipEventElapsedTime, Result(float*, EventHandle, EventHandle))                      \
  X(hipEventDestroy, Result(EventHandle))                                               \
  X(hipModuleLoadData, Result(ModuleHandle*, const void*))                              \
  X(hipModuleGetFunction, Result(FunctionHandle*, ModuleHandle, const char*))           \
  X(hipModuleUnload, Result(ModuleHandle))                                              \
  X(hipModuleLaunchKernel, Result(FunctionHandle, unsigned, unsigned, unsigned,         \
                                  unsigned, unsigned, unsigned, unsigned, StreamHandle, \
                                  void**, void**))
// clang-format on

}  // namespace andesite::detail::runtime::hip
