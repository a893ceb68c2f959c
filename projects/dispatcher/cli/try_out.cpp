#include "try_out.hpp"

#include <algorithm>
#include <array>
#include <deque>
#include <vector>

#include "andesite/gemm/finish/operation.hpp"
#include "andesite/gemm/operation.hpp"
#include "andesite/gemm/repack/operation.hpp"
#include "andesite/gemm/table/operation.hpp"
#include "andesite/precompiled/operation.hpp"
#include "andesite/quantize/operation.hpp"
#include "andesite/reference/gemm_trial.hpp"
#include "andesite/reference/primitive_trial.hpp"
#include "andesite/reference/quantize_trial.hpp"
#include "andesite/targets/error.hpp"

namespace andesite::detail::cli {
namespace {

// Runs the probes with the GEMM kernel `forced`. Those count for which `launches_it(plan)` holds.
void try_out_products(VerifyReport::Kernel& kernel, const std::vector<gemm::Problem>& probes,
                      const std::string& forced, auto launches_it) {
  for (const gemm::Problem& probe : probes) {
    const GemmProblem problem = reference::to_public(probe);
    const PlanOptions options = reference::options_for(probe, forced);
    reference::Fault fault;
    try {
      const GemmPlan plan = GemmPlan::create(problem, options).value();
      if (!launches_it(plan)) continue;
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

void try_out_gemm(VerifyReport::Kernel& kernel, const Processor& /*processor*/) {
  try_out_products(kernel, gemm::Operation::probes(parse_name<gemm::Spec>(kernel.name)),
                   kernel.name,
                   [&](const GemmPlan& plan) { return plan.kernel_name() == kernel.name; });
}

// A copy is seen only in the product of a kernel that reads it.
void try_out_repack(VerifyReport::Kernel& kernel, const Processor& processor) {
  using gemm::repack::Operation;
  const auto reader = Operation::reader(parse_name<Operation::Spec>(kernel.name), processor);
  if (!reader) return;
  try_out_products(kernel, Operation::probes(*reader), name_of(*reader),
                   [](const GemmPlan& plan) { return plan.workspace_size() != 0; });
  if (kernel.error) *kernel.error += "; the copies were read by " + name_of(*reader);
}

// Slots are seen only as a GEMM kernel leaves them. The steps do not divide evenly among the
// workers.
void try_out_finish(VerifyReport::Kernel& kernel, const Processor& /*processor*/) {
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
  try_out_products(kernel, {even, stream}, writer,
                   [](const GemmPlan& plan) { return plan.workspace_size() != 0; });
  if (kernel.error) *kernel.error += "; the slots were written by " + writer;
}

// A table is seen only in the products of a kernel that reads it.
void try_out_table(VerifyReport::Kernel& kernel, const Processor& /*processor*/) {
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

void try_out_quantize(VerifyReport::Kernel& kernel, const Processor& /*processor*/) {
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

void try_out_primitive(VerifyReport::Kernel& kernel, const Processor& processor) {
  const auto spec = parse_name<precompiled::Spec>(kernel.name);
  for (const PrimitiveProblem& problem : precompiled::Operation::probes(spec, processor)) {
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
  void (*try_out)(VerifyReport::Kernel& kernel, const Processor& processor);
};

constexpr std::array triers{
    Trier{gemm::Operation::name, try_out_gemm},
    Trier{gemm::finish::Operation::name, try_out_finish},
    Trier{gemm::table::Operation::name, try_out_table},
    Trier{gemm::repack::Operation::name, try_out_repack},
    Trier{precompiled::Operation::name, try_out_primitive},
    Trier{quantize::Operation::name, try_out_quantize},
};

}  // namespace

void try_out(VerifyReport::Kernel& kernel, const Processor& processor) {
  for (const Trier& trier : triers) {
    if (trier.operation == operation_of(kernel.name)) return trier.try_out(kernel, processor);
  }
  throw Error(ErrorKind::unsupported, "`verify` has no problems for its operation");
}

}  // namespace andesite::detail::cli
