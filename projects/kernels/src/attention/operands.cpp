#include "operands.hpp"

#include <algorithm>

#include "../gemm/narrow.hpp"

namespace andesite::detail::attention {

using gemm::narrow;

OperandList::OperandList(const Problem& problem, const Operands& operands) {
  const KvCache& cache = problem.cache;
  const PageTable& table = problem.table;
  const std::int64_t batch = problem.batch;
  const std::int64_t tokens = problem.tokens;
  const std::int64_t heads = problem.heads;
  const auto list = [](std::string_view name, const void* data, bool is_present,
                       std::int64_t size) {
    return Operand{
        name, data, is_present ? OptionalTensor({DataType::i32, {1}}) : std::nullopt, 1, {size}};
  };

  all[out] = {"out", operands.out, problem.out, 3, {tokens, heads, cache.v_dim}};
  all[lse] = {"lse", operands.lse, problem.lse, 2, {heads, tokens}};
  all[q] = {"q", operands.q, problem.q, 3, {tokens, heads, cache.k_dim}};
  std::ranges::copy(
      operands_of(cache, operands.k, operands.v, operands.k_descale, operands.v_descale),
      all.begin() + k);
  all[q_descale] = {"q_descale", operands.q_descale, problem.q_descale, 2, {tokens, heads}};
  all[bias] = {"bias", operands.bias, problem.bias, 3, {heads, tokens, problem.bias_keys}};
  all[sinks] = {"sinks", operands.sinks, problem.sinks, 1, {heads}};

  const bool has_blocks = table.kind == TableKind::blocks;
  const bool has_last_lens =
      !has_blocks && (cache.page_size > 1 || operands.last_page_lens != nullptr);
  all[q_offsets] = list("q_offsets", operands.q_offsets, true, batch + 1);
  all[page_indices] = has_blocks ? Operand{"page_indices",
                                           operands.page_indices,
                                           Tensor{DataType::i32, {table.row_stride, 1}},
                                           2,
                                           {batch, table.entries}}
                                 : list("page_indices", operands.page_indices, true, table.entries);
  all[kv_lens] = list("kv_lens", operands.kv_lens, has_blocks, batch);
  all[kv_indptr] = list("kv_indptr", operands.kv_indptr, !has_blocks, batch + 1);
  all[last_page_lens] = list("last_page_lens", operands.last_page_lens, has_last_lens, batch);
}

Window window_of(const Mask& mask) {
  const auto bound = [](std::int64_t keys) {
    return keys < 0 || keys >= Window::unbounded ? Window::unbounded : narrow(keys);
  };
  return {bound(mask.left), bound(mask.right), bound(mask.sink_keys),
          mask.diagonal == Diagonal::top_left ? 1U : 0U};
}

Requests requests_of(const Problem& problem, const Operands& operands) {
  const bool has_blocks = problem.table.kind == TableKind::blocks;
  return {.q_offsets = static_cast<const std::int32_t*>(operands.q_offsets),
          .kv_indptr = static_cast<const std::int32_t*>(operands.kv_indptr),
          .lengths = static_cast<const std::int32_t*>(has_blocks ? operands.kv_lens
                                                                 : operands.last_page_lens),
          .row_stride = problem.table.entries == 0 ? 0 : problem.table.row_stride,
          .count = narrow(problem.batch),
          .tokens = narrow(problem.tokens),
          .entries = narrow(problem.table.entries),
          .page_size = narrow(problem.cache.page_size),
          .max_keys = narrow(problem.max_keys())};
}

Arguments arguments_of(const Problem& problem, const Operands& operands) {
  using enum OperandList::Name;
  const auto [all] = OperandList(problem, operands);
  return {.page_indices = static_cast<const std::int32_t*>(operands.page_indices),
          .cache = cache_arguments(problem.cache, std::span(all).subspan<k, 4>()),
          .q = token_tensor(all[q]),
          .q_descale = token_tensor(all[q_descale], {.place = -1}),
          .bias = token_tensor(all[bias], {.token = 1, .head = 0}),
          .window = window_of(problem.mask),
          .scale = static_cast<float>(problem.scale),
          .soft_cap = static_cast<float>(problem.soft_cap),
          .result = {.out = token_tensor(all[out]),
                     .lse = token_tensor(all[lse], {.token = 1, .head = 0, .place = -1}),
                     .sinks = token_tensor(all[sinks], {.token = -1, .head = 0, .place = -1}),
                     .group = Divisor::of(narrow(problem.group()))}};
}

}  // namespace andesite::detail::attention
