#include "duel.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "andesite/reference/gemm_trial.hpp"
#include "timing.hpp"

namespace andesite::detail::survey {
namespace {

using cli::Stopwatch;

std::size_t peer_workspace_bytes(const DeviceInfo& device) {
  return std::size_t{device.simulated ? 1U : 128U} << 20;
}

// Checking a large result takes seconds, so short heats first say which to check. It gives null if
// none is right.
const Peer::Algorithm* fastest_right(const std::vector<Peer::Algorithm>& algorithms,
                                     reference::GemmTrial& trial, Workspace workspace,
                                     Stopwatch& stopwatch, Duel& duel) {
  const auto pass_over = [&](const Peer::Algorithm& algorithm, const std::string& fault) {
    duel.faults.push_back(fmt::format("algorithm {}: {}", algorithm.rank(), fault));
  };
  std::multimap<double, const Peer::Algorithm*> by_time;
  for (const Peer::Algorithm& algorithm : algorithms) {
    // The first launch loads its code.
    if (const Status status = algorithm.launch(trial.operands(), workspace); !status) {
      pass_over(algorithm, status.message());
      continue;
    }
    std::vector<double> heat(duel.ours.gpu.info.simulated ? 1 : 7);
    for (double& seconds : heat) seconds = stopwatch.time(algorithm, trial.operands(), workspace);
    std::ranges::sort(heat);
    by_time.emplace(cli::median_of(heat), &algorithm);
  }
  for (const auto& [seconds, algorithm] : by_time) {
    trial.upload();
    algorithm->launch(trial.operands(), workspace).throw_if_failed();
    const reference::Fault fault = trial.judge();
    if (!fault) return algorithm;
    pass_over(*algorithm, *fault);
  }
  return nullptr;
}

}  // namespace

Duel hold_duel(const cli::BenchRequest& request, const Peer& peer, const cli::Gpu& gpu) {
  const GemmProblem problem = cli::gemm_problems_of(request, gpu.info.simulated).front();
  const GemmPlan plan = GemmPlan::create(problem).value();
  Duel duel{{.gpu = gpu, .problem = problem}};
  cli::BenchReport& ours = duel.ours;
  reference::GemmTrial trial(problem);
  if (!cli::check(plan, trial, ours)) return duel;

  Stopwatch stopwatch(gpu.info);
  const Buffer our_memory = Buffer::allocate(plan.workspace_size()).value();
  const Buffer their_memory = Buffer::allocate(peer_workspace_bytes(gpu.info)).value();
  const std::vector<Peer::Algorithm> algorithms = peer.propose(problem, their_memory.size());
  duel.proposals = algorithms.size();
  const Peer::Algorithm* theirs =
      fastest_right(algorithms, trial, their_memory.as_workspace(), stopwatch, duel);

  for (int round = -cli::warm_ups(gpu.info); round < cli::usual_repeats(gpu.info); ++round) {
    const auto lap = [&](const auto& side, const Buffer& memory, std::vector<double>& times) {
      const double seconds = stopwatch.time(side, trial.operands(), memory.as_workspace());
      if (round >= 0) times.push_back(seconds);
    };
    lap(plan, our_memory, ours.seconds);
    if (theirs != nullptr) lap(*theirs, their_memory, duel.seconds);
  }
  std::ranges::sort(ours.seconds);
  std::ranges::sort(duel.seconds);
  ours.median_seconds = cli::median_of(ours.seconds);
  if (!gpu.info.simulated) {
    ours.tflops = 2e-12 * reference::multiplications(problem) / ours.median_seconds;
  }
  if (theirs != nullptr) duel.rank = theirs->rank();
  return duel;
}

}  // namespace andesite::detail::survey
