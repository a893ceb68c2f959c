// What a record tells attention apart by, besides the number of tokens. See form.hpp. The lengths
// of the requests are on the device, and the sizes of the pool and the table say little of them.
#pragma once

#include <compare>
#include <cstdint>
#include <string>
#include <vector>

#include "andesite/attention/problem.hpp"
#include "andesite/tuning/form.hpp"

namespace andesite::detail::tuning {

struct AttentionForm {
  using Problem = attention::Problem;
  static constexpr OperationTraits traits{"attention", "least_tokens", "tokens"};

  std::int64_t batch = 1;  // rounded up to a power of two
  std::int64_t heads = 1;
  std::int64_t kv_heads = 1;
  std::int64_t k_dim = 0;
  std::int64_t v_dim = 0;
  std::int64_t page_size = 1;
  attention::Layout layout = attention::Layout::linear;
  attention::TableKind table = attention::TableKind::blocks;
  DataType type = DataType::f16;  // of q
  DataType cache_type = DataType::f16;
  DataType out_type = DataType::f16;
  std::string mask{};  // in the words of --mask
  std::int64_t window = -1;
  // These two are sorted. Some kernels lack a feature, so a winner is no guide to a problem with
  // fewer.
  std::vector<std::string> features{};
  std::vector<std::string> misaligned{};  // "k", "out", "q" or "v", if it cannot be moved in runs

  friend auto operator<=>(const AttentionForm&, const AttentionForm&) = default;

  [[nodiscard]] static Shape read(const files::JsonValue& json);
  [[nodiscard]] files::JsonObject write(const Shape& shape) const;
  // Such as "attention 512 tokens, batch up to 4, 32/8 heads of 128, bf16->bf16, ...".
  [[nodiscard]] std::string text(const Shape& shape) const;

  [[nodiscard]] static Problem read_call(const files::JsonValue& json);
  [[nodiscard]] static files::JsonObject write_call(const Problem& problem);
  [[nodiscard]] static bool has_sums(const Problem& problem) {
    return problem.batch != 0 && problem.tokens != 0 && problem.cache.pages != 0 &&
           problem.max_keys() != 0;
  }
  static void shrink(Problem& problem, std::int64_t tokens) { problem.tokens = tokens; }
};

// Of a valid problem.
[[nodiscard]] Shape shape_of(const attention::Problem& problem);

}  // namespace andesite::detail::tuning
