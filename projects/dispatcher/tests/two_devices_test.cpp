// A process with two GPUs. If they are of one kind, they share a pack but not its loaded code.
#include <gtest/gtest.h>

#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <latch>
#include <thread>

#include "andesite/gemm/operation.hpp"
#include "andesite/reference/gemm_trial.hpp"
#include "andesite/reference/primitive_trial.hpp"
#include "andesite/targets/target_id.hpp"

namespace andesite {
namespace {

using detail::reference::GemmTrial;
using detail::reference::PrimitiveTrial;

constexpr GemmProblem product(std::int64_t m, std::int64_t k = 32) {
  constexpr DataType type = DataType::f16;
  return {m, 24, k, 1, row_major(type, k), column_major(type, k), row_major(type, 24)};
}

constexpr GemmProblem problem = product(24);
constexpr GemmProblem tuned_problem = product(24, 64);

// Of the current device.
std::string pack_target() {
  const std::string json = registry_json().value();
  const std::size_t start = json.find(':') + 2;
  return json.substr(start, json.find('"', start) - start);
}

// Each thread goes to both devices twice, and half of them start with the second.
void from_many_threads(auto work) {
  constexpr int count = 8;
  std::latch start(count);
  std::vector<std::jthread> threads;
  threads.reserve(count);
  for (int thread = 0; thread < count; ++thread) {
    threads.emplace_back([&, thread] {
      start.arrive_and_wait();
      for (int turn = 0; turn < 4; ++turn) {
        const int device = (thread + turn) % 2;
        set_current_device(device).throw_if_failed();
        work(thread, device);
        EXPECT_EQ(current_device().value(), device);
      }
    });
  }
}

// A process reads its record once, so all tests have this one. For the first device's kind, it
// names a kernel that has to be compiled.
class TwoDevices : public ::testing::Test {
 protected:
  static void SetUpTestSuite() {
    folder = ::testing::TempDir() + "andesite-XXXXXX";
    ASSERT_NE(mkdtemp(folder.data()), nullptr);
    setenv("ANDESITE_TUNING_RECORD", (folder + "/record.json").c_str(), 1);
    setenv("ANDESITE_CACHE_DIR", folder.c_str(), 1);
  }

  static void TearDownTestSuite() { std::filesystem::remove_all(folder); }

  void SetUp() override {
    ASSERT_EQ(device_count().value(), 2);
    // This leaves the first use of a device to the threads of the first test.
    const char* target = std::getenv("ANDESITE_TEST_TARGET");
    tuned_target = target;
    tuned_kernel = kernel_of_tile({32, 32, 32});

    std::ofstream(folder + "/record.json")
        << R"({"format": "andesite-tuning", "version": 1, "entries": [{"target": ")" << target
        << R"(", "compute_units": )" << device_info(0)->compute_units
        << R"(, "operation": "gemm", "kernel": ")" << tuned_kernel << R"(", "problem": )"
        << R"({"m": 24, "n": 24, "k": 64, "dtype": "f16", "out_dtype": "f16", "layout": "rcr"}}]})";
  }

  // For the first device, whose pack has none with a single wave.
  [[nodiscard]] std::string kernel_of_tile(detail::Tile tile) const {
    const detail::Processor& processor = *detail::parse_target_id(tuned_target).processor;
    detail::gemm::Spec spec = detail::gemm::Operation::instances(processor).front();
    spec.algorithm = {.tile = tile, .waves = {1, 1}, .instruction = spec.algorithm.instruction};
    return detail::name_of(spec);
  }

  static inline std::string folder;
  std::string tuned_kernel;
  std::string tuned_target;
};

TEST_F(TwoDevices, ServeManyThreadsEachFromItsOwnPack) {
  const PrimitiveProblem sum{.algorithm = Algorithm::reduce,
                             .op = Operator::sum,
                             .count = 300,
                             .value_type = DataType::i32};
  from_many_threads([&](int thread, int device) {
    const Stream stream = Stream::create().value();
    for (const GemmProblem& each : {problem, product(1 + thread, 31)}) {
      const GemmPlan plan = GemmPlan::create(each).value();
      EXPECT_EQ(GemmTrial(each).run(plan, stream.get()), std::nullopt);

      // With a target, an explanation owes nothing to the device.
      const DeviceInfo info = device_info(device).value();
      const std::string json = explain_gemm(each, {}, info.target, info.compute_units).value();
      EXPECT_NE(json.find(R"("choice":{"kernel":")" + plan.kernel_name() + '"'), std::string::npos);
    }
    const PrimitiveTrial trial(sum, detail::reference::make_inputs(sum, thread, true));
    EXPECT_EQ(trial.run(PrimitivePlan::create(sum).value(), stream.get()), std::nullopt);
  });
}

TEST_F(TwoDevices, FollowTheRecordOfTheirKindAndCompileOnlyIfAllowed) {
  set_current_device(0).throw_if_failed();
  const auto without_compiling = [] {
    return GemmPlan::create(tuned_problem, {.no_compile = true})->kernel_name();
  };
  EXPECT_NE(without_compiling(), tuned_kernel);
  const auto forced = GemmPlan::create(problem, {.kernel = tuned_kernel, .no_compile = true});
  EXPECT_EQ(forced.status().code(), ANDESITE_ERROR_UNSUPPORTED);
  EXPECT_FALSE(std::filesystem::exists(folder + "/kernels"));

  const GemmPlan first = GemmPlan::create(tuned_problem).value();
  EXPECT_EQ(first.kernel_name(), tuned_kernel);
  EXPECT_TRUE(std::filesystem::exists(folder + "/kernels"));
  EXPECT_EQ(without_compiling(), tuned_kernel);

  const auto processor_of = [](const std::string& id) {
    return detail::parse_target_id(id).processor;
  };
  from_many_threads([&](int thread, int /*device*/) {
    const GemmPlan plan = GemmPlan::create(tuned_problem).value();
    EXPECT_EQ(plan.kernel_name() == tuned_kernel,
              processor_of(pack_target()) == processor_of(tuned_target));
    // The misaligned runs take the plan's second kernel, which is the pack's.
    EXPECT_EQ(GemmTrial(tuned_problem, {.a_offset = thread % 2}).run(plan), std::nullopt);
  });
}

TEST_F(TwoDevices, LetThreadsShareAFailedCompileAndTryAgainLater) {
  const std::string compiler = folder + "/clang++";
  std::ofstream(compiler) << R"(#!/bin/sh
    [ "$1" = --version ] && exit
    printf x >> "$0.calls"; sleep 1; exit 3)";
  std::filesystem::permissions(compiler, std::filesystem::perms::owner_all);
  const std::string kernel = kernel_of_tile({32, 32, 64});
  const auto fail_to_plan = [&] {
    set_current_device(0).throw_if_failed();
    const Status status = GemmPlan::create(problem, {.kernel = kernel}).status();
    EXPECT_NE(status.message().find("exited with status 3"), std::string::npos) << status.message();
  };
  const auto calls = [&] { return std::filesystem::file_size(compiler + ".calls"); };

  const char* variable = "ANDESITE_HIP_COMPILER";
  const std::string usual = std::getenv(variable) != nullptr ? std::getenv(variable) : "";
  setenv(variable, compiler.c_str(), 1);
  for (std::vector<std::jthread> threads(8); std::jthread& thread : threads) {
    thread = std::jthread(fail_to_plan);
  }
  // On a busy machine, a thread may come too late to wait.
  const std::uintmax_t shared = calls();
  EXPECT_LE(shared, 4U);
  fail_to_plan();
  EXPECT_EQ(calls(), shared + 1);
  setenv(variable, usual.c_str(), 1);
}

TEST_F(TwoDevices, GiveARepeatedCallAPlanOfItsOwnForTheCurrentOne) {
  for (const int device : {0, 0, 0, 1, 1, 1, 0, 0}) {
    set_current_device(device).throw_if_failed();
    const GemmPlan plan = GemmPlan::create(problem).value();
    GemmPlan::create(problem).status().throw_if_failed();  // and is destroyed
    EXPECT_EQ(GemmTrial(problem).run(plan), std::nullopt) << device;
  }
}

TEST_F(TwoDevices, DoNotRunEachOthersPlans) {
  set_current_device(1).throw_if_failed();
  const GemmPlan plan = GemmPlan::create(problem).value();
  GemmTrial trial(problem);

  set_current_device(0).throw_if_failed();
  const Status status = plan.launch(trial.operands(), {});
  EXPECT_EQ(status.code(), ANDESITE_ERROR_INVALID_ARGUMENT);
  EXPECT_EQ(status.message(), "the plan was made on device 1, but device 0 is current");

  set_current_device(1).throw_if_failed();
  EXPECT_EQ(trial.run(plan), std::nullopt);
}

}  // namespace
}  // namespace andesite
