#include "operations.hpp"

#include <array>

#include "andesite/gemm/operation.hpp"
#include "andesite/reference/gemm_trial.hpp"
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

void try_out_gemm(VerifyReport::Kernel& kernel) {
  for (const gemm::Problem& probe : gemm::Operation::probes(parse_name<gemm::Spec>(kernel.name))) {
    const GemmProblem problem = reference::to_public(probe);
    const GemmPlan plan = GemmPlan::create(problem, {.kernel = kernel.name}).value();
    if (plan.kernel_name() != kernel.name) continue;
    // Integers show any wrong bit; reals use all the bits of the inputs.
    const auto values =
        kernel.launches % 2 == 0 ? reference::Values::integers : reference::Values::reals;
    const reference::Fault fault = reference::GemmTrial(problem, {.values = values}).run(plan);
    ++kernel.launches;
    if (fault) {
      kernel.error = *fault + ", for " + reference::describe(problem);
      return;
    }
  }
}

constexpr std::array operations{
    OperationTools{gemm::Operation::name, describe_kernel<gemm::Operation>, try_out_gemm},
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
