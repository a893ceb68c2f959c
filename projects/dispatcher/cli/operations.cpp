#include "operations.hpp"

#include <algorithm>
#include <array>
#include <vector>

#include "andesite/gemm/operation.hpp"
#include "andesite/gemm/repack/operation.hpp"
#include "andesite/precompiled/operation.hpp"
#include "andesite/reference/gemm_trial.hpp"
#include "andesite/reference/primitive_trial.hpp"
#include "andesite/targets/error.hpp"

namespace andesite::detail::cli {
namespace {

template <class Operation>
DescribeReport describe_kernel(const std::string& kernel, const Processor* processor) {
  const auto spec = parse_name<typename Operation::Spec>(kernel);
  DescribeReport report{.name = name_of(spec),
                        .symbol = symbol_of(spec),
                        .fields = fields_of(spec),
                        .source = source_of(spec)};
  if (processor == nullptr) return report;
  if (const auto rule = Operation::check(spec, *processor); rule != decltype(rule)::none) {
    report.error = std::string(processor->name) + " cannot run it: " + std::string(explain(rule));
  }
  return report;
}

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

// A copy is seen only in the product of a kernel that reads it. The last has the smallest tile.
void try_out_repack(VerifyReport::Kernel& kernel, const Processor& processor) {
  const std::vector<gemm::Problem> probes = gemm::Repacking::probes();
  const gemm::Signature wanted{.a = probes.front().a.type, .b = probes.front().b.type};
  const std::vector<gemm::Spec> specs = gemm::Operation::instances(processor);
  const auto reader =
      std::ranges::find(specs.rbegin(), specs.rend(), wanted, &gemm::Spec::signature);
  try_out_products(kernel, probes, name_of(*reader),
                   [](const GemmPlan& plan) { return plan.workspace_size() != 0; });
  if (kernel.error) *kernel.error += "; the copies were read by " + name_of(*reader);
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

constexpr std::array operations{
    OperationTools{gemm::Operation::name, describe_kernel<gemm::Operation>, try_out_gemm},
    OperationTools{gemm::repack::Operation::name, describe_kernel<gemm::repack::Operation>,
                   try_out_repack},
    OperationTools{precompiled::Operation::name, describe_kernel<precompiled::Operation>,
                   try_out_primitive},
};

}  // namespace

const OperationTools& tools_for(std::string_view kernel) {
  for (const OperationTools& tools : operations) {
    if (tools.name == operation_of(kernel)) return tools;
  }
  throw Error(ErrorKind::invalid_argument,
              "'" + std::string(kernel) + "' is not a kernel's name; `andesite list` shows them");
}

}  // namespace andesite::detail::cli
