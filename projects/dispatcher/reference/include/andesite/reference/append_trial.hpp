// One appending to a cache on the current device, through the public interface. The arithmetic is
// fixed to the bit, so only one result is right. `andesite verify`, `bench` and the tests use this.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "andesite/andesite.hpp"
#include "andesite/attention/append/problem.hpp"
#include "andesite/reference/fault.hpp"
#include "andesite/reference/mirrored_cache.hpp"
#include "andesite/reference/mirrored_tensor.hpp"

namespace andesite::detail::reference {

struct AppendKvTrialOptions {
  // Those of the first tokens, in the pool or not. The trial draws the rest, and no slot twice.
  std::vector<std::int64_t> slots{};
  std::uint64_t seed = 1;
  // How many elements each operand starts past a 256-byte boundary.
  int input_offset = 0;
  int cache_offset = 0;
};

// The cache starts as guard bytes, which must stay wherever no token goes. Failures of the library
// are thrown as StatusError.
class AppendKvTrial {
 public:
  // The problem must be one that the library has made a plan for.
  explicit AppendKvTrial(const AppendKvProblem& problem, const AppendKvTrialOptions& options = {});

  [[nodiscard]] const AppendKvProblem& problem() const { return problem_; }
  // The new tokens and the descales may be changed before upload().
  [[nodiscard]] MirroredTensor& new_k() { return new_k_; }
  [[nodiscard]] MirroredTensor& new_v() { return new_v_; }
  [[nodiscard]] CacheSide& k() { return k_; }
  [[nodiscard]] CacheSide& v() { return v_; }
  [[nodiscard]] AppendKvOperands operands() const;
  // Of the new tokens, as they are read and as they are written.
  [[nodiscard]] std::int64_t bytes_moved() const;

  void upload();
  // Fetches the cache, after the stream's work.
  [[nodiscard]] Fault judge(andesite_stream stream = nullptr);
  // Uploads, launches and judges.
  [[nodiscard]] Fault run(const AppendKvPlan& plan, andesite_stream stream = nullptr);

 private:
  [[nodiscard]] Fault judge(const char* name, CacheSide& side, const MirroredTensor& tokens,
                            andesite_stream stream) const;

  AppendKvProblem problem_;
  std::vector<std::int64_t> slots_;
  MirroredTensor slot_tensor_;
  MirroredTensor new_k_;
  MirroredTensor new_v_;
  CacheSide k_;
  CacheSide v_;
};

// Runs a problem from Operation::probes(). The first slot is negative, the second is past the pool,
// and the third is its last.
[[nodiscard]] Fault run_probe(const AppendKvPlan& plan, const AppendKvProblem& probe, int turn);

[[nodiscard]] AppendKvProblem to_public(const attention::append::Problem& problem);

// All of it, on one line.
[[nodiscard]] std::string describe(const AppendKvProblem& problem);

}  // namespace andesite::detail::reference
