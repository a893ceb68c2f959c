// The peer.
#pragma once

// clang-tidy poses as nvcc, and CUB would believe it. It also reads <<<>>> as CUDA 9 did.
#pragma push_macro("__NVCC__")
#ifdef __CUDA__
#undef __NVCC__
extern "C" cudaError_t cudaConfigureCall(dim3 grid, dim3 block, size_t lds_bytes = 0,
                                         cudaStream_t stream = nullptr);
#endif
#include <cub/device/device_radix_sort.cuh>
#include <cub/device/device_reduce.cuh>
#include <cub/device/device_scan.cuh>
#include <cub/device/device_select.cuh>
#pragma pop_macro("__NVCC__")
