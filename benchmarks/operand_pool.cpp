#include "operand_pool.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <random>

namespace andesite::detail::benchmarks {
namespace {

constexpr std::int64_t period = 1'000'003;  // a prime, so that no two lines are alike
constexpr int samples = 3;

// Cuts a value to the type, and appends its bytes.
float append_bf16(float value, std::vector<std::uint8_t>& bytes) {
  const std::uint32_t bits = std::bit_cast<std::uint32_t>(value) & 0xffff0000;
  bytes.push_back(bits >> 16);
  bytes.push_back(bits >> 24);
  return std::bit_cast<float>(bits);
}

float append_e4m3(float value, std::vector<std::uint8_t>& bytes) {
  constexpr float least_normal = 0x1p-6F;
  const float normal = std::abs(value) < least_normal ? least_normal : value;
  const std::uint32_t bits = std::bit_cast<std::uint32_t>(normal) & 0xfff00000;
  bytes.push_back((bits >> 24 & 0x80) | ((bits >> 20 & 0x7ff) - ((127 - 7) << 3)));
  return std::bit_cast<float>(bits);
}

}  // namespace

OperandPool::OperandPool(andesite::DataType type, std::int64_t largest_size)
    : type_(type),
      elements_(largest_size * largest_size),
      inputs_(allocate(2 * elements_ * (is_fp8() ? 1 : 2))),
      c_(allocate(elements_ * sizeof(std::uint16_t))),
      scales_(allocate(largest_size * sizeof(float))) {
  std::mt19937 random(1);  // NOLINT(bugprone-random-generator-seed): runs should be repeatable
  std::normal_distribution<float> normal;
  std::vector<std::uint8_t> bytes;
  for (std::int64_t index = 0; index < period; ++index) {
    period_.push_back((is_fp8() ? append_e4m3 : append_bf16)(normal(random), bytes));
  }
  const std::size_t total = 2 * elements_ * bytes.size() / period;
  for (std::size_t done = 0; done < total; done += bytes.size()) {
    require(cudaMemcpy(static_cast<std::byte*>(inputs_.get()) + done, bytes.data(),
                       std::min(bytes.size(), total - done), cudaMemcpyHostToDevice));
  }
  const std::vector<float> ones(largest_size, 1);
  require(
      cudaMemcpy(scales_.get(), ones.data(), ones.size() * sizeof(float), cudaMemcpyHostToDevice));
}

GemmProblem OperandPool::problem(const Shape& shape) const {
  return {.m = shape.m,
          .n = shape.n,
          .k = shape.k,
          .a = row_major(type_, shape.k),
          .b = column_major(type_, shape.k),
          .c = row_major(andesite::DataType::bf16, shape.n),
          .a_scale = is_fp8() ? packed_scale(shape.m, 1) : Scale{},
          .b_scale = is_fp8() ? packed_scale(1, shape.n) : Scale{}};
}

GemmOperands OperandPool::operands() const {
  const auto* a = static_cast<const std::byte*>(inputs_.get());
  const void* scales = is_fp8() ? scales_.get() : nullptr;
  return {a, a + elements_ * (is_fp8() ? 1 : 2), c_.get(), scales, scales};
}

double OperandPool::sum_at(const Shape& shape, std::int64_t row, std::int64_t column) const {
  double sum = 0;
  for (std::int64_t index = 0; index < shape.k; ++index) {
    sum += double{period_[(row * shape.k + index) % period]} *
           period_[(elements_ + column * shape.k + index) % period];
  }
  return sum;
}

void OperandPool::verify(const Shape& shape, std::string_view who,
                         const Contender& multiply) const {
  const auto [m, n, k] = shape;
  const std::array<std::int64_t, samples> places{0, m / 2 * n + n / 3, m * n - 1};
  auto* const c = static_cast<std::uint16_t*>(c_.get());
  for (const std::int64_t place : places) require(cudaMemset(c + place, 0xff, sizeof(*c)));
  multiply();
  for (const std::int64_t place : places) {
    std::uint16_t bits = 0;
    require(cudaMemcpy(&bits, c + place, sizeof(bits), cudaMemcpyDeviceToHost));
    const double found = std::bit_cast<float>(std::uint32_t{bits} << 16);
    const double sum = sum_at(shape, place / n, place % n);
    // fp8 sums may stay in the matrix unit's precision.
    if (!(std::abs(found - sum) <= (is_fp8() ? 0x1p-4 : 0x1p-8) * (std::abs(sum) + std::sqrt(k)))) {
      throw std::runtime_error(fmt::format("{} gave C[{}, {}] = {} and not {} at {}x{}x{}", who,
                                           place / n, place % n, found, sum, m, n, k));
    }
  }
}

}  // namespace andesite::detail::benchmarks
