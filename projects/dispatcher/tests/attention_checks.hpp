// What the parts of attention's conformance test share. All GPU work uses the public interface.
#pragma once

#include <cstdint>
#include <functional>
#include <vector>

#include "andesite/reference/attention_trial.hpp"
#include "trial_checks.hpp"

namespace andesite::conformance {

using detail::reference::AttentionData;
using detail::reference::AttentionTrial;
using detail::reference::AttentionTrialOptions;
using detail::reference::CacheSide;
using detail::reference::Request;
using detail::reference::Slices;
using enum KvLayout;
using enum PageTableKind;

inline constexpr DataType fp8_types[] = {f8_e4m3, f8_e5m2, f8_e4m3_fnuz, f8_e5m2_fnuz};

enum class Descaled : std::uint8_t { no, by_tensor, by_head, by_page };

// The types and the layouts of a call.
struct Form {
  DataType q = f16;
  DataType cache = f16;
  DataType out = f32;
  PageTableKind table = blocks;
  KvLayout layout = linear;  // where the sizes rule out a vectorized one, it is linear
  Descaled descaled = Descaled::no;
};

// Between them they reach every kernel of a pack.
inline const std::vector<Form> usual_forms{
    {f16, f16, f32, blocks, linear},
    {bf16, bf16, bf16, indptr, linear},
    {f16, f8_e4m3, f16, indptr, vectorized, Descaled::by_page},
    {bf16, f8_e5m2_fnuz, f32, blocks, linear, Descaled::by_tensor},
    {bf16, bf16, f32, blocks, vectorized}};

inline const std::vector<Request> two_requests{{3, 40}, {2, 21}};

struct Case {
  std::vector<Request> requests{};
  std::int64_t heads = 2;
  std::int64_t cache_heads = 1;
  std::int64_t k_dim = 64;
  std::int64_t v_dim = k_dim;
  std::int64_t page_size = 16;
  std::int64_t pages = -1;  // by default, a few more than the requests fill
  std::int64_t spare_entries = 2;
  std::int64_t spare_tokens = 0;  // after the last request
  AttentionMask mask{};
  double soft_cap = 0;
  DataType bias = none;
  DataType sinks = none;
  DataType lse = f32;
  std::function<void(AttentionProblem&)> change_problem{};
  std::function<void(AttentionData&)> change_inputs{};
  AttentionTrialOptions trial{};  // but for its requests
  PlanOptions plan{};
  std::vector<Form> forms = usual_forms;
};

// Gives a cache of those sizes its types, and strides without gaps.
KvCache make_cache(const Form& form, KvCache cache);
AttentionProblem make_problem(const Case& given, const Form& form = {});
AttentionTrial make_trial(const Case& given, const Form& form = {});

// The first page and the last, and those around each multiple of 2 GB in K and in V.
Slices pages_at_boundaries(const KvCache& cache);
// Their sizes: of exactly 2 and 4 GB, and with pages that straddle those and 8 GB.
std::vector<KvCache> large_pools(const Form& form);

class RoutedTest : public ::testing::TestWithParam<Route> {
 protected:
  static void expect_right(const Case& given);
  // Calls `check` with a trial of each form, and each plan that the route has for it.
  static void for_each_plan(
      const Case& given, const std::function<void(AttentionTrial&, const AttentionPlan&)>& check);
};

// With a dirty workspace, and waits.
void launch(const AttentionPlan& plan, const AttentionOperands& operands);

}  // namespace andesite::conformance
