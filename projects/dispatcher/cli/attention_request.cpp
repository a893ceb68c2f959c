#include "attention_request.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <numeric>

#include "andesite/attention/problem.hpp"
#include "andesite/attention/work.hpp"
#include "andesite/gemm/problem.hpp"
#include "words.hpp"

namespace andesite::detail::cli {
namespace {

using Lengths = std::vector<std::int64_t>;

std::int64_t sum_of(const Lengths& lengths) {
  return std::accumulate(lengths.begin(), lengths.end(), std::int64_t{0});
}

// One length serves every request.
Lengths for_each_request(Lengths lengths, std::int64_t batch, std::string_view option) {
  if (lengths.size() == 1) lengths.resize(batch, std::int64_t{lengths.front()});
  if (std::ssize(lengths) != batch) {
    refuse_request(
        fmt::format("{} has {} lengths, but there are {} requests", option, lengths.size(), batch));
  }
  if (sum_of(lengths) > attention::max_count) {
    refuse_request(fmt::format("{} adds up to {}, and the most is {}", option, sum_of(lengths),
                               attention::max_count));
  }
  return lengths;
}

std::int64_t default_tokens(bool simulated) { return simulated ? 128 : 4096; }
std::int64_t default_cache_heads(bool simulated) { return simulated ? 1 : 8; }
std::int64_t page_size_of(const CacheRequest& request) { return request.page_size.value_or(16); }

KvCache cache_of(const CacheRequest& request, const std::string& type_of_tokens, std::int64_t heads,
                 std::int64_t pages) {
  const andesite::DataType type = parse_type(request.type.value_or(type_of_tokens));
  const auto layout = parse_enumerator<attention::Layout>(request.layout.value_or("linear"));
  const std::int64_t page_size = page_size_of(request);
  const std::int64_t k_dim = request.k_dim.value_or(128);
  const std::int64_t v_dim = request.v_dim.value_or(k_dim);
  KvCache cache{static_cast<KvLayout>(layout), pages, page_size, heads, k_dim, v_dim};
  if (cache.layout == KvLayout::linear) {
    cache.k = packed_tensor(type, {pages, page_size, heads, k_dim});
    cache.v = packed_tensor(type, {pages, page_size, heads, v_dim});
  } else {
    const std::int64_t x = is_fp8_type(type) ? 16 : 8;
    cache.k = packed_tensor(type, {pages, heads, k_dim / x, page_size, x});
    cache.v = packed_tensor(type, {pages, heads, page_size / x, v_dim, x});
  }

  const std::string descale = request.descale.value_or(is_fp8_type(type) ? "tensor" : "none");
  if (descale == "page") cache.k_descale = packed_tensor(andesite::DataType::f32, {pages, heads});
  if (descale == "tensor") cache.k_descale = {andesite::DataType::f32};
  cache.v_descale = cache.k_descale;
  return cache;
}

AttentionMask mask_of(const AttentionRequest& request) {
  const std::string name = request.mask.value_or("causal");
  return {.diagonal = name == "top_left" ? Diagonal::top_left : Diagonal::bottom_right,
          .left = request.window.value_or(-1),
          .right = name == "none" ? -1 : 0,
          .sink_keys = request.sink_keys.value_or(0)};
}

void set_tensors(AttentionProblem& problem, const AttentionRequest& request,
                 std::int64_t most_keys) {
  using enum andesite::DataType;
  const std::int64_t tokens = problem.tokens;
  const std::int64_t heads = problem.heads;
  const andesite::DataType type = parse_type(request.type.value_or("bf16"));
  const andesite::DataType wide = is_fp8_type(type) ? bf16 : type;
  problem.q = packed_tensor(type, {tokens, heads, problem.cache.k_dim});
  problem.out = packed_tensor(request.out_type ? parse_type(*request.out_type) : wide,
                              {tokens, heads, problem.cache.v_dim});
  if (is_fp8_type(type) && problem.cache.k_descale.type != none) problem.q_descale = {f32};
  if (request.bias) {
    problem.bias = packed_tensor(wide, {heads, tokens, most_keys});
    problem.bias_keys = most_keys;
  }
  if (request.sinks) problem.sinks = packed_tensor(f32, {heads});
  if (request.lse) problem.lse = packed_tensor(f32, {heads, tokens});
}

}  // namespace

Lengths parse_lengths(std::string_view text) {
  Lengths lengths;
  for (const std::string_view part : split_at(',', text)) {
    const std::vector<std::string_view> factors = split_at('x', part);
    const auto count = factors.size() == 1 ? 1 : number_in(factors.front(), 1, max_requests);
    const auto length = number_in(factors.back(), 0, attention::max_count);
    if (!count || !length || factors.size() > 2 || std::ssize(lengths) + *count > max_requests) {
      refuse_request(fmt::format("'{}' is not up to {} lengths, such as 1024 or 512,63x1", text,
                                 max_requests));
    }
    lengths.insert(lengths.end(), *count, *length);
  }
  return lengths;
}

std::string spell_lengths(const Lengths& lengths) {
  std::string text;
  for (auto first = lengths.begin(); first != lengths.end();) {
    const auto end =
        std::find_if(first, lengths.end(), [&](std::int64_t length) { return length != *first; });
    if (!text.empty()) text += ",";
    text += end - first == 1 ? std::to_string(*first) : fmt::format("{}x{}", end - first, *first);
    first = end;
  }
  return text;
}

AttentionCall attention_call_of(const AttentionRequest& request, bool simulated) {
  const Lengths queries =
      request.queries ? parse_lengths(*request.queries) : Lengths{default_tokens(simulated)};
  const Lengths keys = request.keys ? parse_lengths(*request.keys) : queries;
  const std::int64_t batch = request.batch.value_or(std::max(queries.size(), keys.size()));
  AttentionCall call{.queries = for_each_request(queries, batch, "--queries"),
                     .keys = for_each_request(keys, batch, "--keys")};
  if (sum_of(call.queries) == 0) refuse_request("no request has a query");

  Lengths pages = call.keys;
  for (std::int64_t& count : pages) count = gemm::ceil_div(count, page_size_of(request.cache));
  const std::int64_t most_pages = std::ranges::max(pages);
  const std::int64_t cache_heads =
      request.cache.heads.value_or(request.heads.value_or(default_cache_heads(simulated)));
  const bool has_blocks = parse_enumerator<attention::TableKind>(
                              request.table.value_or("blocks")) == attention::TableKind::blocks;

  AttentionProblem& problem = call.problem;
  problem = {
      .batch = batch,
      .tokens = sum_of(call.queries),
      .heads = request.heads.value_or(request.cache.heads.value_or(4 * cache_heads)),
      .cache = cache_of(request.cache, request.type.value_or("bf16"), cache_heads, sum_of(pages)),
      .table = has_blocks ? PageTable{PageTableKind::blocks, most_pages, most_pages}
                          : PageTable{PageTableKind::indptr, sum_of(pages)},
      .mask = mask_of(request),
      .soft_cap = static_cast<double>(request.soft_cap.value_or(0))};
  problem.scale = 1 / std::sqrt(static_cast<double>(problem.cache.k_dim));
  set_tensors(problem, request, std::ranges::max(call.keys));
  return call;
}

AppendKvProblem append_kv_problem_of(const AppendKvRequest& request, bool simulated) {
  const std::int64_t tokens = request.tokens.value_or(default_tokens(simulated));
  const std::string type = request.type.value_or("bf16");
  const KvCache cache =
      cache_of(request.cache, type, request.cache.heads.value_or(default_cache_heads(simulated)),
               2 * gemm::ceil_div(tokens, page_size_of(request.cache)));
  return {.tokens = tokens,
          .new_k = packed_tensor(parse_type(type), {tokens, cache.heads, cache.k_dim}),
          .new_v = packed_tensor(parse_type(type), {tokens, cache.heads, cache.v_dim}),
          .slots = packed_tensor(andesite::DataType::i64, {tokens}),
          .cache = cache};
}

double multiplications(const AttentionCall& call) {
  const auto& [diagonal, left, right, sink_keys] = call.problem.mask;
  const auto narrow = [](std::int64_t count) { return static_cast<std::uint32_t>(count); };
  const attention::Window window{narrow(left), narrow(right), narrow(sink_keys),
                                 diagonal == Diagonal::top_left ? 1U : 0U};
  double scores = 0;
  for (std::size_t request = 0; request < call.queries.size(); ++request) {
    const std::uint32_t queries = narrow(call.queries[request]);
    for (std::uint32_t query = 0; query < queries; ++query) {
      const auto seen = window.seen_by(query, query, queries, narrow(call.keys[request]));
      scores += seen.sink_end + (seen.end - seen.first);
    }
  }
  const KvCache& cache = call.problem.cache;
  return scores * static_cast<double>(call.problem.heads * (cache.k_dim + cache.v_dim));
}

}  // namespace andesite::detail::cli
