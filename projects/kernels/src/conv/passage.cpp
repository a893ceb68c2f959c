#include "passage.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cstdint>
#include <optional>
#include <utility>

#include "andesite/conv/finish/spec.hpp"
#include "empty_sums.hpp"
#include "pass_launches.hpp"

namespace andesite::detail::conv {
namespace {

using gemm::Split;
using enum Split::Kind;

enum Helper : std::uint8_t { adds_slots, writes_empty_sums };

BackwardWeight reduction_of(const Spec& spec) {
  const auto* own = std::get_if<BackwardWeight>(&spec.own);
  return own != nullptr ? *own : BackwardWeight{};
}

// The spec's, or else the caller's.
Split asked_split(const Spec& spec, const Problem& problem) {
  const auto parts = static_cast<std::uint32_t>(reduction_of(spec).split);
  if (parts == 0) return problem.split;
  return parts == 1 ? Split{none} : Split{even, parts};
}

// Of a split in two, which takes three slots for each of a cluster's tiles.
double halved_slot_bytes(const Algorithm& algorithm, const Pass& pass) {
  const std::int64_t taps = count_of(pass.taps);
  const bool has_taps_for_rows = !is_transposed(algorithm, pass);
  const std::int64_t rows = has_taps_for_rows ? taps : pass.columns;
  const std::int64_t tiles_across = has_taps_for_rows ? 1 : gemm::ceil_div(taps, algorithm.tile.n);
  const std::int64_t height = std::int64_t{algorithm.tile.m} * algorithm.cluster.m;
  const std::int64_t slot_rows = gemm::ceil_div(rows, height) * std::min(rows, height);
  return 3.0 * static_cast<double>(pass.groups * tiles_across) * static_cast<double>(slot_rows) *
         algorithm.tile.n * sizeof(float);
}

// Left to the plan, as many groups are merged as the kernel takes. Their sums must be split, and
// the slots have the dropped blocks too, so large filters stay apart.
Pass merged_for(const Spec& spec, const Pass& pass, Split split) {
  if (pass.summed != Summed::positions) return pass;
  if (const int members = reduction_of(spec).merged_groups) return merge_groups(pass, members);
  if (split.kind == none || spec.algorithm.loop == Loop::direct) return pass;
  const Tile tile = spec.algorithm.tile;
  // The Hopper loop gives the columns the tile's shorter side, so that fewer products are dropped.
  const int side = spec.algorithm.loop == Loop::hopper ? std::min(tile.m, tile.n) : tile.n;
  for (std::int64_t members = std::min(pass.groups, side / pass.columns); members > 1; --members) {
    if (pass.groups % members != 0) continue;
    const Pass merged = merge_groups(pass, members);
    if (supports(spec, merged)) continue;
    if (halved_slot_bytes(spec.algorithm, merged) <= Operation::max_slot_bytes) return merged;
  }
  return pass;
}

// For the first `passes`.
template <class Visit>
void for_each_launch(const Spec& spec, const Problem& problem, const Machine& machine,
                     std::int64_t passes, Visit visit) {
  std::optional<Launches> open;
  for_each_pass(problem, passes, [&](const Pass& pass) {
    if (open && open->join(pass)) return;
    if (open) visit(*open);
    open.emplace(spec, merged_for(spec, pass, problem.split), problem.split, machine);
  });
  if (open) visit(*open);
}

std::optional<Pass> first_pass(const Problem& problem) {
  for (std::int64_t number = 0; number < count_passes(problem); ++number) {
    if (const Pass pass = pass_of(problem, number); count_of(pass.positions) != 0) return pass;
  }
  return std::nullopt;
}

Refusal reduction_refusal(const Spec& spec, const Problem& problem) {
  const auto [parts, members] = reduction_of(spec);
  if (problem.split.kind != automatic && asked_split(spec, problem) != problem.split) {
    return fmt::format("its name has split-{}, and the options ask for another", parts);
  }
  if (problem.split.kind == stream && spec.algorithm.loop == Loop::direct) {
    return "the direct loop splits its sums only evenly";
  }
  const bool asks_for_parts = problem.split.kind == even || problem.split.kind == stream;
  if (asks_for_parts && strip_taps(spec.signature, spec.algorithm) > 1) {
    return "a kernel whose step has several taps does not split its sums";
  }
  if (members <= 1) return std::nullopt;
  if (problem.split.kind == none) return "the sums of merged groups must be split";
  if (problem.groups % members == 0) return std::nullopt;
  return fmt::format("it merges {} groups, which does not divide {}", members, problem.groups);
}

}  // namespace

Refusal passes_refusal(const Spec& spec, const Problem& problem) {
  Refusal refusal = reduction_refusal(spec, problem);
  for_each_pass(problem, count_passes(problem), [&](const Pass& pass) {
    if (!refusal) refusal = supports(spec, merged_for(spec, pass, asked_split(spec, problem)));
  });
  return refusal;
}

// The first pass usually has the most taps, and decides for all. But the Hopper loop can join
// passes that are not split, which may fill the device as well.
Split Operation::split_for(const Spec& spec, const Problem& problem, const Machine& machine,
                           std::size_t room) {
  const Split asked = asked_split(spec, problem);
  const std::optional<Pass> first = first_pass(problem);
  if (!first) return asked.kind == automatic ? Split{none} : asked;

  const Pass pass = merged_for(spec, *first, asked);
  Problem resolved = problem;
  resolved.split = Launches::resolve(spec, pass, asked, machine, room);
  if (asked.kind != automatic) return reduction_of(spec).split != 0 ? asked : resolved.split;
  if (spec.algorithm.loop == Loop::hopper && count_passes(problem) > 1) {
    Problem whole = problem;
    whole.split = {none};
    if (estimate(spec, whole, machine) <= estimate(spec, resolved, machine)) return whole.split;
  }
  const bool may_stay_whole =
      reduction_of(spec).merged_groups <= 1 && !conv::supports(spec, *first);
  return may_stay_whole && workspace_bytes(spec, resolved, machine) > room ? Split{none}
                                                                           : resolved.split;
}

double Operation::estimate(const Spec& spec, const Problem& problem, const Machine& machine) {
  // Of very many passes, the first stand for all.
  constexpr std::int64_t most_passes = 4096;
  const std::int64_t passes = count_passes(problem);
  double cycles = 0;
  for_each_launch(spec, problem, machine, std::min(passes, most_passes),
                  [&](const Launches& pass) { cycles += pass.cycles(); });
  return cycles * std::max(static_cast<double>(passes) / most_passes, 1.0);
}

std::size_t Operation::workspace_bytes(const Spec& spec, const Problem& problem,
                                       const Machine& machine) {
  if (problem.split.kind == none) return 0;
  std::size_t bytes = 0;
  for_each_launch(spec, problem, machine, count_passes(problem),
                  [&](const Launches& pass) { bytes = std::max(bytes, pass.workspace_bytes()); });
  return bytes;
}

std::int64_t Operation::merged_groups(const Spec& spec, const Problem& problem) {
  const std::optional<Pass> first = first_pass(problem);
  return first ? merged_for(spec, *first, problem.split).merged_groups : 1;
}

HelperNames Operation::helpers(const Spec& spec, const Problem& problem, const Machine& machine) {
  using finish::Job;
  const auto name_for = [&](Job job) {
    return name_of(finish::Spec{job, sum_type_of(spec.signature.type)});
  };
  HelperNames names;
  if (workspace_bytes(spec, problem, machine) != 0) {
    names[adds_slots] = name_for(merged_groups(spec, problem) > 1 ? Job::merged_slots : Job::slots);
  }
  if (has_empty_sums(problem)) names[writes_empty_sums] = name_for(Job::empty_sums);
  return names;
}

void Operation::enqueue(const Spec& spec, const Problem& problem, const Operands& operands,
                        const Machine& machine, const Queue& queue) {
  const gemm::Operands matrices{.a = member_for(problem.roles().a, operands),
                                .b = member_for(problem.roles().b, operands),
                                .c = operands.result,
                                .tensors = operands.tensors,
                                .partials = operands.partials};
  for_each_launch(spec, problem, machine, count_passes(problem), [&](const Launches& pass) {
    queue.launch(pass.main(matrices, queue.driver));
    if (pass.workspace_bytes() != 0) queue.launch_helper(adds_slots, pass.finishing(matrices));
  });
  if (has_empty_sums(problem)) {
    queue.launch_helper(writes_empty_sums, launch_empty_sums(problem, matrices, machine));
  }
}

}  // namespace andesite::detail::conv
