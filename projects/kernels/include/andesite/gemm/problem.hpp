// What a caller asks for: C = A x B for each matrix of a batch, with A being MxK and B being KxN.
#pragma once

#include <compare>
#include <cstdint>
#include <string_view>

#include "andesite/targets/data_type.hpp"

namespace andesite::detail::gemm {

// Strides are in elements, and may be zero or negative.
struct Matrix {
  DataType type = DataType::f16;
  std::int64_t row_stride = 0;
  std::int64_t column_stride = 0;
  std::int64_t batch_stride = 0;

  friend constexpr auto operator<=>(const Matrix&, const Matrix&) = default;
};

struct Problem {
  std::int64_t m = 0;
  std::int64_t n = 0;
  std::int64_t k = 0;
  std::int64_t batch = 1;
  Matrix a;
  Matrix b;
  Matrix c;

  friend constexpr auto operator<=>(const Problem&, const Problem&) = default;
};

struct Operands {
  const void* a = nullptr;
  const void* b = nullptr;
  void* c = nullptr;
};

// A or B as the main loops see it: `mn` lines, each of K elements.
struct Input {
  std::string_view name;  // the caller's: "A" or "B"
  std::int64_t mn = 0;
  std::int64_t mn_stride = 0;
  std::int64_t k_stride = 0;
  std::int64_t batch_stride = 0;
};

// A problem in the one form that the main loops take.
// - The stride of an axis that is never stepped along is zero, whatever the caller wrote.
// - A C that is contiguous along M is computed as its transpose, B' x A', so kernels need to be
//   fast only for a C that is contiguous along N.
struct Oriented {
  std::int64_t k = 0;
  std::int64_t batch = 0;
  Input a;  // a.mn is the number of rows of C
  Input b;  // b.mn is the number of columns of C
  Matrix c;
  bool transposed = false;

  [[nodiscard]] constexpr Operands orient(const Operands& given) const {
    return transposed ? Operands{given.b, given.a, given.c} : given;
  }
};

[[nodiscard]] Oriented orient(const Problem& problem);

constexpr std::int64_t ceil_div(std::int64_t count, std::int64_t size) {
  return count / size + (count % size != 0 ? 1 : 0);
}

}  // namespace andesite::detail::gemm
