// The arithmetic of a row's softmax, which both loops and the merge share.
#pragma once

#include <cstdint>

#include "andesite/attention/arguments.hpp"
#include "andesite/attention/runs.hpp"
#include "andesite/device/arithmetic.hpp"
#include "andesite/device/lanes.hpp"
#include "andesite/device/logarithm.hpp"
#include "andesite/device/workgroup.hpp"

namespace andesite::detail::attention {

inline constexpr float log2_e = 1.4426950408889634F;
inline constexpr float minus_infinity = -__builtin_huge_valf();

// It passes over a NaN, which reaches the result through its own weight.
ANDESITE_DEVICE float larger(float a, float b) { return __builtin_fmaxf(a, b); }

// The value of the lane whose number differs from this one's in `bits`.
ANDESITE_DEVICE float exchange(float value, unsigned bits) {
  const auto word = __builtin_bit_cast(std::uint32_t, value);
  return __builtin_bit_cast(float, device::permute(word, device::lane_index() ^ bits));
}

// What to subtract from logits whose greatest is `peak`. If that is minus infinity, so are they.
ANDESITE_DEVICE float offset_for(float peak) { return peak == minus_infinity ? 0 : peak; }

// exp(logit - offset), if `rate` is log2(e). The difference comes first, so that it is exactly 0 at
// the peak however large that is.
ANDESITE_DEVICE float weight_of(float logit, float offset, float rate = log2_e) {
  return device::power_of_half((offset - logit) * rate);
}

// Near 0, the quotient would cancel the digits that a large cap then multiplies.
ANDESITE_DEVICE float hyperbolic_tangent(float x) {
  const float size = device::magnitude(x);
  const float decay = device::power_of_half(2 * log2_e * size);
  const float quotient = (1 - decay) * device::reciprocal(1 + decay);
  const float series =
      device::polynomial(x * x, 62 / 2835.0F, -17 / 315.0F, 2 / 15.0F, -1 / 3.0F, 1.0F);
  return size < 0.25F ? x * series : __builtin_copysignf(quotient, x);
}

struct RowEnd {
  float factor;  // that makes the output of the row's sums
  float lse;
};

// For a row whose softmax is over all its keys. This is where the sink's logit joins.
ANDESITE_DEVICE RowEnd end_row(Softmax softmax, const TokenTensor& sinks, std::uint32_t head) {
  const float sink =
      sinks.data != nullptr ? read_float(sinks.at(0, head), sinks.type) : minus_infinity;
  const float peak = larger(softmax.peak, sink);
  const float share = weight_of(softmax.peak, offset_for(peak));
  const float sum = softmax.sum * share + weight_of(sink, offset_for(peak));
  if (sum == 0) return {0, minus_infinity};
  return {share * device::reciprocal(sum), peak + device::binary_logarithm(sum) * (1 / log2_e)};
}

}  // namespace andesite::detail::attention
