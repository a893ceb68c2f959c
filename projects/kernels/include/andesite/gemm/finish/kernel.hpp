// Adds the slots of each shared tile in order, and takes the sums to C. See division.hpp.
#pragma once

#include <cstddef>
#include <cstdint>
#include <type_traits>

#include "andesite/device/early_start.hpp"
#include "andesite/device/entry.hpp"
#include "andesite/device/workgroup.hpp"
#include "andesite/gemm/epilogue/finisher.hpp"
#include "andesite/gemm/finish/arguments.hpp"
#include "andesite/gemm/finish/slots.hpp"
#include "andesite/gemm/finish/spec.hpp"

namespace andesite::detail::gemm::finish {

// Integer sums wrap, as they do in the matrix instructions.
template <class Sum>
ANDESITE_DEVICE Sum add(Sum a, Sum b) {
  if constexpr (std::is_integral_v<Sum>) {
    return static_cast<Sum>(static_cast<std::uint32_t>(a) + static_cast<std::uint32_t>(b));
  } else {
    return a + b;
  }
}

template <class Sum>
ANDESITE_DEVICE Run<Sum> add_slots(const Partials& partials, std::uint32_t first,
                                   std::uint32_t last, unsigned row, unsigned column) {
  constexpr unsigned in_flight = 32 / sizeof(Sum);
  Run<Sum> total{};
#pragma unroll 1
  for (; first <= last; first += in_flight) {
    Run<Sum> runs[in_flight] = {};
#pragma unroll
    for (unsigned index = 0; index < in_flight; ++index) {
      if (first + index <= last) runs[index] = load_slot<Sum>(partials, first + index, row, column);
    }
#pragma unroll
    for (const Run<Sum>& run : runs) {
#pragma unroll
      for (int place = 0; place < run_length; ++place) {
        total.values[place] = add(total.values[place], run.values[place]);
      }
    }
  }
  return total;
}

template <class Sum, class Rows = EvenRows>
ANDESITE_DEVICE void finish_run(const Arguments& arguments, Rows rows = {}) {
  const Division& division = arguments.division;
  const Partials& partials = arguments.partials;
  const std::uint32_t workgroup =
      device::workgroup_y() * Schedule::grid_width + device::workgroup_x();
  const std::uint32_t tile = workgroup / arguments.tile_workgroups();
  const std::uint32_t run =
      workgroup % arguments.tile_workgroups() * workgroup_threads + device::thread_index();
  const unsigned row = run / arguments.row_runs();
  const unsigned column = run % arguments.row_runs() * run_length;

  const TilePlace place = arguments.schedule[division.whole_tiles + tile];
  const std::int64_t c_row = std::int64_t{place.row} * arguments.tile_rows + row;
  const std::int64_t c_column = std::int64_t{place.column} * partials.columns + column;
  const std::uint32_t first = division.first_slot(tile);
  const std::uint32_t last = division.last_slot(tile);

  device::wait_for_earlier_kernel();
  if (tile >= division.shared_tiles || row >= partials.rows) return;
  if (c_row >= arguments.output.rows || c_column >= arguments.output.columns) return;
  Finisher<Sum, PassThrough, Rows>(arguments.output, place.batch, {}, rows)
      .finish(add_slots<Sum>(partials, first, last, row, column), c_row, c_column);
}

template <Spec spec>
struct Kernel {
  using Arguments = finish::Arguments;
  using Sum =
      std::conditional_t<spec.sums == DataType::f32, float,
                         std::conditional_t<spec.sums == DataType::f64, double, std::int32_t>>;

  static constexpr bool refused = spec_breaks_rule<first_broken_rule(spec)>();
  static constexpr int threads = refused ? 1 : workgroup_threads;

  ANDESITE_DEVICE static void run(const Arguments& arguments) { finish_run<Sum>(arguments); }
};

}  // namespace andesite::detail::gemm::finish
