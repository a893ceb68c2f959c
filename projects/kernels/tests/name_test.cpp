#include <random>
#include <set>

#include "andesite/attention/append/spec.hpp"
#include "andesite/attention/merge/spec.hpp"
#include "andesite/attention/schedule/spec.hpp"
#include "andesite/attention/spec.hpp"
#include "andesite/conv/finish/spec.hpp"
#include "andesite/conv/spec.hpp"
#include "support.hpp"

namespace andesite::detail::gemm {
namespace {

using enum DataType;
using enum Layout;

std::vector<std::string> stored_names(std::string_view operation) {
  std::vector<std::string> names = test::data_lines("names_v1.txt");
  std::erase_if(names, [&](const std::string& name) { return operation_of(name) != operation; });
  return names;
}

template <class AnySpec>
void expect_stored_names_mean(const std::vector<AnySpec>& meanings) {
  const auto names = stored_names(AnySpec::operation);
  ASSERT_EQ(names.size(), meanings.size());
  for (std::size_t index = 0; index < names.size(); ++index) {
    EXPECT_TRUE(parse_name<AnySpec>(names[index]) == meanings[index]) << names[index];
    EXPECT_EQ(name_of(meanings[index]), names[index]);
  }
}

TEST(Names, StoredOnesKeepTheirMeaning) {
  const std::vector<Spec> meanings{
      {{f16, f16, k_major, mn_major},
       {Loop::portable, {256, 128, 64}, {4, 2}, {MatrixKind::mfma, 32, 32, 8}, 1}},
      {{bf16, bf16, mn_major, k_major},
       {Loop::hopper, {128, 256, 64}, {2, 1}, {MatrixKind::wgmma, 64, 256, 16}, 4, {2, 1}}},
      {{f16, f16, strided, strided},
       {Loop::portable, {64, 32, 16}, {1, 2}, {MatrixKind::fma, 8, 8, 8}, 2}},
      {{bf16, bf16}, {Loop::portable, {64, 64, 32}, {2, 2}, {MatrixKind::wmma, 16, 16, 32}, 2}},
      {{bf16, bf16}, {Loop::portable, {64, 64, 32}, {2, 2}, {MatrixKind::mma, 16, 16, 16}, 2}},
      {{f8_e5m2_fnuz, f8_e4m3_fnuz},
       {Loop::portable, {16, 64, 128}, {1, 4}, {MatrixKind::mfma, 16, 16, 32}, 2}},
      {{bf16, bf16, strided, strided, Source::any_fp8, Scaling::blocks},
       {Loop::portable, {64, 64, 64}, {4, 2}, {MatrixKind::fma, 8, 8, 8}, 1}},
      {{.a = f32, .b = f32, .precision = Precision::reduced},
       {Loop::portable, {128, 128, 32}, {2, 2}, {MatrixKind::mma, 16, 16, 8}, 3}}};
  expect_stored_names_mean(meanings);
}

TEST(Names, StoredOnesOfConvolutionKeepTheirMeaning) {
  using enum conv::Direction;
  using enum EpilogueKind;
  using enum MatrixKind;
  using Loop = conv::Loop;
  constexpr auto any = conv::Layout::any;
  constexpr auto first = conv::Layout::channels_first;
  constexpr auto last = conv::Layout::channels_last;
  constexpr auto chunks = conv::Transfer::chunks;
  expect_stored_names_mean<conv::Spec>(
      {{{forward, 0, f16},
        {Loop::portable, {64, 64, 32}, {2, 2}, {mfma, 16, 16, 16}, 1},
        conv::Forward{}},
       {{forward, 2, i8, i32, last, last, first, {scale, add, clamp}},
        {Loop::portable, {128, 128, 64}, {4, 2}, {wmma, 16, 16, 16}, 2, {}, chunks, chunks},
        conv::Forward{}},
       {{backward_data, 3, bf16, {}, any, last, last, {none}},
        {Loop::hopper, {128, 256, 64}, {2, 1}, {wgmma, 64, 256, 16}, 4, {2, 1}, chunks, chunks},
        conv::BackwardData{}},
       {{backward_data, 1, f32, {}, any, any, any, {multiply, relu, gelu, gelu_tanh, silu}},
        {Loop::direct, {64, 64, 1}, {2, 1}, {fma, 1, 8, 1}, 1},
        conv::BackwardData{}},
       {{backward_weight, 0, f16, f32, last},
        {Loop::portable, {64, 64, 64}, {2, 2}, {mma, 16, 16, 16}, 2, {}, chunks},
        conv::BackwardWeight{.split = 8, .merged_groups = 4}}});
  using conv::finish::Job;
  expect_stored_names_mean<conv::finish::Spec>(
      {{Job::slots, i32}, {Job::merged_slots, f32}, {Job::empty_sums, f32}});
}

TEST(Names, StoredOnesOfAttentionKeepTheirMeaning) {
  using enum MatrixKind;
  using Cache = attention::CacheKind;
  using Loop = attention::Loop;
  using attention::Transfer;
  expect_stored_names_mean<attention::Spec>(
      {{{bf16, Cache::same, 128, 64},
        {Loop::hopper, {192, 128}, 3, {wgmma, 64, 128, 16}, 2, Transfer::runs}},
       {{f16, Cache::fp8, 64, 256},
        {Loop::portable, {64, 32}, 4, {wmma, 16, 16, 16}, 1, Transfer::runs}},
       {{f16, Cache::any, 256, 128},
        {Loop::portable, {32, 16}, 2, {fma, 8, 8, 8}, 1, Transfer::elements}}});
  expect_stored_names_mean(std::vector<attention::schedule::Spec>(1));
  expect_stored_names_mean(std::vector<attention::merge::Spec>(1));
  expect_stored_names_mean(std::vector<attention::append::Spec>(1));
}

TEST(Names, OfShippedKernelsParseBackAndGiveDistinctSymbols) {
  for (const Processor& processor : processors) {
    std::set<std::string> symbols;
    for (const Spec& spec : Operation::instances(processor)) {
      EXPECT_TRUE(parse_name<Spec>(name_of(spec)) == spec) << name_of(spec);
      EXPECT_TRUE(symbols.insert(symbol_of(spec)).second) << name_of(spec);
    }
  }
}

struct LaterSpec : Spec {
  int split = 1;
};

template <class Visit>
void visit_fields(LaterSpec& spec, Visit visit) {
  visit_fields(static_cast<Spec&>(spec), visit);
  visit(Field{"split", "split", "parts of K", /*optional=*/true}, spec.split);
}

TEST(Names, SurviveANewField) {
  const std::string stored = test::data_lines("names_v1.txt").front();
  auto later = parse_name<LaterSpec>(stored);
  EXPECT_EQ(name_of(later), stored);

  later.split = 4;
  EXPECT_EQ(name_of(later), stored + ".split-4");
  EXPECT_EQ(parse_name<LaterSpec>(name_of(later)).split, 4);
}

TEST(Names, BadOnesAreRefusedWithTheCause) {
  const std::string good = test::data_lines("names_v1.txt").front();
  const auto with = [&](const std::string& from, const std::string& to) {
    return std::string(good).replace(good.find(from), from.size(), to);
  };
  const std::vector<std::pair<std::string, std::string>> cases{
      {"", "does not start with 'gemm.'"},
      {with("gemm", "conv"), "does not start with 'gemm.'"},
      {with("v1", "v2"), "its format is 'v2'"},
      {with(".waves-4x2", ""), "lacks the field 'waves'"},
      {good + ".stages-2", "'stages' twice"},
      {good + ".split-2", "no field 'split'"},
      {good + ".", "ends with a dot"},
      {with("a-f16", "a-half"), "'half', but must be one of f16 bf16"},
      {with("256x128x64", "256x128"), "like 128x128x64"},
      {with("256x128x64", "256x128x64x"), "like 128x128x64"},
      {with("256x128x64", "256x128x64x2"), "like 128x128x64"},
      {with("4x2", "4x-2"), "like 2x2"},
      {with("stages-1", "stages-99999999999"), "a whole number"},
      {with("mfma_", "xdl_"), "one of fma mfma"},
      {std::string(5000, 'x'), "over 1024 characters"}};
  for (const auto& bad : cases) {
    EXPECT_PRED2(
        test::contains,
        test::error_of(ErrorKind::invalid_argument, [&] { (void)parse_name<Spec>(bad.first); }),
        bad.second);
  }
}

TEST(Names, BadOnesOfConvolutionAreRefusedWithTheCause) {
  const std::string forward = stored_names(conv::Spec::operation).front();
  std::string long_list = ".epilogue-relu";
  for (int count = 0; count < max_epilogue_ops; ++count) long_list += "+relu";
  std::string many_fields;
  for (int count = 0; count < 64; ++count) many_fields += ".f" + std::to_string(count);
  const std::vector<std::pair<std::string, std::string>> cases{
      {".split-2", "only backward_weight has the field 'split'"},
      {".result-half", "must be any, or one of f16"},
      {".dims-", "a whole number"},
      {".epilogue-", "joined by +"},
      {".epilogue-relu+", "joined by +"},
      {".epilogue-relu++add", "joined by +"},
      {".epilogue-any+relu", "each one of none scale"},
      {long_list, "a list of at most 8"},
      {many_fields, "over 64 fields"}};
  for (const auto& bad : cases) {
    const auto parse = [&] { (void)parse_name<conv::Spec>(forward + bad.first); };
    EXPECT_PRED2(test::contains, test::error_of(ErrorKind::invalid_argument, parse), bad.second);
  }
}

TEST(Names, DamagedOnesAreRefusedOrMeanSomethingThatCanBeNamed) {
  std::mt19937 random(3);  // NOLINT(bugprone-random-generator-seed)
  const std::string letters = ".-_x019a \xff";
  int refused = 0;
  for (const std::string& stored : stored_names(Spec::operation)) {
    for (int trial = 0; trial < 1000; ++trial) {
      std::string name = stored;
      const std::size_t place = random() % name.size();
      const std::size_t removed = random() % 3;
      name.replace(place, removed, 1, letters[random() % letters.size()]);
      try {
        const auto spec = parse_name<Spec>(name);
        EXPECT_TRUE(parse_name<Spec>(name_of(spec)) == spec) << name;
      } catch (const Error& error) {
        EXPECT_PRED2(test::contains, error.what(), name);
        ++refused;
      }
    }
  }
  EXPECT_GT(refused, 0);
}

}  // namespace
}  // namespace andesite::detail::gemm
