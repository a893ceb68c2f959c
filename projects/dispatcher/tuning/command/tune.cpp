#include "tune.hpp"

#include <algorithm>
#include <cstdlib>

#include "andesite/jit/operations.hpp"
#include "andesite/targets/error.hpp"
#include "andesite/targets/target_id.hpp"
#include "andesite/tuning/record.hpp"
#include "gpu_bench.hpp"
#include "report.hpp"
#include "workload.hpp"

namespace andesite::detail::tuning {
namespace {

namespace fs = std::filesystem;

// As the planner sees it, which goes by the pack, and that may be a generic target's.
GpuKind kind_of(const DeviceInfo& device) {
  const files::JsonValue pack = files::parse_json(registry_json().value(), "the registry");
  return {std::string(parse_target_id(pack.at("target").text()).processor->name),
          device.compute_units};
}

std::optional<fs::path> record_to_write(const Request& request, const DeviceInfo& device,
                                        const std::optional<RecordLocation>& usual) {
  if (request.record == no_record) return std::nullopt;
  if (request.record) return fs::absolute(*request.record);
  if (usual) return fs::absolute(usual->path);
  if (device.simulated) return std::nullopt;
  throw Error(ErrorKind::invalid_argument,
              std::string("the winners have nowhere to go, since ") + record_variable +
                  " is none or there is no home folder. Give --record FILE, or --record none");
}

std::string guest_named(const std::string& name, const std::vector<Job>& jobs) {
  const jit::AnyOperation& operation = jit::operation_for(name);
  std::string kernel = operation.canonical_name(name);
  const auto is_for_it = [&](const Job& job) {
    return job.shape.traits().operation == operation.name;
  };
  if (std::ranges::any_of(jobs, is_for_it)) return kernel;
  throw Error(ErrorKind::invalid_argument,
              "--kernel names " + kernel + ", but no shape is of " + std::string(operation.name));
}

}  // namespace

cli::Rendered tune(const Request& request) {
  // Mistakes come to light before any time is spent.
  const Workload workload = read_workload(request);
  std::vector<std::string> kernels;
  kernels.reserve(request.kernels.size());
  for (const std::string& name : request.kernels) {
    kernels.push_back(guest_named(name, workload.jobs));
  }
  for (const std::string& note : workload.notes) Progress::note(note);
  if (request.dry_run) return render(workload);

  const std::optional<RecordLocation> usual = record_location();
  // The library in this process has no use for the record, and would warn of one yet to be made.
  setenv(record_variable, no_record, 1);

  const cli::Gpu gpu = cli::use_gpu(request.device);
  GpuBenches benches(gpu.info, request.max_workspace_bytes);
  Progress progress(workload.jobs, gpu.info.simulated);
  const Results results =
      run({.device = gpu.info,
           .gpu = kind_of(gpu.info),
           .record = record_to_write(request, gpu.info, usual),
           .kernels = kernels,
           .retune = request.retune,
           .bench_for = [&](const Job& job) { return benches.bench_for(job.problem, job.lengths); },
           .on_start = [&](std::size_t job) { progress.start(job); },
           .on_end = [&](std::size_t job, const Outcome& outcome) { progress.end(job, outcome); }},
          workload.jobs);

  std::error_code error;
  const bool is_in_use =
      usual && results.record && fs::equivalent(usual->path, *results.record, error);
  return render(workload, gpu, results, is_in_use);
}

}  // namespace andesite::detail::tuning
