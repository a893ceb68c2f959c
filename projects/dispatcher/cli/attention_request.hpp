// Attention as a command line spells it. docs/commands.md gives the forms and the defaults.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "andesite/andesite.hpp"

namespace andesite::detail::cli {

// Sizes that are not given suit the device: a simulator is far slower than a GPU.
struct CacheRequest {
  std::optional<std::int64_t> heads;
  std::optional<std::int64_t> k_dim;
  std::optional<std::int64_t> v_dim;
  std::optional<std::int64_t> page_size;
  std::optional<std::string> layout;  // linear or vectorized
  std::optional<std::string> type;
  std::optional<std::string> descale;  // none, tensor or page
};

struct AttentionRequest {
  std::optional<std::int64_t> batch;
  std::optional<std::string> queries;  // as 512,63x1
  std::optional<std::string> keys;
  std::optional<std::int64_t> heads;
  CacheRequest cache;
  std::optional<std::string> table;  // blocks or indptr
  std::optional<std::string> type;
  std::optional<std::string> out_type;
  std::optional<std::string> mask;  // causal, top_left or none
  std::optional<std::int64_t> window;
  std::optional<std::int64_t> sink_keys;
  std::optional<std::int64_t> soft_cap;
  bool bias = false;
  bool sinks = false;
  bool lse = false;
};

struct AppendKvRequest {
  std::optional<std::int64_t> tokens;
  CacheRequest cache;
  std::optional<std::string> type;
};

// A problem, and what only the device would know of it.
struct AttentionCall {
  AttentionProblem problem;
  std::vector<std::int64_t> queries;  // of each request
  std::vector<std::int64_t> keys;
};

// Small enough that no tensor's size overflows.
inline constexpr std::int64_t max_requests = 1 << 16;
inline constexpr std::int64_t max_head_count = 1 << 12;  // also of a head's elements
inline constexpr std::int64_t max_page_size = 1 << 20;

// Each of the functions below throws Error(invalid_argument) for what it cannot read. Whether the
// sizes fit together is left to the library.

// Lengths joined by commas, where COUNTxLENGTH stands for several.
[[nodiscard]] std::vector<std::int64_t> parse_lengths(std::string_view text);
[[nodiscard]] std::string spell_lengths(const std::vector<std::int64_t>& lengths);

// The pool has a page of its own for every page of every request.
[[nodiscard]] AttentionCall attention_call_of(const AttentionRequest& request, bool simulated);
[[nodiscard]] AppendKvProblem append_kv_problem_of(const AppendKvRequest& request, bool simulated);

// Of both products, for the keys that the mask leaves.
[[nodiscard]] double multiplications(const AttentionCall& call);

}  // namespace andesite::detail::cli
