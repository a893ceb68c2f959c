// A grouped convolution y = x * w, or one of its two gradients. <andesite/andesite.h> gives the
// meaning of each member, but here every problem has three axes.
#pragma once

#include <array>
#include <compare>
#include <cstdint>
#include <string_view>

#include "andesite/gemm/problem.hpp"

namespace andesite::detail::conv {

// The result is y, x or w. In a backward direction y and the result are gradients.
enum class Direction : std::uint8_t { forward, backward_data, backward_weight };

constexpr auto enumerator_names(Direction /*tag*/) {
  return std::to_array<std::string_view>({"forward", "backward_data", "backward_weight"});
}

inline constexpr std::array directions{Direction::forward, Direction::backward_data,
                                       Direction::backward_weight};

constexpr bool is_input_of(Direction direction, DataType type) {
  return type == DataType::f32 || type == DataType::f16 || type == DataType::bf16 ||
         (type == DataType::i8 && direction == Direction::forward);
}

// Depth, height and width. With fewer dimensions, the first axes keep their defaults, and their
// strides are 0.
inline constexpr int spatial_rank = 3;
inline constexpr int tensor_rank = 2 + spatial_rank;

using PerIndex = std::array<std::int64_t, tensor_rank>;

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

  friend constexpr auto operator<=>(const Axis&, const Axis&) = default;
};

// Strides are in elements, and may be zero or negative.
struct Tensor {
  DataType type = DataType::f16;
  PerIndex strides{};

  friend constexpr auto operator<=>(const Tensor&, const Tensor&) = default;
};

enum class Role : std::uint8_t { x, w, y };

constexpr auto enumerator_names(Role /*tag*/) {
  return std::to_array<std::string_view>({"x", "w", "y"});
}

// A is the input whose windows are read.
struct Roles {
  Role a;
  Role b;
  Role result;
};

constexpr Roles roles_in(Direction direction) {
  using enum Role;
  if (direction == Direction::forward) return {x, w, y};
  return direction == Direction::backward_data ? Roles{y, w, x} : Roles{x, y, w};
}

// The member of that name, of a problem, of its operands or of a signature.
constexpr auto& member_for(Role role, auto& whole) {
  return role == Role::x ? whole.x : role == Role::w ? whole.w : whole.y;
}

struct Problem {
  Direction direction = Direction::forward;
  int dimensions = spatial_rank;
  std::int64_t batch = 1;
  std::int64_t in_channels = 1;
  std::int64_t out_channels = 1;
  std::int64_t groups = 1;
  std::array<Axis, spatial_rank> axes{};
  Tensor x{};
  Tensor w{};
  Tensor y{};
  // An operation's tensor has the result's shape. Of the operation's own `tensor`, only the type
  // counts, and its strides are these.
  gemm::Epilogue epilogue{};
  std::array<PerIndex, gemm::max_epilogue_ops> epilogue_strides{};
  gemm::Split split{};

  [[nodiscard]] constexpr Roles roles() const { return roles_in(direction); }
  [[nodiscard]] constexpr const Tensor& tensor(Role role) const { return member_for(role, *this); }

  // Of a problem whose sizes are valid.
  [[nodiscard]] constexpr PerIndex shape(Role role) const {
    PerIndex sizes{role == Role::w ? out_channels : batch, role == Role::x   ? in_channels
                                                           : role == Role::w ? in_channels / groups
                                                                             : out_channels};
    for (int index = 0; index < spatial_rank; ++index) {
      const Axis& axis = axes[index];
      sizes[2 + index] = role == Role::x   ? axis.input
                         : role == Role::w ? axis.filter
                                           : axis.output();
    }
    return sizes;
  }
};

// The one of x, w and y that is the result is null.
struct Operands {
  const void* x = nullptr;
  const void* w = nullptr;
  const void* y = nullptr;
  void* result = nullptr;
  std::array<const void*, gemm::max_epilogue_ops> tensors{};
  void* partials = nullptr;  // in the workspace, where the sums are split
};

// Kernels count positions, taps and coordinates in 32 bits, and pass an end by less than a tile.
inline constexpr std::int64_t max_count = (std::int64_t{1} << 32) - (1 << 16);

}  // namespace andesite::detail::conv
