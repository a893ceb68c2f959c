// A grouped convolution y = x * w, or one of its two gradients. Shapes are PyTorch's:
//
//   x [batch, in_channels, input...]
//   w [out_channels, in_channels / groups, filter...]
//   y [batch, out_channels, output...]
#pragma once

#include <array>
#include <cstdint>

#include "andesite/gemm/problem.hpp"

namespace andesite::detail::conv {

// The result is y, x or w. In a backward direction y and the result are gradients.
enum class Direction : std::uint8_t { forward, backward_data, backward_weight };

// Depth, height and width. With fewer dimensions, the first axes keep their defaults.
inline constexpr int spatial_rank = 3;
inline constexpr int tensor_rank = 2 + spatial_rank;

struct Axis {
  std::int64_t input = 1;
  std::int64_t filter = 1;
  std::int64_t stride = 1;
  std::int64_t dilation = 1;
  std::int64_t padding_before = 0;
  std::int64_t padding_after = 0;

  [[nodiscard]] constexpr std::int64_t padded() const {
    return padding_before + input + padding_after;
  }
  [[nodiscard]] constexpr std::int64_t window() const { return (filter - 1) * dilation + 1; }
  [[nodiscard]] constexpr std::int64_t output() const { return (padded() - window()) / stride + 1; }
};

// Strides are in elements, and may be zero or negative.
struct Tensor {
  DataType type = DataType::f16;
  std::array<std::int64_t, tensor_rank> strides{};
};

struct Problem {
  Direction direction = Direction::forward;
  std::int64_t batch = 1;
  std::int64_t in_channels = 1;
  std::int64_t out_channels = 1;
  std::int64_t groups = 1;
  std::array<Axis, spatial_rank> axes{};
  Tensor x;
  Tensor w;
  Tensor y;
  // An operation's tensor has the result's shape. Of the operation's own `tensor`, only the type
  // counts, and its strides are these.
  gemm::Epilogue epilogue{};
  std::array<std::array<std::int64_t, tensor_rank>, gemm::max_epilogue_ops> epilogue_strides{};
};

// Kernels count positions, taps and coordinates in 32 bits, and pass an end by less than a tile.
inline constexpr std::int64_t max_count = (std::int64_t{1} << 32) - (1 << 16);

// Throws Error(invalid_argument) for sizes that do not fit together, and Error(unsupported) for
// types or counts that no kernel takes. It does not look at strides.
void validate_shape(const Problem& problem);

}  // namespace andesite::detail::conv
