// What each thread of the direct kernel has: a run of columns in a few rows, and their sums.
#pragma once

#include <cstddef>
#include <cstdint>
#include <type_traits>

#include "andesite/conv/digit_rows.hpp"
#include "andesite/conv/direct/arguments.hpp"
#include "andesite/conv/direct/shape.hpp"
#include "andesite/conv/portable/sources.hpp"
#include "andesite/device/late_arguments.hpp"
#include "andesite/gemm/finish/kernel.hpp"
#include "andesite/gemm/portable/kernel.hpp"

namespace andesite::detail::conv::direct {

using gemm::Run;
using gemm::run_length;

template <DataType type>
struct Numbers {
  using Sum = std::conditional_t<type == DataType::i8, std::int32_t, float>;
  using Packed = gemm::PackedRun<size_of(type)>;

  ANDESITE_DEVICE static Run<Sum> unpack(const Packed& packed) {
    Run<Sum> run;
#pragma unroll
    for (int index = 0; index < run_length; ++index) {
      if constexpr (type == DataType::f32) {
        run.values[index] = __builtin_bit_cast(float, packed.words[index]);
      } else if constexpr (type == DataType::i8) {
        run.values[index] =
            static_cast<std::int32_t>(packed.words[index / 4] << (24 - index % 4 * 8)) >> 24;
      } else {
        run.values[index] = device::widen<type>(packed.words[index / 2], index % 2 != 0);
      }
    }
    return run;
  }

  ANDESITE_DEVICE static void add_product(Sum& sum, Sum a, Sum b) {
    if constexpr (type == DataType::i8) {
      sum = gemm::finish::add(sum, a * b);
    } else {
      sum = device::multiply_add(a, b, sum);
    }
  }
};

template <DataType type, Summed summed>
class Worker {
 public:
  using Sum = typename Numbers<type>::Sum;
  using Packed = typename Numbers<type>::Packed;
  using Windows = portable::WindowSource<summed>;
  using Place = typename Windows::Place;

  static constexpr Shape shape = shape_for(summed);
  static constexpr int thread_rows = shape.thread_rows;
  static constexpr int store_bytes = thread_rows * shape.threads() * sizeof(Run<Sum>);

  // A thread past the last column repeats the tile's first run, so that it can keep to barriers.
  ANDESITE_DEVICE Worker(const Arguments& arguments, const gemm::portable::Assignment& own)
      : arguments_(arguments), own_(own), windows_(arguments.pass) {
    const gemm::portable::Job& job = arguments.pass.product.job;
    column_ = own.column + run() * run_length;
    if (column_ >= job.b.mn) column_ = own.column;
    count_ = job.b.mn - column_ < run_length ? static_cast<int>(job.b.mn - column_) : run_length;
    a_ = job.a.data + column_ * job.a.batch_stride;

    // Where all lanes have the same rows, there are too few scalar registers for their places.
    const auto last_row = device::hints::per_lane(static_cast<std::uint32_t>(job.a.mn - 1));
#pragma unroll
    for (int index = 0; index < thread_rows; ++index) {
      const std::uint32_t row = static_cast<std::uint32_t>(own.row) + tile_row(index);
      rows_[index] = windows_.row(row < last_row ? row : last_row);
    }
  }

  ANDESITE_DEVICE static unsigned run() { return device::thread_index() % runs; }
  // Among the rows or among the terms: a shape has lanes for only one.
  ANDESITE_DEVICE static unsigned lane() { return device::thread_index() / runs; }

  [[nodiscard]] ANDESITE_DEVICE std::int64_t column() const { return column_; }
  [[nodiscard]] ANDESITE_DEVICE int count() const { return count_; }

  // Padding is zeros. A choice between wide and narrow loads for each row would wait for each.
  ANDESITE_DEVICE void load_windows(const Place& term, Packed (&elements)[thread_rows]) const {
    if (arguments_.a_takes_runs && count_ == run_length) {
      load_windows(term, elements, run_length, true);
    } else {
      load_windows(term, elements, count_, false);
    }
  }

  // The sums pass through LDS, so that the code that finishes a run exists once.
  ANDESITE_DEVICE void store(std::byte* lds) const {
    const gemm::Partials staged{lds, thread_rows * row_lanes, runs * run_length};
    const unsigned column = run() * run_length;
#pragma unroll
    for (int index = 0; index < thread_rows; ++index) {
      gemm::finish::store_slot(staged, lane() % term_lanes, tile_row(index), column, sums[index]);
    }
    device::barrier();

    const portable::Arguments& pass = device::from_here(arguments_).pass;
    const gemm::portable::Destination<Sum, gemm::PassThrough, DigitRows> destination(
        pass.product.job.output, pass.product.partials, own_, {}, {pass.rows});
#pragma unroll 1
    for (unsigned row = lane(); row < thread_rows * row_lanes; row += row_lanes * term_lanes) {
      destination.store(gemm::finish::add_slots<Sum>(staged, 0, term_lanes - 1, row, column), row,
                        column);
    }
  }

  Run<Sum> sums[thread_rows] = {};

 private:
  static constexpr unsigned row_lanes = shape.row_lanes;
  static constexpr unsigned term_lanes = shape.term_lanes;
  static constexpr unsigned runs = Shape::runs;

  ANDESITE_DEVICE static unsigned tile_row(int index) {
    return index * row_lanes + lane() % row_lanes;
  }

  ANDESITE_DEVICE void load_windows(const Place& term, Packed (&elements)[thread_rows], int count,
                                    bool takes_runs) const {
#pragma unroll
    for (int index = 0; index < thread_rows; ++index) {
      elements[index] = {};
      if (!windows_.holds(rows_[index], term)) continue;
      elements[index] =
          Packed::load({a_ + static_cast<std::int64_t>(rows_[index].offset + term.offset),
                        arguments_.pass.product.job.a.batch_stride, count, takes_runs});
    }
  }

  const Arguments& arguments_;
  const gemm::portable::Assignment& own_;
  Windows windows_;
  const std::byte* a_;
  std::int64_t column_;
  int count_;  // of the run's columns that exist
  Place rows_[thread_rows];
};

}  // namespace andesite::detail::conv::direct
