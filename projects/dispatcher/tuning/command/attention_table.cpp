// Attention from the command line and from the rows of a CSV file.
#include <algorithm>
#include <array>

#include "andesite/reference/attention_trial.hpp"
#include "table_kind.hpp"

namespace andesite::detail::tuning {
namespace {

constexpr auto sizes = std::to_array<std::string_view>({"queries", "heads", "headdim"});
constexpr auto types = std::to_array<std::string_view>({"dtype"});
constexpr auto others = std::to_array<std::string_view>(
    {"keys", "batch", "kvheads", "vdim", "pagesize", "layout", "table", "cachedtype", "outdtype",
     "descale", "mask", "window", "sinkkeys", "softcap", "bias", "sinks", "lse"});
constexpr auto synonyms =
    std::to_array<TableKind::Synonym>({{"batchsize", "batch"}, {"type", "dtype"}});

// From "512 + 63x1" or "[512, 1, 1]", to the form of the options. 4,096 could be one length or two.
std::string as_lengths(std::string text) {
  if (text.find(',') != std::string::npos && !is_bracketed(text)) return "";
  std::string lengths = as_list(std::move(text), '+');
  std::ranges::replace(lengths, '+', ',');
  return lengths;
}

Job read_row(const Cells& cells, const Request& options) {
  cli::AttentionRequest request = options.attention;
  cli::CacheRequest& cache = request.cache;
  constexpr const char* lengths = "as 1024, 512+63x1 or [512, 1, 1]";
  set(request.queries, cells.parsed("queries", as_lengths, cli::parse_lengths, lengths));
  set(request.keys, cells.parsed("keys", as_lengths, cli::parse_lengths, lengths));
  set(request.batch, cells.number("batch", 1, cli::max_requests));
  set(request.heads, cells.number("heads", 1, cli::max_head_count));
  set(cache.heads, cells.number("kvheads", 1, cli::max_head_count));
  set(cache.k_dim, cells.number("headdim", 1, cli::max_head_count));
  set(cache.v_dim, cells.number("vdim", 1, cli::max_head_count));
  set(cache.page_size, cells.number("pagesize", 1, cli::max_page_size));
  set(cache.layout, cells.choice("layout", {"linear", "vectorized"}));
  set(cache.type, cells.text("cachedtype"));
  set(cache.descale, cells.choice("descale", {"none", "tensor", "page"}));
  set(request.table, cells.choice("table", {"blocks", "indptr"}));
  set(request.type, cells.text("dtype"));
  set(request.out_type, cells.text("outdtype"));
  set(request.mask, cells.choice("mask", {"causal", "top_left", "none"}));
  set(request.window, cells.number("window", 0, attention::max_count));
  set(request.sink_keys, cells.number("sinkkeys", 0, attention::max_count));
  set(request.soft_cap, cells.number("softcap", 0, attention::max_count));
  set(request.bias, cells.flag("bias"));
  set(request.sinks, cells.flag("sinks"));
  set(request.lse, cells.flag("lse"));
  return job_of(request, cells.place());
}

Lengths lengths_of(const cli::AttentionCall& call) {
  Lengths lengths;
  for (std::size_t index = 0; index < call.queries.size(); ++index) {
    const LikeRequests next{call.queries[index], call.keys[index]};
    if (lengths.empty() || lengths.back().queries != next.queries ||
        lengths.back().keys != next.keys) {
      lengths.push_back(next);
    }
    ++lengths.back().count;
  }
  return lengths;
}

}  // namespace

constexpr TableKind attention_table{.operation = AttentionForm::traits.operation,
                                    .sizes_in_words = "queries, heads and head_dim",
                                    .sizes = sizes,
                                    .types = types,
                                    .others = others,
                                    .synonyms = synonyms,
                                    .read_row = read_row};

Job job_of(cli::AttentionRequest request, const std::string& place) {
  respell_types({&request.type, &request.cache.type, &request.out_type}, place);
  Lengths lengths;
  Job job = validated(place, [&] {
    const cli::AttentionCall call = cli::attention_call_of(request, /*simulated=*/false);
    lengths = lengths_of(call);
    return reference::to_internal(call.problem);
  });
  job.lengths = std::move(lengths);
  return job;
}

}  // namespace andesite::detail::tuning
