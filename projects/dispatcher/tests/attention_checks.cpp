#include "attention_checks.hpp"

#include <algorithm>
#include <cmath>
#include <set>

#include "andesite/attention/operation.hpp"

namespace andesite::conformance {
namespace {

using detail::attention::Operation;
using detail::reference::describe;
using detail::reference::NumberFormat;

std::int64_t bytes_of(DataType type) {
  return static_cast<std::int64_t>(NumberFormat::of(type).bytes());
}

AttentionTensor descales_for(Descaled descaled, std::int64_t heads) {
  if (descaled == Descaled::no) return {};
  return {f32,
          {descaled == Descaled::by_page ? heads : 0, descaled == Descaled::by_tensor ? 0 : 1}};
}

std::vector<PlanOptions> plans_for(Route route, const Case& given,
                                   const AttentionProblem& problem) {
  if (route == Route::selected) return {given.plan};
  const AttentionTrialOptions& trial = given.trial;
  const bool is_aligned = trial.q_offset + trial.k_offset + trial.v_offset + trial.out_offset == 0;
  std::vector<PlanOptions> plans;
  for (const auto& spec : kernels_of<Operation>(detail::reference::to_internal(problem))) {
    const PlanOptions options = forcing(spec, given.plan);
    if (is_refusal(AttentionPlan::create(problem, options).status())) continue;
    // Only a launch can refuse pointers.
    if (is_aligned || Operation::accepts_any_operands(spec)) plans.push_back(options);
  }
  EXPECT_FALSE(plans.empty()) << "no kernel takes " << describe(problem, given.plan);
  return plans;
}

std::string lengths_of(const Case& given) {
  std::string words = "; queries/keys";
  for (const Request& request : given.requests) {
    if (words.size() > 200) return words + "...";
    words += " " + std::to_string(request.queries) + "/" + std::to_string(request.keys);
  }
  return words;
}

}  // namespace

KvCache make_cache(const Form& form, KvCache cache) {
  const std::int64_t x = 16 / bytes_of(form.cache);
  cache.layout = cache.page_size % x == 0 && cache.k_dim % x == 0 ? form.layout : linear;
  cache.k.type = form.cache;
  const auto packed = [&](CacheSide::Which which) {
    const auto [a, b, c, d, e] = shape_of(cache, which);
    return cache.layout == linear ? packed_tensor(form.cache, {a, b, c, d})
                                  : packed_tensor(form.cache, {a, b, c, d, e});
  };
  cache.k = packed(CacheSide::Which::k);
  cache.v = packed(CacheSide::Which::v);
  cache.k_descale = cache.v_descale = descales_for(form.descaled, cache.heads);
  return cache;
}

AttentionProblem make_problem(const Case& given, const Form& form) {
  std::int64_t tokens = given.trial.first_token + given.spare_tokens;
  std::int64_t all_pages = 0;
  std::int64_t most_keys = 0;
  const auto pages_for = [&](std::int64_t keys) {
    return (keys + given.page_size - 1) / given.page_size;
  };
  for (const Request& request : given.requests) {
    tokens += request.queries;
    all_pages += pages_for(request.keys);
    most_keys = std::max(most_keys, request.keys);
  }
  const std::int64_t entries =
      (form.table == blocks ? pages_for(most_keys) : all_pages) + given.spare_entries;
  const auto optional = [](DataType type, std::initializer_list<std::int64_t> shape) {
    return type == none ? AttentionTensor{} : packed_tensor(type, shape);
  };
  AttentionProblem problem{
      .batch = std::ssize(given.requests),
      .tokens = tokens,
      .heads = given.heads,
      .q = packed_tensor(form.q, {tokens, given.heads, given.k_dim}),
      .out = packed_tensor(form.out, {tokens, given.heads, given.v_dim}),
      .cache = make_cache(form, {linear, given.pages < 0 ? all_pages + 3 : given.pages,
                                 given.page_size, given.cache_heads, given.k_dim, given.v_dim}),
      .table = {form.table, entries, form.table == blocks ? entries : 0},
      .mask = given.mask,
      .scale = 1 / std::sqrt(static_cast<double>(given.k_dim)),
      .soft_cap = given.soft_cap,
      .bias = optional(given.bias, {given.heads, tokens, most_keys}),
      .bias_keys = given.bias == none ? 0 : most_keys,
      .sinks = optional(given.sinks, {given.heads}),
      .lse = optional(given.lse, {given.heads, tokens})};
  if (bytes_of(form.q) == 1) problem.q_descale = descales_for(form.descaled, given.heads);
  if (given.change_problem) given.change_problem(problem);
  return problem;
}

AttentionTrial make_trial(const Case& given, const Form& form) {
  AttentionTrialOptions options = given.trial;
  options.requests = given.requests;
  AttentionTrial trial(make_problem(given, form), options);
  if (given.change_inputs) given.change_inputs(trial.data());
  return trial;
}

Slices pages_at_boundaries(const KvCache& cache) {
  constexpr std::int64_t boundary = std::int64_t{1} << 31;
  std::set<std::int64_t> pages{0, cache.pages - 1};
  for (const AttentionTensor& side : {cache.k, cache.v}) {
    const std::int64_t page_bytes = side.strides[0] * bytes_of(side.type);
    for (std::int64_t at = boundary; at < cache.pages * page_bytes; at += boundary) {
      for (const int step : {-1, 0, 1})
        pages.insert(std::min(at / page_bytes + step, cache.pages - 1));
    }
  }
  return {pages.begin(), pages.end()};
}

std::vector<KvCache> large_pools(const Form& form) {
  const auto pool = [&](double gigabytes, std::int64_t page_size, std::int64_t k_dim,
                        std::int64_t v_dim) {
    const auto bytes = static_cast<std::int64_t>(gigabytes * 0x1p30);
    const std::int64_t page_bytes = page_size * 2 * std::max(k_dim, v_dim) * bytes_of(form.cache);
    return make_cache(form, {linear, bytes / page_bytes, page_size, 2, k_dim, v_dim});
  };
  return {pool(2, 16, 64, 64), pool(4, 16, 64, 64), pool(4.01, 48, 64, 64), pool(8.01, 48, 64, 16),
          pool(8.01, 48, 16, 64)};
}

void RoutedTest::for_each_plan(
    const Case& given, const std::function<void(AttentionTrial&, const AttentionPlan&)>& check) {
  for (const Form& form : given.forms) {
    AttentionTrial trial = make_trial(given, form);
    for (const PlanOptions& options : plans_for(GetParam(), given, trial.problem())) {
      const AttentionPlan plan = AttentionPlan::create(trial.problem(), options).value();
      SCOPED_TRACE(describe(trial.problem(), options) + " by " + plan.kernel_name());
      check(trial, plan);
    }
  }
}

void RoutedTest::expect_right(const Case& given) {
  for (const Form& form : given.forms) {
    AttentionTrial trial = make_trial(given, form);
    for (const PlanOptions& options : plans_for(GetParam(), given, trial.problem())) {
      expect_run(trial, AttentionPlan::create(trial.problem(), options), options,
                 describe(trial.problem(), options) + lengths_of(given));
    }
    const Status status = check_attention(trial.problem(), trial.operands());
    EXPECT_TRUE(status.ok()) << status.message();
  }
}

void launch(const AttentionPlan& plan, const AttentionOperands& operands) {
  const Buffer workspace = Buffer::allocate(plan.workspace_size()).value();
  fill_memory(workspace.data(), 0xff, workspace.size()).throw_if_failed();
  plan.launch(operands, workspace.as_workspace()).throw_if_failed();
  Stream().synchronize().throw_if_failed();
}

}  // namespace andesite::conformance
