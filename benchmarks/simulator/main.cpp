// The simulator's speed, in CPU time. Run it under andesite-sim, with loop.hip's code object.
#include <andesite/andesite.hpp>

#include <algorithm>
#include <array>
#include <cstdint>
#include <cstdio>
#include <ctime>
#include <fstream>
#include <iterator>
#include <numeric>
#include <random>
#include <stdexcept>
#include <vector>

#include "hip/functions.hpp"

namespace {

namespace hip = andesite::detail::sim::hip;

double cpu_milliseconds() { return 1e3 * static_cast<double>(std::clock()) / CLOCKS_PER_SEC; }

template <class Work>
double median_milliseconds(Work work) {
  std::array<double, 9> times{};
  for (double& time : times) {
    const double start = cpu_milliseconds();
    work();
    time = cpu_milliseconds() - start;
  }
  std::ranges::sort(times);
  return times[times.size() / 2];
}

void require(bool condition, const char* complaint) {
  if (!condition) throw std::runtime_error(complaint);
}

constexpr std::int64_t size = 256;
using Matrix = std::vector<_Float16>;

/// Small integers, so that every sum is exact.
Matrix random_matrix(std::mt19937::result_type seed) {
  std::mt19937 random(seed);
  Matrix matrix(size * size);
  std::ranges::generate(matrix, [&] { return _Float16(static_cast<int>(random() % 5) - 2); });
  return matrix;
}

/// Both operands have k as their contiguous index.
bool is_product(const Matrix& product, const Matrix& a, const Matrix& b) {
  const std::vector<float> left(a.begin(), a.end());
  const std::vector<float> right(b.begin(), b.end());
  for (std::int64_t i = 0; i < size * size; ++i) {
    const auto row = left.begin() + (i / size * size);
    const auto column = right.begin() + (i % size * size);
    if (std::inner_product(row, row + size, column, 0.F) != product[i]) return false;
  }
  return true;
}

void measure_gemm() {
  const Matrix left = random_matrix(1);
  const Matrix right = random_matrix(2);
  Matrix host(size * size);
  const auto allocate = [&] { return andesite::Buffer::allocate(2 * host.size()).value(); };
  const std::array buffers = {allocate(), allocate(), allocate()};
  const auto& [a, b, c] = buffers;
  andesite::copy_to_device(a.data(), left.data(), a.size()).throw_if_failed();
  andesite::copy_to_device(b.data(), right.data(), b.size()).throw_if_failed();

  andesite::GemmProblem problem{size, size, size};
  problem.a = problem.c = andesite::row_major(andesite::DataType::f16, size);
  problem.b = andesite::column_major(andesite::DataType::f16, size);
  const auto plan = andesite::GemmPlan::create(problem).value();
  const auto workspace = andesite::Buffer::allocate(plan.workspace_size()).value();
  const auto multiply = [&] {
    plan.launch({a.data(), b.data(), c.data()}, workspace.as_workspace(), nullptr)
        .throw_if_failed();
    andesite::copy_to_host(host.data(), c.data(), c.size()).throw_if_failed();
  };
  const double before = cpu_milliseconds();
  multiply();
  const double after = cpu_milliseconds();
  require(is_product(host, left, right), "the product is wrong");

  std::printf("256^3 fp16 GEMM: %.1f ms\n", median_milliseconds(multiply));
  std::printf("  the first time, with decoding: %.1f ms\n", after - before);
}

std::uint32_t hash_on_host(std::uint32_t x, std::uint32_t rounds) {
  std::uint32_t sum = 0;
  for (; rounds != 0; --rounds) {
    x *= 0x9e37'79b1U;
    x = (x ^ x >> 15) + rounds;
    sum += 2 * (x & 0xffff);
    sum += sum < x ? x : x & 0xffff;
  }
  return sum;
}

void measure_loop(const char* code_object) {
  std::ifstream file(code_object, std::ios::binary);
  const std::vector<char> image(std::istreambuf_iterator<char>(file), {});
  hip::Module* module = nullptr;
  hip::Function* function = nullptr;
  require(hip::hipModuleLoadData(&module, image.data()) == hip::hipSuccess &&
              hip::hipModuleGetFunction(&function, module, "loop") == hip::hipSuccess,
          "cannot load the loop");

  constexpr double instructions_per_round = 12;
  std::array<std::uint32_t, 64> sums{};
  const auto buffer = andesite::Buffer::allocate(sizeof sums).value();
  void* out = buffer.data();
  std::uint32_t rounds = 500'000;
  std::array<void*, 2> arguments = {static_cast<void*>(&out), &rounds};
  const double milliseconds = median_milliseconds([&] {
    hip::hipModuleLaunchKernel(function, 1, 1, 1, 64, 1, 1, 0, nullptr, arguments.data(), nullptr);
    andesite::copy_to_host(sums.data(), out, sizeof sums).throw_if_failed();
  });
  require(sums[63] == hash_on_host(63, rounds), "the loop's result is wrong");
  std::printf("integer loop: %.0f million wave instructions a second\n",
              instructions_per_round * rounds / milliseconds / 1e3);
}

}  // namespace

int main(int argc, char** argv) try {
  require(argc == 2, "the one argument is the loop's code object");
  measure_gemm();
  measure_loop(argv[1]);
} catch (const std::exception& error) {
  std::fprintf(stderr, "simulator_benchmark: %s\n", error.what());
  return 1;
}
