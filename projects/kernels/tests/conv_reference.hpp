// Tensors of small whole numbers, whose sums are exact, and convolution by its definition.
#pragma once

#include <array>
#include <bit>
#include <cstdint>
#include <cstring>
#include <random>
#include <vector>

#include "andesite/conv/problem.hpp"

namespace andesite::detail::conv::test {

using Index = std::array<std::int64_t, tensor_rank>;

template <class Visit>
void for_each_index(const Index& shape, Visit visit) {
  for (std::int64_t number = 0; number < shape[0] * shape[1] * shape[2] * shape[3] * shape[4];
       ++number) {
    Index index{};
    std::int64_t rest = number;
    for (int axis = tensor_rank - 1; axis >= 0; rest /= shape[axis--])
      index[axis] = rest % shape[axis];
    visit(index);
  }
}

// Rounds to nearest even. f16 must hold the value exactly.
inline std::uint32_t bits_of(DataType type, double value) {
  const auto bits = std::bit_cast<std::uint32_t>(static_cast<float>(value));
  switch (type) {
    case DataType::f32: return bits;
    case DataType::bf16: return (bits + 0x7fff + (bits >> 16 & 1)) >> 16;
    case DataType::f16:
      return value == 0 ? 0 : (bits >> 16 & 0x8000) | (((bits & 0x7fffffff) >> 13) - (112 << 10));
    default: return static_cast<std::uint32_t>(static_cast<std::int32_t>(value));
  }
}

enum class Order : std::uint8_t {
  channels_last,
  channels_first,
  sliced,  // channels last, with a gap after every axis
};

class HostTensor {
 public:
  HostTensor(const Index& extents, Order order) : shape(extents) {
    using Axes = std::array<int, tensor_rank>;
    std::int64_t size = 1;
    for (const int axis :
         order == Order::channels_first ? Axes{4, 3, 2, 1, 0} : Axes{1, 4, 3, 2, 0}) {
      strides[axis] = size;
      size = size * shape[axis] + (order == Order::sliced ? 16 : 0);
    }
    values_.resize(size);
  }

  [[nodiscard]] std::size_t place_of(const Index& index) const {
    std::int64_t place = 0;
    for (int axis = 0; axis < tensor_rank; ++axis) place += index[axis] * strides[axis];
    return place;
  }

  double& operator[](const Index& index) { return values_[place_of(index)]; }

  void fill(std::mt19937& random) {
    for_each_index(
        shape, [&](const Index& index) { (*this)[index] = static_cast<int>(random() % 5) - 2; });
  }

  // All bits are set in the gaps, which in a float is a NaN.
  [[nodiscard]] std::vector<std::uint8_t> bytes_as(DataType type) const {
    std::vector<std::uint8_t> bytes(values_.size() * size_of(type), 0xff);
    for_each_index(shape, [&](const Index& index) {
      const std::uint32_t bits = bits_of(type, values_[place_of(index)]);
      std::memcpy(&bytes[place_of(index) * size_of(type)], &bits, size_of(type));
    });
    return bytes;
  }

  Index shape;
  Index strides{};

 private:
  std::vector<double> values_;
};

// Adds the problem's result to the tensor that holds it.
inline void convolve(const Problem& problem, HostTensor& x, HostTensor& w, HostTensor& y) {
  const std::int64_t group_inputs = w.shape[1];
  const std::int64_t group_outputs = problem.out_channels / problem.groups;
  for_each_index(y.shape, [&](const Index& out) {
    for_each_index({1, 1, w.shape[2], w.shape[3], w.shape[4]}, [&](Index tap) {
      Index in{out[0]};
      for (int axis = 2; axis < tensor_rank; ++axis) {
        const Axis& along = problem.axes[axis - 2];
        in[axis] = out[axis] * along.stride + tap[axis] * along.dilation - along.padding_before;
        if (in[axis] < 0 || in[axis] >= along.input) return;
      }
      tap[0] = out[1];
      for (tap[1] = 0; tap[1] < group_inputs; ++tap[1]) {
        in[1] = out[1] / group_outputs * group_inputs + tap[1];
        switch (problem.direction) {
          case Direction::forward: y[out] += x[in] * w[tap]; break;
          case Direction::backward_data: x[in] += y[out] * w[tap]; break;
          case Direction::backward_weight: w[tap] += x[in] * y[out]; break;
        }
      }
    });
  });
}

}  // namespace andesite::detail::conv::test
