#include "andesite/gemm/array.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cstring>
#include <functional>
#include <limits>
#include <utility>

#include "andesite/gemm/table/arguments.hpp"
#include "andesite/gemm/table/spec.hpp"
#include "portable.hpp"

namespace andesite::detail::gemm {
namespace {

void validate_member(const Problem& problem, const Problem& first) {
  if (problem.flags.grouped_rows) {
    throw Error(ErrorKind::invalid_argument, "a problem of an array cannot have grouped rows");
  }
  Operation::validate(problem);
  if (problem.a.type != first.a.type || problem.b.type != first.b.type) {
    throw Error(ErrorKind::invalid_argument,
                fmt::format("it multiplies {} by {}, and problem 0 {} by {}, but the problems of "
                            "an array share the types of A and of B",
                            name_of(problem.a.type), name_of(problem.b.type), name_of(first.a.type),
                            name_of(first.b.type)));
  }
  if (problem.flags != first.flags) {
    throw Error(ErrorKind::invalid_argument,
                "its flags are not those of problem 0, but the problems of an array share them");
  }
}

// Fills the arguments of one launch of the table's kernel.
class TableWriter {
 public:
  explicit TableWriter(portable::Job* first) {
    arguments_.first_job = reinterpret_cast<std::uint32_t*>(first);
  }

  // False if there is no room. The first job always fits.
  bool add(const portable::Job& job) {
    if (jobs_ == table::Arguments::max_jobs) return false;
    std::array<std::uint32_t, table::job_words> words{};
    std::memcpy(words.data(), &job, sizeof(job));
    if (jobs_ == 0) std::ranges::copy(words, arguments_.model);

    std::uint16_t end = arguments_.starts[jobs_];
    for (int place = 0; place < table::job_words; ++place) {
      if (words[place] == arguments_.model[place]) continue;
      if (end == table::Arguments::max_patches) return false;
      arguments_.places[end] = static_cast<std::uint8_t>(place);
      arguments_.words[end++] = words[place];
    }
    arguments_.starts[++jobs_] = end;
    return true;
  }

  [[nodiscard]] runtime::Launch launch() const {
    return runtime::Launch::of({.grid = {.x = jobs_}, .block = table::workgroup_threads},
                               arguments_);
  }

 private:
  table::Arguments arguments_;
  std::uint32_t jobs_ = 0;
};

}  // namespace

Array::Array(std::vector<Problem> problems) : problems_(std::move(problems)) {
  for (std::size_t index = 0; index < problems_.size(); ++index) {
    Problem& problem = problems_[index];
    problem.split = {Split::Kind::none};
    for_problem(index, [&] { validate_member(problem, problems_.front()); });
    if (!Operation::is_empty(problem)) members_.push_back(index);
  }
  // The longest tiles start first, so that the compute units finish close together.
  std::ranges::stable_sort(members_, std::greater{},
                           [&](std::size_t index) { return problems_[index].k; });
}

// Any fp8 problem may have company with block scales, which must not change its kernel.
Array Array::typical() const {
  Problem problem = Operation::typical_of(problems_.front());
  if (is_fp8(problem.a.type)) {
    problem.a_scale = {problem.m, ceil_div(problem.k, scale_block), 1, problem.m};
    problem.b_scale = {};
  }
  return Array({problem});
}

Refusal Array::supports(const Spec& spec) const {
  constexpr std::int64_t max_tiles = std::numeric_limits<std::int32_t>::max();
  if (spec.algorithm.loop != Loop::portable) return "only the portable loop takes an array";
  std::int64_t tiles = 0;
  for (const std::size_t index : members_) {
    if (const Refusal why = Operation::supports(spec, problems_[index])) {
      return fmt::format("problem {}: {}", index, *why);
    }
    tiles += portable::schedule_of(spec, orient(problems_[index])).size();
  }
  if (tiles > max_tiles) return fmt::format("it would take more than {} tiles", max_tiles);
  return std::nullopt;
}

bool Array::accepts(const Spec& spec, std::span<const Operands> operands) const {
  return std::ranges::all_of(
      members_, [&](std::size_t index) { return Operation::accepts(spec, operands[index]); });
}

// The units share all the work, but no product ends sooner than it would alone.
double Array::estimate(const Spec& spec, const Machine& machine) const {
  double work = 0;
  double longest = 0;
  for (const std::size_t index : members_) {
    const Oriented problem = orient(problems_[index]);
    work += portable::estimate(spec, problem, {machine.processor, 1});
    longest = std::max(longest, portable::estimate(spec, problem, machine));
  }
  return std::max(work / machine.compute_units, longest);
}

std::size_t Array::workspace_bytes() const { return members_.size() * sizeof(portable::Job); }

std::string Array::table_kernel() { return name_of(table::Spec{}); }

runtime::Launch Array::table_launch(const Spec& spec, std::span<const Operands> operands,
                                    void* workspace, Progress& progress) const {
  TableWriter writer(static_cast<portable::Job*>(workspace) + progress.jobs);
  for (; !is_written(progress); ++progress.jobs) {
    const std::size_t index = members_[progress.jobs];
    const Oriented problem = orient(problems_[index]);
    portable::Job job = portable::job_of(spec, problem, problem.orient(operands[index]));
    job.first_workgroup = progress.workgroups;
    if (!writer.add(job)) break;
    progress.workgroups += job.schedule.size();
  }
  return writer.launch();
}

runtime::Launch Array::launch(const Spec& spec, const void* workspace, const Progress& progress,
                              const Machine& machine) {
  return portable::launch_of(
      spec,
      {.table = {static_cast<const portable::Job*>(workspace), progress.jobs},
       .workgroups = progress.workgroups},
      *machine.processor);
}

}  // namespace andesite::detail::gemm
