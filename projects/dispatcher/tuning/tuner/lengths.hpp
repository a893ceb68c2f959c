// The lengths of attention's requests. A plan never sees them, but a time depends on them.
#pragma once

#include <algorithm>
#include <cstdint>
#include <vector>

#include "andesite/attention/problem.hpp"
#include "andesite/gemm/problem.hpp"

namespace andesite::detail::tuning {

struct LikeRequests {
  std::int64_t queries = 0;
  std::int64_t keys = 0;
  std::int64_t count = 0;

  friend bool operator==(const LikeRequests&, const LikeRequests&) = default;
};

using Lengths = std::vector<LikeRequests>;

// For a logged call: equal requests, each after some cached keys. Their queries may add up to more
// than the tokens. A server's pool fills the GPU, so this cuts the problem's down to what they use.
[[nodiscard]] inline Lengths make_up_lengths(attention::Problem& problem) {
  constexpr std::int64_t cached_keys = 2048;
  const std::int64_t page_size = problem.cache.page_size;
  const std::int64_t queries = gemm::ceil_div(problem.tokens, problem.batch);
  std::int64_t keys = std::min(queries + cached_keys, problem.max_keys());
  if (problem.table.kind == attention::TableKind::indptr) {
    keys = std::min(keys, problem.table.entries / problem.batch * page_size);
  }
  problem.cache.pages = std::clamp<std::int64_t>(problem.batch * gemm::ceil_div(keys, page_size), 1,
                                                 problem.cache.pages);
  return {{queries, keys, problem.batch}};
}

// Calls `visit(queries, keys)` for each request, with the queries cut in proportion to `tokens`.
void for_each_request(const Lengths& lengths, std::int64_t tokens, auto visit) {
  std::int64_t all = 0;
  for (const LikeRequests& like : lengths) all += like.count * like.queries;
  std::int64_t before = 0;
  for (const auto& [queries, keys, count] : lengths) {
    for (std::int64_t request = 0; request < count; ++request, before += queries) {
      visit((before + queries) * tokens / all - before * tokens / all, keys);
    }
  }
}

}  // namespace andesite::detail::tuning
