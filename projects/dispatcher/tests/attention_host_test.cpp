// What needs no GPU: the attentions and appendings that are refused, and the kernels that others
// get.
#include <gtest/gtest.h>

#include <limits>
#include <string>

#include "andesite/attention/spec.hpp"
#include "andesite/spec/text.hpp"
#include "benchmarks.hpp"

namespace andesite::conformance {
namespace {

using enum DataType;
using Problem = AttentionProblem;

constexpr andesite_status invalid = ANDESITE_ERROR_INVALID_ARGUMENT;
constexpr andesite_status unsupported = ANDESITE_ERROR_UNSUPPORTED;

void expect(const Status& status, andesite_status code, const std::string& message) {
  EXPECT_EQ(status.code(), code) << message;
  EXPECT_EQ(status.message(), message);
}

void expect(andesite_status code, const std::string& message, void (*change)(Problem&)) {
  Problem problem = prefill(2, 32);
  change(problem);
  expect(AttentionPlan::create(problem).status(), code, message);
  expect(check_attention(problem, {}), code, message);
}

AppendKvProblem appending_to(const KvCache& cache) {
  const AttentionTensor rows = packed_tensor(f32, {3, 8, 128});
  return {3, rows, rows, {i64, {1}}, cache};
}

// Both operations refuse it alike.
void expect_of_cache(andesite_status code, const std::string& message, void (*change)(KvCache&)) {
  Problem problem = prefill(2, 32);
  change(problem.cache);
  expect(AttentionPlan::create(problem).status(), code, message);
  expect(AppendKvPlan::create(appending_to(problem.cache)).status(), code, message);
}

TEST(Caches, ThatDoNotFitAreRefusedWithTheReason) {
  expect_of_cache(invalid, "`pages` is -1, but must be at least 0",
                  [](KvCache& c) { c.pages = -1; });
  expect_of_cache(unsupported, "`pages` is 2147483648, and kernels count to 2147418112",
                  [](KvCache& c) { c.pages = 1LL << 31; });
  expect_of_cache(invalid, "`page_size` is 0, but must be at least 1",
                  [](KvCache& c) { c.page_size = 0; });
  expect_of_cache(invalid, "`heads` of the cache is 0, but must be at least 1",
                  [](KvCache& c) { c.heads = 0; });
  const std::string rule = ", but a head size must be a multiple of 8 up to 256";
  expect_of_cache(unsupported, "`k_dim` is 100" + rule, [](KvCache& c) { c.k_dim = 100; });
  expect_of_cache(unsupported, "`v_dim` is 264" + rule, [](KvCache& c) { c.v_dim = 264; });
  expect_of_cache(unsupported, "k is f32, but a cache must be f16, bf16 or an fp8 type",
                  [](KvCache& c) { c.k.type = c.v.type = f32; });
  expect_of_cache(unsupported, "k is bf16 and v is f16, but they must have one type",
                  [](KvCache& c) { c.v.type = f16; });
  expect_of_cache(invalid, "the cache is bf16, but only one of fp8 has descales",
                  [](KvCache& c) { c.v_descale = {f32}; });
  expect_of_cache(unsupported, "k_descale is f16, but must be f32", [](KvCache& c) {
    c.k.type = c.v.type = f8_e4m3;
    c.k_descale = {f16};
  });
  expect_of_cache(invalid,
                  "`page_size` is 12, but in a vectorized cache of bf16 it must be a multiple of 8",
                  [](KvCache& c) {
                    c.layout = KvLayout::vectorized;
                    c.page_size = 12;
                  });
  expect_of_cache(invalid,
                  "`k_dim` is 72, but in a vectorized cache of f8_e5m2 it must be a multiple of 16",
                  [](KvCache& c) {
                    c.layout = KvLayout::vectorized;
                    c.k.type = c.v.type = f8_e5m2;
                    c.k_dim = 72;
                  });
  expect_of_cache(invalid, "`strides[4]` of v must be 0, as its rank is 4",
                  [](KvCache& c) { c.v.strides[4] = 1; });
  expect_of_cache(unsupported, "`layout` of the cache is 2, which means nothing to this version",
                  [](KvCache& c) { c.layout = static_cast<KvLayout>(2); });  // NOLINT
}

TEST(Attentions, ThatDoNotFitAreRefusedWithTheReason) {
  expect(invalid, "`batch` is -1, but must be at least 0", [](Problem& p) { p.batch = -1; });
  expect(invalid, "`tokens` is -1, but must be at least 0", [](Problem& p) { p.tokens = -1; });
  expect(invalid, "`heads` is 12, which is not a multiple of the cache's 8 heads",
         [](Problem& p) { p.heads = 12; });
  expect(unsupported, "`tokens` times `heads` is 2147483648, and kernels count to 2147418112",
         [](Problem& p) { p.tokens = 1 << 26; });
  expect(invalid, "`entries` of the table is -1, but must be at least 0",
         [](Problem& p) { p.table.entries = -1; });
  expect(invalid, "`row_stride` of the table is 2, but must be 0 with indptr",
         [](Problem& p) { p.table.kind = PageTableKind::indptr; });
  expect(invalid, "`bias_keys` is 4, but the type of the bias is not set",
         [](Problem& p) { p.bias_keys = 4; });
  expect(invalid, "`sink_keys` is -1, but must be at least 0",
         [](Problem& p) { p.mask.sink_keys = -1; });
  expect(invalid, "`scale` is inf, but must be set to a finite f32, such as 1 / sqrt(k_dim)",
         [](Problem& p) { p.scale = std::numeric_limits<double>::infinity(); });
  expect(invalid, "`soft_cap` is -1, but must be 0 for none, or from 2^-100 to 2^100",
         [](Problem& p) { p.soft_cap = -1; });
  expect(invalid,
         "out (64 x 32 x 128 bf16, with strides 4096, 0, 1) overlaps itself: two of its elements "
         "have one address",
         [](Problem& p) { p.out.strides[1] = 0; });
}

TEST(Attentions, OfOtherTypesAreRefused) {
  expect(invalid, "the type of q is not set", [](Problem& p) { p.q.type = none; });
  expect(invalid, "the type of lse is not set", [](Problem& p) { p.lse.strides = {64, 1}; });
  expect(unsupported, "q is f32, but must be f16, bf16 or an fp8 type",
         [](Problem& p) { p.q.type = f32; });
  expect(unsupported, "q is f16 and the cache is bf16, but a cache must have q's type or be fp8",
         [](Problem& p) { p.q.type = f16; });
  expect(invalid, "q is bf16, but has a descale, which is only for fp8",
         [](Problem& p) { p.q_descale = {f32}; });
  expect(unsupported, "out is f8_e4m3, but must be f16, bf16 or f32",
         [](Problem& p) { p.out.type = f8_e4m3; });
  expect(unsupported, "sinks is f64, but must be f16, bf16 or f32",
         [](Problem& p) { p.sinks = {f64}; });
  expect(unsupported, "lse is bf16, but must be f32", [](Problem& p) { p.lse = {bf16, {64, 1}}; });
}

TEST(Appendings, ThatDoNotFitAreRefusedWithTheReason) {
  const auto status_after = [](void (*change)(AppendKvProblem&)) {
    AppendKvProblem problem = appending_to(prefill(2, 32).cache);
    change(problem);
    return AppendKvPlan::create(problem).status();
  };
  expect(status_after([](AppendKvProblem& p) { p.tokens = -1; }), invalid,
         "`tokens` is -1, but must be at least 0");
  expect(status_after([](AppendKvProblem& p) { p.slots.type = u32; }), unsupported,
         "slots is u32, but must be i32 or i64");
  expect(status_after([](AppendKvProblem& p) { p.new_v.type = f8_e4m3; }), unsupported,
         "new_v is f8_e4m3, but must be f16, bf16 or f32");
  expect(status_after([](AppendKvProblem& p) { p.cache.k.strides[0] = 0; }), invalid,
         "k (4 x 16 x 8 x 128 bf16, with strides 0, 1024, 128, 1) overlaps itself: two of its "
         "elements have one address");
}

// gemm_banks_test.cpp shows that the code of these kernels does as their names say.
TEST(Attentions, OfTheBenchmarksGetMatrixInstructionsAndWideLoads) {
  namespace attention = detail::attention;
  using enum detail::MatrixKind;
  for (const auto& [target, kind] :
       {std::pair{"gfx942", mfma}, {"gfx950", mfma}, {"gfx1201", wmma}, {"gfx1250", wmma}}) {
    for (const Problem& problem : benchmark_prefills()) {
      const std::string name = chosen_kernel(explain_attention(problem, {}, target).value());
      SCOPED_TRACE(target + (": " + name));
      const attention::Spec spec = detail::parse_name<attention::Spec>(name);
      EXPECT_EQ(spec.algorithm.instruction.kind, kind);
      EXPECT_EQ(spec.algorithm.transfer, attention::Transfer::runs);
      EXPECT_EQ(spec.signature.k_dim, 128);
    }
  }
}

}  // namespace
}  // namespace andesite::conformance
