// The kernels that write what a convolution's main kernel leaves.
#pragma once

#include <cstdint>
#include <type_traits>

#include "andesite/conv/digit_rows.hpp"
#include "andesite/conv/finish/arguments.hpp"
#include "andesite/conv/finish/merged.hpp"
#include "andesite/conv/finish/spec.hpp"
#include "andesite/device/late_arguments.hpp"
#include "andesite/gemm/finish/kernel.hpp"

namespace andesite::detail::conv::finish {

template <class Sum>
ANDESITE_DEVICE void finish_empty_sums(const EmptySumArguments& arguments) {
  constexpr std::uint64_t threads = gemm::finish::workgroup_threads;
  const gemm::OutputArguments& output = arguments.output;
  const std::uint64_t row_runs = (output.columns + gemm::run_length - 1) / gemm::run_length;
#pragma unroll 1
  for (std::uint64_t run = device::workgroup_x() * threads + device::thread_index();
       run < output.rows * row_runs; run += arguments.workgroups * threads) {
    const auto row = static_cast<std::uint32_t>(run / row_runs);
    const EmptySumArguments& again = device::from_here(arguments);
    const Digits position = again.rows.radix.digits_of(row);
    bool has_terms = true;
#pragma unroll
    for (int axis = 0; axis < spatial_rank; ++axis) {
      has_terms = has_terms && again.reaches[axis].includes(position.at[1 + axis]);
    }
    const auto column = static_cast<std::int64_t>(run - row * row_runs) * gemm::run_length;
    if (has_terms) continue;
    const EmptySumArguments& late = device::from_here(arguments);
    gemm::Finisher<Sum, gemm::PassThrough, DigitRows>(late.output, 0, {}, {late.rows})
        .finish({}, row, column);
  }
}

template <Spec spec>
struct Kernel {
  using Arguments =
      std::conditional_t<spec.job == Job::empty_sums, EmptySumArguments, SlotArguments>;
  using Sum = std::conditional_t<spec.sums == DataType::f32, float, std::int32_t>;

  static constexpr bool refused = spec_breaks_rule<first_broken_rule(spec)>();
  static constexpr int threads = refused ? 1 : gemm::finish::workgroup_threads;

  ANDESITE_DEVICE static void run(const Arguments& arguments) {
    if constexpr (spec.job == Job::slots) {
      gemm::finish::finish_run<Sum>(arguments.slots, DigitRows{arguments.rows});
    } else if constexpr (spec.job == Job::merged_slots) {
      finish_merged_run(arguments);
    } else {
      finish_empty_sums<Sum>(arguments);
    }
  }
};

}  // namespace andesite::detail::conv::finish
