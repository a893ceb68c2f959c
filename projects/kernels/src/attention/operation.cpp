#include "andesite/attention/operation.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "../gemm/narrow.hpp"
#include "andesite/attention/merge/arguments.hpp"
#include "andesite/attention/merge/spec.hpp"
#include "andesite/attention/schedule/spec.hpp"
#include "andesite/gemm/problem.hpp"
#include "estimate.hpp"
#include "main_loop.hpp"
#include "operands.hpp"
#include "scheduling.hpp"

namespace andesite::detail::attention {
namespace {

using gemm::narrow;

constexpr std::size_t schedule_helper = 0;
constexpr std::size_t merge_helper = 1;

const MainLoop& loop_of(const Spec& spec) {
  return spec.algorithm.loop == Loop::hopper ? hopper_loop : portable_loop;
}

Scheduling scheduling_of(const Spec& spec, const Problem& problem, const Machine& machine) {
  return {spec, problem, loop_of(spec).pace(spec, problem, *machine.processor), machine};
}

// Both helpers wait for the kernel before them by themselves.
runtime::Launch early_launch(const runtime::LaunchShape& shape, const auto& arguments) {
  runtime::Launch launch = runtime::Launch::of(shape, arguments);
  launch.may_start_early = true;
  return launch;
}

runtime::Launch merging_launch(const Problem& problem, const Arguments& arguments,
                               const Scheduling& scheduling, const Machine& machine) {
  constexpr std::int64_t workgroups_of_a_unit = 4;
  const int waves = merge::workgroup_threads / machine.processor->wave_size;
  const std::uint32_t workgroups =
      narrow(std::min(gemm::ceil_div(scheduling.most_slots() / 2, waves),
                      workgroups_of_a_unit * machine.compute_units));
  const bool has_runs = has_aligned_runs(OperandList(problem).all[OperandList::out]);
  return early_launch(
      {.grid = {workgroups}, .block = merge::workgroup_threads},
      merge::Arguments{.schedule = arguments.schedule,
                       .result = arguments.result,
                       .cache_heads = arguments.cache.heads,
                       .v_dim = arguments.cache.v.dim,
                       .team_shift = run_shift(problem.cache.v_dim),
                       .workgroups = workgroups,
                       .is_aligned = has_runs && is_aligned(arguments.result.out.data)});
}

}  // namespace

std::vector<Spec> Operation::instances(const Processor& processor) {
  std::vector<Spec> specs = portable_loop.instances(processor);
  for (const Spec& spec : hopper_loop.instances(processor)) specs.push_back(spec);
  return specs;
}

Verdict<Rule> Operation::verdict(const Spec& spec, const Processor& processor) {
  return loop_of(spec).check(spec, processor);
}

Rule Operation::check(const Spec& spec, const Processor& processor) {
  return verdict(spec, processor).first();
}

int Operation::dynamic_lds_bytes(const Spec& spec, const Processor& processor) {
  return loop_of(spec).dynamic_lds_bytes(spec, processor);
}

bool Operation::takes_types(const Spec& spec, const Problem& problem) {
  const CacheKind kind = is_fp8(problem.cache.k.type) ? CacheKind::fp8 : CacheKind::same;
  return spec.signature.type == problem.product_type() &&
         (spec.signature.cache == kind || spec.signature.cache == CacheKind::any);
}

Refusal Operation::supports(const Spec& spec, const Problem& problem) {
  const auto& [signature, algorithm] = spec;
  const KvCache& cache = problem.cache;
  if (!takes_types(spec, problem)) {
    return fmt::format("it multiplies {} and its cache is `{}`, but q is {} and the cache is {}",
                       name_of(signature.type), name_of(signature.cache), name_of(problem.q.type),
                       name_of(cache.k.type));
  }
  if (cache.k_dim > signature.k_dim || cache.v_dim > signature.v_dim) {
    return fmt::format("it takes head sizes up to {} and {}, but those of K and V are {} and {}",
                       signature.k_dim, signature.v_dim, cache.k_dim, cache.v_dim);
  }
  if (algorithm.transfer == Transfer::runs) {
    using enum OperandList::Name;
    const OperandList list(problem);
    for (const auto name : {q, k, v, out}) {
      if (has_aligned_runs(list.all[name])) continue;
      return fmt::format("it needs a last stride of 1, and others that are multiples of {}: {}",
                         run_length, list.all[name].strided().describe());
    }
  }
  // A loop's tiles have at least half of the spec's rows.
  if (Scheduling::tile_numbers(problem, (algorithm.tile.m + 1) / 2) > max_jobs / cache.heads) {
    return fmt::format("{} requests with {} tokens and {} heads could need more than {} workgroups",
                       problem.batch, problem.tokens, problem.heads, max_jobs);
  }
  return loop_of(spec).supports(spec, problem);
}

bool Operation::accepts(const Spec& spec, const Operands& operands) {
  return accepts_any_operands(spec) || (is_aligned(operands.q) && is_aligned(operands.k) &&
                                        is_aligned(operands.v) && is_aligned(operands.out));
}

bool Operation::accepts_any_operands(const Spec& spec) {
  return spec.algorithm.transfer == Transfer::elements;
}

gemm::Split Operation::split_for(const Spec& spec, const Problem& problem, const Machine& machine,
                                 std::size_t room) {
  if (problem.split.kind != Split::Kind::automatic)
    return scheduling_of(spec, problem, machine).split();
  const Pace pace = loop_of(spec).pace(spec, problem, *machine.processor);
  const std::int64_t rows = std::min<std::int64_t>(
      problem.tokens * problem.group() / std::max<std::int64_t>(problem.batch, 1), pace.tile_rows);
  if (problem.max_keys() <= rows * pace.merging_keys) return {Split::Kind::none};
  Problem streamed = problem;
  streamed.split = {Split::Kind::stream};
  const Scheduling scheduling = scheduling_of(spec, streamed, machine);
  return scheduling.workspace_bytes() <= room ? scheduling.split() : Split{Split::Kind::none};
}

double Operation::estimate(const Spec& spec, const Problem& problem, const Machine& machine) {
  const Pace pace = loop_of(spec).pace(spec, problem, *machine.processor);
  return attention::estimate(problem, {spec, problem, pace, machine}, pace, machine);
}

std::size_t Operation::workspace_bytes(const Spec& spec, const Problem& problem,
                                       const Machine& machine) {
  return scheduling_of(spec, problem, machine).workspace_bytes();
}

HelperNames Operation::helpers(const Spec& spec, const Problem& problem, const Machine& machine) {
  HelperNames names;
  names[schedule_helper] = name_of(schedule::Spec{});
  if (scheduling_of(spec, problem, machine).merges()) names[merge_helper] = name_of(merge::Spec{});
  return names;
}

void Operation::enqueue(const Spec& spec, const Problem& problem, const Operands& operands,
                        const Machine& machine, const Queue& queue) {
  const Scheduling scheduling = scheduling_of(spec, problem, machine);
  const schedule::Arguments cut = scheduling.arguments(operands);
  Arguments arguments = arguments_of(problem, operands);
  arguments.schedule = cut.schedule;
  arguments.result.slots = scheduling.slots(operands);

  queue.launch_helper(schedule_helper,
                      early_launch({.grid = {}, .block = schedule::workgroup_threads}, cut));
  queue.launch(loop_of(spec).launch(spec, problem, arguments, narrow(scheduling.most_jobs()),
                                    machine, queue.driver));
  if (scheduling.merges())
    queue.launch_helper(merge_helper, merging_launch(problem, arguments, scheduling, machine));
}

KernelRecipe recipe_of(const Spec& spec) { return loop_of(spec).recipe; }

}  // namespace andesite::detail::attention
