// The direct kernel's sums over the taps. Every row has the same weights and the same steps through
// the window, so the workgroup works those out once, and keeps them in LDS.
#pragma once

#include <cstddef>
#include <cstdint>

#include "andesite/conv/direct/worker.hpp"

namespace andesite::detail::conv::direct {

template <DataType type>
class TapSummer {
  using Own = Worker<type, Summed::taps>;
  using Sum = typename Own::Sum;
  using Place = typename Own::Place;
  using Half = device::Vector<Sum, run_length / 2>;

  static constexpr unsigned threads = Own::shape.threads();
  static constexpr unsigned columns = Own::shape.tile().n;
  // A line is a weight for each column. These hold a 3x3 of the widest groups.
  static constexpr unsigned lines = 72;
  static constexpr unsigned line_bytes = columns * sizeof(Sum);

 public:
  static constexpr int lds_bytes = lines * (line_bytes + sizeof(Place));

  ANDESITE_DEVICE TapSummer(const Arguments& arguments, const gemm::portable::Assignment& own,
                            std::byte* lds)
      : arguments_(arguments), own_(own), weights_(lds), places_(lds + lines * line_bytes) {}

  // LDS is free again when this returns.
  ANDESITE_DEVICE void sum(Own& worker) const {
    const std::uint32_t width = arguments_.width;
    const std::uint32_t most = lines >> arguments_.width_log2;
#pragma unroll 1
    for (std::uint32_t done = 0; done < own_.steps.count; done += most) {
      const std::uint32_t count = own_.steps.count - done < most ? own_.steps.count - done : most;
      stage(own_.steps.first + done, count);
      device::barrier();
#pragma unroll 1
      for (std::uint32_t term = 0; term < count; ++term) {
        typename Own::Packed elements[Own::thread_rows];
        worker.load_windows(device::load<Place>(places_ + term * sizeof(Place)), elements);
        add(worker, elements, term, width);
      }
      device::barrier();
    }
  }

 private:
  // The first halves of all runs come before the second, so that neighbours read neighbouring
  // banks.
  ANDESITE_DEVICE static unsigned offset_in_line(unsigned run, unsigned half) {
    return (half * Shape::runs + run) * sizeof(Half);
  }

  ANDESITE_DEVICE void stage(std::uint32_t first, std::uint32_t count) const {
    const portable::Arguments& pass = device::from_here(arguments_).pass;
    if (const unsigned term = device::thread_index(); term < count) {
      device::store(places_ + term * sizeof(Place), typename Own::Windows(pass).term(first + term));
    }

    const gemm::portable::InputArguments& b = pass.product.job.b;
    const int shift = arguments_.width_log2;
    const unsigned mask = arguments_.width - 1;
    const unsigned in_tile = device::thread_index() % columns;
    const std::int64_t column = own_.column + in_tile < b.mn ? own_.column + in_tile : b.mn - 1;
    const std::byte* own =
        b.data + (column >> shift) * b.mn_stride + (own_.batch + (column & mask)) * b.batch_stride;
    std::byte* to = weights_ + offset_in_line(in_tile / run_length, in_tile / 4 % 2) +
                    in_tile % 4 * sizeof(Sum);
#pragma unroll 2
    for (unsigned line = device::thread_index() / columns; line < count << shift;
         line += threads / columns) {
      const std::uint64_t offset =
          portable::ChannelSource<Summed::taps>(pass).term(first + (line >> shift)).offset +
          ((line ^ in_tile) & mask) * pass.b.at[digit_count - 1];
      const auto weight = Own::Packed::load({own + static_cast<std::int64_t>(offset), 0, 1, false});
      device::store(to + line * line_bytes, Numbers<type>::unpack(weight).values[0]);
    }
  }

  // In a term's line number `turn`, column c takes channel c ^ turn, which is of its own group. So
  // the code for wide groups starts with that for narrow ones.
  ANDESITE_DEVICE void add(Own& worker, const typename Own::Packed (&elements)[Own::thread_rows],
                           std::uint32_t term, std::uint32_t width) const {
    Run<Sum> values[Own::thread_rows];
#pragma unroll
    for (int row = 0; row < Own::thread_rows; ++row)
      values[row] = Numbers<type>::unpack(elements[row]);
#pragma unroll
    for (unsigned turn = 0; turn < run_length; ++turn) {
      if (turn == width) break;
      const std::byte* line = weights_ + (term * width + turn) * line_bytes;
      const Half halves[] = {device::load<Half>(line + offset_in_line(Own::run(), 0)),
                             device::load<Half>(line + offset_in_line(Own::run(), 1))};
#pragma unroll
      for (int row = 0; row < Own::thread_rows; ++row) {
#pragma unroll
        for (int index = 0; index < run_length; ++index) {
          Numbers<type>::add_product(worker.sums[row].values[index],
                                     values[row].values[index ^ turn],
                                     halves[index / 4][index % 4]);
        }
      }
    }
  }

  const Arguments& arguments_;
  const gemm::portable::Assignment& own_;
  std::byte* weights_;
  std::byte* places_;
};

}  // namespace andesite::detail::conv::direct
