// Attention of ragged requests over a paged cache. <andesite/andesite.h> gives the meaning of each
// member.
#pragma once

#include <array>
#include <compare>
#include <cstdint>
#include <string_view>

#include "andesite/attention/kv_cache.hpp"
#include "andesite/gemm/division.hpp"

namespace andesite::detail::attention {

enum class TableKind : std::uint8_t { blocks, indptr };

constexpr auto enumerator_names(TableKind /*tag*/) {
  return std::to_array<std::string_view>({"blocks", "indptr"});
}

struct PageTable {
  TableKind kind = TableKind::blocks;
  std::int64_t entries = 0;
  std::int64_t row_stride = 0;

  friend constexpr auto operator<=>(const PageTable&, const PageTable&) = default;
};

enum class Diagonal : std::uint8_t { bottom_right, top_left };

constexpr auto enumerator_names(Diagonal /*tag*/) {
  return std::to_array<std::string_view>({"bottom_right", "top_left"});
}

struct Mask {
  Diagonal diagonal = Diagonal::bottom_right;
  std::int64_t left = -1;
  std::int64_t right = -1;
  std::int64_t sink_keys = 0;

  friend constexpr auto operator<=>(const Mask&, const Mask&) = default;
};

struct Problem {
  std::int64_t batch = 0;
  std::int64_t tokens = 0;
  std::int64_t heads = 1;
  Tensor q{};
  Tensor out{};
  KvCache cache{};
  PageTable table{};
  Mask mask{};
  double scale = 1;
  double soft_cap = 0;
  OptionalTensor q_descale{};
  OptionalTensor bias{};
  std::int64_t bias_keys = 0;
  OptionalTensor sinks{};
  OptionalTensor lse{};
  // Of the keys. `even` cuts every tile. `stream` cuts those that the lengths on the device show to
  // be longer than their share.
  gemm::Split split{};

  // The query heads that share a head of the cache.
  [[nodiscard]] constexpr std::int64_t group() const { return heads / cache.heads; }

  // The type of both products' inputs. bf16 holds every fp8 value.
  [[nodiscard]] constexpr DataType product_type() const {
    return is_fp8(q.type) ? DataType::bf16 : q.type;
  }

  // No request can have more.
  [[nodiscard]] constexpr std::int64_t max_keys() const {
    const std::int64_t listed = table.entries * cache.page_size;
    const std::int64_t most = bias && bias_keys < listed ? bias_keys : listed;
    return most < max_count ? most : max_count;
  }
};

struct Operands {
  const void* q = nullptr;
  const void* k = nullptr;
  const void* v = nullptr;
  void* out = nullptr;
  const void* q_offsets = nullptr;
  const void* page_indices = nullptr;
  const void* kv_lens = nullptr;
  const void* kv_indptr = nullptr;
  const void* last_page_lens = nullptr;
  const void* q_descale = nullptr;
  const void* k_descale = nullptr;
  const void* v_descale = nullptr;
  const void* bias = nullptr;
  const void* sinks = nullptr;
  void* lse = nullptr;
  void* partials = nullptr;  // the workspace: the schedule, and the results of split tiles
};

}  // namespace andesite::detail::attention
