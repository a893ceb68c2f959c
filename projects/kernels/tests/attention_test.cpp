// Attention on the host: its rules, its instances and its refusals.
#include <limits>
#include <random>

#include "andesite/attention/append/operation.hpp"
#include "attention_support.hpp"
#include "support.hpp"

namespace andesite::detail::attention {
namespace {

using enum DataType;
using enum ErrorKind;

constexpr std::string_view stored_name =
    "attention.v1.type-bf16.cache-same.kdim-128.vdim-64.loop-portable.tile-128x32.waves-4"
    ".op-mfma_32x32x8.stages-1.transfer-runs";

TEST(AttentionRules, AStoredNameKeepsItsMeaning) {
  const Spec spec{{bf16, CacheKind::same, 128, 64},
                  {Loop::portable, {128, 32}, 4, {MatrixKind::mfma, 32, 32, 8}, 1, Transfer::runs}};
  EXPECT_EQ(parse_name<Spec>(stored_name), spec);
  EXPECT_EQ(name_of(spec), stored_name);
}

TEST(AttentionRules, EachOfThePortableLoopStopsASpec) {
  using Change = void (*)(Signature&, Algorithm&);
  const std::vector<std::tuple<Rule, std::string_view, Change>> cases{
      {Rule::sizes_in_range, "gfx942", [](Signature&, Algorithm& how) { how.waves = 0; }},
      {Rule::type_is_f16_or_bf16, "gfx942", [](Signature& what, Algorithm&) { what.type = f32; }},
      {Rule::head_sizes_are_64_128_or_256, "gfx942",
       [](Signature& what, Algorithm&) { what.v_dim = 96; }},
      {Rule::target_has_instruction, "gfx908", [](Signature&, Algorithm&) {}},
      {Rule::loop_takes_instruction, "sm_90a",
       [](Signature&, Algorithm& how) { how.instruction = {MatrixKind::wgmma, 64, 32, 16}; }},
      {Rule::tile_divides_among_waves, "gfx942",
       [](Signature&, Algorithm& how) { how.tile.m = 96; }},
      {Rule::tile_fits_lds, "gfx942",
       [](Signature& what, Algorithm& how) {
         what.k_dim = what.v_dim = 256;
         how.tile.n = 64;
       }},
      {Rule::tile_fits_registers, "gfx950",
       [](Signature& what, Algorithm& how) {
         what.k_dim = 64;
         what.v_dim = 128;
         how.tile = {512, 128};
         how.waves = 16;
       }},
      {Rule::portable_step_is_whole_fragments, "gfx942",
       [](Signature&, Algorithm& how) { how.tile.n = 48; }},
      {Rule::portable_copies_divide_among_threads, "gfx942",
       [](Signature&, Algorithm& how) { how.tile.n = 32; }},
      {Rule::portable_has_one_stage, "gfx942", [](Signature&, Algorithm& how) { how.stages = 2; }},
      {Rule::threads_fit_workgroup, "gfx1250", [](Signature& what, Algorithm& how) {
         what.v_dim = 128;
         how = {Loop::portable, {512, 256}, 64, {MatrixKind::fma, 8, 8, 8}};
       }}};

  for (const auto& [rule, target, change] : cases) {
    Spec spec = parse_name<Spec>(stored_name);
    spec.algorithm.tile.n = 64;
    ASSERT_EQ(Operation::check(spec, *find_processor("gfx942")), Rule::none);
    change(spec.signature, spec.algorithm);
    EXPECT_EQ(spelling(Operation::check(spec, *find_processor(target))), spelling(rule))
        << name_of(spec);
    EXPECT_NE(explain(rule), explain(Rule::none));
  }
}

// Names come from users, so no numbers may make a check divide by zero.
TEST(AttentionRules, JudgeAnyNumbers) {
  std::mt19937 random(3);  // NOLINT(bugprone-random-generator-seed)
  const std::vector sizes{0, 1, 2, 3, 4, 8, 16, 24, 32, 64, 128, 256, 512, 513, 2147483647};
  int passed = 0;
  for (const Processor& processor : processors) {
    for (Spec spec : Operation::instances(processor)) {
      const Spec shipped = spec;
      auto& [signature, algorithm] = spec;
      const std::array fields{&signature.k_dim,        &signature.v_dim, &algorithm.tile.m,
                              &algorithm.tile.n,       &algorithm.waves, &algorithm.stages,
                              &algorithm.instruction.n};
      for (int trial = 0; trial < 100; ++trial, spec = shipped) {
        for (int change = 0; change < 2; ++change)
          *fields[random() % fields.size()] = sizes[random() % sizes.size()];
        if (Operation::check(spec, processor) != Rule::none) continue;
        ++passed;
        for (const int* field : fields) ASSERT_TRUE(*field >= 1 && *field <= 512) << name_of(spec);
      }
    }
  }
  EXPECT_GT(passed, 0);
}

// The least estimate, among the portable kernels that `admits` holds for.
std::optional<std::pair<Spec, Problem>> choose(Problem problem, const Machine& machine,
                                               std::size_t room, auto admits) {
  std::optional<std::pair<Spec, Problem>> best;
  double least = std::numeric_limits<double>::infinity();
  for (const Spec& spec : Operation::instances(*machine.processor)) {
    if (Operation::is_preferred(spec) || !admits(spec) || Operation::supports(spec, problem))
      continue;
    Problem split = problem;
    split.split = Operation::split_for(spec, problem, machine, room);
    const double cycles = Operation::estimate(spec, split, machine);
    if (cycles >= least || Operation::workspace_bytes(spec, split, machine) > room) continue;
    best = {spec, split};
    least = cycles;
  }
  return best;
}

TEST(AttentionInstances, EveryTargetHasASnugKernelAndOneForAnyPointers) {
  for (const Processor& processor : processors) {
    const Machine machine{&processor, 64};
    for (const auto& [q, cache] : {std::pair{f16, f16},
                                   {bf16, bf16},
                                   {f16, f8_e4m3},
                                   {bf16, f8_e5m2_fnuz},
                                   {f8_e4m3, f8_e4m3}}) {
      for (const int dim : {8, 64, 80, 128, 256}) {
        for (const auto& [batch, queries, keys] :
             {std::tuple{16, 1024, 1024}, {64, 1, 8192}, {3, 5, 256}}) {
          Problem problem = test::paged_problem(batch, queries, keys, dim);
          problem.q.type = q;
          problem.cache.k.type = problem.cache.v.type = cache;
          const auto best =
              choose(problem, machine, Operation::max_slot_bytes, [](const Spec&) { return true; });
          ASSERT_TRUE(best) << processor.name;
          const auto& [spec, split] = best.value();
          EXPECT_EQ(spec.algorithm.transfer, Transfer::runs) << name_of(spec);
          EXPECT_LT(spec.signature.v_dim, std::max(2 * dim, 65))
              << processor.name << " " << name_of(spec);
          EXPECT_EQ(spec.algorithm.instruction.kind == MatrixKind::fma,
                    processor.matrix_layout == MatrixLayout::none);
          EXPECT_TRUE(choose(problem, machine, Operation::workspace_bytes(spec, split, machine),
                             Operation::accepts_any_operands))
              << name_of(spec);
        }
      }
    }
  }
}

TEST(AttentionInstances, TakeTheirProbesAndSplitWhereThoseAskTo) {
  for (const Processor& processor : processors) {
    for (const Spec& spec : Operation::instances(processor)) {
      SCOPED_TRACE(std::string(processor.name) + " " + name_of(spec));
      bool has_bias = false;
      bool is_vectorized = false;
      for (const Problem& probe : Operation::probes(spec)) {
        ASSERT_NO_THROW(Operation::validate(probe));
        ASSERT_EQ(Operation::supports(spec, probe).value_or(""), "");
        EXPECT_EQ(Operation::split_for(spec, probe, {&processor, 80}), probe.split);
        has_bias |= probe.bias.has_value();
        is_vectorized |= probe.cache.layout == Layout::vectorized;
      }
      EXPECT_TRUE((has_bias && is_vectorized) || spec.algorithm.loop == Loop::hopper);
    }
  }
}

TEST(AttentionInstances, AKernelOfRunsRefusesOtherStrides) {
  const Spec spec = parse_name<Spec>(stored_name);
  Problem problem = test::paged_problem(2, 3, 40, 64);
  EXPECT_EQ(Operation::supports(spec, problem), std::nullopt);
  problem.cache.v.strides[1] += 4;
  EXPECT_PRED2(test::contains, Operation::supports(spec, problem).value_or(""),
               "multiples of 8: v (");
  EXPECT_PRED2(test::contains,
               Operation::supports(spec, test::paged_problem(2, 3, 40, 72)).value_or(""),
               "up to 128 and 64, but those of K and V are 72 and 72");
  EXPECT_PRED2(test::contains,
               Operation::supports(spec, test::paged_problem(1 << 20, 1, 16, 64)).value_or(""),
               "workgroups");
}

TEST(AttentionProblem, IsRefusedWithItsCause) {
  using Change = void (*)(Problem&);
  const std::vector<std::tuple<ErrorKind, std::string, Change>> cases{
      {invalid_argument, "`batch` is -1", [](Problem& p) { p.batch = -1; }},
      {unsupported, "`tokens` times `heads`", [](Problem& p) { p.tokens = 1 << 27; }},
      {invalid_argument, "not a multiple of the cache's 8 heads", [](Problem& p) { p.heads = 12; }},
      {invalid_argument, "`page_size` is 0", [](Problem& p) { p.cache.page_size = 0; }},
      {unsupported, "`k_dim` is 60", [](Problem& p) { p.cache.k_dim = 60; }},
      {unsupported, "`v_dim` is 264", [](Problem& p) { p.cache.v_dim = 264; }},
      {invalid_argument, "`page_size` is 12, but in a vectorized cache of bf16",
       [](Problem& p) {
         p.cache.layout = Layout::vectorized;
         p.cache.page_size = 12;
       }},
      {unsupported, "k is bf16 and v is f16", [](Problem& p) { p.cache.v.type = f16; }},
      {unsupported, "q is f16 and the cache is bf16", [](Problem& p) { p.q.type = f16; }},
      {unsupported, "out is i32", [](Problem& p) { p.out.type = i32; }},
      {unsupported, "lse is bf16", [](Problem& p) { p.lse = {bf16, {6, 1}}; }},
      {invalid_argument, "only one of fp8 has descales",
       [](Problem& p) { p.cache.k_descale = {f32, {}}; }},
      {invalid_argument, "q is bf16, but has a descale",
       [](Problem& p) { p.q_descale = {f32, {}}; }},
      {invalid_argument, "`bias_keys` is 5", [](Problem& p) { p.bias_keys = 5; }},
      {invalid_argument, "`sink_keys` is -1", [](Problem& p) { p.mask.sink_keys = -1; }},
      {invalid_argument, "must be 0 with indptr",
       [](Problem& p) { p.table.kind = TableKind::indptr; }},
      {invalid_argument, "`scale` is nan",
       [](Problem& p) { p.scale = std::numeric_limits<double>::quiet_NaN(); }},
      {invalid_argument, "`scale` is 1e+39", [](Problem& p) { p.scale = 1e39; }},
      {invalid_argument, "`soft_cap` is -1", [](Problem& p) { p.soft_cap = -1; }},
      {invalid_argument, "`strides[3]` of q", [](Problem& p) { p.q.strides[3] = 1; }},
      {invalid_argument, "overlaps itself", [](Problem& p) { p.out.strides[0] = 0; }},
      {invalid_argument, "spans more than",
       [](Problem& p) { p.cache.k.strides[0] = std::int64_t{1} << 61; }}};

  for (const auto& [kind, cause, change] : cases) {
    Problem problem = test::paged_problem(2, 3, 40, 64);
    Operation::validate(problem);
    change(problem);
    EXPECT_PRED2(test::contains, test::error_of(kind, [&] { Operation::validate(problem); }),
                 cause);
  }
}

// Far apart, and never followed.
void* address(std::uintptr_t number) {
  return reinterpret_cast<void*>(number << 32);  // NOLINT(performance-no-int-to-ptr)
}

TEST(AttentionOperands, AreRefusedWithTheirCause) {
  using Change = void (*)(Operands&);
  const std::vector<std::pair<std::string, Change>> cases{
      {"the pointer to kv_lens (2 i32", [](Operands& o) { o.kv_lens = nullptr; }},
      {"the pointer to kv_indptr is", [](Operands& o) { o.kv_indptr = address(9); }},
      {"the pointer to lse is", [](Operands& o) { o.lse = address(9); }},
      {"overlaps the input v", [](Operands& o) { o.out = address(3); }}};

  const Problem problem = test::paged_problem(2, 3, 40, 64);
  const Operands sound{address(1), address(2), address(3), address(4),
                       address(5), address(6), address(7)};
  Operation::validate(problem, sound);
  for (const auto& [cause, change] : cases) {
    Operands operands = sound;
    change(operands);
    EXPECT_PRED2(test::contains,
                 test::error_of(invalid_argument, [&] { Operation::validate(problem, operands); }),
                 cause);
  }
  EXPECT_PRED2(
      test::contains,
      test::error_of(invalid_argument,
                     [&] { Operation::validate_workspace(problem, sound, address(6), 256); }),
      "page_indices");
}

TEST(Appending, TakesKAndVInterleavedButNotOverlapping) {
  append::Problem problem{.tokens = 2,
                          .new_k = {f32, {512, 64, 1}},
                          .new_v = {f32, {512, 64, 1}},
                          .cache = test::paged_problem(2, 3, 40, 64).cache};
  const std::int64_t page_elements = problem.cache.k.strides[0];
  problem.cache.k.strides[0] = problem.cache.v.strides[0] = 2 * page_elements;
  append::Operation::validate(problem);

  auto* const pool = static_cast<std::uint16_t*>(address(4));
  append::Operands operands{address(1), address(2), address(3), pool, pool + page_elements};
  append::Operation::validate(problem, operands);
  for (const std::int64_t distance : {page_elements - 1, std::int64_t{0}}) {
    operands.v = pool + distance;
    EXPECT_PRED2(
        test::contains,
        test::error_of(invalid_argument, [&] { append::Operation::validate(problem, operands); }),
        "overlaps");
  }

  problem.slots.type = u32;
  EXPECT_PRED2(test::contains,
               test::error_of(unsupported, [&] { append::Operation::validate(problem); }),
               "slots is u32");
}

}  // namespace
}  // namespace andesite::detail::attention
