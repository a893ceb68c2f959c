// What the primitives' plans promise about graphs, threads and mistakes, on a GPU.
#include <gtest/gtest.h>

#include <set>
#include <thread>

#include "andesite/precompiled/build_id.hpp"
#include "andesite/precompiled/operation.hpp"
#include "andesite/reference/primitive_trial.hpp"
#include "andesite/runtime/gpu_test.hpp"
#include "andesite/runtime/pack.hpp"
#include "launch_checks.hpp"

namespace andesite::conformance {
namespace {

using detail::precompiled::Operation;
using detail::reference::make_inputs;
using detail::reference::PrimitiveTrial;

const PrimitiveProblem scan{.algorithm = Algorithm::inclusive_scan,
                            .op = Operator::sum,
                            .count = 20'000,
                            .value_type = DataType::i32};
const PrimitiveProblem pairs{.algorithm = Algorithm::sort,
                             .count = 20'000,
                             .key_type = DataType::f16,
                             .value_type = DataType::i64};
const std::string general_scan = "primitive.v1.step-scan.values-any.op-any";

PrimitiveTrial trial_of(const PrimitiveProblem& problem, std::uint64_t seed = 1) {
  return {problem, make_inputs(problem, seed, true)};
}

TEST(Pack, HoldsExactlyThePrecompiledSet) {
  using namespace detail::runtime;
  const Pack pack(
      find_pack(pack_roots_beside(andesite_version()), to_string(detail::gpu_test::target())),
      detail::pack_build_id());
  std::multiset<std::string> held;
  for (const KernelRecord& kernel : pack.manifest().kernels) {
    if (detail::operation_of(kernel.name) == Operation::name) held.insert(kernel.name);
  }
  std::multiset<std::string> instances;
  for (const auto& spec : Operation::instances(*pack.manifest().target.processor)) {
    instances.insert(detail::name_of(spec));
  }
  EXPECT_EQ(held, instances);
}

// The workspace is left as the run before it left it.
TEST(Launches, AllocateNothingAndCanBeReplayedAfterThePlanIsGone) {
  const Stream stream = Stream::create().value();
  std::set<Algorithm> done;
  const detail::Processor& processor = *detail::gpu_test::target().processor;
  for (const auto& spec : Operation::instances(processor)) {
    const PrimitiveProblem problem = Operation::probes(spec, processor).back();
    if (!done.insert(problem.algorithm).second) continue;
    SCOPED_TRACE(detail::precompiled::describe(problem));
    const PrimitiveTrial trial = trial_of(problem);
    trial.upload();

    std::optional<PrimitivePlan> plan;
    EXPECT_GT(allocations_in([&] { plan = PrimitivePlan::create(problem).value(); }), 0);
    const Buffer workspace = Buffer::allocate(plan->workspace_size()).value();
    const Graph graph(stream, [&] {
      Status status;
      const auto launch = [&] {
        status = plan->launch(trial.operands(), workspace.as_workspace(), stream.get());
      };
      EXPECT_EQ(allocations_in(launch), 0);
      return status;
    });
    plan.reset();
    EXPECT_TRUE(trial.judge(stream.get()).value_or("").ends_with("was not written"));
    for (int replay = 0; replay < 2; ++replay) {
      trial.upload();
      graph.launch(stream);
      EXPECT_EQ(trial.judge(stream.get()), std::nullopt);
    }
  }
  EXPECT_GE(done.size(), 10U);
}

TEST(Launches, FromManyThreadsShareAPlan) {
  const PrimitivePlan plan = PrimitivePlan::create(scan).value();
  std::vector<std::jthread> threads(4);
  std::uint64_t seeds = 0;
  for (std::jthread& thread : threads) {
    thread = std::jthread([&plan, seed = ++seeds] {
      const Stream stream = Stream::create().value();
      EXPECT_EQ(trial_of(scan, seed).run(plan, stream.get()), std::nullopt);
    });
  }
}

TEST(Plans, ChooseASpecialisedKernelUnlessToldOtherwise) {
  EXPECT_EQ(PrimitivePlan::create(scan)->kernel_name(), "primitive.v1.step-scan.values-b32.op-sum");
  const PrimitivePlan plan = PrimitivePlan::create(scan, {general_scan}).value();
  EXPECT_EQ(plan.kernel_name(), general_scan);
  EXPECT_EQ(trial_of(scan).run(plan), std::nullopt);

  expect_failure(PrimitivePlan::create(pairs, {general_scan}).status(), ANDESITE_ERROR_UNSUPPORTED,
                 general_scan + " has no part in sort of 20000 items");
  expect_failure(PrimitivePlan::create(scan, {"primitive.v1.step-scan"}).status(),
                 ANDESITE_ERROR_UNSUPPORTED, "is not in the pack");
  expect_failure(PrimitivePlan::create(scan, {"fastest"}).status(), ANDESITE_ERROR_INVALID_ARGUMENT,
                 "fastest");
}

TEST(Plans, AreRefusedPastAWorkspaceLimit) {
  const std::size_t bytes = PrimitivePlan::create(pairs)->workspace_size();
  EXPECT_EQ(PrimitivePlan::create(pairs, {.max_workspace_bytes = bytes})->workspace_size(), bytes);
  expect_failure(PrimitivePlan::create(pairs, {.max_workspace_bytes = 100}).status(),
                 ANDESITE_ERROR_UNSUPPORTED, "bytes, but the limit is 100");
}

TEST(Plans, ForNothingHaveNoKernelAndTakeNullOperands) {
  const PrimitivePlan plan =
      PrimitivePlan::create({.algorithm = Algorithm::sort, .key_type = DataType::f32}).value();
  EXPECT_EQ(plan.kernel_name(), "");
  EXPECT_EQ(plan.workspace_size(), 0U);
  EXPECT_TRUE(plan.launch({}, {}).ok());
}

TEST(Plans, RefuseBadOperandsAndWriteNothing) {
  const PrimitivePlan plan = PrimitivePlan::create(pairs).value();
  const Buffer workspace = Buffer::allocate(plan.workspace_size()).value();
  const PrimitiveTrial trial = trial_of(pairs);
  trial.upload();
  const PrimitiveOperands good = trial.operands();
  const auto expect_invalid = [&](auto member, const void* pointer, const std::string& words) {
    PrimitiveOperands operands = good;
    operands.*member = const_cast<void*>(pointer);
    expect_failure(plan.launch(operands, workspace.as_workspace()), ANDESITE_ERROR_INVALID_ARGUMENT,
                   words);
  };
  expect_invalid(&PrimitiveOperands::keys, nullptr, "`keys` is null");
  expect_invalid(&PrimitiveOperands::values_out, nullptr, "`values_out` is null");
  expect_invalid(&PrimitiveOperands::flags, good.keys, "`flags` is set, but has no part in");
  expect_invalid(&PrimitiveOperands::values, static_cast<const char*>(good.values) + 4,
                 "`values` is not aligned to its elements of 8 bytes");
  expect_invalid(&PrimitiveOperands::values_out, good.values, "`values_out` overlaps `values`");
  expect_invalid(&PrimitiveOperands::keys_out,
                 static_cast<char*>(good.values_out) + 8 * pairs.count - 2, "`keys_out` overlaps");
  expect_invalid(&PrimitiveOperands::keys, workspace.data(), "`keys` overlaps the workspace");
  expect_failure(
      plan.launch(good, {workspace.data(), 256}), ANDESITE_ERROR_INVALID_ARGUMENT,
      "the workspace has 256 bytes, but the plan needs " + std::to_string(workspace.size()));
  EXPECT_EQ(trial.judge(), "keys_out[0] was not written");
}

TEST(Plans, ScanInPlaceButNotShifted) {
  const PrimitivePlan plan = PrimitivePlan::create(scan).value();
  const Buffer workspace = Buffer::allocate(plan.workspace_size()).value();
  const PrimitiveTrial trial(scan, make_inputs(scan, 1, true), {.in_place = true});
  EXPECT_EQ(trial.run(plan), std::nullopt);
  PrimitiveOperands shifted = trial.operands();
  shifted.values_out = static_cast<std::int32_t*>(shifted.values_out) + 1;
  expect_failure(plan.launch(shifted, workspace.as_workspace()), ANDESITE_ERROR_INVALID_ARGUMENT,
                 "`values_out` overlaps `values`");
}

// Launches with `wrong` offsets, and expects what the `right` ones give.
void expect_taken_as(Algorithm algorithm, const std::vector<std::int64_t>& wrong,
                     const std::vector<std::uint64_t>& right) {
  for (const DataType offset_type : {DataType::i32, DataType::i64}) {
    PrimitiveProblem problem{.algorithm = algorithm,
                             .count = static_cast<std::int64_t>(right.back()),
                             .value_type = DataType::u8,
                             .offset_type = offset_type,
                             .segments = std::ssize(right) - 1};
    if (algorithm == Algorithm::segmented_sort) {
      problem.key_type = DataType::u16;
    } else {
      problem.op = Operator::sum;
    }
    SCOPED_TRACE(detail::precompiled::describe(problem));
    auto inputs = make_inputs(problem, 1, true);
    inputs.offsets.bits = right;
    const PrimitiveTrial trial(problem, inputs);
    trial.upload();

    const std::vector<std::int32_t> narrow(wrong.begin(), wrong.end());
    const bool wide = offset_type == DataType::i64;
    const Buffer offsets = Buffer::allocate(wrong.size() * (wide ? 8 : 4)).value();
    copy_to_device(offsets.data(), wide ? static_cast<const void*>(wrong.data()) : narrow.data(),
                   offsets.size())
        .throw_if_failed();
    PrimitiveOperands operands = trial.operands();
    operands.offsets = offsets.data();
    const PrimitivePlan plan = PrimitivePlan::create(problem).value();
    const Buffer workspace = Buffer::allocate(plan.workspace_size()).value();
    plan.launch(operands, workspace.as_workspace()).throw_if_failed();
    EXPECT_EQ(trial.judge(), std::nullopt);
  }
}

TEST(WrongOffsets, ReachNothingOutsideTheOperands) {
  using enum Algorithm;
  for (const Algorithm algorithm :
       {segmented_reduce, segmented_inclusive_scan, segmented_exclusive_scan, segmented_sort}) {
    expect_taken_as(algorithm, {10, 400, INT32_MAX, -1, 5}, {10, 400, 999, 999, 999});
  }
}

TEST(WrongOffsets, MakeNoTwoWorkgroupsSortTheSameKeys) {
  expect_taken_as(Algorithm::segmented_sort, {0, 5000, 0, 9000, 10, 9000},
                  {0, 5000, 5000, 9000, 9000, 9000});
}

TEST(Plans, OfAnotherOperationAreRefused) {
  andesite_gemm_problem gemm = ANDESITE_GEMM_PROBLEM_INIT;
  gemm.a.type = gemm.b.type = gemm.c.type = ANDESITE_TYPE_F16;
  andesite_plan* plan = nullptr;
  Status(andesite_gemm_plan_create(&gemm, nullptr, &plan)).throw_if_failed();
  const andesite_primitive_operands operands = ANDESITE_PRIMITIVE_OPERANDS_INIT;
  expect_failure(Status(andesite_primitive_launch(plan, &operands, nullptr, 0, nullptr)),
                 ANDESITE_ERROR_INVALID_ARGUMENT, "not a plan for a primitive");
  andesite_plan_destroy(plan);

  andesite_primitive_problem sort = ANDESITE_PRIMITIVE_PROBLEM_INIT;
  sort.algorithm = ANDESITE_ALGORITHM_SORT;
  sort.key_type = ANDESITE_TYPE_F16;
  Status(andesite_primitive_plan_create(&sort, nullptr, &plan)).throw_if_failed();
  const andesite_gemm_operands matrices = ANDESITE_GEMM_OPERANDS_INIT;
  expect_failure(Status(andesite_gemm_launch(plan, &matrices, nullptr, 0, nullptr)),
                 ANDESITE_ERROR_INVALID_ARGUMENT, "not a plan for gemm");
  andesite_plan_destroy(plan);
}

// The judge must not pass everything. Each case spoils one thing in a right result.
TEST(Reference, NoticesAWrongElementAStrayWriteAndAChangedInput) {
  const PrimitivePlan plan = PrimitivePlan::create(scan).value();
  const PrimitiveTrial trial = trial_of(scan);
  const auto judge_after_writing = [&](const void* array, std::ptrdiff_t element) {
    EXPECT_EQ(trial.run(plan), std::nullopt);
    fill_memory(static_cast<std::int32_t*>(const_cast<void*>(array)) + element, 0, 4)
        .throw_if_failed();
    return trial.judge().value_or("");
  };
  const PrimitiveOperands& operands = trial.operands();
  EXPECT_TRUE(judge_after_writing(operands.values_out, 7)
                  .starts_with("values_out[7] is 0 (0x0) instead of"));
  EXPECT_EQ(judge_after_writing(operands.values_out, -1), "values_out[-1] was overwritten");
  EXPECT_EQ(judge_after_writing(operands.values_out, 20'000), "values_out[20000] was overwritten");
  EXPECT_EQ(judge_after_writing(operands.values, 5), "values[5] was overwritten");
}

}  // namespace
}  // namespace andesite::conformance
