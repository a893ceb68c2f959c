// What plans promise about threads, streams, graphs and mistakes, on a GPU.
#include <array>
#include <cmath>
#include <latch>
#include <thread>

#include "andesite/gemm/operation.hpp"
#include "gemm_checks.hpp"
#include "launch_checks.hpp"

namespace andesite::conformance {
namespace {

const GemmProblem small = make_problem({72, 88, 104});

ANDESITE_ROUTED_SUITE(Launches);

TEST_P(Launches, CanBeCapturedAndReplayedAfterThePlanIsGone) {
  const Stream stream = Stream::create().value();
  GemmTrial trial(small);
  trial.upload();

  std::optional<GemmPlan> plan = plan_for(small);
  const Buffer workspace = Buffer::allocate(plan->workspace_size()).value();
  const Graph graph(stream, [&] {
    return plan->launch(trial.operands(), workspace.as_workspace(), stream.get());
  });
  plan.reset();
  EXPECT_EQ(trial.judge(stream.get()), "C[0][0, 0] was not written");

  for (const double first : {1.0, -7.0}) {
    trial.a().set({0, 0, 0}, first);
    trial.upload();
    graph.launch(stream);
    EXPECT_EQ(trial.judge(stream.get()), std::nullopt);
  }
}

TEST_P(Launches, AllocateNothingOnTheHost) {
  const GemmTrial trial(small);
  std::optional<GemmPlan> plan;
  EXPECT_GT(allocations_in([&] { plan = plan_for(small); }), 0) << "the counter sees nothing";

  const Buffer workspace = Buffer::allocate(plan->workspace_size()).value();
  Status status;
  EXPECT_EQ(
      allocations_in([&] { status = plan->launch(trial.operands(), workspace.as_workspace()); }),
      0);
  EXPECT_TRUE(status.ok()) << status.message();
  EXPECT_TRUE(Stream().synchronize().ok());
}

// Each replay must start afresh: from the scales, the offsets and a workspace as they then are.
TEST_P(Launches, OfSplitsAndGroupsAllocateNothingAndReadTheirDataAtEachReplay) {
  const Stream stream = Stream::create().value();
  GemmProblem problem = make_problem({21, 24, 272, 2}, f8_e4m3);
  problem = with_scales(problem, Scaled::by_block, Scaled::by_line);
  problem = with_epilogue(problem, {epilogue::add(column_bias(problem))});
  for (const auto& [form, split] : {std::pair{problem, PlanOptions{.split_k = 2}},
                                    {problem, {.stream_k = true}},
                                    {with_grouped_rows(problem), {}}}) {
    const GemmPlan plan = plan_for(form, {}, split);
    const Buffer workspace = Buffer::allocate(plan.workspace_size()).value();
    GemmTrial trial(form, {.values = Values::integers});
    const GemmOperands operands = trial.operands();
    Status status;
    const auto launch = [&] {
      status = plan.launch(operands, workspace.as_workspace(), stream.get());
    };
    const Graph graph(stream, [&] {
      EXPECT_EQ(allocations_in(launch), 0);
      return status;
    });
    for (const int change : {3, 17}) {
      trial.a_scale().set({0, 1, 1}, change);
      if (form.grouped_rows) trial.offsets().set({0, 0, 0}, change);
      trial.upload();
      graph.launch(stream);
      EXPECT_EQ(trial.judge(stream.get()), std::nullopt);
    }
  }
}

TEST(Launch, OfAnArrayAllocatesNothingAndCanBeReplayedAfterItsHostDataIsGone) {
  const Stream stream = Stream::create().value();
  const std::vector problems{make_problem({9, 16, 24}), make_problem({17, 8, 40})};
  andesite_plan* plan = nullptr;
  std::size_t bytes = 0;
  Status(andesite_gemm_array_plan_create(detail::to_c(problems).data(), 2, nullptr, &plan))
      .throw_if_failed();
  Status(andesite_plan_workspace_size(plan, &bytes)).throw_if_failed();
  const Buffer workspace = Buffer::allocate(bytes).value();

  std::array trials{GemmTrial(problems[0]), GemmTrial(problems[1])};
  std::array operands{detail::to_c(trials[0].operands()), detail::to_c(trials[1].operands())};
  andesite_status code = ANDESITE_ERROR_INTERNAL;
  const auto launch = [&] {
    code =
        andesite_gemm_array_launch(plan, operands.data(), 2, workspace.data(), bytes, stream.get());
  };
  const Graph graph(stream, [&] {
    EXPECT_EQ(allocations_in(launch), 0);
    return Status(code);
  });
  operands = {};
  andesite_plan_destroy(plan);

  for (int replay = 0; replay < 2; ++replay) {
    for (GemmTrial& trial : trials) trial.upload();
    fill_memory(workspace.data(), 0xff, bytes, stream.get()).throw_if_failed();
    graph.launch(stream);
    for (GemmTrial& trial : trials) EXPECT_EQ(trial.judge(stream.get()), std::nullopt);
  }
}

TEST_P(Launches, FromManyThreadsWithSharedPlansAndTheirOwn) {
  constexpr int thread_count = 8;
  const GemmPlan shared = plan_for(small);
  std::latch start(thread_count);
  std::vector<std::jthread> threads;
  threads.reserve(thread_count);
  for (int thread = 0; thread < thread_count; ++thread) {
    threads.emplace_back([&, thread] {
      start.arrive_and_wait();
      const GemmProblem own = make_problem({40 + thread, 56, 48}, {every_layout[thread]});
      const GemmPlan plan = plan_for(own);
      const Stream stream = Stream::create().value();
      for (std::uint64_t round = 0; round < 2; ++round) {
        const TrialOptions options{.seed = 10 * round + thread};
        EXPECT_EQ(GemmTrial(small, options).run(shared, stream.get()), std::nullopt);
        EXPECT_EQ(GemmTrial(own, options).run(plan, stream.get()), std::nullopt);
      }
    });
  }
}

// The second product reads what the first wrote, with no wait between them.
TEST_P(Launches, KeepTheOrderOfTheirStream) {
  const GemmProblem problem = make_problem({64, 64, 64});
  const GemmPlan plan = plan_for(problem);
  const Stream stream = Stream::create().value();
  const Buffer workspace = Buffer::allocate(plan.workspace_size()).value();
  GemmTrial first(problem);
  GemmTrial second(problem, {.seed = 2});
  first.upload();
  second.upload();

  GemmOperands chained = second.operands();
  chained.a = first.operands().c;
  ASSERT_TRUE(plan.launch(first.operands(), workspace.as_workspace(), stream.get()).ok());
  ASSERT_TRUE(plan.launch(chained, workspace.as_workspace(), stream.get()).ok());

  EXPECT_EQ(first.judge(stream.get()), std::nullopt);
  first.c().for_each_index(
      [&](const Index& index) { second.a().set(index, first.c().get(index)); });
  EXPECT_EQ(second.judge(stream.get()), std::nullopt);
}

TEST(Plans, ServeAlignedAndMisalignedOperandsInTurn) {
  const GemmPlan plan = GemmPlan::create(small).value();
  for (const int offset : {0, 1, 0}) {
    EXPECT_EQ(GemmTrial(small, {.a_offset = offset, .b_offset = offset}).run(plan), std::nullopt);
  }
}

TEST(Plans, ChooseAKernelOfTheTypeAskedFor) {
  for (const auto& [type, field] : {std::pair{f16, ".a-f16."}, {bf16, ".a-bf16."}}) {
    const std::string name =
        GemmPlan::create(make_problem({8, 8, 8}, {.input = type}))->kernel_name();
    EXPECT_NE(name.find(field), std::string::npos) << name;
  }
}

TEST(Plans, ForNothingHaveNoKernelAndTakeNullOperands) {
  const GemmPlan plan = GemmPlan::create(make_problem({0, 8, 8})).value();
  EXPECT_EQ(plan.kernel_name(), "");
  EXPECT_EQ(plan.workspace_size(), 0U);
  EXPECT_TRUE(plan.launch({}, {}).ok());
}

TEST(Plans, NeverReplaceAForcedKernel) {
  const std::string wide = GemmPlan::create(make_problem({2048, 2048, 2048}))->kernel_name();
  expect_failure(GemmPlan::create(make_problem({8, 8, 8}, {.input = f16}), {wide}).status(),
                 ANDESITE_ERROR_UNSUPPORTED, wide + " refuses the problem: ");

  GemmTrial trial(small, {.a_offset = 1});
  trial.upload();
  expect_failure(GemmPlan::create(small, {wide, 1})->launch(trial.operands(), {}),
                 ANDESITE_ERROR_UNSUPPORTED, "not as aligned as " + wide);
  EXPECT_EQ(trial.judge(), "C[0][0, 0] was not written");
}

TEST(Plans, SayWhyAForcedNameIsNoKernelHere) {
  for (const GemmProblem& problem : {small, make_problem({0, 0, 0})}) {
    expect_failure(GemmPlan::create(problem, {"fastest"}).status(), ANDESITE_ERROR_INVALID_ARGUMENT,
                   "fastest");
    EXPECT_EQ(GemmPlan::create(problem, {""}).status().code(), ANDESITE_ERROR_INVALID_ARGUMENT);
  }
  auto spec = detail::parse_name<detail::gemm::Spec>(manifest().kernels.front().name);
  spec.algorithm.tile.m += 1;
  expect_failure(GemmPlan::create(small, {detail::name_of(spec)}).status(),
                 ANDESITE_ERROR_UNSUPPORTED, "cannot run on");
}

// Odd sizes and a long K call for copies and a split. The misaligned run takes the second kernel.
TEST(Plans, KeepToAWorkspaceLimitAsTheirExplanationsSay) {
  const GemmProblem problem = make_problem({20, 24, 2051});
  const std::size_t wanted = GemmPlan::create(problem)->workspace_size();
  ASSERT_GT(wanted, 0U);
  for (const std::size_t limit : {wanted, wanted - 1, std::size_t{0}}) {
    const PlanOptions options{.max_workspace_bytes = limit};
    const GemmPlan plan = GemmPlan::create(problem, options).value();
    EXPECT_LE(plan.workspace_size(), limit);
    for (const int offset : {0, 1}) {
      EXPECT_EQ(GemmTrial(problem, {.a_offset = offset}).run(plan), std::nullopt);
    }
    const std::string json = explain_gemm(problem, options).value();
    for (const std::string& part :
         {R"("choice":{"kernel":")" + plan.kernel_name() + '"',
          R"("workspace_bytes":)" + std::to_string(plan.workspace_size()) + R"(,"refusal":null)"}) {
      EXPECT_NE(json.find(part), std::string::npos) << part << " is not in " << json;
    }
  }
  EXPECT_EQ(GemmPlan::create(problem)->workspace_size(), wanted);

  expect_failure(GemmPlan::create(problem, {.split_k = 2, .max_workspace_bytes = 0}).status(),
                 ANDESITE_ERROR_UNSUPPORTED, "bytes, but the limit is 0");
  expect_failure(GemmArrayPlan::create({small, small}, {.max_workspace_bytes = 0}).status(),
                 ANDESITE_ERROR_UNSUPPORTED, "the table of an array of 2 problems needs");
}

TEST(Plans, RefuseBadOperandsAndWriteNothing) {
  const GemmPlan plan = GemmPlan::create(small, {.split_k = 1}).value();
  GemmTrial trial(small);
  trial.upload();
  const void* a = trial.operands().a;
  const void* b = trial.operands().b;
  void* c = trial.operands().c;
  const auto expect_invalid = [&](const GemmOperands& operands, Workspace workspace,
                                  const char* words) {
    expect_failure(plan.launch(operands, workspace), ANDESITE_ERROR_INVALID_ARGUMENT, words);
  };
  expect_invalid({nullptr, b, c}, {}, "pointer to A");
  expect_invalid({a, nullptr, c}, {}, "pointer to B");
  expect_invalid({a, b, nullptr}, {}, "pointer to C");
  expect_invalid({a, b, static_cast<char*>(c) + 1}, {}, "not a multiple of 2");
  expect_invalid({c, b, c}, {}, "overlaps");
  expect_invalid({a, b, c}, {nullptr, 256}, "`workspace` is null");
  expect_invalid({a, b, c}, {static_cast<char*>(c) + 16, 256}, "aligned to 256");
  EXPECT_EQ(trial.judge(), "C[0][0, 0] was not written");
}

TEST(Devices, DescribeThemselves) {
  const int count = device_count().value();
  const DeviceInfo info = device_info(current_device().value()).value();
  EXPECT_TRUE(runs_on(manifest().target, detail::parse_device_name(info.target))) << info.target;
  EXPECT_GT(info.compute_units, 0);
  EXPECT_GT(info.memory_bytes, 0U);
  for (const int absent : {-1, count}) {
    const std::string words = "there is no device " + std::to_string(absent);
    expect_failure(device_info(absent).status(), ANDESITE_ERROR_INVALID_ARGUMENT, words);
    expect_failure(set_current_device(absent), ANDESITE_ERROR_INVALID_ARGUMENT, words);
  }
}

TEST(Devices, FillCopyAndTimeOnAStream) {
  const Stream stream = Stream::create().value();
  const Buffer buffer = Buffer::allocate(6).value();
  Event start = Event::create().value();
  Event stop = Event::create().value();
  std::string text = "......";

  start.record(stream.get()).throw_if_failed();
  copy_to_device(buffer.data(), "abcdef", 6, stream.get()).throw_if_failed();
  fill_memory(buffer.data(), 'x', 2, stream.get()).throw_if_failed();
  stop.record(stream.get()).throw_if_failed();
  copy_to_host(text.data(), buffer.data(), 5, stream.get()).throw_if_failed();

  EXPECT_EQ(text, "xxcde.");
  const double seconds = stop.seconds_since(start).value();
  EXPECT_TRUE(seconds >= 0 && seconds < 60) << seconds;
}

// The judge must not pass everything. Each case spoils one thing in a right result.
TEST(Reference, NoticesOneWrongBitAStrayWriteAndAnUnwrittenElement) {
  const GemmProblem problem = make_problem({5, 8, 8}, {.padding = 8});
  const GemmPlan plan = GemmPlan::create(problem).value();
  GemmTrial trial(problem, {.values = Values::integers});
  const auto judge_after_writing = [&](int element, std::uint16_t bits) {
    EXPECT_EQ(trial.run(plan), std::nullopt);
    copy_to_device(static_cast<std::uint16_t*>(trial.operands().c) + element, &bits, 2)
        .throw_if_failed();
    return trial.judge().value_or("");
  };
  ASSERT_EQ(trial.run(plan), std::nullopt);
  EXPECT_EQ(judge_after_writing(16 * 4 + 7, trial.c().bits({0, 4, 7}) ^ 1U).substr(0, 13),
            "C[0][4, 7] is");
  EXPECT_EQ(judge_after_writing(16, 0xfdfd), "C[0][1, 0] was not written");
  for (const int outside : {-1, 8, 16 * 4 + 8}) {
    EXPECT_EQ(
        judge_after_writing(outside, 0),
        "memory outside C was written, " + std::to_string(outside) + " elements from its pointer");
  }
}

// The device has the old value of one input, and the judge the new.
TEST(Reference, NoticesOneWrongScaleBiasOrOffset) {
  GemmProblem problem = make_problem({12, 130, 144, 2}, {.input = f8_e4m3, .output = f32});
  problem = with_epilogue(problem, {epilogue::add(column_bias(problem)), epilogue::silu()});
  for (const Scaled mode : {Scaled::by_line, Scaled::by_block}) {
    const GemmProblem grouped = with_grouped_rows(with_scales(problem, mode, mode));
    GemmTrial trial(grouped, {.values = Values::integers, .group_ends = {5, 11}});
    ASSERT_EQ(trial.run(GemmPlan::create(grouped).value()), std::nullopt);
    const Index last_of_b{1, grouped.b_scale.rows - 1, grouped.b_scale.columns - 1};
    for (const auto& [input, index] : {std::pair{&trial.a_scale(), Index{0, 10, 0}},
                                       {&trial.b_scale(), last_of_b},
                                       {&trial.tensor(0), {1, 0, 129}},
                                       {&trial.offsets(), {0, 0, 0}},
                                       {&trial.offsets(), {0, 0, 1}}}) {
      const double right = input->get(index);
      input->set(index, right - 1);
      EXPECT_NE(trial.judge(), std::nullopt) << index.row << ", " << index.column;
      input->set(index, right);
    }
    EXPECT_EQ(trial.judge(), std::nullopt);
  }
}

// The plan leaves out the last row, whose right value has just the bits of a blank.
TEST(Reference, NoticesAnUnwrittenElementOfATypeWithoutSpareBits) {
  for (const auto& [input, output, blank] :
       {std::tuple{f32, f8_e4m3_fnuz, std::nan("")}, {i32, i32, double{-0x0202'0203}}}) {
    GemmProblem problem = make_problem({2, 1, 1}, {.input = input, .output = output});
    GemmTrial trial(problem, {.values = Values::integers});
    trial.a().set({0, 1, 0}, blank);
    trial.b().set({0, 0, 0}, 1);
    EXPECT_EQ(trial.run(GemmPlan::create(problem).value()), std::nullopt);
    problem.m = 1;
    EXPECT_EQ(trial.run(GemmPlan::create(problem).value()), "C[0][1, 0] was not written");
  }
}

}  // namespace
}  // namespace andesite::conformance
