// The scales of a tile's rows and columns, and the bias of its columns. While the tile is
// multiplied, the spare warps of the producer's group bring them to shared memory as f32, whatever
// their strides and type. So the consumers never wait for global memory between two tiles.
#pragma once

#include <cstdint>

#include "andesite/device/arithmetic.hpp"
#include "andesite/device/entry.hpp"
#include "andesite/device/hopper/mbarrier.hpp"
#include "andesite/device/hopper/warp_group.hpp"
#include "andesite/device/hopper/wgmma.hpp"
#include "andesite/device/numbers.hpp"
#include "andesite/gemm/epilogue/operations.hpp"
#include "andesite/gemm/hopper/arguments.hpp"
#include "andesite/gemm/hopper/geometry.hpp"
#include "andesite/gemm/hopper/scheduler.hpp"

namespace andesite::detail::gemm::hopper {

namespace hw = device::hopper;

// Each thread has its own copy.
template <Geometry geometry>
class Factors {
  template <class Sum>
  using Block = hw::wgmma::Accumulator<geometry.block_columns, Sum>;
  using Pair = device::Vector<float, 2>;

 public:
  ANDESITE_DEVICE Factors(const Output& output, hw::SharedAddress shared)
      : plan_(output), output_(output.general), shared_(shared) {}

  ANDESITE_DEVICE bool are_used() const {
    return plan_.finish == Finish::factors || plan_.finish == Finish::operations;
  }

  // Called by one lane.
  ANDESITE_DEVICE void initialize() const {
    full().initialize(fetchers);
    empty().initialize(readers);
  }

  // The spare warps: wait until the last tile's factors have been used, and fetch this one's.
  ANDESITE_DEVICE void fetch(const Work& work) {
    empty().wait(lap_ ^ 1);
    lap_ ^= 1;
    const int columns = static_cast<int>(output_.columns);
    if (has_scales()) {
      fill<rows>(row_scales(), work.row, work.row_end,
                 [&](int row) { return scale(output_.row_scale, work.batch, row); });
      fill<geometry.b.mn>(column_scales(), work.column, columns, [&](int column) {
        return scale(output_.column_scale, work.batch, column);
      });
    }
    if (has_bias()) {
      fill<geometry.b.mn>(biases(), work.column, columns,
                          [&](int column) { return bias(work.batch, column); });
    }
    full().arrive();
  }

  // Every consumer warp, for every tile that is fetched, goes from `acquire` to `release`.
  ANDESITE_DEVICE void acquire() {
    full().wait(lap_);
    lap_ ^= 1;
  }

  ANDESITE_DEVICE void release() const {
    hw::sync_warp();
    if (hw::lane_index() == 0) empty().arrive();
    // Without this, ptxas takes the warp for divergent in all of the consumer's loop.
    hw::sync_warp();
  }

  // The block holds the bits of floats. `row` and `column` are the warp's corner in the tile.
  template <class Sum>
  ANDESITE_DEVICE void apply(Block<Sum>& block, int row, int column) const {
    scale_runs(block, row, column, 0, runs);
    if (plan_.finish == Finish::operations) {
      operate(block, biases() + own_offset(column));
    } else {
      add_to_runs(block, column, 0, runs);
    }
  }

  // The same for Finish::factors, and only some runs, which must be known to the compiler.
  template <class Sum>
  ANDESITE_DEVICE void apply_to_runs(Block<Sum>& block, int row, int column, int first,
                                     int end) const {
    scale_runs(block, row, column, first, end);
    add_to_runs(block, column, first, end);
  }

 private:
  static constexpr int rows = geometry.a.mn;
  static constexpr int runs = geometry.block_columns / 8;
  static constexpr int fetchers = group_threads - warp_lanes;
  static constexpr int readers = geometry.consumer_warps();
  static constexpr int offset = geometry.factor_offset();
  static constexpr int barrier_offset =
      geometry.barrier_offset() + 2 * geometry.stages * mbarrier_bytes;

  ANDESITE_DEVICE hw::Mbarrier full() const { return {shared_ + barrier_offset}; }
  ANDESITE_DEVICE hw::Mbarrier empty() const { return {shared_ + barrier_offset + mbarrier_bytes}; }
  ANDESITE_DEVICE hw::SharedAddress row_scales() const { return shared_ + offset; }
  ANDESITE_DEVICE hw::SharedAddress column_scales() const { return row_scales() + rows * 4; }
  ANDESITE_DEVICE hw::SharedAddress biases() const { return column_scales() + geometry.b.mn * 4; }

  ANDESITE_DEVICE bool has_scales() const {
    return output_.row_scale.data != nullptr || output_.column_scale.data != nullptr;
  }
  ANDESITE_DEVICE bool has_bias() const { return plan_.row_op >= 0; }

  // Of the factor of the lane's first column, in a block that starts at `column`.
  ANDESITE_DEVICE static int own_offset(int column) {
    return (column + hw::lane_index() % 4 * 2) * 4;
  }

  template <class Sum>
  ANDESITE_DEVICE void scale_runs(Block<Sum>& block, int row, int column, int first,
                                  int end) const {
    if (!has_scales()) return;
    const hw::SharedAddress upper = row_scales() + (row + hw::lane_index() / 4) * 4;
    const Pair by_row{hw::load_shared<float>(upper), hw::load_shared<float>(upper + 8 * 4)};
    update(block, column_scales() + own_offset(column), first, end,
           [&](float sum, float by_column, int lower) {
             return device::multiply(device::multiply(sum, by_row[lower]), by_column);
           });
  }

  template <class Sum>
  ANDESITE_DEVICE void add_to_runs(Block<Sum>& block, int column, int first, int end) const {
    if (!has_bias()) return;
    update(block, biases() + own_offset(column), first, end,
           [](float sum, float added, int /*lower*/) {
             return device::multiply_add(1.0F, added, sum);
           });
  }

  // Passes each sum through `change(sum, factor, lower)`. The lane's columns' factors start at
  // `factors`.
  template <class Sum>
  ANDESITE_DEVICE static void update(Block<Sum>& block, hw::SharedAddress factors, int first,
                                     int end, auto change) {
#pragma unroll
    for (int run = 0; run < runs; ++run) {
      if (run < first || run >= end) continue;
      const auto pair = hw::load_shared<Pair>(factors + run * 32);
#pragma unroll
      for (int index = 0; index < 4; ++index) {
        Sum& sum = block.at(run, index / 2, index % 2);
        sum = __builtin_bit_cast(
            Sum, change(__builtin_bit_cast(float, sum), pair[index % 2], index / 2));
      }
    }
  }

  // The operations are long, so their code exists for only a few of the sums. The others move up,
  // and take turns at the front of the block.
  template <class Sum>
  ANDESITE_DEVICE void operate(Block<Sum>& block, hw::SharedAddress elements) const {
    constexpr int sums = 4 * runs;
    constexpr int together = sums % (2 * run_length) == 0 ? 2 * run_length : run_length;
#pragma unroll 1
    for (int turn = 0; turn < sums / together; ++turn, elements += together / 4 * 32) {
      Run<float> front[together / run_length];
#pragma unroll
      for (int index = 0; index < together; ++index) {
        front[index / run_length].values[index % run_length] =
            __builtin_bit_cast(float, block.values[index]);
      }
      operate_on(front, elements);
#pragma unroll
      for (int index = 0; index < sums - together; ++index) {
        block.values[index] = block.values[index + together];
      }
#pragma unroll
      for (int index = 0; index < together; ++index) {
        block.values[sums - together + index] =
            __builtin_bit_cast(Sum, front[index / run_length].values[index % run_length]);
      }
    }
  }

  // Here a Run is not of one row: it has two rows of two pairs of columns.
  template <int count>
  ANDESITE_DEVICE void operate_on(Run<float> (&sums)[count], hw::SharedAddress elements) const {
#pragma unroll 1
    for (int index = 0; index < output_.op_count; ++index) {
      const OpArguments& op = output_.ops[index];
      if (index == plan_.row_op) {
#pragma unroll
        for (int part = 0; part < count; ++part) {
          const auto left = hw::load_shared<Pair>(elements + part * 64);
          const auto right = hw::load_shared<Pair>(elements + part * 64 + 32);
          combine(sums[part], op,
                  {{left[0], left[1], left[0], left[1], right[0], right[1], right[0], right[1]}});
        }
      } else {
#pragma unroll
        for (Run<float>& part : sums) transform<float, run_length>(part, op);
      }
    }
  }

  // Places past the end get the last factor again, so that the loads need no branches.
  template <int count>
  ANDESITE_DEVICE static void fill(hw::SharedAddress to, int first, int end, auto read) {
    constexpr int rounds = (count + fetchers - 1) / fetchers;
    const int own = static_cast<int>(device::thread_index()) - warp_lanes;
    float values[rounds];
#pragma unroll
    for (int round = 0; round < rounds; ++round)
      values[round] = read(min(first + round * fetchers + own, end - 1));
#pragma unroll
    for (int round = 0; round < rounds; ++round) {
      const int place = round * fetchers + own;
      if (place < count) hw::store_shared(to + place * 4, values[round]);
    }
  }

  ANDESITE_DEVICE static float scale(const LineScaleArguments& scale, int batch, int line) {
    if (scale.data == nullptr) return 1;
    return device::load<float>(scale.data + batch * scale.batch_stride + line * scale.stride);
  }

  ANDESITE_DEVICE float bias(int batch, int column) const {
    const TensorArguments& tensor = output_.ops[plan_.row_op].tensor;
    const std::byte* element =
        tensor.data + batch * tensor.batch_stride + column * tensor.column_stride;
    if (tensor.type == DataType::f32) return device::load<float>(element);
    const auto bits = device::load<std::uint16_t>(element);
    return tensor.type == DataType::f16 ? device::widen<DataType::f16>(bits, false)
                                        : device::widen<DataType::bf16>(bits, false);
  }

  const Output& plan_;
  const OutputArguments& output_;
  hw::SharedAddress shared_;
  std::uint32_t lap_ = 0;
};

}  // namespace andesite::detail::gemm::hopper
