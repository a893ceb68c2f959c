// A paged cache of keys and values. <andesite/andesite.h> gives the meaning of each member.
#pragma once

#include <array>
#include <compare>
#include <cstdint>
#include <optional>
#include <string_view>

#include "andesite/targets/data_type.hpp"

namespace andesite::detail::attention {

inline constexpr int max_rank = 5;
using PerIndex = std::array<std::int64_t, max_rank>;

// Strides are in elements, and may be zero or negative. Those past the rank are 0.
struct Tensor {
  DataType type = DataType::f16;
  PerIndex strides{};

  friend constexpr auto operator<=>(const Tensor&, const Tensor&) = default;
};

using OptionalTensor = std::optional<Tensor>;

enum class Layout : std::uint8_t { linear, vectorized };

constexpr auto enumerator_names(Layout /*tag*/) {
  return std::to_array<std::string_view>({"linear", "vectorized"});
}

// Head sizes are multiples of this many elements, which kernels move together.
inline constexpr int run_length = 8;
inline constexpr int max_dim = 256;

// Kernels count tokens, keys and pages in 32 bits with a sign, and pass an end by less than a tile.
inline constexpr std::int64_t max_count = (std::int64_t{1} << 31) - (1 << 16);

struct KvCache {
  Layout layout = Layout::linear;
  std::int64_t pages = 0;
  std::int64_t page_size = 1;
  std::int64_t heads = 1;
  std::int64_t k_dim = run_length;
  std::int64_t v_dim = run_length;
  Tensor k{};
  Tensor v{};
  OptionalTensor k_descale{};
  OptionalTensor v_descale{};

  // The vectorized layout's x.
  [[nodiscard]] constexpr std::int64_t vector_length() const { return 16 / size_of(k.type); }

  // A linear one has four indices, and then a 1.
  [[nodiscard]] constexpr PerIndex k_shape() const {
    if (layout == Layout::linear) return {pages, page_size, heads, k_dim, 1};
    return {pages, heads, k_dim / vector_length(), page_size, vector_length()};
  }
  [[nodiscard]] constexpr PerIndex v_shape() const {
    if (layout == Layout::linear) return {pages, page_size, heads, v_dim, 1};
    return {pages, heads, page_size / vector_length(), v_dim, vector_length()};
  }

  friend constexpr auto operator<=>(const KvCache&, const KvCache&) = default;
};

}  // namespace andesite::detail::attention
