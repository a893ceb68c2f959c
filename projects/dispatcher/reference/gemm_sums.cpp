// How far a sum of products may lie from the exact one.
#include <algorithm>
#include <bit>
#include <cmath>
#include <functional>
#include <limits>
#include <numeric>
#include <span>

#include "andesite/reference/gemm_bounds.hpp"

namespace andesite::detail::reference {
namespace {

using Type = andesite::DataType;
using Terms = std::span<const double>;

constexpr std::size_t block = 128;

// The value of the lowest bit that is set. Zero is a multiple of anything.
double quantum_of(double value) {
  if (value == 0 || !std::isfinite(value)) return 0x1p500;
  constexpr std::uint64_t fraction = (std::uint64_t{1} << 52) - 1;
  const auto bits = std::bit_cast<std::uint64_t>(std::abs(value));
  if ((bits & fraction) == 0) return std::abs(value);
  return std::abs(value) - std::bit_cast<double>(bits & (bits - 1));
}

double quantum_of(Terms values) {
  double least = quantum_of(0.0);
  for (const double value : values) least = std::min(least, quantum_of(value));
  return least;
}

struct Dot {
  Real sum = 0;
  Real magnitude = 0;
};

template <class Wide>
Dot dot(Terms a, Terms b) {
  const auto sum_of = [&](auto term) {
    return std::transform_reduce(a.begin(), a.end(), b.begin(), Wide{0}, std::plus{}, term);
  };
  return {sum_of([](Wide x, Wide y) { return x * y; }),
          sum_of([](Wide x, Wide y) { return std::abs(x * y); })};
}

Interval wrapping_dot(Terms a, Terms b) {
  const auto word = [](double value) {
    return static_cast<std::uint32_t>(static_cast<std::int32_t>(value));
  };
  std::uint32_t sum = 0;
  for (std::size_t at = 0; at < a.size(); ++at) sum += word(a[at]) * word(b[at]);
  const Real value = static_cast<std::int32_t>(sum);
  return {value, value};
}

// Hopper's fp8 instruction adds 32 products to a running sum. It aligns these 33 to the greatest,
// and cuts each of them, and the result, to 13 bits of fraction. A split may start the running sum
// at any instruction, so it is bounded by the spread of the exact one.
double narrow_sum_error(const GemmProblem& problem, Terms a, Terms b, double quantum) {
  const double a_normal = FloatFormat::of(problem.a.type).least_normal();
  const double b_normal = FloatFormat::of(problem.b.type).least_normal();
  constexpr std::size_t depth = 32;
  constexpr double unit = 0x1p-13;
  double sum = 0;
  double least = 0;
  double most = 0;
  double error = 0;
  for (std::size_t first = 0; first < a.size(); first += depth) {
    double greatest = 0;
    for (std::size_t at = first; at < std::min(first + depth, a.size()); ++at) {
      sum += a[at] * b[at];
      if (a[at] == 0 || b[at] == 0) continue;
      // It aligns by exponents, and a subnormal has that of the least normal number.
      greatest = std::max(
          greatest, std::max(std::abs(a[at]), a_normal) * std::max(std::abs(b[at]), b_normal));
    }
    least = std::min(least, sum);
    most = std::max(most, sum);
    const double cut = unit * std::max(greatest, most - least + error);
    if (cut >= quantum) error += (depth + 2) * cut;
  }
  return error;
}

}  // namespace

GemmBounds::GemmBounds(const GemmProblem& problem, Architecture architecture)
    : problem_(problem),
      sum_bits_(problem.a.type == Type::f64 ? 53 : 24),
      // A term meets at most one multiplication, two block factors and K - 1 additions. Each loses
      // under one unit in the last place, in any order: matrix units may truncate.
      summing_error_(std::expm1(static_cast<double>(problem.k + 2) *
                                std::log1p(std::ldexp(1, 1 - sum_bits_)))),
      cuts_to_tf32_(problem.a.type == Type::f32 && problem.allow_tf32) {
  const Type type = problem.a.type;
  const NumberFormat format = NumberFormat::of(type);
  if (architecture == Architecture::cdna2 && (type == Type::f16 || type == Type::bf16)) {
    flushes_below_ = FloatFormat::of(type).least_normal();
  }
  if (architecture == Architecture::hopper && format.bytes() == 1 && !format.is_integer()) {
    narrow_run_ = problem.fast_accumulation ? problem.k : block;
  }
}

// The most by which the matrix unit's idea of an input may fall short of it, or exceed it.
double GemmBounds::input_loss(double value) const {
  const double magnitude = std::abs(value);
  if (magnitude < flushes_below_) return magnitude;
  if (!cuts_to_tf32_) return 0;
  if (magnitude < std::numeric_limits<float>::min()) {
    constexpr double least_tf32 = 0x1p-136;
    return quantum_of(value) < least_tf32 ? std::min(magnitude, least_tf32) : 0;
  }
  return magnitude >= 0x1p11 * quantum_of(value) ? 0x1p-10 * magnitude : 0;
}

void GemmBounds::prepare(Line& line) const {
  line.value_quantum = quantum_of(line.values);
  line.factor_quantum = line.block_factors.empty() ? 1 : quantum_of(line.block_factors);
  line.may_lose_bits =
      (cuts_to_tf32_ || flushes_below_ != 0) &&
      std::ranges::any_of(line.values, [&](double value) { return input_loss(value) != 0; });
}

Interval GemmBounds::sum(const Line& row, const Line& column) const {
  const std::size_t k = row.values.size();
  const bool has_blocks = !row.block_factors.empty() || !column.block_factors.empty();
  const std::size_t run = has_blocks ? block : narrow_run_ != 0 ? narrow_run_ : k;
  const double product_quantum = row.value_quantum * column.value_quantum;

  Dot total;
  Real lost = 0;
  for (std::size_t first = 0; first < k; first += run) {
    const Terms a = Terms(row.values).subspan(first, std::min(run, k - first));
    const Terms b = Terms(column.values).subspan(first, a.size());
    double factor = 1;
    for (const Line* line : {&row, &column}) {
      if (!line->block_factors.empty()) factor *= line->block_factors[first / block];
    }
    const Dot part = sum_bits_ > 24 ? dot<Real>(a, b) : dot<double>(a, b);
    total.sum += factor * part.sum;
    total.magnitude += std::abs(factor) * part.magnitude;
    if (narrow_run_ != 0)
      lost += std::abs(factor) * narrow_sum_error(problem_, a, b, product_quantum);
  }
  if (!std::isfinite(total.sum) || total.magnitude == 0) return {total.sum, total.sum};

  for (std::size_t at = 0; at < k && (row.may_lose_bits || column.may_lose_bits); ++at) {
    const double a = std::abs(row.values[at]);
    const double b = std::abs(column.values[at]);
    lost += input_loss(a) * b + (a + input_loss(a)) * input_loss(b);
  }

  // Every partial sum is a multiple of the quantum, and no greater than the magnitude.
  const Real quantum = Real{product_quantum} * row.factor_quantum * column.factor_quantum;
  const Real least = sum_bits_ > 24 ? std::numeric_limits<double>::denorm_min()
                                    : std::numeric_limits<float>::denorm_min();
  const bool is_exact = lost == 0 && quantum >= least &&
                        total.magnitude < quantum * static_cast<Real>(1ULL << sum_bits_);
  const Real slack =
      is_exact ? 0
               : lost + summing_error_ * (total.magnitude + lost) + static_cast<Real>(k) * least;
  return {total.sum - slack, total.sum + slack};
}

Interval GemmBounds::element(const Line& row, const Line& column,
                             const TensorElements& tensors) const {
  const bool wraps = problem_.a.type == Type::i8 || problem_.a.type == Type::i32;
  return finish(problem_, wraps ? wrapping_dot(row.values, column.values) : sum(row, column),
                row.factor, column.factor, tensors);
}

}  // namespace andesite::detail::reference
