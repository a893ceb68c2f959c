#include <random>
#include <set>
#include <sstream>

#include "support.hpp"

namespace andesite::detail::gemm {
namespace {

std::vector<Rule> all_rules() {
  std::vector<Rule> rules;
  for (int value = 1; value < static_cast<int>(Rule::count); ++value) {
    rules.push_back(static_cast<Rule>(value));
  }
  return rules;
}

TEST(Rules, EachIsBrokenAloneByASpecOfItsOwn) {
  std::set<std::string> covered;
  for (const std::string& line : test::data_lines("broken_specs.txt")) {
    std::string expected;
    std::string target;
    std::string name;
    std::istringstream(line) >> expected >> target >> name;
    const Processor* processor = find_processor(target);
    ASSERT_NE(processor, nullptr) << line;

    const auto verdict = Operation::verdict(parse_name<Spec>(name), *processor);
    std::vector<std::string> broken;
    for (const Rule rule : all_rules()) {
      if (verdict.breaks(rule)) broken.emplace_back(spelling(rule));
    }
    EXPECT_EQ(broken, std::vector{expected}) << line;
    covered.insert(expected);
  }
  for (const Rule rule : all_rules()) {
    EXPECT_TRUE(covered.contains(std::string(spelling(rule)))) << spelling(rule);
    EXPECT_NE(explain(rule), explain(Rule::none));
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
