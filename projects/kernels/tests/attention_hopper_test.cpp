// The host's side of attention's Hopper loop: its rules, what it refuses, and what it tells TMA.
#include <cstring>
#include <limits>

#include "../src/attention/main_loop.hpp"
#include "../src/attention/operands.hpp"
#include "andesite/attention/hopper/arguments.hpp"
#include "attention_support.hpp"
#include "support.hpp"

namespace andesite::detail::attention {
namespace {

constexpr Machine machine{find_processor("sm_90a"), 132};
constexpr Spec shipped{
    {DataType::bf16, CacheKind::same, 128, 128},
    {Loop::hopper, {128, 128}, 2, {MatrixKind::wgmma, 64, 128, 16}, 2, Transfer::runs}};

TEST(AttentionHopper, EachRuleStopsASpec) {
  using Change = void (*)(Signature&, Algorithm&);
  const std::vector<std::pair<Rule, Change>> cases{
      {Rule::none, [](Signature&, Algorithm&) {}},
      {Rule::hopper_copies_inputs_as_they_are,
       [](Signature& what, Algorithm&) { what.cache = CacheKind::fp8; }},
      {Rule::hopper_copies_inputs_as_they_are,
       [](Signature&, Algorithm& how) { how.transfer = Transfer::elements; }},
      {Rule::hopper_has_two_or_three_consumers, [](Signature&, Algorithm& how) { how.waves = 1; }},
      {Rule::hopper_step_is_64_or_128_keys, [](Signature&, Algorithm& how) { how.tile.n = 96; }},
      {Rule::hopper_block_is_one_wgmma, [](Signature&, Algorithm& how) { how.tile.m = 256; }},
      {Rule::hopper_block_is_one_wgmma, [](Signature&, Algorithm& how) { how.tile.n = 64; }},
      {Rule::tile_fits_lds, [](Signature&, Algorithm& how) { how.stages = 3; }},
      {Rule::tile_fits_registers, [](Signature& what, Algorithm& how) {
         what.v_dim = 256;
         how.stages = 1;
       }}};
  for (const auto& [rule, change] : cases) {
    Spec spec = shipped;
    change(spec.signature, spec.algorithm);
    EXPECT_EQ(spelling(Operation::check(spec, *machine.processor)), spelling(rule))
        << name_of(spec);
  }
  EXPECT_EQ(Operation::check(shipped, *find_processor("gfx942")), Rule::target_has_instruction);
}

TEST(AttentionHopper, NamesWhatItLeavesToThePortableLoop) {
  const auto refusal = [](auto change) {
    Problem problem = test::paged_problem(2, 30, 40, 128);
    change(problem);
    return hopper_loop.supports(shipped, problem).value_or("");
  };
  EXPECT_EQ(refusal([](Problem& problem) { problem.out.type = DataType::f32; }), "");
  EXPECT_EQ(refusal([](Problem& problem) { problem.out.type = DataType::f16; }),
            "the Hopper loop writes only f32 or the type of q");
  EXPECT_EQ(refusal([](Problem& problem) { problem.bias = Tensor{}; }),
            "the Hopper loop adds no bias");
  EXPECT_EQ(refusal([](Problem& problem) { problem.cache.v_descale = Tensor{}; }),
            "the Hopper loop applies no descales");
  EXPECT_EQ(refusal([](Problem& problem) { problem.cache.layout = Layout::vectorized; }),
            "the Hopper loop reads only a linear cache");
}

TEST(AttentionHopper, TheSnugKernelHasTheLeastEstimate) {
  for (const auto& [dim, snug] : {std::pair{8, 64}, {64, 64}, {96, 128}, {128, 128}, {192, 256}}) {
    for (const int queries : {1, 1024}) {
      Problem problem = test::paged_problem(64, queries, 1024, dim);
      problem.split = {gemm::Split::Kind::none};
      std::pair best{std::numeric_limits<double>::infinity(), 0};
      for (const Spec& spec : hopper_loop.instances(*machine.processor)) {
        if (Operation::supports(spec, problem)) continue;
        best = std::min(best, {Operation::estimate(spec, problem, machine), spec.signature.k_dim});
      }
      EXPECT_EQ(best.second, snug) << queries << " queries of size " << dim;
    }
  }
}

// Plans a launch, and keeps the layouts of K and V that it had encoded.
struct Planned : runtime::TensorMapEncoder {
  explicit Planned(const Problem& problem) {
    const runtime::Launch launch =
        hopper_loop.launch(shipped, problem, arguments_of(problem, {}), 1000, machine, *this);
    std::memcpy(&arguments, launch.arguments.data(), sizeof(arguments));
  }

  runtime::TensorMap encode(const runtime::TensorMapLayout& layout) const override {
    layouts.push_back(layout);
    return {};
  }

  hopper::Arguments arguments{};
  mutable std::vector<runtime::TensorMapLayout> layouts;
};

TEST(AttentionHopper, ABoxDividesAPageAndAStep) {
  Problem problem = test::paged_problem(2, 30, 40, 128);
  for (const auto& [page_size, box_keys] :
       {std::pair{1, 0U}, {12, 0U}, {16, 16U}, {24, 8U}, {96, 32U}, {1024, 128U}}) {
    problem.cache.page_size = page_size;
    const Planned planned(problem);
    EXPECT_EQ(planned.arguments.box_keys, box_keys) << page_size;
    EXPECT_EQ(planned.layouts.size(), box_keys == 0 ? 0U : 2U) << page_size;
  }
}

TEST(AttentionHopper, SplitsAShortPrefillOnlyWhenAsked) {
  using enum gemm::Split::Kind;
  const auto split = [](std::int64_t queries, std::int64_t keys, gemm::Split::Kind asked) {
    Problem problem = test::paged_problem(1, queries, keys, 128);
    problem.split = {asked};
    return Operation::split_for(shipped, problem, machine, SIZE_MAX).kind;
  };
  EXPECT_EQ(split(800, 1024, automatic), none);
  EXPECT_EQ(split(800, 1024, stream), stream);
  EXPECT_EQ(split(800, 1040, automatic), stream);
  EXPECT_EQ(split(1, 1024, automatic), stream) << "a decode step has little to merge";
}

TEST(AttentionHopper, AMapEndsWithTheHeadAndThePool) {
  Problem problem = test::paged_problem(2, 30, 40, 96);
  problem.cache.v_dim = 72;
  const runtime::TensorMapLayout v = Planned(problem).layouts.at(1);
  EXPECT_EQ(v.extents, (std::array<std::uint64_t, 5>{72, 16, 8, 6, 1}));
  EXPECT_EQ(v.byte_strides, (std::array<std::uint64_t, 4>{1536, 192, 24576, 16}));
}

TEST(AttentionHopper, LanesGatherWhatTmaCannotAddress) {
  for (const std::int64_t stride : {std::int64_t{0}, std::int64_t{-16384}, std::int64_t{1} << 39}) {
    Problem problem = test::paged_problem(2, 30, 40, 128);
    problem.cache.v.strides[0] = stride;
    EXPECT_EQ(Planned(problem).arguments.box_keys, 0U) << stride;
  }
  Problem empty = test::paged_problem(2, 30, 40, 128);
  empty.cache.pages = 0;
  EXPECT_EQ(Planned(empty).arguments.box_keys, 0U);
}

}  // namespace
}  // namespace andesite::detail::attention
