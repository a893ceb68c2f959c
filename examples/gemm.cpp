// Multiplies two bf16 matrices on the current GPU, and checks every element on the host.
#include <andesite/andesite.hpp>

#include <cstdint>
#include <cstring>
#include <exception>
#include <iostream>
#include <random>
#include <vector>

namespace {

constexpr std::int64_t m = 200;
constexpr std::int64_t n = 136;
constexpr std::int64_t k = 104;

// Small integers are exact in bf16 and their sums in fp32, so the check needs no tolerance.
std::vector<float> random_integers(std::int64_t count, unsigned seed) {
  std::mt19937 random(seed);
  std::uniform_int_distribution<int> integer(-8, 8);
  std::vector<float> values(count);
  for (float& value : values) value = static_cast<float>(integer(random));
  return values;
}

andesite::Buffer upload_as_bf16(const std::vector<float>& values) {
  std::vector<std::uint16_t> upper_halves;
  for (const float value : values) {
    std::uint32_t bits = 0;
    std::memcpy(&bits, &value, sizeof bits);
    upper_halves.push_back(static_cast<std::uint16_t>(bits >> 16));
  }
  auto buffer = andesite::Buffer::allocate(upper_halves.size() * sizeof(std::uint16_t)).value();
  andesite::copy_to_device(buffer.data(), upper_halves.data(), buffer.size()).throw_if_failed();
  return buffer;
}

std::vector<float> multiply(const std::vector<float>& host_a, const std::vector<float>& host_b) {
  const andesite::Buffer a = upload_as_bf16(host_a);
  const andesite::Buffer b = upload_as_bf16(host_b);
  const auto c = andesite::Buffer::allocate(m * n * sizeof(float)).value();
  const auto stream = andesite::Stream::create().value();

  andesite::GemmProblem problem{m, n, k};
  problem.a = andesite::row_major(andesite::DataType::bf16, k);
  problem.b = andesite::column_major(andesite::DataType::bf16, k);
  problem.c = andesite::row_major(andesite::DataType::f32, n);

  // Plan once. A launch only enqueues work, so it can be repeated, or captured in a graph.
  const auto plan = andesite::GemmPlan::create(problem).value();
  const auto workspace = andesite::Buffer::allocate(plan.workspace_size()).value();
  plan.launch({a.data(), b.data(), c.data()}, workspace.as_workspace(), stream.get())
      .throw_if_failed();

  std::vector<float> host_c(m * n);
  andesite::copy_to_host(host_c.data(), c.data(), c.size(), stream.get()).throw_if_failed();
  std::cout << "kernel: " << plan.kernel_name() << '\n';
  return host_c;
}

int count_wrong(const std::vector<float>& a, const std::vector<float>& b,
                const std::vector<float>& c) {
  int wrong = 0;
  for (std::int64_t row = 0; row < m; ++row) {
    for (std::int64_t column = 0; column < n; ++column) {
      float sum = 0;
      for (std::int64_t i = 0; i < k; ++i) sum += a[row * k + i] * b[column * k + i];
      if (c[row * n + column] != sum) ++wrong;
    }
  }
  return wrong;
}

}  // namespace

int main() try {
  const auto device = andesite::device_info(andesite::current_device().value()).value();
  std::cout << "device: " << device.target << (device.simulated ? ", simulated\n" : ", hardware\n");

  const std::vector<float> a = random_integers(m * k, 1);
  const std::vector<float> b = random_integers(k * n, 2);
  const int wrong = count_wrong(a, b, multiply(a, b));
  std::cout << wrong << " of " << m * n << " elements are wrong\n";
  return wrong == 0 ? 0 : 1;
} catch (const std::exception& error) {
  std::cerr << "gemm: " << error.what() << '\n';
  return 1;
}
