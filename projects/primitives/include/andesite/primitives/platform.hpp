// The GPU runtime under the primitives: HIP with clang or hipcc, and CUDA with nvcc.
#pragma once

#if defined(__NVCC__)
#include <cuda_runtime.h>
#elif defined(__HIP__)
#include "andesite/primitives/detail/hip_api.hpp"
#else
#error "The primitives' headers need clang -x hip, hipcc or nvcc. libandesite has precompiled ones."
#endif

#include <cstddef>

#include "andesite/primitives/config.hpp"

namespace andesite::primitives {

#ifdef __NVCC__
using gpu_error_t = cudaError_t;
using gpu_stream_t = cudaStream_t;
inline constexpr gpu_error_t gpu_success = cudaSuccess;
#else
using gpu_error_t = hipError_t;
using gpu_stream_t = hipStream_t;
inline constexpr gpu_error_t gpu_success = hipSuccess;
#endif

namespace detail::platform {

#ifdef __NVCC__

inline constexpr Tuning tuning = Tuning::hopper;
inline constexpr gpu_error_t invalid_value = cudaErrorInvalidValue;

inline gpu_error_t launch(const void* kernel, dim3 grid, unsigned threads, bool early,
                          void** arguments, gpu_stream_t stream) {
  cudaLaunchAttribute overlap{};
  overlap.id = cudaLaunchAttributeProgrammaticStreamSerialization;
  overlap.val.programmaticStreamSerializationAllowed = 1;
  const cudaLaunchConfig_t config{grid, dim3(threads), 0, stream, &overlap, early ? 1U : 0U};
  return cudaLaunchKernelExC(&config, kernel, arguments);
}
inline gpu_error_t zero(void* memory, std::size_t bytes, gpu_stream_t stream) {
  return cudaMemsetAsync(memory, 0, bytes, stream);
}
inline gpu_error_t synchronize(gpu_stream_t stream) { return cudaStreamSynchronize(stream); }
inline const char* name_of(gpu_error_t error) { return cudaGetErrorName(error); }

#else

inline constexpr Tuning tuning = Tuning::amd;
inline constexpr gpu_error_t invalid_value = hipErrorInvalidValue;

inline gpu_error_t launch(const void* kernel, dim3 grid, unsigned threads, bool /*early*/,
                          void** arguments, gpu_stream_t stream) {
  return hipLaunchKernel(kernel, grid, dim3{threads, 1, 1}, arguments, 0, stream);
}
inline gpu_error_t zero(void* memory, std::size_t bytes, gpu_stream_t stream) {
  return hipMemsetAsync(memory, 0, bytes, stream);
}
inline gpu_error_t synchronize(gpu_stream_t stream) { return hipStreamSynchronize(stream); }
inline const char* name_of(gpu_error_t error) { return hipGetErrorName(error); }

#endif

}  // namespace detail::platform
}  // namespace andesite::primitives
