// Takes accumulators to C. They pass through LDS, a strip of the tile at a time, which turns each
// instruction's own scatter into runs of a row. So stores are wide on every target, and the code
// that finishes and stores a run exists once, however many accumulators there are.
#pragma once

#include <cstddef>
#include <cstdint>

#include "andesite/device/numbers.hpp"
#include "andesite/device/workgroup.hpp"
#include "andesite/gemm/epilogue/finisher.hpp"
#include "andesite/gemm/portable/arguments.hpp"
#include "andesite/gemm/portable/geometry.hpp"

namespace andesite::detail::gemm::portable {

// Passes on the runs of a tile whose first element is `first_row` and `first_column` of C.
template <class Sum>
class StoreEpilogue {
 public:
  ANDESITE_DEVICE StoreEpilogue(const OutputArguments& output, std::int64_t first_row,
                                std::int64_t first_column, std::int64_t batch)
      : finisher_(output, batch), first_row_(first_row), first_column_(first_column) {}

  // `row` and `column` count from the corner of the tile.
  ANDESITE_DEVICE void store(const Run<Sum>& run, unsigned row, unsigned column) const {
    finisher_.finish(run, first_row_ + row, first_column_ + column);
  }

 private:
  Finisher<Sum> finisher_;
  std::int64_t first_row_;
  std::int64_t first_column_;
};

// A strip is row number `down` of every wave's blocks.
template <Geometry geometry, class Multiplier>
ANDESITE_DEVICE void write_strip(std::byte* lds, const Multiplier& multiplier, int down) {
  constexpr Geometry shape = geometry;
  constexpr Strip strip = shape.strip();
  constexpr MatrixInstruction block = shape.lanes.instruction;
  const unsigned row = Multiplier::wave_row() * block.m + Multiplier::Atom::place_of(0).row;
#pragma unroll
  for (int across = 0; across < Multiplier::blocks_across; ++across) {
#pragma unroll
    for (int slot = 0; slot < Multiplier::Atom::results; ++slot) {
      const device::ResultPlace place = Multiplier::Atom::place_of(slot);
      const unsigned column = shape.b.operand_row(Multiplier::wave_column() * shape.wave_columns() +
                                                  across * block.n + place.column);
      const unsigned further = shape.lanes.result(0, slot).row;
      device::store<float>(
          lds + strip.offset(row, column / run_length, column % run_length, further),
          multiplier.sums(down, across)[slot]);
    }
  }
}

template <Strip layout>
ANDESITE_DEVICE Run<float> read_run(const std::byte* lds, unsigned row, unsigned number) {
  constexpr Strip strip = layout;
  Run<float> run;
#pragma unroll
  for (int element = 0; element < run_length; element += strip.cell_words) {
    const std::byte* cell = lds + strip.offset(row, number, element);
    if constexpr (strip.cell_words == 1) {
      run.values[element] = device::load<float>(cell);
    } else {
      const auto words = device::load<device::Vector<float, 4>>(cell);
#pragma unroll
      for (int word = 0; word < 4; ++word) run.values[element + word] = words[word];
    }
  }
  return run;
}

template <Geometry geometry, class Epilogue>
ANDESITE_DEVICE void store_strip(const std::byte* lds, const Epilogue& epilogue, unsigned down) {
  constexpr Geometry shape = geometry;
  constexpr unsigned block_rows = shape.lanes.instruction.m;
  constexpr unsigned row_runs = shape.strip().row_runs;
  constexpr unsigned runs = shape.strip().runs();
#pragma unroll 1
  for (unsigned index = device::thread_index(); index < runs; index += shape.threads()) {
    const unsigned row = index / row_runs;
    const unsigned column = index % row_runs * run_length;
    const auto run = read_run<geometry.strip()>(lds, row, index % row_runs);
    const unsigned tile_row =
        row / block_rows * shape.wave_rows() + down * block_rows + row % block_rows;
    epilogue.store(run, shape.a.operand_row(tile_row), column);
  }
}

template <Geometry geometry, class Multiplier, class Epilogue>
ANDESITE_DEVICE void store_tile(std::byte* lds, const Multiplier& multiplier,
                                const Epilogue& epilogue) {
#pragma unroll 1
  for (int strip = 0; strip < Multiplier::blocks_down; ++strip) {
    device::barrier();
    // Registers can be indexed only by constants.
#pragma unroll
    for (int down = 0; down < Multiplier::blocks_down; ++down) {
      if (down == strip) write_strip<geometry>(lds, multiplier, down);
    }
    device::barrier();
    store_strip<geometry>(lds, epilogue, strip);
  }
}

}  // namespace andesite::detail::gemm::portable
