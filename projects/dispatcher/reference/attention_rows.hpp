// Attention from its definition, with the error that a sound kernel may have. docs/conformance.md
// derives the bounds.
#pragma once

#include <cstdint>
#include <vector>

#include "andesite/reference/attention_trial.hpp"

namespace andesite::detail::reference {

[[nodiscard]] bool sees(const AttentionMask& mask, const Request& request, std::int64_t query,
                        std::int64_t key);
// By any query of the request.
[[nodiscard]] bool is_seen(const AttentionMask& mask, const Request& request, std::int64_t key);

// The rows of one request that read one head of the cache. It keeps references to its arguments.
class AttentionRows {
 public:
  AttentionRows(const AttentionProblem& problem, const AttentionData& data, const Request& request,
                std::int64_t first_token, std::int64_t cache_head);

  [[nodiscard]] ExpectedRow row(std::int64_t query, std::int64_t head) const;

 private:
  // One term of the softmax. The sink's has no value.
  struct Term {
    const Line* value = nullptr;
    Interval logit;
    // Relative to the greatest logit.
    double least_weight = 0;
    double most_weight = 0;
  };

  [[nodiscard]] std::vector<Term> terms_of(std::int64_t query, std::int64_t head) const;
  [[nodiscard]] std::vector<Interval> mean_of(const std::vector<Term>& terms, double least_sum,
                                              double most_sum) const;
  [[nodiscard]] std::vector<Interval> hull_of(const std::vector<Term>& terms) const;

  const AttentionProblem& problem_;
  const AttentionData& data_;
  const Request& request_;
  std::int64_t first_token_;
  GemmBounds scores_;
  double weight_rounding_;  // relative, on its way into the second product
  double weight_floor_;     // absolute, for those that are subnormal there
  // Each has its descale as its factor. Those that no query sees are empty.
  std::vector<Line> keys_;
  std::vector<Line> values_;
};

}  // namespace andesite::detail::reference
