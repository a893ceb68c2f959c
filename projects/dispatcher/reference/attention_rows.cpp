#include "attention_rows.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

#include "gemm_judging.hpp"

namespace andesite::detail::reference {
namespace {

using Type = andesite::DataType;

constexpr double epsilon = std::numeric_limits<float>::epsilon();
constexpr Real infinity = std::numeric_limits<Real>::infinity();

std::int64_t diagonal_shift(const AttentionMask& mask, const Request& request) {
  return mask.diagonal == Diagonal::top_left ? 0 : request.keys - request.queries;
}

Type product_type(const AttentionProblem& problem) {
  return problem.q.type == Type::f16 ? Type::f16 : Type::bf16;
}

// The scores are a GEMM with the descales as its scales, and then the problem's scale.
GemmProblem as_product(const AttentionProblem& problem) {
  GemmProblem product{.k = problem.cache.k_dim, .epilogue = {epilogue::scale(problem.scale)}};
  product.a.type = product.b.type = product_type(problem);
  product.c.type = Type::f32;
  return product;
}

// By that many units in the last place of an f32.
Interval widened(Interval x, double units) {
  const auto slack = [&](Real end) {
    return std::isinf(end) ? 0 : units * epsilon * std::abs(end);
  };
  return {x.low - slack(x.low), x.high + slack(x.high)};
}

Interval capped(Interval x, double cap) {
  if (cap == 0) return x;
  const auto at = [&](Real end) { return cap * std::tanh(static_cast<double>(end) / cap); };
  return widened({at(x.low), at(x.high)}, 16);
}

Interval biased(Interval x, double bias) {
  const Interval sum{x.low + bias, x.high + bias};
  return sum.low == sum.high && sum.low == static_cast<float>(sum.low) ? sum : widened(sum, 1);
}

Line read_row(const CacheSide& side, const CacheRow& row) {
  Line line{.factor = side.descale(row)};
  read_values(line.values, side.dim(),
              [&](std::int64_t at) { return side.elements.get(side.index_of(row, at)); });
  return line;
}

// Of that many terms, with the factors that bring earlier ones to a later peak, and a division.
double summing_error(std::size_t terms) { return static_cast<double>(2 * terms + 16) * epsilon; }

}  // namespace

bool sees(const AttentionMask& mask, const Request& request, std::int64_t query, std::int64_t key) {
  const std::int64_t after = key - query - diagonal_shift(mask, request);
  return (mask.right < 0 || after <= mask.right) &&
         (mask.left < 0 || -after <= mask.left || key < mask.sink_keys);
}

// If any query sees it, so does the one whose diagonal is nearest.
bool is_seen(const AttentionMask& mask, const Request& request, std::int64_t key) {
  if (request.queries == 0) return false;
  const std::int64_t nearest =
      std::clamp<std::int64_t>(key - diagonal_shift(mask, request), 0, request.queries - 1);
  return sees(mask, request, nearest, key);
}

AttentionRows::AttentionRows(const AttentionProblem& problem, const AttentionData& data,
                             const Request& request, std::int64_t first_token,
                             std::int64_t cache_head)
    : problem_(problem),
      data_(data),
      request_(request),
      first_token_(first_token),
      scores_(as_product(problem), current_architecture()),
      keys_(request.keys),
      values_(request.keys) {
  const FloatFormat format = FloatFormat::of(product_type(problem));
  weight_rounding_ = std::ldexp(1, -1 - format.fraction_bits);
  weight_floor_ = format.least_normal() * weight_rounding_;

  const std::int64_t page_size = problem.cache.page_size;
  for (std::int64_t key = 0; key < request.keys; ++key) {
    if (!is_seen(problem.mask, request, key)) continue;
    const CacheRow row{request.pages[key / page_size], key % page_size, cache_head};
    keys_[key] = read_row(data.k, row);
    scores_.prepare(keys_[key]);
    values_[key] = read_row(data.v, row);
  }
}

std::vector<AttentionRows::Term> AttentionRows::terms_of(std::int64_t query,
                                                         std::int64_t head) const {
  const std::int64_t token = first_token_ + query;
  Line q{.factor = data_.q_descale.empty() ? 1 : data_.q_descale.get({token, head})};
  read_values(q.values, problem_.cache.k_dim,
              [&](std::int64_t at) { return data_.q.get({token, head, at}); });
  scores_.prepare(q);

  std::vector<Term> terms;
  for (std::int64_t key = 0; key < request_.keys; ++key) {
    if (!sees(problem_.mask, request_, query, key)) continue;
    Interval logit = capped(scores_.element(q, keys_[key], {}), problem_.soft_cap);
    if (!data_.bias.empty()) logit = biased(logit, data_.bias.get({head, token, key}));
    terms.push_back({&values_[key], logit});
  }
  if (!data_.sinks.empty()) {
    const double sink = data_.sinks.get({head});
    terms.push_back({nullptr, {sink, sink}});
  }
  std::erase_if(terms, [](const Term& term) { return term.logit.high == -infinity; });
  return terms;
}

// If the weights move from w to w', their mean m moves by the sum of (w' - w) (v - m), over that of
// w'.
std::vector<Interval> AttentionRows::mean_of(const std::vector<Term>& terms, double least_sum,
                                             double most_sum) const {
  const auto dim = static_cast<std::size_t>(problem_.cache.v_dim);
  const std::vector<double> zeros(dim);
  std::vector<double> means(dim);
  double greatest_descale = 0;
  for (const Term& term : terms) {
    if (term.value == nullptr) continue;
    greatest_descale = std::max(greatest_descale, std::abs(term.value->factor));
    const double share =
        (term.least_weight + term.most_weight) / (least_sum + most_sum) * term.value->factor;
    for (std::size_t at = 0; at < dim; ++at) means[at] += share * term.value->values[at];
  }

  std::vector<double> slacks(dim);
  for (const Term& term : terms) {
    const std::vector<double>& values = term.value != nullptr ? term.value->values : zeros;
    const double descale = term.value != nullptr ? term.value->factor : 1;
    const double moved = (term.most_weight - term.least_weight) / 2;
    const double weight = term.most_weight * std::abs(descale);
    const double lost = weight * (weight_rounding_ + summing_error(terms.size())) +
                        std::min(weight, weight_floor_ * greatest_descale);
    for (std::size_t at = 0; at < dim; ++at) {
      slacks[at] +=
          moved * std::abs(descale * values[at] - means[at]) + lost * std::abs(values[at]);
    }
  }

  std::vector<Interval> out(dim);
  for (std::size_t at = 0; at < dim; ++at) {
    const double slack = slacks[at] / least_sum + std::numeric_limits<float>::min();
    out[at] = {means[at] - slack, means[at] + slack};
  }
  return out;
}

// Whatever the weights are, their mean lies among the values.
std::vector<Interval> AttentionRows::hull_of(const std::vector<Term>& terms) const {
  const double error = weight_rounding_ + summing_error(terms.size()) +
                       static_cast<double>(terms.size()) * weight_floor_;
  std::vector<Interval> out(problem_.cache.v_dim, {infinity, -infinity});
  for (std::size_t at = 0; at < out.size(); ++at) {
    auto& [low, high] = out[at];
    for (const Term& term : terms) {
      const Real value = term.value != nullptr ? term.value->factor * term.value->values[at] : 0;
      low = std::min(low, value);
      high = std::max(high, value);
    }
    const Real slack = error * std::max(-low, high) + std::numeric_limits<float>::min();
    out[at] = {low - slack, high + slack};
  }
  return out;
}

ExpectedRow AttentionRows::row(std::int64_t query, std::int64_t head) const {
  std::vector<Term> terms = terms_of(query, head);
  ExpectedRow row{first_token_ + query,
                  head,
                  std::vector<Interval>(problem_.cache.v_dim),
                  {-infinity, -infinity}};
  if (terms.empty()) return row;

  Real peak = -infinity;
  Real least_peak = -infinity;
  for (const Term& term : terms) {
    peak = std::max(peak, term.logit.high);
    least_peak = std::max(least_peak, term.logit.low);
  }
  // So far below the peak, a weight is zero in f32.
  std::erase_if(terms, [&](const Term& term) { return term.logit.high - least_peak < -200; });

  double least_sum = 0;
  double most_sum = 0;
  for (Term& term : terms) {
    // The difference, its product with log2(e), and the power each round.
    const Interval below = widened({term.logit.low - peak, term.logit.high - peak}, 3);
    least_sum += term.least_weight = std::exp(static_cast<double>(below.low) - 4 * epsilon);
    most_sum += term.most_weight = std::exp(static_cast<double>(below.high) + 4 * epsilon);
  }
  // Logits may be so large that their last place decides the weights.
  const bool is_vague = least_sum < 0.5;
  if (std::ranges::any_of(terms, &Term::value)) {
    row.out = is_vague ? hull_of(terms) : mean_of(terms, least_sum, most_sum);
  }

  const double slack = summing_error(terms.size()) + 4 * epsilon * std::abs(std::log(most_sum));
  const Real least = is_vague ? least_peak : peak + std::log(least_sum);
  row.lse = widened({least - slack, peak + std::log(most_sum) + slack}, 2);
  return row;
}

}  // namespace andesite::detail::reference
