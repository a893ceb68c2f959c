// What the trials of products do alike. A matrix is anything with get(Index).
#pragma once

#include <cstdint>
#include <random>
#include <string>
#include <vector>

#include "andesite/gemm/problem.hpp"
#include "andesite/reference/fault.hpp"
#include "andesite/reference/gemm_bounds.hpp"
#include "andesite/reference/mirrored_matrix.hpp"

namespace andesite::detail::reference {

inline constexpr int multiplications_per_element = 64;  // what judging one costs, besides its sum

[[nodiscard]] Architecture current_architecture();

// The first, the last, and one from every `step`.
[[nodiscard]] std::vector<std::int64_t> sample(std::int64_t first, std::int64_t end,
                                               std::int64_t step, std::minstd_rand& random);

[[nodiscard]] std::string element_name(const Index& index);
[[nodiscard]] std::string words_for_miss(const std::string& element, double output,
                                         const Interval& expected);
[[nodiscard]] Fault judge_element(const Index& index, double output, const Interval& expected,
                                  const NumberFormat& format);

void read_values(std::vector<double>& values, std::int64_t count, auto&& element) {
  values.resize(count);
  for (std::int64_t at = 0; at < count; ++at) values[at] = element(at);
}

// These two leave GemmBounds::prepare() to the caller.
void read_row_of(Line& line, const GemmProblem& problem, const auto& a, const auto& factors,
                 std::int64_t batch, std::int64_t row) {
  read_values(line.values, problem.k, [&](std::int64_t at) { return a.get({batch, row, at}); });
  const andesite::Scale& scale = problem.a_scale;
  const auto factor = [&](std::int64_t at) {
    return factors.get({batch, scale.rows == 1 ? 0 : row, at});
  };
  if (scale.columns == 1) line.factor = factor(0);
  if (scale.columns > 1) read_values(line.block_factors, scale.columns, factor);
}

void read_column_of(Line& line, const GemmProblem& problem, const auto& b, const auto& factors,
                    std::int64_t batch, std::int64_t column) {
  read_values(line.values, problem.k, [&](std::int64_t at) { return b.get({batch, at, column}); });
  const andesite::Scale& scale = problem.b_scale;
  if (scale.rows == 1 && (scale.columns == 1 || scale.columns == problem.n)) {
    line.factor = factors.get({batch, 0, scale.columns == 1 ? 0 : column});
  } else if (scale.columns != 0) {
    read_values(line.block_factors, scale.rows, [&](std::int64_t at) {
      return factors.get({batch, at, column / gemm::scale_block});
    });
  }
}

}  // namespace andesite::detail::reference
