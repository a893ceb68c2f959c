// bench: times one GEMM, once its result is known to be right.
#include <algorithm>

#include "andesite/reference/gemm_trial.hpp"
#include "andesite/targets/error.hpp"
#include "commands.hpp"
#include "public_types.hpp"

namespace andesite::detail::cli {
namespace {

andesite::DataType parse_type(const std::string& name) {
  const std::string without_p = name.starts_with("fp") ? "f" + name.substr(2) : name;
  if (const auto type = find_data_type(without_p)) return to_public(*type);
  std::string choices;
  for (const std::string_view choice : enumerator_names(DataType{})) {
    choices.append(" ").append(choice);
  }
  throw Error(ErrorKind::invalid_argument,
              "'" + name + "' is not a type. The types are:" + choices);
}

Matrix dense(char order, andesite::DataType type, std::int64_t rows, std::int64_t columns) {
  std::int64_t elements = 0;
  if (__builtin_mul_overflow(rows, columns, &elements)) {
    throw Error(ErrorKind::invalid_argument, "a matrix of " + std::to_string(rows) + " by " +
                                                 std::to_string(columns) + " is too large");
  }
  return order == 'r' ? row_major(type, columns, elements) : column_major(type, rows, elements);
}

GemmProblem problem_of(const BenchRequest& request, std::int64_t default_size) {
  GemmProblem problem{.m = request.m.value_or(default_size),
                      .n = request.n.value_or(default_size),
                      .k = request.k.value_or(default_size),
                      .batch = request.batch};
  const andesite::DataType type = parse_type(request.type);
  const andesite::DataType out_type = parse_type(request.out_type.value_or(request.type));
  problem.a = dense(request.layout.at(0), type, problem.m, problem.k);
  problem.b = dense(request.layout.at(1), type, problem.k, problem.n);
  problem.c = dense(request.layout.at(2), out_type, problem.m, problem.n);
  return problem;
}

std::vector<double> time_launches(const GemmPlan& plan, const GemmOperands& operands,
                                  const DeviceInfo& device, int repeats) {
  // Twice the largest cache of any target, which is MI300's 256 MB.
  const std::uint64_t flush_bytes =
      device.simulated ? 0 : std::min(std::uint64_t{512} << 20, device.memory_bytes / 8);
  const Buffer flush = Buffer::allocate(flush_bytes).value();
  const Buffer workspace = Buffer::allocate(plan.workspace_size()).value();
  Event start = Event::create().value();
  Event stop = Event::create().value();

  std::vector<double> seconds;
  const int warm_ups = device.simulated ? 0 : 5;
  for (int run = -warm_ups; run < repeats; ++run) {
    // This empties the caches, and keeps the GPU busy while the host enqueues the launch.
    fill_memory(flush.data(), 0, flush.size()).throw_if_failed();
    start.record().throw_if_failed();
    plan.launch(operands, workspace.as_workspace()).throw_if_failed();
    stop.record().throw_if_failed();
    const double elapsed = stop.seconds_since(start).value();
    if (run >= 0) seconds.push_back(elapsed);
  }
  std::ranges::sort(seconds);
  return seconds;
}

}  // namespace

BenchReport bench(const BenchRequest& request, int device) {
  BenchReport report{.gpu = use_gpu(device)};
  const bool simulated = report.gpu.info.simulated;
  const GemmProblem& problem = report.problem = problem_of(request, simulated ? 256 : 4096);
  const GemmPlan plan = GemmPlan::create(problem, {.kernel = request.kernel}).value();
  report.kernel = plan.kernel_name();

  reference::GemmTrial trial(problem);
  if (const reference::Fault fault = trial.run(plan)) {
    report.error = "the result is wrong, so it was not timed: " + *fault;
    return report;
  }

  const int repeats = request.repeats.value_or(simulated ? 1 : 25);
  report.seconds = time_launches(plan, trial.operands(), report.gpu.info, repeats);
  report.median_seconds = (report.seconds[(repeats - 1) / 2] + report.seconds[repeats / 2]) / 2;
  if (!simulated) {
    report.tflops = 2e-12 * reference::multiplications(problem) / report.median_seconds;
  }
  return report;
}

}  // namespace andesite::detail::cli
