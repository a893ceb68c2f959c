// A consumer warp writes its 16 rows of a job: the output and the log-sum-exp, or for a part of a
// split tile, its slots.
#pragma once

#include <cstddef>
#include <cstdint>

#include "andesite/attention/hopper/geometry.hpp"
#include "andesite/attention/hopper/letter.hpp"
#include "andesite/attention/hopper/logits.hpp"
#include "andesite/attention/hopper/running_softmax.hpp"
#include "andesite/attention/softmax.hpp"
#include "andesite/device/entry.hpp"
#include "andesite/device/hopper/global_memory.hpp"
#include "andesite/device/hopper/wgmma.hpp"
#include "andesite/device/numbers.hpp"
#include "andesite/device/vector.hpp"

namespace andesite::detail::attention::hopper {

template <DataType type, int dim>
class Epilogue {
 public:
  using Sums = hw::wgmma::Accumulator<dim>;

  // `panel` is the warp's own, and `first_row` its place in the tile.
  ANDESITE_DEVICE Epilogue(const Arguments& arguments, Letter letter, hw::SharedAddress panel,
                           std::uint32_t first_row)
      : arguments_(arguments), letter_(letter), panel_(panel), first_row_(first_row) {}

  ANDESITE_DEVICE void write(Sums& sums, const RunningSoftmax& softmax) const {
    const ResultArguments& result = arguments_.result;
    const bool is_split = letter_.job().is_split();
    const Softmax rows[2] = {softmax.of_row(0), softmax.of_row(1)};
    float factors[2];
    if (is_split) {
#pragma unroll
      for (int row = 0; row < 2; ++row) {
        factors[row] = 1;
        keep_row(rows[row], own_row(row));
      }
    } else if (result.lse.data != nullptr || result.sinks.data != nullptr) {
#pragma unroll
      for (int row = 0; row < 2; ++row) factors[row] = finish_row(rows[row], own_row(row));
    } else {
#pragma unroll
      for (int row = 0; row < 2; ++row) {
        factors[row] = rows[row].sum == 0 ? 0 : device::reciprocal(rows[row].sum);
      }
    }

    if (is_split || result.out.type != type) [[unlikely]] {
#pragma unroll
      for (int row = 0; row < 2; ++row) write_floats(sums, row, factors[row]);
    } else {
      write_rounded(sums, factors);
    }
  }

 private:
  ANDESITE_DEVICE std::uint32_t own_row(int row) const {
    return first_row_ + hw::lane_index() / 4 + row * lane_stride;
  }

  ANDESITE_DEVICE bool speaks_for(std::uint32_t row) const {
    return first_own_column() == 0 && row < letter_.job().work.rows;
  }

  ANDESITE_DEVICE float finish_row(Softmax softmax, std::uint32_t row) const {
    const ResultArguments& result = arguments_.result;
    const Job job = letter_.job();
    const Query query = job.query_at(arguments_, row);
    const RowEnd end = end_row(softmax, result.sinks, query.head);
    if (result.lse.data != nullptr && speaks_for(row)) {
      device::store(result.lse.at(job.work.first_token + query.index, query.head), end.lse);
    }
    return end.factor;
  }

  ANDESITE_DEVICE void keep_row(Softmax softmax, std::uint32_t row) const {
    if (!speaks_for(row)) return;
    arguments_.result.slots.softmaxes[letter_.job().slot_of(arguments_, row)] = softmax;
  }

  ANDESITE_DEVICE void write_floats(Sums& sums, int row, float factor) const {
    std::byte* to = letter_.note(own_row(row)).results;
    if (to == nullptr) return;
    hw::assume_global(to);
    to += first_own_column() * sizeof(float);
#pragma unroll
    for (int run = 0; run < dim / run_length; ++run) {
      if (run * run_length >= arguments_.cache.v.dim) continue;
      device::store(
          to + run * run_length * sizeof(float),
          device::Vector<float, 2>{sums.at(run, row, 0) * factor, sums.at(run, row, 1) * factor});
    }
  }

  // The panel turns the lanes' scattered pairs into lines, of which eight lanes store each.
  ANDESITE_DEVICE void write_rounded(Sums& sums, const float (&factors)[2]) const {
    constexpr int lines_at_once = warp_lanes / line_chunks;
    constexpr int turns = warp_rows / lines_at_once;
    const int lane = hw::lane_index();
    const int byte = lane % line_chunks * chunk_bytes;
    const auto line_of = [&](int turn) { return turn * lines_at_once + lane / line_chunks; };
    const auto pair = [&](int run, int row) {
      return device::round_pair<type>(sums.at(run, row, 0) * factors[row],
                                      sums.at(run, row, 1) * factors[row]);
    };
    std::byte* to[turns];
#pragma unroll
    for (int turn = 0; turn < turns; ++turn) {
      to[turn] = letter_.note(first_row_ + line_of(turn)).results;
    }

#pragma unroll
    for (int panel = 0; panel < dim / line_elements; ++panel) {
      hw::sync_warp();
#pragma unroll
      for (int chunk = 0; chunk < line_chunks; chunk += 2) {
        const int run = panel * line_chunks + chunk;
        hw::store_matrices(
            hw::swizzled(panel_, lane % warp_rows, (chunk + lane / warp_rows) * chunk_bytes),
            pair(run, 0), pair(run, 1), pair(run + 1, 0), pair(run + 1, 1));
      }
      hw::sync_warp();
      const bool is_in_head = panel * line_bytes + byte < arguments_.cache.v.dim * element_bytes;
      device::Chunk chunks[turns];
#pragma unroll
      for (int turn = 0; turn < turns; ++turn) {
        chunks[turn] = hw::load_shared<device::Chunk>(hw::swizzled(panel_, line_of(turn), byte));
      }
#pragma unroll
      for (int turn = 0; turn < turns; ++turn) {
        if (is_in_head && to[turn] != nullptr) {
          hw::assume_global(to[turn]);
          device::store(to[turn] + byte + panel * line_bytes, chunks[turn]);
        }
      }
    }
  }

  const Arguments& arguments_;
  Letter letter_;
  hw::SharedAddress panel_;
  std::uint32_t first_row_;
};

}  // namespace andesite::detail::attention::hopper
