// The kind of tensor map that slides a window over images, which CUDA calls im2col.
#pragma once

#include <array>
#include <cstdint>

#include "andesite/runtime/launch.hpp"

namespace andesite::detail::runtime {

// The tensor's axes are the channels, one to three of space, and the images. A copy moves a box of
// channels by pixels. Pixels are counted through the window's positions, from image to image.
struct WindowMapLayout {
  static constexpr std::size_t max_spatial_rank = TensorMapLayout::max_rank - 2;

  TensorMapLayout tensor;
  // The window's corner goes from `before` to the last element plus `after`, in `steps`.
  std::array<int, max_spatial_rank> before{};
  std::array<int, max_spatial_rank> after{};
  std::array<std::uint32_t, max_spatial_rank> steps{1, 1, 1};
};

// CUDA's Driver is one.
class WindowMapEncoder {
 public:
  virtual ~WindowMapEncoder() = default;

  [[nodiscard]] virtual TensorMap encode_windows(const WindowMapLayout& layout) const = 0;
};

}  // namespace andesite::detail::runtime
