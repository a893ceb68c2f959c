// Whether to split K, and the kernel that adds up the pieces. See division.hpp.
#include "splitting.hpp"

#include <cstdint>

#include "andesite/gemm/finish/spec.hpp"
#include "output.hpp"

namespace andesite::detail::gemm {
namespace {

constexpr Split unsplit{Split::Kind::none};

DataType sums_of(const Oriented& problem) { return sum_type_of(problem.a.type); }

Tiling tiling_of(const Spec& spec, const Oriented& problem, const Machine& machine) {
  return loop_of(spec).tiling(spec, problem, machine);
}

// The slots have just been written, so they are read from the cache, several at a time.
double finishing_cycles(const Tiling& tiling, const Oriented& problem, const Machine& machine) {
  constexpr double launch_cycles = 4000;
  constexpr double cycles_per_slot = 80;
  constexpr double unit_bytes_per_cycle = 16;
  const Division& division = tiling.division;
  return launch_cycles + cycles_per_slot * division.slots() / division.shared_tiles +
         static_cast<double>(slot_bytes(tiling, problem)) /
             (unit_bytes_per_cycle * machine.compute_units);
}

CostedSplit cost_of(const Spec& spec, const Oriented& problem, const Tiling& tiling,
                    const Machine& machine, const Estimate& own) {
  const double cycles = own ? own(problem) : loop_of(spec).estimate(spec, problem, machine);
  if (tiling.division.workers == 0) return {unsplit, cycles};
  return {problem.split, own ? cycles : cycles + finishing_cycles(tiling, problem, machine)};
}

}  // namespace

CostedSplit resolve_split(const Spec& spec, Oriented problem, const Machine& machine,
                          std::size_t room, const Estimate& own) {
  // A split costs memory and changes the order of the sums, so a small gain is not worth having.
  constexpr double most_share_of_unsplit = 0.9;

  const bool is_automatic = problem.split.kind == Split::Kind::automatic;
  if (is_automatic) problem.split = unsplit;
  CostedSplit best = cost_of(spec, problem, tiling_of(spec, problem, machine), machine, own);
  const Flags flags = problem.flags;
  if (!is_automatic || flags.grouped_rows || flags.batch_invariant || flags.without_workspace) {
    return best;
  }

  double limit = most_share_of_unsplit * best.cycles;
  const auto consider = [&](Split split) {
    problem.split = split;
    const Tiling tiling = tiling_of(spec, problem, machine);
    if (tiling.division.workers != 0 && slot_bytes(tiling, problem) <= room) {
      if (const CostedSplit other = cost_of(spec, problem, tiling, machine, own);
          other.cycles < limit) {
        best = other;
        limit = other.cycles;
      }
    }
    return tiling.division;
  };
  for (const std::uint32_t parts : {2, 3, 4, 6, 8, 12, 16, 24, 32}) {
    consider({Split::Kind::even, parts});
  }
  // Stream-K has as many workers as the device holds. The most even parts that fit are a rival.
  const Division stream = consider({Split::Kind::stream});
  if (stream.workers != 0 && stream.whole_tiles == 0) {
    consider({Split::Kind::even, stream.workers / stream.shared_tiles});
  }
  return best;
}

std::size_t slot_bytes(const Tiling& tiling, const Oriented& problem) {
  return tiling.partials(problem, nullptr).element(tiling.division.slots(), 0, 0) *
         size_of(sums_of(problem));
}

finish::Arguments finish_arguments(const Tiling& tiling, const Oriented& problem,
                                   const Operands& operands) {
  return {.output = output_arguments(problem, operands),
          .schedule = tiling.schedule,
          .division = tiling.division,
          .partials = tiling.partials(problem, operands.partials),
          .tile_rows = static_cast<std::uint32_t>(tiling.tile.m)};
}

Split Operation::split_for(const Spec& spec, const Problem& problem, const Machine& machine,
                           std::size_t room) {
  return is_empty(problem) ? unsplit : resolve_split(spec, orient(problem), machine, room).split;
}

double Operation::estimate(const Spec& spec, const Problem& problem, const Machine& machine) {
  return is_empty(problem) ? 0
                           : resolve_split(spec, orient(problem), machine, max_slot_bytes).cycles;
}

std::size_t Operation::workspace_bytes(const Spec& spec, const Problem& problem,
                                       const Machine& machine) {
  if (is_empty(problem)) return 0;
  const Oriented oriented = orient(problem);
  return slot_bytes(tiling_of(spec, oriented, machine), oriented);
}

HelperNames Operation::helpers(const Spec& spec, const Problem& problem, const Machine& machine) {
  if (workspace_bytes(spec, problem, machine) == 0) return {};
  return {name_of(finish::Spec{sum_type_of(problem.a.type)})};
}

void Operation::enqueue(const Spec& spec, const Problem& problem, const Operands& operands,
                        const Machine& machine, const Queue& queue) {
  queue.launch(launch(spec, problem, operands, machine, queue.driver));
  if (operands.partials != nullptr) {
    queue.launch_helper(0, finishing_launch(spec, problem, operands, machine));
  }
}

runtime::Launch Operation::finishing_launch(const Spec& spec, const Problem& problem,
                                            const Operands& operands, const Machine& machine) {
  const Oriented oriented = orient(problem);
  const finish::Arguments arguments =
      finish_arguments(tiling_of(spec, oriented, machine), oriented, oriented.orient(operands));
  return launch_finishing(arguments, arguments);
}

}  // namespace andesite::detail::gemm
