// Compares the library with the same formula in double precision. Any program can be a test: it
// passes if it exits with 0.
#include <softmax/softmax.hpp>

#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <vector>

namespace {

void check(hipError_t error) {
  if (error == hipSuccess) return;
  std::printf("HIP failed: %s\n", hipGetErrorName(error));
  std::exit(1);
}

std::vector<float> on_gpu(std::vector<float> matrix, unsigned rows, unsigned columns) {
  const std::size_t bytes = matrix.size() * sizeof(float);
  float* device = nullptr;
  check(hipMalloc(&device, bytes));
  check(hipMemcpy(device, matrix.data(), bytes, hipMemcpyHostToDevice));
  check(softmax::rows(device, device, rows, columns));
  check(hipMemcpy(matrix.data(), device, bytes, hipMemcpyDeviceToHost));
  check(hipFree(device));
  return matrix;
}

unsigned count_wrong(unsigned rows, unsigned columns) {
  // So large that their own exponentials are infinite in single precision.
  std::vector<float> input(rows * columns);
  for (std::size_t i = 0; i < input.size(); ++i) {
    input[i] = 100 + static_cast<float>(i * 37 % 101) / 8;
  }
  const std::vector<float> output = on_gpu(input, rows, columns);

  unsigned wrong = 0;
  for (std::size_t first = 0; first < input.size(); first += columns) {
    double sum = 0;
    for (std::size_t i = first; i < first + columns; ++i) sum += std::exp(double{input[i]});
    for (std::size_t i = first; i < first + columns; ++i) {
      const double expected = std::exp(double{input[i]}) / sum;
      wrong += !(std::abs(output[i] - expected) <= 1e-5 * expected);
    }
  }
  return wrong;
}

}  // namespace

int main() {
  constexpr unsigned rows = 3;
  bool all_right = true;
  // Around a wave, around a block, and on both sides of the choice between the kernels.
  for (const unsigned columns : {1, 31, 64, 65, 256, 257, 1000}) {
    const unsigned wrong = count_wrong(rows, columns);
    std::printf("%u columns: %u of %u elements are wrong\n", columns, wrong, rows * columns);
    all_right = all_right && wrong == 0;
  }
  return all_right ? 0 : 1;
}
