// One GEMM that many plans run in turn, as in tuning. Unlike a GemmTrial it keeps no operand on the
// host and computes its reference once, so checking a plan costs little more than launching it.
#pragma once

#include <array>
#include <cstdint>
#include <utility>
#include <vector>

#include "andesite/andesite.hpp"
#include "andesite/reference/device_matrix.hpp"
#include "andesite/reference/fault.hpp"
#include "andesite/reference/gemm_bounds.hpp"

namespace andesite::detail::reference {

// Failures of the library are thrown as StatusError.
class SampledTrial {
 public:
  // The problem must be valid, and have no size of 0. Groups share the rows evenly.
  explicit SampledTrial(const GemmProblem& problem);

  [[nodiscard]] GemmOperands operands() const;

  // Launches with a blank C and a dirty workspace. Then it judges a grid of elements spread over C,
  // and looks for blanks along the lines that hold them, and for writes before and after C.
  [[nodiscard]] Fault run(const GemmPlan& plan, Workspace workspace);

 private:
  struct Element {
    Index index;
    Interval expected;
  };

  [[nodiscard]] std::int64_t group_end(std::int64_t group) const;
  void compute_sample();
  void compute(const GemmBounds& bounds, std::int64_t batch, const std::vector<std::int64_t>& rows,
               const std::vector<std::int64_t>& columns);
  [[nodiscard]] bool has_rows_as_lines() const;
  [[nodiscard]] std::pair<Index, Index> ends_of_line(const Index& index) const;
  void fetch(std::int64_t first, std::int64_t count);
  [[nodiscard]] std::uint64_t fetched_bits(std::int64_t place) const;
  [[nodiscard]] Fault fetch_line(const Index& index, std::uint64_t blank);

  GemmProblem problem_;
  DeviceMatrix a_;
  DeviceMatrix b_;
  DeviceMatrix c_;
  DeviceMatrix a_scale_;
  DeviceMatrix b_scale_;
  std::array<DeviceMatrix, ANDESITE_EPILOGUE_OPS> tensors_;
  Buffer offsets_;
  std::vector<Element> sample_;  // line by line
  std::vector<std::uint8_t> fetched_;
  std::int64_t first_fetched_ = 0;
};

}  // namespace andesite::detail::reference
