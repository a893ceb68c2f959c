#pragma once

#include <cstdint>

#include "andesite/attention/operation.hpp"

namespace andesite::detail::test {

// Causal, in bf16 and without gaps, with 32 heads on 8 and pages of 16 tokens.
inline attention::Problem paged_problem(std::int64_t batch, std::int64_t queries, std::int64_t keys,
                                        std::int64_t dim) {
  const std::int64_t entries = (keys + 15) / 16;
  const attention::Tensor tokens{DataType::bf16, {32 * dim, dim, 1}};
  const attention::Tensor pool{DataType::bf16, {dim * 16 * 8, 8 * dim, dim, 1}};
  return {.batch = batch,
          .tokens = batch * queries,
          .heads = 32,
          .q = tokens,
          .out = tokens,
          .cache = {.pages = batch * entries,
                    .page_size = 16,
                    .heads = 8,
                    .k_dim = dim,
                    .v_dim = dim,
                    .k = pool,
                    .v = pool},
          .table = {.entries = entries, .row_stride = entries},
          .mask = {.right = 0}};
}

}  // namespace andesite::detail::test
