// A pass whose groups are too small for a matrix instruction, as in a depthwise convolution.
//
// The groups and the columns change places: a thread has a run of neighbouring groups, which are
// neighbours in memory if the channels are last, and multiplies them element by element.
#pragma once

#include <cstddef>
#include <cstdint>

#include "andesite/conv/direct/taps.hpp"
#include "andesite/conv/direct/worker.hpp"
#include "andesite/conv/rules.hpp"

namespace andesite::detail::conv::direct {

// Each lane takes positions of its own, and no two share a value of B.
template <DataType type>
ANDESITE_DEVICE void sum_positions(const Arguments& arguments,
                                   const gemm::portable::Assignment& own,
                                   Worker<type, Summed::positions>& worker) {
  using Own = Worker<type, Summed::positions>;
  constexpr unsigned lanes = Own::shape.term_lanes;
  const portable::Arguments& pass = arguments.pass;
  const gemm::portable::InputArguments& b = pass.product.job.b;
  const std::byte* first = b.data + own.batch * b.batch_stride + worker.column() * b.mn_stride;

  const std::uint32_t end = (own.steps.first + own.steps.count - 1) * lanes + own.steps.last_depth;
#pragma unroll 1
  for (std::uint32_t number = own.steps.first * lanes + Own::lane(); number < end;
       number += lanes) {
    typename Own::Packed elements[Own::thread_rows];
    worker.load_windows(typename Own::Windows(pass).term(number), elements);
    const auto offset = static_cast<std::int64_t>(
        portable::ChannelSource<Summed::positions>(pass).term(number).offset);
    const auto factors = Numbers<type>::unpack(
        Own::Packed::load({first + offset, b.mn_stride, worker.count(), arguments.b_takes_runs}));
#pragma unroll
    for (int row = 0; row < Own::thread_rows; ++row) {
      const auto values = Numbers<type>::unpack(elements[row]);
#pragma unroll
      for (int index = 0; index < run_length; ++index) {
        Numbers<type>::add_product(worker.sums[row].values[index], values.values[index],
                                   factors.values[index]);
      }
    }
  }
}

template <DataType type, Summed summed>
ANDESITE_DEVICE void compute_tile(const Arguments& arguments) {
  namespace loop = gemm::portable;
  using Own = Worker<type, summed>;
  constexpr int lds_bytes = summed == Summed::taps ? TapSummer<type>::lds_bytes : Own::store_bytes;
  static_assert(lds_bytes >= Own::store_bytes);

  const loop::Arguments& product = arguments.pass.product;
  const std::uint32_t index =
      device::workgroup_y() * gemm::Schedule::grid_width + device::workgroup_x();
  if (index >= product.workgroups) return;
  const loop::Assignment own = loop::assign<shape_for(summed).tile()>(product, product.job, index);
  if (own.kind == loop::Assignment::Kind::nothing) return;
  device::assume_global(product.job.a.data);
  device::assume_global(product.job.b.data);

  std::byte* lds = device::lds<lds_bytes>();
  Own worker(arguments, own);
  if constexpr (summed == Summed::taps) {
    TapSummer<type>(arguments, own, lds).sum(worker);
  } else {
    sum_positions(arguments, own, worker);
  }
  worker.store(lds);
}

template <auto spec>
struct Kernel {
  using Arguments = direct::Arguments;

  static constexpr bool refused =
      kernel_is_refused<check(any_spec(spec), device::this_processor)>();
  static constexpr Summed summed = summed_in(spec.signature.direction);
  static constexpr int threads = shape_for(summed).threads();

  ANDESITE_DEVICE static void run(const Arguments& arguments) {
    if constexpr (!refused) compute_tile<spec.signature.type, summed>(arguments);
  }
};

}  // namespace andesite::detail::conv::direct
