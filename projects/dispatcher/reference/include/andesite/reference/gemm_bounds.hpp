// The results that a sound GEMM may give. Every bound follows from the types and from K, and data
// that the arithmetic holds exactly leaves one answer. docs/conformance.md derives them.
#pragma once

#include <array>
#include <cstdint>
#include <vector>

#include "andesite/andesite.hpp"
#include "andesite/reference/numbers.hpp"
#include "andesite/targets/processor.hpp"

namespace andesite::detail::reference {

// Wider than f64, so that it can judge f64.
using Real = long double;

// A NaN is one at both ends.
struct Interval {
  Real low = 0;
  Real high = 0;

  // Rounding is monotonic, so it maps the interval of values to the interval of outputs.
  [[nodiscard]] bool admits(double output, const NumberFormat& format) const;
};

// A row of A or a column of B, with its scale.
struct Line {
  std::vector<double> values;
  std::vector<double> block_factors;  // one for every 128 values, or none
  double factor = 1;                  // of the whole line

  // From GemmBounds::prepare(): the greatest powers of two that divide them all.
  double value_quantum = 0;
  double factor_quantum = 0;
  bool may_lose_bits = false;  // on its way into the matrix unit
};

// The element of each operation's tensor.
using TensorElements = std::array<double, ANDESITE_EPILOGUE_OPS>;

class GemmBounds {
 public:
  GemmBounds(const GemmProblem& problem, Architecture architecture);

  // Once its values and factors are set.
  void prepare(Line& line) const;

  // An element of C before its one rounding.
  [[nodiscard]] Interval element(const Line& row, const Line& column,
                                 const TensorElements& tensors) const;

 private:
  [[nodiscard]] Interval sum(const Line& row, const Line& column) const;
  [[nodiscard]] double input_loss(double value) const;

  GemmProblem problem_;
  int sum_bits_;          // of the significand
  double summing_error_;  // relative to the sum of the terms' magnitudes
  bool cuts_to_tf32_;
  double flushes_below_ = 0;    // inputs of a lesser magnitude may count as zero
  std::size_t narrow_run_ = 0;  // how many terms may be summed in less than f32, if any
};

// What the scales of two lines and then the epilogue make of a sum.
[[nodiscard]] Interval finish(const GemmProblem& problem, Interval sum, double row_factor,
                              double column_factor, const TensorElements& tensors);

}  // namespace andesite::detail::reference
