// Takes accumulators to C. They pass through LDS, a strip of the tile at a time, which turns each
// instruction's own scatter into runs of a row. So stores are wide on every target, and the code
// that finishes and stores a run exists once, however many accumulators there are.
//
// An *epilogue* is any object with `store(run, row, column)`, where both count from the corner of
// the tile. One that is like StoreEpilogue has its scales and its bias fetched once for the tile.
// A load in the loop over runs would cost each a trip to memory, and on CDNA the wait for it would
// be one for the last run's store too.
#pragma once

#include <bit>
#include <cstddef>
#include <cstdint>
#include <type_traits>

#include "andesite/device/word_hints.hpp"
#include "andesite/device/workgroup.hpp"
#include "andesite/gemm/epilogue/finisher.hpp"
#include "andesite/gemm/portable/geometry.hpp"

namespace andesite::detail::gemm::portable {

// What all the runs of one column have in common.
struct ColumnInputs {
  Run<float> factors{};
  RepeatedRow repeated;
};

// Finishes the tile whose first element is `first_row` and `first_column` of C. It touches nothing
// that belongs to a row after the tile's first `rows`.
template <class Sum, class Functor = PassThrough, class Rows = EvenRows>
class StoreEpilogue {
 public:
  ANDESITE_DEVICE StoreEpilogue(const OutputArguments& output, std::int64_t first_row,
                                std::int64_t first_column, std::int64_t batch,
                                unsigned rows = UINT32_MAX, Functor functor = {}, Rows places = {})
      : finisher_(output, batch, functor, places),
        first_row_(first_row),
        first_column_(first_column),
        rows_(at_most(output.rows - first_row, rows)),
        columns_(at_most(output.columns - first_column, UINT32_MAX)) {}

  [[nodiscard]] ANDESITE_DEVICE float row_factor(unsigned row) const {
    return row < rows_ ? finisher_.row_factor(first_row_ + row) : 0;
  }

  [[nodiscard]] ANDESITE_DEVICE ColumnInputs column_inputs(unsigned column) const {
    if (rows_ == 0 || column >= columns_) return {};
    return {finisher_.column_factors(first_column_ + column),
            finisher_.repeated_row(first_column_ + column)};
  }

  ANDESITE_DEVICE void store(const Run<Sum>& run, unsigned row, unsigned column, float row_factor,
                             const ColumnInputs& inputs) const {
    if (row >= rows_ || column >= columns_) return;
    finisher_.finish(run, first_row_ + row, first_column_ + column, {row_factor, inputs.factors},
                     inputs.repeated);
  }

  ANDESITE_DEVICE void store(const Run<Sum>& run, unsigned row, unsigned column) const {
    if (row < rows_) finisher_.finish(run, first_row_ + row, first_column_ + column);
  }

  ANDESITE_DEVICE void clear(unsigned row, unsigned column) const {
    if (row < rows_) finisher_.clear(first_row_ + row, first_column_ + column);
  }

 private:
  // `count` is not negative.
  ANDESITE_DEVICE static unsigned at_most(std::int64_t count, unsigned limit) {
    const unsigned narrow = count >> 32 != 0 ? UINT32_MAX : static_cast<unsigned>(count);
    return narrow < limit ? narrow : limit;
  }

  Finisher<Sum, Functor, Rows> finisher_;
  std::int64_t first_row_;
  std::int64_t first_column_;
  unsigned rows_;
  unsigned columns_;
};

// Makes the compiler wait for a run's loads here, and not at each use in a loop.
ANDESITE_DEVICE void await(Run<float>& run) {
#pragma unroll
  // NOLINTNEXTLINE(modernize-loop-convert): nvcc may not unroll a range-based loop
  for (int index = 0; index < run_length; ++index) {
    const auto bits = __builtin_bit_cast(std::uint32_t, run.values[index]);
    run.values[index] = __builtin_bit_cast(float, device::hints::anew(bits));
  }
}

// A strip is row number `down` of every wave's blocks.
template <Geometry geometry, class Sum>
class Strips {
  static constexpr Strip layout = geometry.strip();
  static constexpr unsigned threads = geometry.threads();
  static constexpr unsigned rows = layout.rows;
  static constexpr unsigned row_runs = layout.row_runs;
  static constexpr unsigned tile_rows = layout.tile_rows;

 public:
  // A thread keeps to one column of runs, unless there are more of those than threads.
  static constexpr bool keeps_column = row_runs <= threads;

  ANDESITE_DEVICE explicit Strips(std::byte* lds) : lds_(lds) {}

  // Hands each of this thread's runs to `take(run, row, column, factor_number)`. Every thread must
  // be done with what LDS held before.
  template <class Multiplier, class Take>
  ANDESITE_DEVICE void for_each_run(const Multiplier& multiplier, Take take) const {
#pragma unroll 1
    for (unsigned strip = 0; strip < Multiplier::blocks_down; ++strip) {
      if (strip > 0) device::barrier();
      // Registers can be indexed only by constants.
#pragma unroll
      for (unsigned down = 0; down < Multiplier::blocks_down; ++down) {
        if (down == strip) write(multiplier, down);
      }
      device::barrier();
      take_runs(strip, take);
    }
  }

  // The factors of the tile's rows, in the order of the strips. A thread fetches a few.
  struct RowFactors {
    static constexpr unsigned count = (tile_rows + threads - 1) / threads;
    float values[count];
  };

  template <class Epilogue>
  ANDESITE_DEVICE static RowFactors fetch_row_factors(const Epilogue& epilogue) {
    RowFactors factors;
#pragma unroll
    for (unsigned index = 0; index < RowFactors::count; ++index) {
      const unsigned number = (index * threads + device::thread_index()) % tile_rows;
      factors.values[index] = epilogue.row_factor(tile_row(number / rows, number % rows));
    }
    return factors;
  }

  ANDESITE_DEVICE void share(const RowFactors& factors) const {
#pragma unroll
    for (unsigned index = 0; index < RowFactors::count; ++index) {
      const unsigned number = index * threads + device::thread_index();
      if (number < tile_rows) device::store(factor_address(number), factors.values[index]);
    }
  }

  [[nodiscard]] ANDESITE_DEVICE float row_factor(unsigned number) const {
    return device::load<float>(factor_address(number));
  }

  ANDESITE_DEVICE static unsigned own_column() {
    return device::thread_index() % row_runs * run_length;
  }

 private:
  ANDESITE_DEVICE static unsigned tile_row(unsigned strip, unsigned row) {
    constexpr Geometry shape = geometry;
    constexpr unsigned block_rows = shape.lanes.instruction.m;
    return shape.a.operand_row(row / block_rows * shape.wave_rows() + strip * block_rows +
                               row % block_rows);
  }

  [[nodiscard]] ANDESITE_DEVICE std::byte* factor_address(unsigned number) const {
    constexpr unsigned first = layout.factors_offset();
    return lds_ + first + 4 * number;
  }

  template <class Multiplier>
  ANDESITE_DEVICE void write(const Multiplier& multiplier, int down) const {
    constexpr Geometry shape = geometry;
    constexpr Strip strip = layout;
    constexpr MatrixInstruction block = shape.lanes.instruction;
    const unsigned row = Multiplier::wave_row() * block.m + Multiplier::Atom::place_of(0).row;
#pragma unroll
    for (int across = 0; across < Multiplier::blocks_across; ++across) {
#pragma unroll
      for (int slot = 0; slot < Multiplier::Atom::results; ++slot) {
        const device::ResultPlace place = Multiplier::Atom::place_of(slot);
        const unsigned column = shape.b.operand_row(
            Multiplier::wave_column() * shape.wave_columns() + across * block.n + place.column);
        const unsigned further = shape.lanes.result(0, slot).row;
        device::store<Sum>(
            lds_ + strip.offset(row, column / run_length, column % run_length, further),
            multiplier.sums(down, across)[slot]);
      }
    }
  }

  [[nodiscard]] ANDESITE_DEVICE Run<Sum> read(unsigned row, unsigned number) const {
    constexpr Strip strip = layout;
    constexpr int cell_sums = strip.cell_sums();
    Run<Sum> run;
#pragma unroll
    for (int element = 0; element < run_length; element += cell_sums) {
      const auto cell =
          device::load<device::Vector<Sum, cell_sums>>(lds_ + strip.offset(row, number, element));
#pragma unroll
      for (int index = 0; index < cell_sums; ++index) run.values[element + index] = cell[index];
    }
    return run;
  }

  template <class Take>
  ANDESITE_DEVICE void take_runs(unsigned strip, Take take) const {
    // Whole rows, and a power of two of them, so that each pass meets the banks alike.
    constexpr unsigned pass =
        keeps_column ? std::bit_floor(threads / row_runs) * row_runs : threads;
    const unsigned thread = device::thread_index();
    if (thread >= pass) return;
#pragma unroll 1
    for (unsigned index = thread; index < rows * row_runs; index += pass) {
      const unsigned row = index / row_runs;
      const unsigned number = (keeps_column ? thread : index) % row_runs;
      take(read(row, number), tile_row(strip, row), number * run_length, strip * rows + row);
    }
  }

  std::byte* lds_;
};

template <class Epilogue>
concept FetchesAhead = requires(const Epilogue& epilogue) { epilogue.column_inputs(0U); };

template <Geometry geometry, class Multiplier, class Epilogue>
ANDESITE_DEVICE void store_tile(std::byte* lds, const Multiplier& multiplier,
                                const Epilogue& epilogue) {
  using Sum = typename Multiplier::Sum;
  using Passage = Strips<geometry, Sum>;
  const Passage strips(lds);
  if constexpr (FetchesAhead<Epilogue> && Passage::keeps_column && !std::is_same_v<Sum, double>) {
    const auto row_factors = Passage::fetch_row_factors(epilogue);
    ColumnInputs inputs = epilogue.column_inputs(Passage::own_column());
    device::barrier();
    strips.share(row_factors);
    await(inputs.factors);
    await(inputs.repeated.elements);
    strips.for_each_run(multiplier,
                        [&](const Run<Sum>& run, unsigned row, unsigned column, unsigned factor) {
                          epilogue.store(run, row, column, strips.row_factor(factor), inputs);
                        });
  } else {
    device::barrier();
    strips.for_each_run(multiplier, [&](const Run<Sum>& run, unsigned row, unsigned column,
                                        unsigned /*factor*/) { epilogue.store(run, row, column); });
  }
}

}  // namespace andesite::detail::gemm::portable
