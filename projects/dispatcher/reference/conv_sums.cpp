#include "conv_sums.hpp"

#include <algorithm>
#include <limits>
#include <numeric>

#include "andesite/reference/conv_trial.hpp"
#include "gemm_judging.hpp"

namespace andesite::detail::reference {
namespace {

using enum ConvDirection;

// The GEMM whose sums are as long, and whose types and epilogue are the same.
GemmProblem as_product(const ConvProblem& problem) {
  GemmProblem product{.k = longest_sum(problem)};
  product.a.type = product.b.type =
      (problem.direction == backward_data ? problem.w : problem.x).type;
  product.c.type = conv::member_for(result_of(problem), problem).type;
  std::ranges::transform(problem.epilogue, product.epilogue.begin(), [](const ConvEpilogueOp& op) {
    return EpilogueOp{op.kind, op.factor, op.low, op.high};
  });
  return product;
}

}  // namespace

std::int64_t longest_sum(const ConvProblem& problem) {
  ConvShape terms = problem.direction == backward_weight ? problem.y_shape() : problem.w_shape();
  terms.sizes[problem.direction == forward ? 0 : 1] = 1;
  if (problem.direction == backward_data) terms.sizes[0] /= problem.groups;
  return terms.elements();
}

ConvSums::ConvSums(const ConvProblem& problem, const MirroredTensor& x, const MirroredTensor& w,
                   const MirroredTensor& y)
    : problem_(problem),
      bounds_(as_product(problem), current_architecture()),
      a_(read(problem.direction == backward_data ? y : x)),
      b_(read(problem.direction == backward_weight ? y : w)) {}

ConvSums::Factors ConvSums::read(const MirroredTensor& tensor) const {
  Factors factors;
  std::int64_t count = 1;
  for (const std::size_t index : {1, 4, 3, 2, 0}) {
    factors.strides[index] = tensor.extents()[index] == 1 ? 0 : count;
    count *= tensor.extents()[index];
  }
  factors.values.resize(count);
  tensor.for_each_index([&](const Coordinates& index) {
    const std::int64_t place =
        std::inner_product(index.begin(), index.end(), factors.strides.begin(), std::int64_t{0});
    factors.values[place] = static_cast<float>(tensor.get(index));
  });

  // What holds for the whole tensor holds for the terms of any sum.
  Line& whole = factors.terms;
  bounds_.prepare(whole);
  constexpr std::int64_t step = 4096;
  Line part;
  for (std::int64_t first = 0; first < count; first += step) {
    part.values.assign(factors.values.begin() + first,
                       factors.values.begin() + std::min(first + step, count));
    bounds_.prepare(part);
    whole.value_quantum = std::min(whole.value_quantum, part.value_quantum);
    whole.may_lose_bits |= part.may_lose_bits;
  }
  return factors;
}

void ConvSums::pair_channels(const Coordinates& index) {
  const std::int64_t inputs = problem_.in_channels / problem_.groups;
  const std::int64_t outputs = problem_.out_channels / problem_.groups;
  pairs_[0].clear();
  const auto pair = [&](std::int64_t a0, std::int64_t a1, std::int64_t b0, std::int64_t b1) {
    pairs_[0].push_back(
        {a0 * a_.strides[0] + a1 * a_.strides[1], b0 * b_.strides[0] + b1 * b_.strides[1]});
  };
  if (problem_.direction == forward) {
    const std::int64_t k = index[1];
    for (std::int64_t c = 0; c < inputs; ++c) pair(index[0], k / outputs * inputs + c, k, c);
  } else if (problem_.direction == backward_data) {
    const std::int64_t first = index[1] / inputs * outputs;
    for (std::int64_t k = first; k < first + outputs; ++k) pair(index[0], k, k, index[1] % inputs);
  } else {
    const std::int64_t k = index[0];
    for (std::int64_t n = 0; n < problem_.batch; ++n)
      pair(n, k / outputs * inputs + index[1], n, k);
  }
}

void ConvSums::pair_along(std::size_t axis_number, std::int64_t at) {
  const bool exists = static_cast<int>(axis_number) < problem_.dimensions;
  const ConvAxis axis = exists ? problem_.axes[axis_number] : ConvAxis{1, 1};
  std::vector<Places>& pairs = pairs_[1 + axis_number];
  pairs.clear();
  const auto pair = [&](std::int64_t a, std::int64_t b) {
    pairs.push_back({a * a_.strides[2 + axis_number], b * b_.strides[2 + axis_number]});
  };
  const auto input_of = [&](std::int64_t output, std::int64_t tap) {
    return output * axis.stride + tap * axis.dilation - axis.padding_before;
  };
  const std::int64_t outputs = axis.output();

  if (problem_.direction == backward_data) {
    for (std::int64_t tap = 0; tap < axis.filter; ++tap) {
      const std::int64_t output = (at - input_of(0, tap)) / axis.stride;
      if (output >= 0 && output < outputs && input_of(output, tap) == at) pair(output, tap);
    }
    return;
  }
  const bool is_forward = problem_.direction == forward;
  for (std::int64_t other = 0; other < (is_forward ? axis.filter : outputs); ++other) {
    const std::int64_t input = is_forward ? input_of(at, other) : input_of(other, at);
    if (input >= 0 && input < axis.input) pair(input, other);
  }
}

Interval ConvSums::element(const Coordinates& index, const TensorElements& tensors) {
  pair_channels(index);
  for (std::size_t axis = 0; axis < ANDESITE_CONV_AXES; ++axis) pair_along(axis, index[2 + axis]);

  std::size_t count = 1;
  for (const std::vector<Places>& pairs : pairs_) count *= pairs.size();
  a_.terms.values.resize(count);
  b_.terms.values.resize(count);
  std::size_t term = 0;
  for (const Places& depth : pairs_[1]) {
    for (const Places& height : pairs_[2]) {
      for (const Places& width : pairs_[3]) {
        const std::int64_t a = depth[0] + height[0] + width[0];
        const std::int64_t b = depth[1] + height[1] + width[1];
        for (const Places& channel : pairs_[0]) {
          a_.terms.values[term] = a_.values[a + channel[0]];
          b_.terms.values[term++] = b_.values[b + channel[1]];
        }
      }
    }
  }
  return bounds_.element(a_.terms, b_.terms, tensors);
}

}  // namespace andesite::detail::reference
