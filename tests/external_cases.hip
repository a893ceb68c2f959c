// An outside project's program with kernels of its own. Its argument names the case to run.
#include <hip/hip_runtime.h>

#include <cstdio>
#include <string_view>

namespace {

constexpr unsigned threads = 128;
constexpr unsigned words = 12;

__device__ unsigned calls;

__global__ void __launch_bounds__(threads, 1) place(unsigned* out) {
  const bool is_last = threadIdx.x + threadIdx.y + threadIdx.z == 1 + 2 + 3 &&
                       blockIdx.x + blockIdx.y + blockIdx.z == 4 + 5 + 6;
  if (!is_last) return;
  const unsigned seen[words] = {threadIdx.x, threadIdx.y, threadIdx.z, blockIdx.x,
                                blockIdx.y,  blockIdx.z,  blockDim.x,  blockDim.y,
                                blockDim.z,  gridDim.x,   gridDim.y,   gridDim.z};
  for (unsigned i = 0; i < words; ++i) out[i] = seen[i] + calls;
  ++calls;
}

__global__ void reverse(unsigned* out, bool waits) {
  __shared__ unsigned tile[threads];
  tile[threadIdx.x] = threadIdx.x;
  if (waits) __syncthreads();
  out[threadIdx.x] = tile[threads - 1 - threadIdx.x];
}

}  // namespace

int main(int argc, char** argv) {
  const std::string_view name = argc > 1 ? argv[1] : "";
  unsigned* device = nullptr;
  if (hipMalloc(&device, threads * sizeof(unsigned)) != hipSuccess) return 1;

  if (name == "place") {
    place<<<dim3(5, 6, 7), dim3(2, 3, 4)>>>(device);
    place<<<dim3(5, 6, 7), dim3(2, 3, 4)>>>(device);
  } else {
    reverse<<<1, threads>>>(name == "overflow" ? device + 1 : device, name != "race");
  }

  unsigned host[words] = {};
  if (hipGetLastError() != hipSuccess) return 1;
  if (hipMemcpy(host, device, sizeof host, hipMemcpyDeviceToHost) != hipSuccess) return 1;
  for (const unsigned word : host) std::printf("%u ", word);
  std::printf("\n");
  return hipFree(device) == hipSuccess ? 0 : 1;
}
