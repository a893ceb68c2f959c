// Attention and appending in their public form, in the kernels' form, and in words.
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <span>

#include "andesite/reference/append_trial.hpp"
#include "andesite/reference/attention_trial.hpp"
#include "problem_words.hpp"
#include "public_types.hpp"

namespace andesite::detail::reference {
namespace {

void convert(AttentionTensor& to, const attention::OptionalTensor& from) {
  if (from) to = {detail::to_public(from->type), from->strides};
}

void convert(attention::Tensor& to, const AttentionTensor& from) {
  to = {read_type(static_cast<andesite_data_type>(from.type), "a type"), from.strides};
}

void convert(attention::OptionalTensor& to, const AttentionTensor& from) {
  if (from.type != andesite::DataType::none) convert(to.emplace(), from);
}

// The two forms name their members alike.
template <class To>
To converted_cache(const auto& from) {
  To to{static_cast<decltype(To::layout)>(from.layout),
        from.pages,
        from.page_size,
        from.heads,
        from.k_dim,
        from.v_dim};
  convert(to.k, from.k);
  convert(to.v, from.v);
  convert(to.k_descale, from.k_descale);
  convert(to.v_descale, from.v_descale);
  return to;
}

template <class To>
To converted(const auto& from) {
  const auto& [kind, entries, row_stride] = from.table;
  const auto& [diagonal, left, right, sink_keys] = from.mask;
  To to{.batch = from.batch,
        .tokens = from.tokens,
        .heads = from.heads,
        .cache = converted_cache<decltype(To::cache)>(from.cache),
        .table = {static_cast<decltype(To{}.table.kind)>(kind), entries, row_stride},
        .mask = {static_cast<decltype(To{}.mask.diagonal)>(diagonal), left, right, sink_keys},
        .scale = from.scale,
        .soft_cap = from.soft_cap,
        .bias_keys = from.bias_keys};
  convert(to.q, from.q);
  convert(to.out, from.out);
  convert(to.q_descale, from.q_descale);
  convert(to.bias, from.bias);
  convert(to.sinks, from.sinks);
  convert(to.lse, from.lse);
  return to;
}

std::string words_for(const char* name, const AttentionTensor& tensor, std::size_t rank) {
  if (tensor.type == andesite::DataType::none) return "";
  return fmt::format("; {} {} with strides ({})", name, type_name(tensor.type),
                     fmt::join(std::span(tensor.strides).first(rank), ", "));
}

std::string words_for(const KvCache& cache) {
  const bool is_linear = cache.layout == KvLayout::linear;
  const std::size_t rank = is_linear ? 4 : 5;
  return fmt::format("; {} cache of {} pages of {}, kv_heads={} k_dim={} v_dim={}",
                     is_linear ? "linear" : "vectorized", cache.pages, cache.page_size, cache.heads,
                     cache.k_dim, cache.v_dim) +
         words_for("k", cache.k, rank) + words_for("v", cache.v, rank) +
         words_for("k_descale", cache.k_descale, 2) + words_for("v_descale", cache.v_descale, 2);
}

}  // namespace

AttentionProblem to_public(const attention::Problem& problem) {
  return converted<AttentionProblem>(problem);
}

attention::Problem to_internal(const AttentionProblem& problem) {
  return converted<attention::Problem>(problem);
}

AppendKvProblem to_public(const attention::append::Problem& problem) {
  AppendKvProblem to{.tokens = problem.tokens, .cache = converted_cache<KvCache>(problem.cache)};
  convert(to.new_k, problem.new_k);
  convert(to.new_v, problem.new_v);
  convert(to.slots, problem.slots);
  return to;
}

std::string describe(const AttentionProblem& problem, const PlanOptions& options) {
  const auto& [diagonal, left, right, sink_keys] = problem.mask;
  std::string words = fmt::format(
      "attention batch={} tokens={} heads={} scale={:.4g}; {} of {} entries", problem.batch,
      problem.tokens, problem.heads, problem.scale,
      problem.table.kind == PageTableKind::blocks ? "blocks" : "indptr", problem.table.entries);
  if (left >= 0 || right >= 0) {
    words += fmt::format("; mask from the {} with left={} right={} sink_keys={}",
                         diagonal == Diagonal::top_left ? "top left" : "bottom right", left, right,
                         sink_keys);
  }
  if (problem.soft_cap != 0) words += fmt::format("; soft cap {}", problem.soft_cap);
  return words + words_for("q", problem.q, 3) + words_for("out", problem.out, 3) +
         words_for(problem.cache) + words_for("q_descale", problem.q_descale, 2) +
         words_for("bias", problem.bias, 3) + words_for("sinks", problem.sinks, 1) +
         words_for("lse", problem.lse, 2) + words_for_split(options);
}

std::string describe(const AppendKvProblem& problem) {
  return fmt::format("append_kv tokens={}", problem.tokens) + words_for("new_k", problem.new_k, 3) +
         words_for("new_v", problem.new_v, 3) + words_for("slots", problem.slots, 1) +
         words_for(problem.cache);
}

}  // namespace andesite::detail::reference
