#include <andesite/primitives/block/block_reduce.hpp>
#include <hip/hip_runtime.h>
#include <softmax/softmax.hpp>

#include <cstddef>
#include <limits>

namespace softmax {
namespace {

namespace primitives = andesite::primitives;

// Combines a value from each thread of the block, and gives every thread the result.
template <unsigned Threads, class Op>
__device__ float combine(float value, Op op) {
  using Reduce = primitives::block_reduce<float, Threads>;
  __shared__ typename Reduce::storage_type storage;
  __shared__ float result;

  Reduce().reduce(value, value, storage, op);
  if (threadIdx.x == 0) result = value;
  __syncthreads();
  return result;
}

// A block for each row.
template <unsigned Threads>
__global__ void __launch_bounds__(Threads)
    softmax_kernel(const float* input, float* output, unsigned columns) {
  input += std::size_t{blockIdx.x} * columns;
  output += std::size_t{blockIdx.x} * columns;

  // Subtracting the row's largest element keeps every exponential at or below 1.
  float largest = std::numeric_limits<float>::lowest();
  for (std::size_t i = threadIdx.x; i < columns; i += Threads) {
    largest = __builtin_fmaxf(largest, input[i]);
  }
  largest = combine<Threads>(largest, primitives::maximum<float>());

  float sum = 0;
  for (std::size_t i = threadIdx.x; i < columns; i += Threads) {
    sum += __builtin_expf(input[i] - largest);
  }
  sum = combine<Threads>(sum, primitives::plus<float>());

  for (std::size_t i = threadIdx.x; i < columns; i += Threads) {
    output[i] = __builtin_expf(input[i] - largest) / sum;
  }
}

}  // namespace

hipError_t rows(const float* input, float* output, unsigned row_count, unsigned column_count,
                hipStream_t stream) {
  if (row_count == 0 || column_count == 0) return hipSuccess;
  if (input == nullptr || output == nullptr) return hipErrorInvalidValue;

  if (column_count <= 256) {
    softmax_kernel<64><<<row_count, 64, 0, stream>>>(input, output, column_count);
  } else {
    softmax_kernel<256><<<row_count, 256, 0, stream>>>(input, output, column_count);
  }
  return hipGetLastError();
}

}  // namespace softmax
