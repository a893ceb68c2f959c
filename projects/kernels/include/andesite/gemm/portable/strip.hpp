// How results lie in LDS on their way to C, so that neither the waves that write accumulators nor
// the threads that read runs meet on a bank.
//
// A run is cut into *cells*, each read by one instruction, and each cell of a run lies in a plane
// of its own. Neighbouring threads take neighbouring runs, and so read a plane straight through.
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
  // How many columns apart the results of neighbouring lanes are: 1, unless B is transposed.
  int spread = 0;
  int sum_bytes = 0;
  int banks = 0;
  device::LaneMap lanes;
  int tile_rows = 0;

  [[nodiscard]] constexpr int runs() const { return rows * row_runs; }
  // The sums in a cell.
  [[nodiscard]] constexpr int cell_sums() const { return leaves_gaps() ? 1 : 16 / sum_bytes; }

  // After the planes comes a float for each row of the tile.
  [[nodiscard]] constexpr int factors_offset() const {
    return run_length * plane_cells() * sum_bytes;
  }
  [[nodiscard]] constexpr int bytes() const { return factors_offset() + 4 * tile_rows; }

  // The offset in bytes of an element of a run of row `row + further`. Both rows must be of one
  // group of lanes, and so of one key: a constant `further` then becomes an immediate offset.
  //
  // Until its constants are known, this has so many branches that clang for AMD targets would call
  // it from a large kernel. It inlines a function that says `inline` whatever their number.
  // NOLINTNEXTLINE(readability-redundant-inline-specifier)
  [[nodiscard]] inline constexpr unsigned offset(unsigned row, unsigned run, unsigned element,
                                                 unsigned further = 0) const {
    // The distance between rows may already set some of them apart. The XOR then stays within a
    // shorter block.
    const unsigned block = lesser(row_alignment(), skew());
    const unsigned key = row / lanes.row_run() / (span() / block) * written_runs() % block;
    const unsigned near = further * row_runs % block;
    const unsigned cell = (row * row_runs + position(run) + near) ^ key;
    return ((plane(element) * plane_cells() + cell) * cell_sums() + element % cell_sums()) *
               sum_bytes +
           (further * row_runs - near) * cell_sums() * sum_bytes;
  }

 private:
  static constexpr int lesser(int a, int b) { return a < b ? a : b; }

  // The lanes that write in one cycle, and those of them that share a row.
  [[nodiscard]] constexpr int cycle_lanes() const {
    return lesser(banks * 4 / sum_bytes, lanes.wave_size);
  }
  [[nodiscard]] constexpr int row_lanes() const {
    return lesser(lanes.slot_columns(), cycle_lanes());
  }

  // After this many lanes, those of a transposed B start again one column further on: see Copy.
  [[nodiscard]] constexpr int band_lanes() const { return banks / 4; }
  [[nodiscard]] constexpr bool leaves_gaps() const {
    return spread > 1 && row_lanes() < band_lanes() * spread;
  }

  // These two make neighbours of the planes that are written together, and of the runs.
  [[nodiscard]] constexpr unsigned plane(unsigned element) const {
    if (!leaves_gaps() || spread >= run_length) return element / cell_sums();
    return element % spread * (run_length / spread) + element / spread;
  }
  [[nodiscard]] constexpr unsigned position(unsigned run) const {
    if (spread <= run_length) return run;
    const unsigned apart = spread / run_length;
    const unsigned in_band = run % (apart * band_lanes());
    return run - in_band + in_band % apart * band_lanes() + in_band / apart;
  }

  // Of one row, in one cycle.
  [[nodiscard]] constexpr int written_runs() const {
    if (!leaves_gaps()) return row_lanes() / run_length;
    return lesser(row_lanes(), band_lanes()) * lesser(spread, run_length) / run_length;
  }

  // The cells of a plane that the lanes write in one cycle: a power of two.
  [[nodiscard]] constexpr int span() const { return written_runs() * cycle_lanes() / row_lanes(); }

  // The cells that fill the banks once.
  [[nodiscard]] constexpr int line() const { return banks * 4 / (cell_sums() * sum_bytes); }

  // The largest power of two in the distance, in cells, between rows that are written together.
  [[nodiscard]] constexpr int row_alignment() const {
    const int distance = lanes.row_run() * row_runs;
    return distance & -distance;
  }

  // From plane to plane, in the banks. Where rows alternate between the two halves of a line, half
  // a span is enough. The XOR is then too short to upset gfx950's reads, which span several rows.
  [[nodiscard]] constexpr int skew() const {
    const bool alternate = row_alignment() == span() && 2 * span() == line();
    return alternate && span() > written_runs() ? span() / 2 : span();
  }

  [[nodiscard]] constexpr int plane_cells() const {
    return (runs() + line() - 1) / line() * line() + skew() % line();
  }
};

}  // namespace andesite::detail::gemm::portable
