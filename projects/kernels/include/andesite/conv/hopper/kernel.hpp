// Passes of a convolution on GEMM's Hopper loop. Only the loader and the rows' places differ. Any
// target can include this header, and one that cannot run the spec is told the rule that it breaks.
#pragma once

#include <cstdint>

#include "andesite/conv/digit_rows.hpp"
#include "andesite/conv/hopper/arguments.hpp"
#include "andesite/conv/rules.hpp"
#include "andesite/gemm/hopper/kernel.hpp"

#if ANDESITE_HAS_HOPPER_INSTRUCTIONS
#include "andesite/conv/hopper/position_loader.hpp"
#include "andesite/conv/hopper/tap_loader.hpp"
#endif

namespace andesite::detail::conv::hopper {

// DigitRows, for passes that sum taps. All of a launch have the same strides.
template <int max_passes, int strip_taps>
struct PositionRows {
  const Arguments<max_passes>& arguments;

  [[nodiscard]] ANDESITE_DEVICE Digits position_of(int row) const {
    const PassArguments& pass = arguments.pass_at(row);
    return pass.positions.digits_of(static_cast<std::uint32_t>(row - pass.first_row));
  }

  [[nodiscard]] ANDESITE_DEVICE std::int64_t offset(const gemm::TensorArguments& /*tensor*/, int op,
                                                    std::int64_t wide_row) const {
    const auto row = static_cast<int>(wide_row);
    const DigitStrides& strides = arguments.rows.strides[op - gemm::EvenRows::of_c];
    return static_cast<std::int64_t>(strides.offset_of(position_of(row))) +
           (op == gemm::EvenRows::of_c ? arguments.pass_at(row).c_offset : 0);
  }

  // No window starts in the last columns of a strip.
  [[nodiscard]] ANDESITE_DEVICE bool drops(int row) const {
    const std::uint32_t width = arguments.pass_at(row).positions.lower[digit_count - 2].value;
    return strip_taps > 1 && position_of(row).at[digit_count - 1] + strip_taps > width;
  }
};

template <auto spec>
struct Kernel {
  static constexpr int max_passes = max_passes_in(spec.signature.direction);
  using Arguments = hopper::Arguments<max_passes>;

  static constexpr gemm::Spec product = product_spec(spec.signature, spec.algorithm);
  static constexpr bool refused =
      kernel_is_refused<check(any_spec(spec), device::this_processor)>();
  static constexpr int threads = refused ? 1 : gemm::hopper::geometry_of(product).threads();
  static constexpr int cluster_size = refused ? 1 : spec.algorithm.cluster.size();

  ANDESITE_DEVICE static void run([[maybe_unused]] const Arguments& arguments) {
#if ANDESITE_HAS_HOPPER_INSTRUCTIONS
    if constexpr (!refused) {
      constexpr Geometry geometry = geometry_of(spec.signature, spec.algorithm);
      const auto play = [&](const auto& loader, auto rows) {
        gemm::hopper::play_role<geometry, product.signature>(arguments.product, loader, rows);
      };
      if constexpr (summed_in(spec.signature.direction) == Summed::positions) {
        play(PositionLoader<geometry>(arguments), DigitRows{arguments.rows});
      } else {
        play(TapLoader<geometry, max_passes>(arguments),
             PositionRows<max_passes, geometry.a.panels()>{arguments});
      }
    }
#endif
  }
};

}  // namespace andesite::detail::conv::hopper
