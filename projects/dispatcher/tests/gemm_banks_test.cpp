// The simulator counts the LDS bank conflicts of the pack's GEMM kernels, epilogues included, on
// the problems of `andesite verify`, which take each through every stage of its main loop.
#include <gtest/gtest.h>
#include <nlohmann/json.hpp>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <cstdlib>
#include <fstream>

#include "andesite/gemm/operation.hpp"
#include "andesite/reference/gemm_trial.hpp"
#include "andesite/runtime/gpu_test.hpp"

namespace andesite::detail {
namespace {

namespace fs = std::filesystem;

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
  setenv("ANDESITE_TEST_STATISTICS", file.c_str(), 1);
  EXPECT_EQ(status_of({gpu_test::program_folder() / ANDESITE_TESTS_TO_BIN / "andesite-sim",
                       "--target", runtime::driver().properties(0).target, "--stats", file, "--",
                       fs::read_symlink("/proc/self/exe")}),
            0);
  fs::remove_all(folder);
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
  const nlohmann::json kernels = nlohmann::json::parse(std::ifstream(file)).at("kernels");
  for (const gemm::Spec& spec : specs) {
    SCOPED_TRACE(name_of(spec));
    const auto found = std::find_if(kernels.begin(), kernels.end(), [&](const auto& each) {
      return each.at("name") == symbol_of(spec);
    });
    ASSERT_NE(found, kernels.end());
    const nlohmann::json& entry = *found;
    for (const char* const direction : {"load", "store"}) {
      EXPECT_GT(entry.at("memory").at("lds").at(direction).at("cycles").get<int>(), 0);
    }
    const nlohmann::json& conflicts = entry.at("bank_conflicts");
    EXPECT_EQ(conflicts.at("total").get<int>(), 0) << conflicts.at("sites").dump(2);
  }
}

}  // namespace
}  // namespace andesite::detail
