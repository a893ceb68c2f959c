// What `andesite tune` prints: its progress on standard error, and then its report.
#pragma once

#include <chrono>
#include <cstddef>
#include <string>
#include <vector>

#include "reports.hpp"
#include "session.hpp"

namespace andesite::detail::tuning {

// A line for each job, which is begun when the job is.
class Progress {
 public:
  Progress(const std::vector<Job>& jobs, bool simulated) : jobs_(jobs), simulated_(simulated) {}

  static void note(const std::string& text);
  void start(std::size_t job);
  void end(std::size_t job, const Outcome& outcome);

 private:
  using Clock = std::chrono::steady_clock;

  const std::vector<Job>& jobs_;
  bool simulated_;
  Clock::time_point started_;
  std::chrono::duration<double> spent_{};  // on the jobs that were tuned
  std::size_t tuned_ = 0;
};

// Of a dry run.
[[nodiscard]] cli::Rendered render(const Workload& workload);
// `is_in_use` says whether the library would read the record in this environment.
[[nodiscard]] cli::Rendered render(const Workload& workload, const cli::Gpu& gpu,
                                   const Results& results, bool is_in_use);

}  // namespace andesite::detail::tuning
