// bench: times one operation, once its result is known to be right.
#include <algorithm>

#include "andesite/reference/append_trial.hpp"
#include "andesite/reference/attention_trial.hpp"
#include "andesite/reference/conv_trial.hpp"
#include "andesite/reference/gemm_trial.hpp"
#include "andesite/reference/primitive_trial.hpp"
#include "andesite/reference/quantize_trial.hpp"
#include "commands.hpp"
#include "timing.hpp"

namespace andesite::detail::cli {
namespace {

// Returns whether the result was right, and the GPU a real one, so that the time gives a rate.
bool check_and_time(const auto& plan, auto& trial, int repeats, BenchReport& report) {
  if (!check(plan, trial, report)) return false;
  report.seconds = time_launches(plan, trial.operands(), report.gpu.info, repeats);
  report.median_seconds = median_of(report.seconds);
  return !report.gpu.info.simulated;
}

// One trial for each problem, around one launch.
class ArrayTrial {
 public:
  ArrayTrial(const std::vector<GemmProblem>& problems, reference::TrialOptions options) {
    for (const GemmProblem& problem : problems) {
      trials_.emplace_back(problem, options);
      ++options.seed;
    }
  }

  [[nodiscard]] std::vector<GemmOperands> operands() const {
    std::vector<GemmOperands> operands(trials_.size());
    std::ranges::transform(trials_, operands.begin(), &reference::GemmTrial::operands);
    return operands;
  }

  [[nodiscard]] reference::Fault run(const GemmArrayPlan& plan) {
    const Buffer workspace = Buffer::allocate(plan.workspace_size()).value();
    for (reference::GemmTrial& trial : trials_) trial.upload();
    plan.launch(operands(), workspace.as_workspace()).throw_if_failed();
    for (std::size_t index = 0; index < trials_.size(); ++index) {
      if (const reference::Fault fault = trials_[index].judge()) {
        return *fault + " in problem " + std::to_string(index);
      }
    }
    return std::nullopt;
  }

 private:
  std::vector<reference::GemmTrial> trials_;
};

void bench_gemm(const BenchRequest& request, int repeats, BenchReport& report) {
  const std::vector<GemmProblem> problems = gemm_problems_of(request, report.gpu.info.simulated);
  report.problem = problems.back();
  const int offset = request.unaligned ? 1 : 0;
  reference::TrialOptions options{.a_offset = offset, .b_offset = offset};

  bool has_rate = false;
  if (request.array) {
    for (const GemmProblem& problem : problems) report.array_rows.push_back(problem.m);
    const GemmArrayPlan plan = GemmArrayPlan::create(problems, report.options).value();
    ArrayTrial trial(problems, options);
    has_rate = check_and_time(plan, trial, repeats, report);
  } else {
    const GemmPlan plan = GemmPlan::create(problems.back(), report.options).value();
    if (request.ragged) options.group_ends = report.group_ends = ragged_group_ends(problems.back());
    reference::GemmTrial trial(problems.back(), options);
    has_rate = check_and_time(plan, trial, repeats, report);
  }
  if (!has_rate) return;
  double multiplications = 0;
  for (const GemmProblem& problem : problems)
    multiplications += reference::multiplications(problem);
  report.tflops = 2e-12 * multiplications / report.median_seconds;
}

void give_rates(std::int64_t items, const auto& trial, BenchReport& report) {
  report.items_per_second = static_cast<double>(items) / report.median_seconds;
  report.bytes_per_second = static_cast<double>(trial.bytes_moved()) / report.median_seconds;
}

void bench_quantize(const BenchRequest& request, int repeats, BenchReport& report) {
  const QuantizeProblem problem = quantize_problem_of(request, report.gpu.info.simulated);
  report.problem = problem;
  const QuantizePlan plan = QuantizePlan::create(problem, report.options).value();
  reference::QuantizeTrial trial(problem);
  if (check_and_time(plan, trial, repeats, report)) {
    give_rates(problem.batch * problem.rows * problem.columns, trial, report);
  }
}

void bench_primitive(const BenchRequest& request, int repeats, BenchReport& report) {
  const PrimitiveProblem problem = primitive_problem_of(request, report.gpu.info.simulated);
  report.problem = problem;
  const PrimitivePlan plan = PrimitivePlan::create(problem, report.options).value();
  reference::expect_room_for(problem);
  reference::PrimitiveTrial trial(problem, reference::make_inputs(problem, 1, false));
  if (check_and_time(plan, trial, repeats, report)) give_rates(problem.count, trial, report);
}

BenchReport start_report(const BenchSettings& settings) {
  return {.gpu = use_gpu(settings.device), .options = settings.plan};
}

int count_repeats(const BenchSettings& settings, const Gpu& gpu) {
  return settings.repeats.value_or(usual_repeats(gpu.info));
}

}  // namespace

BenchReport bench(const ConvRequest& request, const BenchSettings& settings) {
  BenchReport report = start_report(settings);
  const ConvProblem problem = conv_problem_of(request, report.gpu.info.simulated);
  report.problem = problem;
  const ConvPlan plan = ConvPlan::create(problem, report.options).value();
  // A weight's sum is so long that the bound for reals could hide a lost term.
  if (problem.direction == ConvDirection::backward_weight &&
      !check(plan, reference::ConvTrial(problem, {.values = reference::Values::integers}),
             report)) {
    return report;
  }
  reference::ConvTrial trial(problem);
  if (check_and_time(plan, trial, count_repeats(settings, report.gpu), report)) {
    report.tflops = 2e-12 * reference::multiplications(problem) / report.median_seconds;
  }
  return report;
}

BenchReport bench(const AttentionRequest& request, const BenchSettings& settings) {
  BenchReport report = start_report(settings);
  const AttentionCall call = attention_call_of(request, report.gpu.info.simulated);
  report.problem = call.problem;
  report.queries = call.queries;
  report.keys = call.keys;
  const AttentionPlan plan = AttentionPlan::create(call.problem, report.options).value();
  reference::AttentionTrialOptions options;
  for (std::size_t index = 0; index < call.queries.size(); ++index) {
    options.requests.push_back({call.queries[index], call.keys[index]});
  }
  reference::AttentionTrial trial(call.problem, options);
  if (check_and_time(plan, trial, count_repeats(settings, report.gpu), report)) {
    report.tflops = 2e-12 * multiplications(call) / report.median_seconds;
  }
  return report;
}

BenchReport bench(const AppendKvRequest& request, const BenchSettings& settings) {
  BenchReport report = start_report(settings);
  const AppendKvProblem problem = append_kv_problem_of(request, report.gpu.info.simulated);
  report.problem = problem;
  const AppendKvPlan plan = AppendKvPlan::create(problem, report.options).value();
  reference::AppendKvTrial trial(problem);
  if (check_and_time(plan, trial, count_repeats(settings, report.gpu), report)) {
    const KvCache& cache = problem.cache;
    give_rates(problem.tokens * cache.heads * (cache.k_dim + cache.v_dim), trial, report);
  }
  return report;
}

BenchReport bench(const BenchRequest& request, const BenchSettings& settings) {
  BenchReport report = start_report(settings);
  const int repeats = count_repeats(settings, report.gpu);
  if (request.operation == "gemm") {
    bench_gemm(request, repeats, report);
  } else if (request.operation == "quantize") {
    bench_quantize(request, repeats, report);
  } else {
    bench_primitive(request, repeats, report);
  }
  return report;
}

}  // namespace andesite::detail::cli
