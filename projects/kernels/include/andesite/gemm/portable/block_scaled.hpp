// A multiplier for inputs with block scales. The products of one step are summed by themselves, and
// then added to the totals, times the factors of the block that the step lies in.
//
// A tile lies within one block of B. Each lane fetches the factor of one of the wave's rows, a step
// ahead, and the lanes pass them round. That takes no LDS, which the stages often fill.
#pragma once

#include <cstddef>
#include <cstdint>

#include "andesite/device/arithmetic.hpp"
#include "andesite/device/global_one.hpp"
#include "andesite/device/lanes.hpp"
#include "andesite/device/word_hints.hpp"
#include "andesite/gemm/portable/arguments.hpp"
#include "andesite/gemm/portable/geometry.hpp"

namespace andesite::detail::gemm::portable {

template <Geometry geometry, class Multiplier>
class BlockScaled : public Multiplier {
  static constexpr unsigned wave_rows = geometry.wave_rows();
  static constexpr int held = (wave_rows + device::wave_size - 1) / device::wave_size;
  static constexpr unsigned block_steps = scale_block / geometry.a.depth();

 public:
  using Atom = typename Multiplier::Atom;

  // For the tile whose first element is `row` and `column` of C. There must be at least one step.
  ANDESITE_DEVICE void start(const InputArguments& a, const InputArguments& b, std::int64_t row,
                             std::int64_t column, std::int64_t batch, Steps steps) {
    constexpr Geometry shape = geometry;
    a_stride_ = a.scale.k_stride;
    b_stride_ = b.scale.k_stride;
    // As in the loaders, rows past the end read the last row again.
#pragma unroll
    for (int index = 0; index < held; ++index) {
      const unsigned in_wave = (index * device::wave_size + device::lane_index()) % wave_rows;
      const std::int64_t own =
          row + shape.a.operand_row(Multiplier::wave_row() * wave_rows + in_wave);
      a_lines_[index] = line_of(a.scale, batch, own < a.mn ? own : a.mn - 1);
    }
    // A scalar load would hold up the next wait for LDS.
    b_line_ = line_of(b.scale, batch, column / scale_block) + device::hints::per_lane(0);

    // The pipelines take the last step first.
    fetch(steps.first + steps.count - 1);
    next_step_ = steps.first;
  }

  ANDESITE_DEVICE void end_step() {
    float factors[held];
#pragma unroll
    for (int index = 0; index < held; ++index) {
      factors[index] = device::multiply(a_factors_[index], b_factor_);
    }
#pragma unroll
    for (int down = 0; down < Multiplier::blocks_down; ++down) add_to_totals(down, factors);
    static_cast<Multiplier&>(*this) = {};
    // After the final step this is the last of K again, which exists.
    fetch(next_step_++);
  }

  ANDESITE_DEVICE typename Atom::Sums sums(int down, int across) const {
    return totals_[down][across];
  }

 private:
  // An operand without block scales reads a 1 instead. If the loop had a branch, the compiler would
  // move products past it, and keep all their inputs in registers until then.
  ANDESITE_DEVICE static const std::byte* line_of(const BlockScaleArguments& scale,
                                                  std::int64_t batch, std::int64_t line) {
    return device::global_or_one(scale.data) + batch * scale.batch_stride + line * scale.mn_stride;
  }

  ANDESITE_DEVICE void fetch(std::uint32_t step) {
    const std::int64_t block = step / block_steps;
#pragma unroll
    for (int index = 0; index < held; ++index) {
      a_factors_[index] = device::load<float>(a_lines_[index] + block * a_stride_);
    }
    b_factor_ = device::load<float>(b_line_ + block * b_stride_);
  }

  ANDESITE_DEVICE void add_to_totals(int down, const float (&factors)[held]) {
    constexpr device::LaneMap lanes = geometry.lanes;
    const unsigned top = down * lanes.instruction.m;
    const auto bits = __builtin_bit_cast(std::uint32_t, factors[top / device::wave_size]);
#pragma unroll
    for (int slot = 0; slot < Atom::results; ++slot) {
      const unsigned owner = top % device::wave_size + Atom::place_of(slot).row;
      const auto factor = __builtin_bit_cast(float, device::permute(bits, owner));
#pragma unroll
      for (int across = 0; across < Multiplier::blocks_across; ++across) {
        auto& totals = totals_[down][across];
        totals[slot] =
            device::multiply_add<float>(Multiplier::sums(down, across)[slot], factor, totals[slot]);
      }
    }
  }

  const std::byte* a_lines_[held];
  const std::byte* b_line_;
  std::int64_t a_stride_;
  std::int64_t b_stride_;
  std::uint32_t next_step_;
  float a_factors_[held];
  float b_factor_;
  typename Atom::Sums totals_[Multiplier::blocks_down][Multiplier::blocks_across] = {};
};

}  // namespace andesite::detail::gemm::portable
