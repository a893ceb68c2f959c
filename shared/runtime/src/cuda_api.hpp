// The part of the CUDA driver's binary interface that we use. Tests hold it to cuda.h.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

#include "andesite/runtime/driver.hpp"

namespace andesite::detail::runtime::cuda {

using Result = int;
using Device = int;
using Context = struct OpaqueContext*;
using Address = unsigned long long;

inline constexpr Result success = 0;
inline constexpr Result out_of_memory = 2;
inline constexpr Result no_device = 100;

inline constexpr int multiprocessor_count = 16;
inline constexpr int capability_major = 75;
inline constexpr int capability_minor = 76;
inline constexpr int max_shared_bytes_opt_in = 97;

inline constexpr int function_static_shared_bytes = 1;
inline constexpr int function_max_dynamic_shared_bytes = 8;

inline constexpr unsigned default_flags = 0;

// Copies move bits, so a tensor map needs only a type of the right size.
inline constexpr int tensor_uint8 = 0;
inline constexpr int tensor_uint16 = 1;
inline constexpr int tensor_uint32 = 2;
inline constexpr int tensor_uint64 = 4;
inline constexpr int tensor_not_interleaved = 0;
inline constexpr int tensor_fill_zeros = 0;
inline constexpr int swizzle_none = 0;
inline constexpr int swizzle_32 = 1;
inline constexpr int swizzle_64 = 2;
inline constexpr int swizzle_128 = 3;
inline constexpr int promotion_none = 0;
inline constexpr int promotion_64 = 1;
inline constexpr int promotion_128 = 2;
inline constexpr int promotion_256 = 3;

inline constexpr int programmatic_serialization = 6;

struct LaunchAttribute {
  int id = 0;
  alignas(8) std::array<int, 16> value{};
};

struct LaunchConfig {
  Dim3 grid;
  Dim3 block;
  unsigned shared_bytes = 0;
  StreamHandle stream = nullptr;
  LaunchAttribute* attributes = nullptr;
  unsigned attribute_count = 0;
};

// clang-format off
#define ANDESITE_CUDA_FUNCTIONS(X)                                                              \
  X(cuInit, Result(unsigned))                                                                   \
  X(cuDriverGetVersion, Result(int*))                                                           \
  X(cuGetErrorName, Result(Result, const char**))                                               \
  X(cuDeviceGetCount, Result(int*))                                                             \
  X(cuDeviceGet, Result(Device*, int))                                                          \
  X(cuDeviceGetName, Result(char*, int, Device))                                                \
  X(cuDeviceGetAttribute, Result(int*, int, Device))                                            \
  X(cuDeviceTotalMem_v2, Result(std::size_t*, Device))                                          \
  X(cuDevicePrimaryCtxRetain, Result(Context*, Device))                                         \
  X(cuCtxGetCurrent, Result(Context*))                                                          \
  X(cuCtxSetCurrent, Result(Context))                                                           \
  X(cuCtxGetDevice, Result(Device*))                                                            \
  X(cuCtxGetId, Result(Context, unsigned long long*))                                           \
  X(cuMemAlloc_v2, Result(Address*, std::size_t))                                               \
  X(cuMemFree_v2, Result(Address))                                                              \
  X(cuMemsetD8Async, Result(Address, unsigned char, std::size_t, StreamHandle))                 \
  X(cuMemcpyHtoDAsync_v2, Result(Address, const void*, std::size_t, StreamHandle))              \
  X(cuMemcpyDtoHAsync_v2, Result(void*, Address, std::size_t, StreamHandle))                    \
  X(cuStreamCreate, Result(StreamHandle*, unsigned))                                            \
  X(cuStreamSynchronize, Result(StreamHandle))                                                  \
  X(cuStreamDestroy_v2, Result(StreamHandle))                                                   \
  X(cuEventCreate, Result(EventHandle*, unsigned))                                              \
  X(cuEventRecord, Result(EventHandle, StreamHandle))                                           \
  X(cuEventSynchronize, Result(EventHandle))                                                    \
  X(cuEventElapsedTime, Result(float*, EventHandle, EventHandle))                               \
  X(cuEventDestroy_v2, Result(EventHandle))                                                     \
  X(cuModuleLoadData, Result(ModuleHandle*, const void*))                                       \
  X(cuModuleGetFunction, Result(FunctionHandle*, ModuleHandle, const char*))                    \
  X(cuModuleUnload, Result(ModuleHandle))                                                       \
  X(cuFuncGetAttribute, Result(int*, int, FunctionHandle))                                      \
  X(cuFuncSetAttribute, Result(FunctionHandle, int, int))                                       \
  X(cuLaunchKernelEx, Result(const LaunchConfig*, FunctionHandle, void**, void**))              \
  X(cuTensorMapEncodeTiled, Result(TensorMap*, int, std::uint32_t, void*, const std::uint64_t*, \
                                   const std::uint64_t*, const std::uint32_t*,                  \
                                   const std::uint32_t*, int, int, int, int))                   \
  X(cuTensorMapEncodeIm2col, Result(TensorMap*, int, std::uint32_t, void*,                      \
                                    const std::uint64_t*, const std::uint64_t*, const int*,     \
                                    const int*, std::uint32_t, std::uint32_t,                   \
                                    const std::uint32_t*, int, int, int, int))
// clang-format on

}  // namespace andesite::detail::runtime::cuda
