// The commands. GPU work goes through libandesite's public interface, as a user's would.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "andesite/spec/machine.hpp"
#include "attention_request.hpp"
#include "conv_request.hpp"
#include "reports.hpp"

namespace andesite::detail::cli {

struct BenchRequest {
  std::string operation = "gemm";  // or "quantize", or an algorithm's name
  std::optional<std::string> type;
  std::optional<std::string> out_type;

  // Sizes that are not given suit the device: a simulator is far slower than a GPU.
  std::optional<std::int64_t> m;
  std::optional<std::int64_t> n;
  std::optional<std::int64_t> k;  // also top_k's
  std::int64_t batch = 1;
  std::optional<std::string> layout;

  std::optional<std::string> b_type;
  std::string a_scale = "none";
  std::string b_scale = "none";
  std::vector<std::string> epilogue;  // of epilogue_names()
  std::optional<std::int64_t> groups;
  bool ragged = false;
  std::optional<std::int64_t> array;
  bool batch_invariant = false;
  bool fast_accumulation = false;
  bool allow_tf32 = false;
  bool unaligned = false;

  std::string scale = "row";  // of quantize

  std::optional<std::int64_t> count;
  std::optional<std::int64_t> segments;
  std::optional<std::int64_t> other_count;
  std::optional<std::string> value_type;
  std::optional<std::string> op;
  bool descending = false;
};

struct BenchSettings {
  PlanOptions plan;
  std::optional<int> repeats;
  int device = 0;
};

struct ExplainSettings {
  PlanOptions plan;
  std::optional<std::string> target;  // or else the device
  int device = 0;
  int compute_units = 0;
};

[[nodiscard]] std::vector<std::string> epilogue_names();
// One, or those of the array, whose last is the largest.
[[nodiscard]] std::vector<GemmProblem> gemm_problems_of(const BenchRequest& request,
                                                        bool simulated);
[[nodiscard]] std::vector<std::int32_t> ragged_group_ends(const GemmProblem& problem);
[[nodiscard]] QuantizeProblem quantize_problem_of(const BenchRequest& request, bool simulated);
[[nodiscard]] PrimitiveProblem primitive_problem_of(const BenchRequest& request, bool simulated);

[[nodiscard]] InfoReport info();
[[nodiscard]] ListReport list(const std::optional<std::string>& target, int device);
[[nodiscard]] Rendered describe(const std::string& name, const std::optional<std::string>& target);
[[nodiscard]] VerifyReport verify(int device);
// On the current device.
[[nodiscard]] VerifyReport::Kernel verify_kernel(const std::string& name, const Machine& machine);
[[nodiscard]] BenchReport bench(const BenchRequest& request, const BenchSettings& settings);
[[nodiscard]] BenchReport bench(const ConvRequest& request, const BenchSettings& settings);
[[nodiscard]] BenchReport bench(const AttentionRequest& request, const BenchSettings& settings);
[[nodiscard]] BenchReport bench(const AppendKvRequest& request, const BenchSettings& settings);
[[nodiscard]] Rendered explain(const BenchRequest& request, const ExplainSettings& settings);
[[nodiscard]] Rendered explain(const ConvRequest& request, const ExplainSettings& settings);
[[nodiscard]] Rendered explain(const AttentionRequest& request, const ExplainSettings& settings);

// Makes the device current.
[[nodiscard]] Gpu use_gpu(int index);

}  // namespace andesite::detail::cli
