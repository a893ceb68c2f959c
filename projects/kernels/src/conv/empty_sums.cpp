#include "empty_sums.hpp"

#include <algorithm>

#include "../gemm/narrow.hpp"
#include "../gemm/output.hpp"
#include "andesite/conv/finish/arguments.hpp"
#include "product.hpp"

namespace andesite::detail::conv {

runtime::Launch launch_empty_sums(const Problem& problem, const gemm::Operands& operands,
                                  const Machine& machine) {
  using gemm::narrow;
  constexpr int threads = gemm::finish::workgroup_threads;
  constexpr std::int64_t most_workgroups_per_unit = 64;

  const Pass whole = whole_result(problem);
  finish::EmptySumArguments arguments{.output = gemm::output_arguments(product_of(whole), operands),
                                      .rows = row_arguments(whole),
                                      .reaches = {}};
  for (int index = 0; index < spatial_rank && has_terms(problem); ++index) {
    arguments.reaches[index] = reach_of(problem.axes[index]);
  }
  const std::int64_t runs =
      count_of(whole.rows()) * gemm::ceil_div(whole.columns, gemm::run_length);
  arguments.workgroups = narrow(
      std::min(gemm::ceil_div(runs, threads), most_workgroups_per_unit * machine.compute_units));
  return runtime::Launch::of({.grid = {arguments.workgroups}, .block = threads}, arguments);
}

}  // namespace andesite::detail::conv
