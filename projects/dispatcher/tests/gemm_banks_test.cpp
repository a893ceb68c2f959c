// The simulator counts the LDS bank conflicts of the pack's GEMM kernels, epilogues included, on
// the problems of `andesite verify`, which take each through every stage of its main loop. It
// also counts the products and the loads of the kernels that the benchmarks of convolution and
// attention get.
#include <gtest/gtest.h>
#include <nlohmann/json.hpp>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <cstdlib>
#include <fstream>
#include <map>
#include <set>

#include "andesite/attention/spec.hpp"
#include "andesite/conv/spec.hpp"
#include "andesite/gemm/operation.hpp"
#include "andesite/reference/attention_trial.hpp"
#include "andesite/reference/conv_trial.hpp"
#include "andesite/reference/gemm_trial.hpp"
#include "andesite/runtime/gpu_test.hpp"
#include "benchmarks.hpp"

namespace andesite::detail {
namespace {

namespace fs = std::filesystem;

// An instrumented kernel also loads bytes of shadow memory, which the counts do not tell apart.
constexpr bool counts_only_its_own_loads = ANDESITE_KERNELS_ARE_INSTRUMENTED == 0;

int status_of(std::vector<std::string> command) {
  std::vector<char*> words(command.size() + 1);
  std::ranges::transform(command, words.begin(), [](std::string& word) { return word.data(); });
  pid_t child = 0;
  int status = -1;
  if (posix_spawn(&child, words[0], nullptr, nullptr, words.data(), environ) == 0) {
    waitpid(child, &status, 0);
  }
  return status;
}

// Where this test may write is known only when it runs, so it starts itself again with the option.
void run_again_with_statistics() {
  std::string folder = fs::temp_directory_path() / "andesite-banks-XXXXXX";
  ASSERT_NE(mkdtemp(folder.data()), nullptr);
  const std::string file = folder + "/statistics.json";
  const ::testing::TestInfo& test = *::testing::UnitTest::GetInstance()->current_test_info();
  const std::string filter = std::string("--gtest_filter=") + test.test_suite_name() + ".*";
  setenv("ANDESITE_TEST_STATISTICS", file.c_str(), 1);
  EXPECT_EQ(status_of({gpu_test::program_folder() / ANDESITE_TESTS_TO_BIN / "andesite-sim",
                       "--target", runtime::driver().properties(0).target, "--stats", file, "--",
                       fs::read_symlink("/proc/self/exe"), filter}),
            0);
  unsetenv("ANDESITE_TEST_STATISTICS");
  fs::remove_all(folder);
}

std::map<std::string, nlohmann::json> counts_by_symbol(const char* file) {
  const nlohmann::json all = nlohmann::json::parse(std::ifstream(file));
  std::map<std::string, nlohmann::json> counts;
  for (const nlohmann::json& kernel : all.at("kernels")) counts[kernel.at("name")] = kernel;
  return counts;
}

void launch(const gemm::Spec& spec) {
  for (const gemm::Problem& probe : gemm::Operation::probes(spec)) {
    const GemmProblem problem = reference::to_public(probe);
    const GemmPlan plan =
        GemmPlan::create(problem, reference::options_for(probe, name_of(spec))).value();
    EXPECT_EQ(reference::GemmTrial(problem).run(plan).value_or(""), "");
  }
}

TEST(BankConflicts, AreAbsentFromEveryGemmKernel) {
  const char* const file = std::getenv("ANDESITE_TEST_STATISTICS");
  if (file == nullptr) return run_again_with_statistics();

  const auto specs = gemm::Operation::instances(*gpu_test::target().processor);
  ASSERT_FALSE(specs.empty());
  std::ranges::for_each(specs, launch);
  const auto kernels = counts_by_symbol(file);
  for (const gemm::Spec& spec : specs) {
    SCOPED_TRACE(name_of(spec));
    const nlohmann::json& entry = kernels.at(symbol_of(spec));
    for (const char* const direction : {"load", "store"}) {
      EXPECT_GT(entry.at("memory").at("lds").at(direction).at("cycles").get<int>(), 0);
    }
    const nlohmann::json& conflicts = entry.at("bank_conflicts");
    EXPECT_EQ(conflicts.at("total").get<int>(), 0) << conflicts.at("sites").dump(2);
  }
}

// A filter of one over 128 of everything fills every tile, so that no lane is idle.
TEST(Convolutions, OfTheBenchmarksMultiplyInTheMatrixUnitAndLoadSixteenBytes) {
  const char* const file = std::getenv("ANDESITE_TEST_STATISTICS");
  if (file == nullptr) return run_again_with_statistics();

  std::map<std::string, ConvDirection> chosen;
  for (const ConvProblem& problem : conformance::benchmark_convolutions()) {
    chosen[ConvPlan::create(problem)->kernel_name()] = problem.direction;
  }
  const Processor& processor = *gpu_test::target().processor;
  for (const auto& [name, direction] : chosen) {
    SCOPED_TRACE(name);
    const ConvProblem problem = conformance::square_layer(direction, 2, 128, 8, 128, 1, 1);
    EXPECT_EQ(reference::ConvTrial(problem).run(ConvPlan::create(problem, {name, 1}).value()),
              std::nullopt);
    const auto spec = parse_name<conv::Spec>(name);
    const nlohmann::json entry = counts_by_symbol(file).at(symbol_of(spec));
    const bool has_matrix_unit = spec.algorithm.instruction.kind != MatrixKind::fma;
    EXPECT_EQ(entry.at("matrix").at("operations"), has_matrix_unit ? 2 * 128 * 128 * 128 : 0);
    const nlohmann::json& loads = entry.at("memory").at("global").at("load");
    EXPECT_GT(loads.at("accesses"), 0);
    if (counts_only_its_own_loads) {
      EXPECT_EQ(loads.at("bytes"), loads.at("accesses").get<int>() * processor.wave_size * 16);
    }
    const nlohmann::json& conflicts = entry.at("bank_conflicts");
    EXPECT_EQ(conflicts.at("total").get<int>(), 0) << conflicts.at("sites").dump(2);
  }
}

// Page indices and the schedule are read too, in few loads that are narrower.
TEST(Attentions, OfTheBenchmarksMultiplyInTheMatrixUnitAndLoadSixteenBytes) {
  const char* const file = std::getenv("ANDESITE_TEST_STATISTICS");
  if (file == nullptr) return run_again_with_statistics();

  std::set<std::string> chosen;
  for (const AttentionProblem& problem : conformance::benchmark_prefills()) {
    chosen.insert(AttentionPlan::create(problem)->kernel_name());
  }
  AttentionProblem problem = conformance::prefill(1, 128);
  problem.heads = problem.cache.heads = 1;
  problem.mask = {};
  for (const std::string& name : chosen) {
    SCOPED_TRACE(name);
    EXPECT_EQ(
        reference::AttentionTrial(problem).run(AttentionPlan::create(problem, {name, 1}).value()),
        std::nullopt);
    const auto spec = parse_name<attention::Spec>(name);
    const nlohmann::json entry = counts_by_symbol(file).at(symbol_of(spec));
    const bool has_matrix_unit = spec.algorithm.instruction.kind != MatrixKind::fma;
    EXPECT_EQ(entry.at("matrix").at("operations"), has_matrix_unit ? 4 * 128 * 128 * 128 : 0);
    // Loads of 8 bytes could not bring the mean above 8.
    const nlohmann::json& loads = entry.at("memory").at("global").at("load");
    if (counts_only_its_own_loads) {
      EXPECT_GT(loads.at("bytes"),
                loads.at("accesses").get<int>() * gpu_test::target().processor->wave_size * 12);
    }
  }
}

}  // namespace
}  // namespace andesite::detail
