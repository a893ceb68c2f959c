// One attention on the current device, through the public interface, judged by a plain fp64
// reference. `andesite verify`, `bench` and `tune`, and the tests, all use this.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "andesite/andesite.hpp"
#include "andesite/attention/problem.hpp"
#include "andesite/reference/fault.hpp"
#include "andesite/reference/gemm_bounds.hpp"
#include "andesite/reference/gemm_trial.hpp"
#include "andesite/reference/mirrored_cache.hpp"
#include "andesite/reference/mirrored_tensor.hpp"

namespace andesite::detail::reference {

struct Request {
  std::int64_t queries = 0;
  std::int64_t keys = 0;
  // Its first pages. The trial draws the rest from the pool, and shares none until that runs out.
  Slices pages{};
};

struct AttentionTrialOptions {
  // One for each of the batch. Without them, equal requests fill the tokens and the table.
  std::vector<Request> requests{};
  Values values = Values::reals;
  std::uint64_t seed = 1;
  std::int64_t first_token = 0;    // of the first request
  std::int32_t unused_entry = -1;  // what the table holds wherever no query sees a key
  // How many elements each operand starts past a 256-byte boundary.
  int q_offset = 0;
  int k_offset = 0;
  int v_offset = 0;
  int out_offset = 0;
};

// A row of the results, before their rounding.
struct ExpectedRow {
  std::int64_t token = 0;
  std::int64_t head = 0;
  std::vector<Interval> out;
  Interval lse;
};

// The tensors of a trial, each indexed as its shape is. Those that the problem lacks are empty.
struct AttentionData {
  AttentionData(const AttentionProblem& problem, const AttentionTrialOptions& options);

  CacheSide k;
  CacheSide v;
  MirroredTensor q, q_descale, bias, sinks;
  MirroredTensor q_offsets, page_indices, kv_lens, kv_indptr, last_page_lens;
  MirroredTensor out, lse;
};

// Operands are surrounded as a GemmTrial's are. Keys that no query sees, unused pages, and the rows
// of q that no request has are all NaNs. Failures of the library are thrown as StatusError.
class AttentionTrial {
 public:
  // The problem must be one that the library has made a plan for. Throws std::invalid_argument if
  // the requests do not fit it.
  explicit AttentionTrial(const AttentionProblem& problem, AttentionTrialOptions options = {});

  [[nodiscard]] const AttentionProblem& problem() const { return problem_; }
  [[nodiscard]] const std::vector<Request>& requests() const { return options_.requests; }
  // Inputs may be changed before upload(). The reference takes no notice of the tables.
  [[nodiscard]] AttentionData& data() { return data_; }
  // Writes the tables anew, for requests that read only what those before them did.
  void set_requests(std::vector<Request> requests);
  [[nodiscard]] AttentionOperands operands() const;

  // Sends the inputs, and outputs whose elements are blank.
  void upload();

  // Fetches the outputs, after the stream's work. Of a large problem it computes a sample of the
  // rows, but still looks for unwritten elements and stray writes everywhere.
  [[nodiscard]] Fault judge(andesite_stream stream = nullptr);

  // Uploads, launches with a dirty workspace, and judges.
  [[nodiscard]] Fault run(const AttentionPlan& plan, andesite_stream stream = nullptr);
  // The same for one of many plans: only the first call sends the inputs and computes the answer.
  [[nodiscard]] Fault run(const AttentionPlan& plan, Workspace workspace,
                          andesite_stream stream = nullptr);

 private:
  void fill_inputs();
  void write_tables();
  void upload_outputs();
  [[nodiscard]] std::int64_t end_token() const;
  void compute_sample();
  [[nodiscard]] Fault judge_writes(const char* name, MirroredTensor& output, std::size_t rank,
                                   andesite_stream stream) const;

  AttentionProblem problem_;
  AttentionTrialOptions options_;  // with every request, and all its pages
  AttentionData data_;
  bool is_uploaded_ = false;
  std::vector<ExpectedRow> sample_;  // of the inputs that were last sent
};

// Runs a problem from Operation::probes(), on ragged requests that have all the tokens. The first
// has the fewest queries, and the most keys that the table allows.
[[nodiscard]] Fault run_probe(const AttentionPlan& plan, const AttentionProblem& probe, int turn);

// The split is not part of the public form: options_for() carries it.
[[nodiscard]] AttentionProblem to_public(const attention::Problem& problem);
[[nodiscard]] attention::Problem to_internal(const AttentionProblem& problem);

// All of it and any split, on one line.
[[nodiscard]] std::string describe(const AttentionProblem& problem,
                                   const PlanOptions& options = {});

}  // namespace andesite::detail::reference
