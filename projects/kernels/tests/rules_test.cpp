#include <random>
#include <set>
#include <sstream>

#include "andesite/conv/algorithms.hpp"
#include "support.hpp"

namespace andesite::detail::gemm {
namespace {

template <class AnyRule>
std::vector<AnyRule> all_rules() {
  std::vector<AnyRule> rules;
  for (int value = 1; value < static_cast<int>(AnyRule::count); ++value) {
    rules.push_back(static_cast<AnyRule>(value));
  }
  return rules;
}

std::vector<std::string_view> names_in(const Verdict<Rule>& verdict) {
  std::vector<std::string_view> names;
  for (const Rule rule : all_rules<Rule>()) {
    if (verdict.breaks(rule)) names.push_back(spelling(rule));
  }
  return names;
}

std::vector<std::string_view> rules_broken_by(const Spec& spec, const Processor& processor) {
  return names_in(Operation::verdict(spec, processor));
}

// Its own, and those of its main loop.
std::vector<std::string_view> rules_broken_by(const conv::Spec& spec, const Processor& processor) {
  std::vector<std::string_view> names;
  if (spec.algorithm.loop != conv::Loop::direct) {
    names = rules_broken_by(product_spec(spec.signature, spec.algorithm), processor);
  }
  for (const conv::Rule rule : all_rules<conv::Rule>()) {
    if (check_own(spec, processor).breaks(rule)) names.push_back(conv::spelling({rule}));
  }
  if (names.size() == 1) {
    EXPECT_EQ(spelling(check(spec, processor)), names.front());
  }
  return names;
}

// No name spells these.
std::vector<std::pair<std::string_view, conv::Spec>> nameless_broken_specs(
    const Processor& processor) {
  const conv::Signature signature{.direction = conv::Direction::backward_weight};
  const conv::Spec good = spec_of(signature, default_algorithm(signature, processor));
  conv::Spec long_epilogue = good;
  for (int count = 0; count <= max_epilogue_ops; ++count) {
    long_epilogue.signature.epilogue.add(EpilogueKind::relu);
  }
  return {{"direction_suits_spec", {signature, good.algorithm, conv::Forward{}}},
          {"split_and_merging_in_range", {signature, good.algorithm, conv::BackwardWeight{-1, 0}}},
          {"split_and_merging_in_range", {signature, good.algorithm, conv::BackwardWeight{0, -1}}},
          {"epilogue_fits", long_epilogue}};
}

TEST(Rules, EachIsBrokenAloneByASpecOfItsOwn) {
  std::set<std::string_view> covered;
  const auto expect_alone = [&](std::string_view rule,
                                const std::vector<std::string_view>& broken) {
    EXPECT_EQ(broken, std::vector{rule});
    covered.insert(broken.begin(), broken.end());
  };
  for (const std::string& line : test::data_lines("broken_specs.txt")) {
    SCOPED_TRACE(line);
    std::string expected;
    std::string target;
    std::string name;
    std::istringstream(line) >> expected >> target >> name;
    const Processor* processor = find_processor(target);
    ASSERT_NE(processor, nullptr);
    expect_alone(expected, operation_of(name) == conv::Spec::operation
                               ? rules_broken_by(parse_name<conv::Spec>(name), *processor)
                               : rules_broken_by(parse_name<Spec>(name), *processor));
  }
  for (const auto& [expected, spec] : nameless_broken_specs(processors.front())) {
    expect_alone(expected, rules_broken_by(spec, processors.front()));
  }

  EXPECT_FALSE(covered.contains("none")) << "a rule has no sentence";
  for (const Rule rule : all_rules<Rule>()) {
    EXPECT_TRUE(covered.contains(spelling(rule))) << spelling(rule);
  }
  for (const conv::Rule rule : all_rules<conv::Rule>()) {
    EXPECT_TRUE(covered.contains(conv::spelling({rule}))) << conv::spelling({rule});
  }
}

// Names come from users, so no numbers may make a check divide by zero.
TEST(Rules, JudgeAnyNumbers) {
  std::mt19937 random(2);  // NOLINT(bugprone-random-generator-seed)
  const std::vector sizes{0, 1, 2, 3, 4, 8, 16, 24, 32, 64, 128, 256, 1024, 1025, 2147483647};
  const auto size = [&] { return sizes[random() % sizes.size()]; };

  int passed = 0;
  for (const Processor& processor : processors) {
    for (const Spec& shipped : Operation::instances(processor)) {
      for (int trial = 0; trial < 200; ++trial) {
        Spec spec = shipped;
        auto& [loop, tile, waves, instruction, stages, cluster] = spec.algorithm;
        const std::array fields{&tile.m,        &tile.n,        &tile.k,       &waves.m,
                                &waves.n,       &stages,        &cluster.m,    &cluster.n,
                                &instruction.m, &instruction.n, &instruction.k};
        for (int change = 0; change < 2; ++change) *fields[random() % fields.size()] = size();
        if (Operation::check(spec, processor) != Rule::none) continue;
        ++passed;
        for (const int* field : fields) ASSERT_TRUE(*field >= 1 && *field <= 1024) << name_of(spec);
      }
    }
  }
  EXPECT_GT(passed, 0);
}

}  // namespace
}  // namespace andesite::detail::gemm
