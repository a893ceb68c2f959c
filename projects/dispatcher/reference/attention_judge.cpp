// An attention trial's verdict on its outputs.
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <optional>
#include <set>
#include <span>
#include <utility>

#include "andesite/reference/attention_trial.hpp"
#include "attention_rows.hpp"
#include "gemm_judging.hpp"
#include "trial_data.hpp"

namespace andesite::detail::reference {
namespace {

std::string name_of(const char* tensor, const Coordinates& index, std::size_t rank) {
  return fmt::format("{}[{}]", tensor, fmt::join(std::span(index).first(rank), ", "));
}

Fault judge_element(const char* name, const MirroredTensor& tensor, const Coordinates& index,
                    std::size_t rank, const Interval& expected) {
  const double found = tensor.get(index);
  if (expected.admits(found, tensor.format())) return std::nullopt;
  return words_for_miss(name_of(name, index, rank), found, expected);
}

// Of the numbers below `all`, in order.
std::set<std::int64_t> choose(std::int64_t count, std::int64_t all, Random& random) {
  std::set<std::int64_t> chosen;
  for (std::int64_t turn = 0; turn < count; ++turn) {
    chosen.insert(count == all ? turn : draw_favoring_edges(all, random));
  }
  return chosen;
}

}  // namespace

// Every request has its share of the sample, since each has lengths and pages of its own.
void AttentionTrial::compute_sample() {
  const KvCache& cache = problem_.cache;
  std::int64_t all = 0;
  double work = 0;
  for (const Request& request : requests()) {
    const std::int64_t rows = request.queries * problem_.heads;
    all += rows;
    work += static_cast<double>(rows) * static_cast<double>(request.keys + 1) *
            static_cast<double>(cache.k_dim + cache.v_dim + multiplications_per_element);
  }
  if (all == 0) return;
  const std::int64_t count =
      sample_size(all, static_cast<std::int64_t>(work / static_cast<double>(all)));

  Random random(all);
  const std::int64_t group = problem_.heads / cache.heads;
  std::int64_t first_token = options_.first_token;
  for (const Request& request : requests()) {
    const std::int64_t rows = request.queries * problem_.heads;
    std::optional<AttentionRows> reference;
    std::int64_t cache_head = -1;
    for (const std::int64_t row : choose(gemm::ceil_div(rows * count, all), rows, random)) {
      const std::int64_t head = row / request.queries;
      if (std::exchange(cache_head, head / group) != head / group) {
        reference.emplace(problem_, data_, request, first_token, cache_head);
      }
      sample_.push_back(reference->row(row % request.queries, head));
    }
    first_token += request.queries;
  }
}

Fault AttentionTrial::judge_writes(const char* name, MirroredTensor& output, std::size_t rank,
                                   andesite_stream stream) const {
  output.download(stream);
  if (const auto offset = output.find_stray_write()) {
    return fmt::format("memory outside {} was written, {} elements from its pointer", name,
                       *offset);
  }
  const std::int64_t end = end_token();
  Fault fault;
  output.for_each_index([&](const Coordinates& index) {
    const std::int64_t token = index[&output == &data_.out ? 0 : 1];
    const bool is_owned = token >= options_.first_token && token < end;
    if (fault || output.is_filler(index) != is_owned) return;
    fault = name_of(name, index, rank) +
            (is_owned ? " was not written" : " was written, but no request has its token");
  });
  return fault;
}

Fault AttentionTrial::judge(andesite_stream stream) {
  if (Fault fault = judge_writes("out", data_.out, 3, stream)) return fault;
  if (Fault fault = judge_writes("lse", data_.lse, 2, stream)) return fault;

  if (sample_.empty()) compute_sample();
  for (const auto& [token, head, out, lse] : sample_) {
    for (std::int64_t at = 0; at < std::ssize(out); ++at) {
      if (Fault fault = judge_element("out", data_.out, {token, head, at}, 3, out[at]))
        return fault;
    }
    if (data_.lse.empty()) continue;
    if (Fault fault = judge_element("lse", data_.lse, {head, token}, 2, lse)) return fault;
  }
  return std::nullopt;
}

}  // namespace andesite::detail::reference
