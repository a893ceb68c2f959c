// How results lie in LDS on their way to C, so that neither the waves that write accumulators nor
// the threads that read runs meet on a bank.
//
// A run is cut into *cells*, each read by one instruction, and cell number n of every run lies in
// plane n. Neighbouring threads take neighbouring runs, and so read a plane straight through.
//
// One write covers a few neighbouring runs, in several planes and several rows. Padding sets the
// planes apart, and an XOR on the run's number sets the rows apart.
#pragma once

#include "andesite/device/lane_map.hpp"
#include "andesite/gemm/epilogue/arguments.hpp"

namespace andesite::detail::gemm::portable {

struct Strip {
  int rows = 0;
  int row_runs = 0;
  // 4, or 1 where B is transposed: neighbouring lanes then hold one element of neighbouring runs.
  int cell_words = 0;
  int banks = 0;
  device::LaneMap lanes;

  [[nodiscard]] constexpr int runs() const { return rows * row_runs; }
  [[nodiscard]] constexpr int bytes() const { return run_length * plane_cells() * 4; }

  // The offset in bytes of an element of a run of row `row + further`. Both rows must be of one
  // group of lanes, and so of one key: a constant `further` then becomes an immediate offset.
  [[nodiscard]] constexpr unsigned offset(unsigned row, unsigned run, unsigned element,
                                          unsigned further = 0) const {
    // Rows that are written together are this many runs apart. Where that is less than the span,
    // it already sets some of them apart, and the XOR stays within a shorter block.
    const int distance = lanes.row_run() * row_runs;
    const unsigned block = lesser(distance & -distance, span());
    const unsigned key = row / lanes.row_run() / (span() / block) * written_runs() % block;
    const unsigned near = further * row_runs % block;
    const unsigned cell = (row * row_runs + run + near) ^ key;
    return ((element / cell_words * plane_cells() + cell) * cell_words + element % cell_words) * 4 +
           (further * row_runs - near) * cell_words * 4;
  }

 private:
  static constexpr int lesser(int a, int b) { return a < b ? a : b; }

  // Of one row, by one instruction.
  [[nodiscard]] constexpr int written_runs() const {
    const int columns = lanes.slot_columns();
    return cell_words == 1 ? lesser(columns, banks / 4) : columns / run_length;
  }

  // The cells of a plane that the lanes write in one cycle: a power of two.
  [[nodiscard]] constexpr int span() const {
    return written_runs() * lesser(banks, lanes.wave_size) / lanes.slot_columns();
  }

  [[nodiscard]] constexpr int plane_cells() const {
    const int line = banks / cell_words;
    return (runs() + line - 1) / line * line + span() % line;
  }
};

}  // namespace andesite::detail::gemm::portable
