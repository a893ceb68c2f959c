// One convolution on the current device, through the public interface, judged by a direct fp64
// reference. `andesite verify`, `bench` and `tune`, and the tests, all use this.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "andesite/andesite.hpp"
#include "andesite/conv/problem.hpp"
#include "andesite/reference/fault.hpp"
#include "andesite/reference/gemm_bounds.hpp"
#include "andesite/reference/gemm_trial.hpp"
#include "andesite/reference/mirrored_tensor.hpp"

namespace andesite::detail::reference {

struct ConvTrialOptions {
  // The bound on a sum of reals grows with its length, so judge very long sums on integers.
  Values values = Values::reals;
  std::uint64_t seed = 1;
  // How many elements each operand, the result among them, starts past a 256-byte boundary.
  int x_offset = 0;
  int w_offset = 0;
  int y_offset = 0;
  int tensor_offset = 0;  // of every tensor
  // The operation whose tensor is the result itself.
  std::optional<std::size_t> in_place{};
};

// Operands are surrounded as a GemmTrial's are, and indexed as the problem's shapes are. Failures
// of the library are thrown as StatusError.
class ConvTrial {
 public:
  // The problem must be one that the library has made a plan for.
  explicit ConvTrial(const ConvProblem& problem, const ConvTrialOptions& options = {});

  [[nodiscard]] const ConvProblem& problem() const { return problem_; }
  // Inputs may be changed before upload(). Along a stride of 0 they have one element.
  [[nodiscard]] MirroredTensor& x() { return x_; }
  [[nodiscard]] MirroredTensor& w() { return w_; }
  [[nodiscard]] MirroredTensor& y() { return y_; }
  [[nodiscard]] MirroredTensor& result();  // one of those three
  [[nodiscard]] MirroredTensor& tensor(std::size_t operation) { return tensors_.at(operation); }
  [[nodiscard]] ConvOperands operands() const;

  // Sends the inputs, and a result whose elements are blank.
  void upload();

  // Fetches the result, after the stream's work. Of a large problem it computes a sample that
  // favors the edges, but still looks for unwritten elements and stray writes everywhere.
  [[nodiscard]] Fault judge(andesite_stream stream = nullptr);

  // Uploads, launches with a dirty workspace, and judges.
  [[nodiscard]] Fault run(const ConvPlan& plan, andesite_stream stream = nullptr);
  // The same for one of many plans: only the first call sends the inputs and computes the answer.
  [[nodiscard]] Fault run(const ConvPlan& plan, Workspace workspace,
                          andesite_stream stream = nullptr);

 private:
  struct Element {
    Coordinates index;
    Interval expected;
  };

  void upload_result();
  void compute_sample();
  [[nodiscard]] std::string name_of(const Coordinates& index) const;

  ConvProblem problem_;
  std::optional<std::size_t> in_place_;
  MirroredTensor x_;
  MirroredTensor w_;
  MirroredTensor y_;
  std::array<MirroredTensor, ANDESITE_EPILOGUE_OPS> tensors_;
  bool is_uploaded_ = false;
  std::vector<Element> sample_;  // of the inputs that were last sent
};

// Runs a problem from Operation::probes(). Even turns have exact data, which shows any wrong bit,
// and odd ones use all the bits of the inputs.
[[nodiscard]] Fault run_probe(const ConvPlan& plan, const ConvProblem& probe, int turn);

// The split is not part of the public form: options_for() carries it.
[[nodiscard]] ConvProblem to_public(const conv::Problem& problem);
[[nodiscard]] conv::Problem to_internal(const ConvProblem& problem);

[[nodiscard]] ConvShape shape_of(const ConvProblem& problem, conv::Role role);
[[nodiscard]] conv::Role result_of(const ConvProblem& problem);

// Those of the forward direction, with the padding's, as is the custom in every direction.
[[nodiscard]] double multiplications(const ConvProblem& problem);

// All of it and any split, on one line.
[[nodiscard]] std::string describe(const ConvProblem& problem, const PlanOptions& options = {});

}  // namespace andesite::detail::reference
