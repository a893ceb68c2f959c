// A consumer warp group's two products, each issued as one batch of wgmmas.
#pragma once

#include <cstdint>

#include "andesite/attention/hopper/geometry.hpp"
#include "andesite/device/entry.hpp"
#include "andesite/device/hopper/wgmma.hpp"
#include "andesite/device/hopper/wgmma_registers.hpp"

namespace andesite::detail::attention::hopper {

namespace hw = device::hopper;

template <Geometry geometry>
struct Products {
  using Scores = hw::wgmma::Accumulator<geometry.k.rows>;
  using Weights = hw::wgmma::Fragment<geometry.k.rows>;
  using Sums = hw::wgmma::Accumulator<geometry.v.dim>;

  // scores = queries * transposed keys. `queries` is the address of the group's first row.
  ANDESITE_DEVICE static void issue_scores(Scores& scores, hw::SharedAddress queries,
                                           hw::SharedAddress keys) {
    constexpr Block q = geometry.q;
    constexpr Block k = geometry.k;
    const std::uint64_t a = hw::wgmma::describe(queries, q.panel_bytes());
    const std::uint64_t b = hw::wgmma::describe(keys, k.panel_bytes());
    hw::wgmma::begin_batch();
#pragma unroll
    for (int element = 0; element < k.dim; element += wgmma_depth) {
      hw::wgmma::multiply<geometry.type, geometry.type, false, false>(
          scores, hw::wgmma::advance(a, q.offset(0, element)),
          hw::wgmma::advance(b, k.offset(0, element)), /*accumulate=*/element > 0);
    }
    hw::wgmma::end_batch();
  }

  // sums += weights * values.
  ANDESITE_DEVICE static void issue_sums(Sums& sums, const Weights& weights,
                                         hw::SharedAddress values) {
    constexpr Block v = geometry.v;
    constexpr int columns = v.dim < 128 ? v.dim : 128;
    const std::uint64_t b = hw::wgmma::describe(values, v.panel_bytes());
    hw::wgmma::begin_batch();
#pragma unroll
    for (int key = 0; key < v.rows; key += wgmma_depth) {
#pragma unroll
      for (int column = 0; column < v.dim; column += columns) {
        hw::wgmma::multiply_fragment<geometry.type, columns>(
            &sums.values[column / 2], &weights.words[key / 4],
            hw::wgmma::advance(b, v.offset(key, column)));
      }
    }
    hw::wgmma::end_batch();
  }
};

}  // namespace andesite::detail::attention::hopper
