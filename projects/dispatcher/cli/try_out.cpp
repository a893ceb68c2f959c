#include "try_out.hpp"

#include <algorithm>
#include <array>
#include <deque>
#include <vector>

#include "abilities.hpp"
#include "andesite/attention/append/operation.hpp"
#include "andesite/attention/merge/operation.hpp"
#include "andesite/attention/operation.hpp"
#include "andesite/attention/schedule/operation.hpp"
#include "andesite/conv/algorithms.hpp"
#include "andesite/conv/finish/operation.hpp"
#include "andesite/conv/operation.hpp"
#include "andesite/gemm/finish/operation.hpp"
#include "andesite/gemm/operation.hpp"
#include "andesite/gemm/repack/operation.hpp"
#include "andesite/gemm/table/operation.hpp"
#include "andesite/precompiled/operation.hpp"
#include "andesite/quantize/operation.hpp"
#include "andesite/reference/append_trial.hpp"
#include "andesite/reference/attention_trial.hpp"
#include "andesite/reference/conv_trial.hpp"
#include "andesite/reference/gemm_trial.hpp"
#include "andesite/reference/primitive_trial.hpp"
#include "andesite/reference/quantize_trial.hpp"
#include "andesite/targets/error.hpp"

namespace andesite::detail::cli {
namespace {

// Runs the probes with the kernel `forced`. Those count for which `launches_it(plan, probe)` holds.
template <class Plan>
void try_out_probes(VerifyReport::Kernel& kernel, const auto& probes, const std::string& forced,
                    auto launches_it) {
  for (const auto& probe : probes) {
    const auto problem = reference::to_public(probe);
    const PlanOptions options = reference::options_for(probe, forced);
    reference::Fault fault;
    try {
      const Plan plan = Plan::create(problem, options).value();
      if (!launches_it(plan, probe)) continue;
      fault = reference::run_probe(plan, problem, kernel.launches);
      ++kernel.launches;
    } catch (const StatusError& error) {
      fault = error.what();
    }
    if (fault) {
      kernel.error = *fault + ", for " + reference::describe(problem, options);
      return;
    }
  }
}

// For the kernel that a plan chooses.
template <class Operation, class Plan>
void try_out_main(VerifyReport::Kernel& kernel, const Machine& /*machine*/) {
  const auto spec = parse_name<typename Operation::Spec>(kernel.name);
  const std::string name = name_of(dispatch::code_of<Operation>(spec));
  try_out_probes<Plan>(
      kernel, Operation::probes(spec), name,
      [&](const Plan& plan, const auto& /*probe*/) { return plan.kernel_name() == name; });
}

// A helper is seen only in the results of the kernel that it serves.
template <class Operation, class Plan>
void try_out_helper(VerifyReport::Kernel& kernel, const typename Operation::Problem& probe,
                    const typename Operation::Spec& served, const Machine& machine) {
  if (kernel.error) return;
  try_out_probes<Plan>(kernel, std::array{probe}, name_of(served), [&](const Plan&, auto planned) {
    planned.split = Operation::split_for(served, probe, machine);
    return std::ranges::count(Operation::helpers(served, planned, machine), kernel.name) != 0;
  });
  if (kernel.error) *kernel.error += "; it ran beside " + name_of(served);
}

bool uses_workspace(const GemmPlan& plan, const gemm::Problem& /*probe*/) {
  return plan.workspace_size() != 0;
}

// A copy is seen only in the product of a kernel that reads it.
void try_out_repack(VerifyReport::Kernel& kernel, const Machine& machine) {
  using gemm::repack::Operation;
  const auto reader =
      Operation::reader(parse_name<Operation::Spec>(kernel.name), *machine.processor);
  if (!reader) return;
  try_out_probes<GemmPlan>(kernel, Operation::probes(*reader), name_of(*reader), uses_workspace);
  if (kernel.error) *kernel.error += "; the copies were read by " + name_of(*reader);
}

// Slots are seen only as a GEMM kernel leaves them. The steps do not divide evenly among the
// workers.
void try_out_finish(VerifyReport::Kernel& kernel, const Machine& /*machine*/) {
  const DataType sums = parse_name<gemm::finish::Spec>(kernel.name).sums;
  const DataType input = sums == DataType::f32   ? DataType::f16
                         : sums == DataType::i32 ? DataType::i8
                                                 : sums;
  constexpr std::int64_t k = 656;
  gemm::Problem even{5, 19, k, 2, {input, k, 1, 5 * k}, {input, 1, k, 0}, {sums, 24, 1, 120}};
  gemm::Problem stream = even;
  even.split = {gemm::Split::Kind::even, 4};
  stream.split = {gemm::Split::Kind::stream};
  const std::string writer = GemmPlan::create(reference::to_public(even)).value().kernel_name();
  try_out_probes<GemmPlan>(kernel, std::array{even, stream}, writer, uses_workspace);
  if (kernel.error) *kernel.error += "; the slots were written by " + writer;
}

// A table is seen only in the products of a kernel that reads it.
void try_out_table(VerifyReport::Kernel& kernel, const Machine& /*machine*/) {
  constexpr DataType type = DataType::f16;
  std::vector<GemmProblem> problems;
  std::deque<reference::GemmTrial> trials;
  std::vector<GemmOperands> operands;
  for (const auto [m, n, k] : {Tile{3, 70, 8}, Tile{66, 5, 24}, Tile{1, 9, 16}}) {
    problems.push_back(reference::to_public(
        gemm::Problem{m, n, k, 1, {type, k, 1}, {type, 1, k}, {DataType::f32, n, 1}}));
    trials.emplace_back(problems.back(), reference::TrialOptions{}).upload();
    operands.push_back(trials.back().operands());
  }
  const GemmArrayPlan plan = GemmArrayPlan::create(problems).value();
  const Buffer workspace = Buffer::allocate(plan.workspace_size()).value();
  fill_memory(workspace.data(), 0xff, workspace.size()).throw_if_failed();
  plan.launch(operands, workspace.as_workspace()).throw_if_failed();
  ++kernel.launches;
  for (std::size_t index = 0; index < trials.size(); ++index) {
    if (const reference::Fault fault = trials[index].judge()) {
      kernel.error = *fault + ", for " + reference::describe(problems[index]) +
                     "; the table was read by " + plan.kernel_name();
      return;
    }
  }
}

void try_out_conv_finish(VerifyReport::Kernel& kernel, const Machine& machine) {
  using conv::finish::Operation;
  for (const conv::Problem& probe : Operation::probes(parse_name<Operation::Spec>(kernel.name))) {
    const conv::Signature signature{.direction = probe.direction,
                                    .type = probe.tensor(probe.roles().a).type};
    try_out_helper<conv::Operation, ConvPlan>(
        kernel, probe, conv::spec_of(signature, default_algorithm(signature, *machine.processor)),
        machine);
  }
}

void try_out_attention_helper(VerifyReport::Kernel& kernel, const Machine& machine) {
  for (const attention::Problem& probe : attention::Operation::helper_probes()) {
    const AttentionPlan plan = AttentionPlan::create(reference::to_public(probe)).value();
    try_out_helper<attention::Operation, AttentionPlan>(
        kernel, probe, parse_name<attention::Spec>(plan.kernel_name()), machine);
  }
}

void try_out_append(VerifyReport::Kernel& kernel, const Machine& /*machine*/) {
  for (const auto& probe : attention::append::Operation::probes({})) {
    const AppendKvProblem problem = reference::to_public(probe);
    const AppendKvPlan plan = AppendKvPlan::create(problem, {.kernel = kernel.name}).value();
    if (const reference::Fault fault = reference::run_probe(plan, problem, kernel.launches++)) {
      kernel.error = *fault + ", for " + reference::describe(problem);
      return;
    }
  }
}

void try_out_quantize(VerifyReport::Kernel& kernel, const Machine& /*machine*/) {
  for (const auto& probe : quantize::Operation::probes(parse_name<quantize::Spec>(kernel.name))) {
    const QuantizeProblem problem = reference::to_public(probe);
    const QuantizePlan plan = QuantizePlan::create(problem, {.kernel = kernel.name}).value();
    const reference::Fault fault = reference::QuantizeTrial(problem).run(plan);
    ++kernel.launches;
    if (fault) {
      kernel.error = *fault + ", for " + reference::describe(problem);
      return;
    }
  }
}

void try_out_primitive(VerifyReport::Kernel& kernel, const Machine& machine) {
  const auto spec = parse_name<precompiled::Spec>(kernel.name);
  for (const PrimitiveProblem& problem : precompiled::Operation::probes(spec, *machine.processor)) {
    const PrimitivePlan plan = PrimitivePlan::create(problem, {.kernel = kernel.name}).value();
    const reference::PrimitiveTrial trial(problem,
                                          reference::make_inputs(problem, kernel.launches, true),
                                          {.offset = kernel.launches % 2});
    const reference::Fault fault = trial.run(plan);
    ++kernel.launches;
    if (fault) {
      kernel.error = *fault + ", for " + precompiled::describe(problem);
      return;
    }
  }
}

struct Trier {
  std::string_view operation;
  void (*try_out)(VerifyReport::Kernel& kernel, const Machine& machine);
};

constexpr std::array triers{
    Trier{gemm::Operation::name, try_out_main<gemm::Operation, GemmPlan>},
    Trier{gemm::finish::Operation::name, try_out_finish},
    Trier{gemm::table::Operation::name, try_out_table},
    Trier{gemm::repack::Operation::name, try_out_repack},
    Trier{conv::Operation::name, try_out_main<conv::Operation, ConvPlan>},
    Trier{conv::finish::Operation::name, try_out_conv_finish},
    Trier{attention::Operation::name, try_out_main<attention::Operation, AttentionPlan>},
    Trier{attention::schedule::Operation::name, try_out_attention_helper},
    Trier{attention::merge::Operation::name, try_out_attention_helper},
    Trier{attention::append::Operation::name, try_out_append},
    Trier{precompiled::Operation::name, try_out_primitive},
    Trier{quantize::Operation::name, try_out_quantize},
};

}  // namespace

void try_out(VerifyReport::Kernel& kernel, const Machine& machine) {
  for (const Trier& trier : triers) {
    if (trier.operation == operation_of(kernel.name)) return trier.try_out(kernel, machine);
  }
  throw Error(ErrorKind::unsupported, "`verify` has no problems for its operation");
}

}  // namespace andesite::detail::cli
