// Each team reads its block twice: for the largest magnitude, and then, from a cache, to round it.
#pragma once

#include <cstddef>
#include <cstdint>

#include "andesite/device/atomics.hpp"
#include "andesite/device/entry.hpp"
#include "andesite/device/workgroup.hpp"
#include "andesite/quantize/arguments.hpp"
#include "andesite/quantize/codes.hpp"
#include "andesite/quantize/run.hpp"
#include "andesite/quantize/spec.hpp"

namespace andesite::detail::quantize {

// The calling thread's part of its team's block. Teams past the last block have nothing to do.
class Share {
 public:
  ANDESITE_DEVICE explicit Share(const Arguments& arguments) : arguments_(arguments) {
    const std::uint32_t workgroup = device::workgroup_y() * grid_width + device::workgroup_x();
    const std::uint32_t block = workgroup * arguments.team.count + own(arguments.team);
    const std::uint32_t inner = arguments.across ? arguments.scale_rows : arguments.scale_columns;
    const std::uint32_t outer = arguments.across ? arguments.scale_columns : arguments.scale_rows;
    exists_ = block < arguments.blocks;
    batch_ = block / inner / outer;
    scale_row_ = arguments.across ? block % inner : block / inner % outer;
    scale_column_ = arguments.across ? block / inner % outer : block % inner;
  }

  // Calls visit(input, output, count) with the first elements of each run.
  template <class Visit>
  ANDESITE_DEVICE void for_each_run(Visit visit) const {
    if (!exists_) return;
    const Arguments& all = arguments_;
    const std::int64_t top = scale_row_ * all.block_rows;
    const std::int64_t left = scale_column_ * all.block_columns;
    const std::int64_t bottom = lesser(top + all.block_rows, all.rows);
    const std::int64_t right = lesser(left + all.block_columns, all.columns);
    const std::int64_t start = left + std::int64_t{own(all.run)} * run_length;
    const std::int64_t step = std::int64_t{all.run.count} * run_length;
#pragma unroll 1
    for (std::int64_t row = top + own(all.row); row < bottom; row += all.row.count) {
#pragma unroll 1
      for (std::int64_t column = start; column < right; column += step) {
        visit(all.input.at(batch_, row, column), all.output.at(batch_, row, column),
              right - column);
      }
    }
  }

  ANDESITE_DEVICE void store_factor(float factor) const {
    if (exists_ && own(arguments_.row) == 0 && own(arguments_.run) == 0) {
      device::store(arguments_.scale.at(batch_, scale_row_, scale_column_), factor);
    }
  }

 private:
  ANDESITE_DEVICE static std::uint32_t own(const Digit& digit) {
    return digit.of(device::thread_index());
  }
  ANDESITE_DEVICE static std::int64_t lesser(std::int64_t a, std::int64_t b) {
    return a < b ? a : b;
  }

  const Arguments& arguments_;
  bool exists_;
  std::uint32_t batch_;
  std::uint32_t scale_row_;
  std::uint32_t scale_column_;
};

template <Spec spec>
struct Kernel {
  using Arguments = quantize::Arguments;

  static constexpr bool refused = spec_breaks_rule<first_broken_rule(spec)>();
  static constexpr int threads = refused ? 1 : workgroup_threads;

  ANDESITE_DEVICE static void run(const Arguments& arguments) {
    if constexpr (!refused) {
      const Share share(arguments);
      const Coder coder(arguments.output_type, team_peak(arguments, share));
      share.store_factor(coder.factor());
      share.for_each_run([&](const std::byte* input, std::byte* output, std::int64_t count) {
        const Run values = load_run<spec.input>(arguments.input, input, count);
        store_run(arguments.output, output, count, coder.encode(values));
      });
    }
  }

  ANDESITE_DEVICE static std::uint32_t team_peak(const Arguments& arguments, const Share& share) {
    auto* const peaks =
        reinterpret_cast<std::uint32_t*>(device::lds<threads * sizeof(std::uint32_t)>());
    peaks[device::thread_index()] = 0;
    device::barrier();

    std::uint32_t peak = 0;
    share.for_each_run([&](const std::byte* input, std::byte* /*output*/, std::int64_t count) {
      const Run run = load_run<spec.input>(arguments.input, input, count);
#pragma unroll
      for (const float value : run.values) {
        peak = magnitude_bits(value) > peak ? magnitude_bits(value) : peak;
      }
    });
    std::uint32_t* const shared = peaks + arguments.team.of(device::thread_index());
    device::atomic_max<device::Scope::workgroup>(shared, peak);
    device::barrier();
    return *shared;
  }
};

}  // namespace andesite::detail::quantize
