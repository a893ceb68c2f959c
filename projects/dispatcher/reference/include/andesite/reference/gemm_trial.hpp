// One GEMM on the current device, through the public interface, judged by an fp64 reference.
// `andesite verify`, `andesite bench` and the tests all use this.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "andesite/andesite.hpp"
#include "andesite/gemm/problem.hpp"
#include "andesite/reference/fault.hpp"
#include "andesite/reference/gemm_bounds.hpp"
#include "andesite/reference/mirrored_matrix.hpp"

namespace andesite::detail::reference {

enum class Values : std::uint8_t {
  reals,     // uniform in (-1, 1), in every bit of the type; integer types take their whole range
  integers,  // small, and scales in eighths, so that sums are exact and only one result is right
};

struct TrialOptions {
  Values values = Values::reals;
  std::uint64_t seed = 1;
  // How many elements each operand starts past a 256-byte boundary.
  int a_offset = 0;
  int b_offset = 0;
  int c_offset = 0;
  int scale_offset = 0;   // of both scales, and of the groups' offsets
  int tensor_offset = 0;  // of every tensor
  // The operation whose tensor is C itself.
  std::optional<std::size_t> in_place{};
  // The offsets of grouped rows, sound or not. Without them the groups share all rows evenly.
  std::vector<std::int32_t> group_ends{};
};

// The inputs have NaNs in their gaps, and end where their allocation does, so that a simulator or
// a sanitizer sees any read past them. The output has guard bytes in its gaps and at both ends.
// A tensor with a factor of 0 is null, or all NaNs if it is C.
// Failures of the library are thrown as StatusError.
class GemmTrial {
 public:
  // The problem must be one that the library has made a plan for.
  explicit GemmTrial(const GemmProblem& problem, const TrialOptions& options = {});

  [[nodiscard]] const GemmProblem& problem() const { return problem_; }
  // Inputs may be changed before upload(). Along a stride of 0 they have one element.
  [[nodiscard]] MirroredMatrix& a() { return a_; }
  [[nodiscard]] MirroredMatrix& b() { return b_; }
  [[nodiscard]] MirroredMatrix& c() { return c_; }
  [[nodiscard]] MirroredMatrix& a_scale() { return a_scale_; }
  [[nodiscard]] MirroredMatrix& b_scale() { return b_scale_; }
  [[nodiscard]] MirroredMatrix& tensor(std::size_t operation) { return tensors_.at(operation); }
  [[nodiscard]] MirroredMatrix& offsets() { return offsets_; }  // one row
  [[nodiscard]] GemmOperands operands() const;

  // Sends the inputs, and an output whose elements are blank.
  void upload();

  // Fetches the output, after the stream's work. Of a large product it computes one row and one
  // column in every few, but still looks for unwritten elements and stray writes everywhere.
  [[nodiscard]] Fault judge(andesite_stream stream = nullptr);

  // Uploads, launches with a dirty workspace, and judges. 8-bit and integer types have no bits to
  // spare for a blank, so if a right result looks blank, it does all that again with another one.
  [[nodiscard]] Fault run(const GemmPlan& plan, andesite_stream stream = nullptr);

 private:
  // Rows of C that share a matrix of B.
  struct Band {
    std::int64_t batch = 0;  // of B, the scales and the tensors
    std::int64_t first = 0;
    std::int64_t end = 0;
  };

  [[nodiscard]] std::vector<Band> bands() const;
  void read_row(Line& line, std::int64_t batch, std::int64_t row) const;
  void read_column(Line& line, std::int64_t batch, std::int64_t column) const;
  [[nodiscard]] Fault compare(const Index& index, const Line& row, const Line& column) const;
  [[nodiscard]] Fault judge_blanks(const Band& band);
  [[nodiscard]] Fault judge_sample(const Band& band, std::int64_t step) const;
  [[nodiscard]] Fault judge_tail(std::int64_t first_row) const;

  GemmProblem problem_;
  GemmBounds bounds_;
  std::optional<std::size_t> in_place_;
  MirroredMatrix a_;
  MirroredMatrix b_;
  MirroredMatrix c_;
  MirroredMatrix a_scale_;
  MirroredMatrix b_scale_;
  MirroredMatrix offsets_;
  std::vector<MirroredMatrix> tensors_;
  std::uint64_t blank_;
  bool right_result_looks_blank_ = false;
};

// Runs a problem from Operation::probes(). Even turns have exact data, which
// shows any wrong bit, and odd ones use all the bits of the inputs. Groups are ragged, the second
// is empty, and some rows follow the last.
[[nodiscard]] Fault run_probe(const GemmPlan& plan, const GemmProblem& probe, int turn);

[[nodiscard]] GemmProblem to_public(const gemm::Problem& problem);
[[nodiscard]] gemm::Problem to_internal(const GemmProblem& problem);
// Those that force `kernel`, and the split.
[[nodiscard]] PlanOptions options_for(const gemm::Split& split, const std::string& kernel);
[[nodiscard]] PlanOptions options_for(const auto& problem, const std::string& kernel)
  requires requires { problem.split; }
{
  return options_for(problem.split, kernel);
}

[[nodiscard]] double multiplications(const GemmProblem& problem);

// All of it and any split, on one line.
[[nodiscard]] std::string describe(const GemmProblem& problem, const PlanOptions& options = {});

}  // namespace andesite::detail::reference
