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

// DigitRows, for a launch of several passes. They have the same strides.
struct JoinedRows {
  const Arguments<max_joined_passes>& arguments;

  [[nodiscard]] ANDESITE_DEVICE std::int64_t offset(const gemm::TensorArguments& /*tensor*/, int op,
                                                    std::int64_t row) const {
    const PassArguments& pass = arguments.pass_at(static_cast<int>(row));
    const Digits digits =
        pass.positions.digits_of(static_cast<std::uint32_t>(row - pass.first_row));
    const DigitStrides& strides = arguments.rows.strides[op - gemm::EvenRows::of_c];
    return static_cast<std::int64_t>(strides.offset_of(digits)) +
           (op == gemm::EvenRows::of_c ? pass.c_offset : 0);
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

  static constexpr gemm::hopper::Geometry make_geometry() {
    gemm::hopper::Geometry geometry = gemm::hopper::geometry_of(product);
    geometry.diagonal_side = diagonal_side(spec.algorithm);
    return geometry;
  }

  ANDESITE_DEVICE static void run([[maybe_unused]] const Arguments& arguments) {
#if ANDESITE_HAS_HOPPER_INSTRUCTIONS
    if constexpr (!refused) {
      constexpr Geometry geometry = make_geometry();
      const auto play = [&](const auto& loader, auto rows) {
        gemm::hopper::play_role<geometry, product.signature>(arguments.product, loader, rows);
      };
      if constexpr (summed_in(spec.signature.direction) == Summed::positions) {
        play(PositionLoader<geometry>(arguments), DigitRows{arguments.rows});
      } else if constexpr (max_passes == 1) {
        play(TapLoader<geometry, max_passes>(arguments), DigitRows{arguments.rows});
      } else {
        play(TapLoader<geometry, max_passes>(arguments), JoinedRows{arguments});
      }
    }
#endif
  }
};

}  // namespace andesite::detail::conv::hopper
