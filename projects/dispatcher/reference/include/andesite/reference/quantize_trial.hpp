// One quantizing on the current device, through the public interface. The arithmetic is fixed to
// the bit, so only one result is right. `andesite verify`, `andesite bench` and the tests use this.
#pragma once

#include <cstdint>
#include <string>

#include "andesite/andesite.hpp"
#include "andesite/quantize/problem.hpp"
#include "andesite/reference/fault.hpp"
#include "andesite/reference/mirrored_matrix.hpp"

namespace andesite::detail::reference {

struct QuantizeTrialOptions {
  std::uint64_t seed = 1;
  // How many elements each operand starts past a 256-byte boundary.
  int input_offset = 0;
  int output_offset = 0;
};

// The input has NaNs in its gaps, and ends where its allocation does. The output and the scale have
// guard bytes in their gaps and at both ends. Failures of the library are thrown as StatusError.
class QuantizeTrial {
 public:
  // The problem must be one that the library has made a plan for.
  explicit QuantizeTrial(const QuantizeProblem& problem, const QuantizeTrialOptions& options = {});

  // The input may be changed before upload().
  [[nodiscard]] MirroredMatrix& input() { return input_; }
  [[nodiscard]] const MirroredMatrix& output() const { return output_; }
  [[nodiscard]] const MirroredMatrix& scale() const { return scale_; }
  [[nodiscard]] QuantizeOperands operands() const;
  // Of the input and both results.
  [[nodiscard]] std::int64_t bytes_moved() const;

  void upload();
  // Fetches the results, after the stream's work.
  [[nodiscard]] Fault judge(andesite_stream stream = nullptr);
  // Uploads, launches and judges.
  [[nodiscard]] Fault run(const QuantizePlan& plan);

 private:
  [[nodiscard]] Index factor_of(const Index& element) const;
  [[nodiscard]] Fault judge_factors() const;
  [[nodiscard]] Fault judge_elements() const;

  QuantizeProblem problem_;
  MirroredMatrix input_;
  MirroredMatrix output_;
  MirroredMatrix scale_;
};

[[nodiscard]] QuantizeProblem to_public(const quantize::Problem& problem);

// All of it, on one line.
[[nodiscard]] std::string describe(const QuantizeProblem& problem);

}  // namespace andesite::detail::reference
