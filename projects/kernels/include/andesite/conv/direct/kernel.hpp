// A pass whose groups are too small for a matrix instruction, as in a depthwise convolution.
//
// The groups and the columns change places: a thread has a run of neighbouring groups, which are
// neighbours in memory if each has one channel, and multiplies them element by element. The
// arguments are the portable loop's, with that exchange made in all but A.
#pragma once

#include <cstddef>
#include <cstdint>

#include "andesite/conv/direct/shape.hpp"
#include "andesite/conv/finishing.hpp"
#include "andesite/conv/portable/sources.hpp"
#include "andesite/gemm/portable/kernel.hpp"

namespace andesite::detail::conv::direct {

using gemm::Run;
using gemm::run_length;

// One input, for a thread's run of groups.
template <DataType type>
class RunLoader {
 public:
  using Packed = gemm::PackedRun<size_of(type)>;

  // `count` of the groups exist, at least one.
  ANDESITE_DEVICE RunLoader(const std::byte* first, std::int64_t stride, int count, bool takes_runs)
      : place_{first, stride, count, takes_runs} {}

  [[nodiscard]] ANDESITE_DEVICE Packed load(std::uint64_t offset) const {
    gemm::RunPlace<const std::byte> place = place_;
    place.first += static_cast<std::int64_t>(offset);
    return Packed::load(place);
  }

  ANDESITE_DEVICE static float value(const Packed& run, int index) {
    if constexpr (type == DataType::f32) {
      return __builtin_bit_cast(float, run.words[index]);
    } else {
      return device::widen<type>(run.words[index / 2], index % 2 != 0);
    }
  }

 private:
  gemm::RunPlace<const std::byte> place_;
};

template <DataType type, Summed summed>
class Tiler {
  static constexpr Shape shape = shape_for(summed);
  static constexpr int thread_rows = shape.thread_rows;
  static constexpr unsigned row_lanes = shape.row_lanes;
  static constexpr unsigned term_lanes = shape.term_lanes;
  static constexpr unsigned runs = Shape::runs;

  using Loader = RunLoader<type>;
  using Windows = portable::WindowSource<summed>;

 public:
  ANDESITE_DEVICE Tiler(const portable::Arguments& arguments, const gemm::portable::Assignment& own)
      : arguments_(arguments),
        own_(own),
        run_(device::thread_index() % runs),
        lane_(device::thread_index() / runs) {}

  ANDESITE_DEVICE void sum() {
    const gemm::portable::Job& job = arguments_.product.job;
    const std::int64_t group = own_.column + run_ * run_length;
    if (group >= job.b.mn || own_.steps.count == 0) return;
    const int count =
        job.b.mn - group < run_length ? static_cast<int>(job.b.mn - group) : run_length;
    const Loader a(job.a.data + group * job.a.batch_stride, job.a.batch_stride, count,
                   arguments_.a_takes_runs);
    const Loader b(job.b.data + own_.batch * job.b.batch_stride + group * job.b.mn_stride,
                   job.b.mn_stride, count, arguments_.b_takes_runs);

    const Windows windows(arguments_);
    const auto last_row = static_cast<std::uint32_t>(job.a.mn - 1);
    typename Windows::Place rows[thread_rows];
#pragma unroll
    for (int index = 0; index < thread_rows; ++index) {
      const std::uint32_t row = static_cast<std::uint32_t>(own_.row) + tile_row(index);
      rows[index] = windows.row(row < last_row ? row : last_row);
    }

    const std::uint32_t last = own_.steps.first + own_.steps.count - 1;
    const std::uint32_t end = last * term_lanes + own_.steps.last_depth;
#pragma unroll 1
    for (std::uint32_t number = own_.steps.first * term_lanes + lane_ % term_lanes; number < end;
         number += term_lanes) {
      const auto factors = b.load(portable::ChannelSource<summed>(arguments_).term(number).offset);
      const auto term = windows.term(number);
      typename Loader::Packed elements[thread_rows] = {};
#pragma unroll
      for (int index = 0; index < thread_rows; ++index) {
        if (windows.holds(rows[index], term))
          elements[index] = a.load(rows[index].offset + term.offset);
      }
#pragma unroll
      for (int index = 0; index < thread_rows; ++index) add(sums_[index], elements[index], factors);
    }
  }

  // The sums pass through LDS, so that the code that finishes a run exists once.
  ANDESITE_DEVICE void store() const {
    constexpr unsigned threads = shape.threads();
    constexpr unsigned tile_runs = thread_rows * row_lanes * runs;
    std::byte* lds = device::lds<thread_rows * threads * sizeof(Run<float>)>();
    const gemm::Partials staged{lds, thread_rows * row_lanes, runs * run_length};
#pragma unroll
    for (int index = 0; index < thread_rows; ++index) {
      gemm::finish::store_slot(staged, lane_ % term_lanes, tile_row(index), run_ * run_length,
                               sums_[index]);
    }
    device::barrier();

    const gemm::portable::Destination<float, gemm::PassThrough, DigitRows> destination(
        arguments_.product.job.output, arguments_.product.partials, own_, {}, {arguments_.rows});
#pragma unroll 1
    for (unsigned number = device::thread_index(); number < tile_runs; number += threads) {
      const unsigned row = number / runs;
      const unsigned column = run_ * run_length;
      destination.store(gemm::finish::add_slots<float>(staged, 0, term_lanes - 1, row, column), row,
                        column);
    }
  }

 private:
  [[nodiscard]] ANDESITE_DEVICE unsigned tile_row(int index) const {
    return index * row_lanes + lane_ % row_lanes;
  }

  ANDESITE_DEVICE static void add(Run<float>& sums, const typename Loader::Packed& a,
                                  const typename Loader::Packed& b) {
#pragma unroll
    for (int index = 0; index < run_length; ++index) {
      sums.values[index] = device::multiply_add(Loader::value(a, index), Loader::value(b, index),
                                                sums.values[index]);
    }
  }

  const portable::Arguments& arguments_;
  const gemm::portable::Assignment& own_;
  unsigned run_;
  unsigned lane_;  // among the rows or among the terms: a shape has lanes for only one
  Run<float> sums_[thread_rows] = {};
};

template <DataType type, Summed summed>
struct Kernel {
  using Arguments = portable::Arguments;

  static constexpr int threads = shape_for(summed).threads();

  ANDESITE_DEVICE static void run(const Arguments& arguments) {
    namespace loop = gemm::portable;
    const std::uint32_t index =
        device::workgroup_y() * gemm::Schedule::grid_width + device::workgroup_x();
    if (index >= arguments.product.workgroups) return;
    const loop::Job& job = arguments.product.job;
    const loop::Assignment own =
        loop::assign<shape_for(summed).tile()>(arguments.product, job, index);
    if (own.kind == loop::Assignment::Kind::nothing) return;
    device::assume_global(job.a.data);
    device::assume_global(job.b.data);
    Tiler<type, summed> tiler(arguments, own);
    tiler.sum();
    tiler.store();
  }
};

}  // namespace andesite::detail::conv::direct
