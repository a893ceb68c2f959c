#include "gemm_data.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <random>

namespace andesite::detail::benchmarks {
namespace {

constexpr int samples = 2048;

float widen(std::uint16_t bf16) { return std::bit_cast<float>(std::uint32_t{bf16} << 16); }

// Normally distributed, since a card's power draw, and so its clock, depends on the values.
// Drawing from a table of 2^16 of them fills a large matrix in a fraction of a second.
std::vector<std::uint16_t> random_bf16(std::int64_t count, std::uint64_t seed) {
  std::mt19937_64 random(seed);
  std::normal_distribution<float> normal;
  std::vector<std::uint16_t> table(1 << 16);
  for (std::uint16_t& value : table) {
    value = static_cast<std::uint16_t>(std::bit_cast<std::uint32_t>(normal(random)) >> 16);
  }
  std::vector<std::uint16_t> values(count);
  std::uint64_t bits = 0;
  for (std::int64_t index = 0; index < count; ++index) {
    bits = index % 4 == 0 ? random() : bits >> 16;
    values[index] = table[bits & 0xffff];
  }
  return values;
}

DeviceMemory upload(const std::vector<std::uint16_t>& values) {
  const std::size_t bytes = values.size() * sizeof(std::uint16_t);
  DeviceMemory memory = allocate(bytes);
  require(cudaMemcpy(memory.get(), values.data(), bytes, cudaMemcpyHostToDevice));
  return memory;
}

}  // namespace

GemmData::GemmData(const Shape& shape)
    : shape_(shape),
      host_a_(random_bf16(shape.m * shape.k, 1)),
      host_b_(random_bf16(shape.n * shape.k, 2)),
      a_(upload(host_a_)),
      b_(upload(host_b_)),
      c_(allocate(shape.m * shape.n * sizeof(std::uint16_t))) {}

void GemmData::verify(std::string_view who, const std::function<void()>& multiply) const {
  const auto [m, n, k] = shape_;
  std::vector<std::uint16_t> result(m * n);
  const std::size_t bytes = result.size() * sizeof(std::uint16_t);
  require(cudaMemset(c(), 0xff, bytes));  // a NaN
  multiply();
  require(cudaMemcpy(result.data(), c(), bytes, cudaMemcpyDeviceToHost));

  if (std::any_of(result.begin(), result.end(), [](auto c) { return std::isnan(widen(c)); })) {
    throw std::runtime_error(fmt::format("{} left NaNs in C at {}x{}x{}", who, m, n, k));
  }
  std::mt19937_64 random(result.size());
  for (int sample = 0; sample < samples; ++sample) {
    const auto row = sample == 0 ? m - 1 : static_cast<std::int64_t>(random() % m);
    const auto column = sample == 0 ? n - 1 : static_cast<std::int64_t>(random() % n);
    double sum = 0;
    double magnitude = 0;
    for (std::int64_t index = 0; index < k; ++index) {
      const double term =
          double{widen(host_a_[row * k + index])} * widen(host_b_[column * k + index]);
      sum += term;
      magnitude += std::abs(term);
    }
    // One rounding to bf16, and f32 errors that grow as a random walk.
    const double bound = 0x1p-8 * std::abs(sum) + 0x1p-23 * std::sqrt(k) * magnitude;
    const double found = widen(result[row * n + column]);
    if (std::abs(found - sum) > bound) {
      throw std::runtime_error(fmt::format("{} gave C[{}, {}] = {} and not {} at {}x{}x{}", who,
                                           row, column, found, sum, m, n, k));
    }
  }
}

}  // namespace andesite::detail::benchmarks
