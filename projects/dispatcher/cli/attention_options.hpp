// The options that describe attention and its cache, which several commands share.
#pragma once

#include "andesite/attention/kv_cache.hpp"
#include "attention_request.hpp"
#include "options.hpp"

namespace andesite::detail::cli {

inline CLI::Validator head_count() { return whole_number(1, max_head_count); }

inline void add_cache_options(CLI::App* command, CacheRequest& request) {
  command->add_option("--kv-heads", request.heads, "Heads of the cache [8]")
      ->transform(head_count());
  command->add_option("--head-dim", request.k_dim, "Head size of Q and K [128]")
      ->transform(head_count());
  command->add_option("--v-dim", request.v_dim, "Head size of V [--head-dim]")
      ->transform(head_count());
  command->add_option("--page-size", request.page_size, "Tokens in a page [16]")
      ->transform(whole_number(1, max_page_size));
  add_text(command, "--layout", request.layout, "Of the cache [linear]")
      ->check(CLI::IsMember({"linear", "vectorized"}));
  add_text(command, "--cache-dtype", request.type, "Type of the cache [--dtype]");
  add_text(command, "--descale", request.descale, "What a factor covers [tensor, for fp8]")
      ->check(CLI::IsMember({"none", "tensor", "page"}));
}

inline void add_attention_problem_options(CLI::App* command, AttentionRequest& request) {
  const CLI::Validator keys = whole_number(0, attention::max_count);
  command->add_option("--batch", request.batch, "Requests [as many as there are lengths]")
      ->transform(whole_number(1, max_requests));
  add_text(command, "--queries", request.queries, "Of every request, or each, as 512,63x1 [4096]")
      ->check(read_by(parse_lengths));
  add_text(command, "--keys", request.keys, "The same [--queries]")->check(read_by(parse_lengths));
  command->add_option("--heads", request.heads, "Query heads [32]; alone, it sets --kv-heads too")
      ->transform(head_count());
  add_text(command, "--dtype", request.type, "Type of q [bf16]");
  add_text(command, "--out-dtype", request.out_type, "Type of the output [--dtype; bf16 for fp8]");
  add_cache_options(command, request.cache);
  add_text(command, "--table", request.table, "The kind of page table [blocks]")
      ->check(CLI::IsMember({"blocks", "indptr"}));
  add_text(command, "--mask", request.mask, "Causal from the bottom right or top left [causal]")
      ->check(CLI::IsMember({"causal", "top_left", "none"}));
  command->add_option("--window", request.window, "Keys seen before the diagonal [all]")
      ->transform(keys);
  command->add_option("--sink-keys", request.sink_keys, "First keys that the window leaves [0]")
      ->transform(keys)
      ->needs("--window");
  command->add_option("--soft-cap", request.soft_cap, "Cap the logits at this whole number [none]")
      ->transform(whole_number(1, 1 << 20));
  command->add_flag("--bias", request.bias, "Add a bias to every logit");
  command->add_flag("--sinks", request.sinks, "Give each head a sink logit");
  command->add_flag("--lse", request.lse, "Write the log-sum-exp too");
}

inline void add_append_kv_problem_options(CLI::App* command, AppendKvRequest& request) {
  command->add_option("--tokens", request.tokens, "New tokens [4096]")
      ->transform(whole_number(1, attention::max_count));
  add_text(command, "--dtype", request.type, "Type of the new keys and values [bf16]");
  add_cache_options(command, request.cache);
}

}  // namespace andesite::detail::cli
