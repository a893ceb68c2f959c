// What a convolution's plans promise about names, workspaces, graphs and mistakes, on a GPU.
#include <array>

#include "andesite/conv/operation.hpp"
#include "conv_checks.hpp"
#include "launch_checks.hpp"

namespace andesite::conformance {
namespace {

using conv::Layout;
using conv::Loop;

const Case small{.axes = square({4, 2}), .inputs = 16, .outputs = 16, .result = f16};
// Its weight gradient has one tile, and many steps.
const Case long_sum{.axes = {{600, 2}}, .groups = 4, .inputs = 8, .outputs = 8};

// One that takes every problem, with matrix instructions if the target has any.
conv::Spec general_kernel(const ConvProblem& problem) {
  for (const conv::Spec& spec : kernels_for(problem)) {
    if (spec.algorithm.loop == Loop::portable && conv::Operation::accepts_any_operands(spec)) {
      return spec;
    }
  }
  throw std::logic_error("the pack has no kernel for any strides");
}

void expect_refused(const ConvProblem& problem, const PlanOptions& options,
                    const std::string& why) {
  expect_failure(ConvPlan::create(problem, options).status(), ANDESITE_ERROR_UNSUPPORTED, why);
}

TEST(Launches, AllocateNothingAndCanBeReplayedAfterThePlanIsGone) {
  const Stream stream = Stream::create().value();
  // Backward data takes two passes, and a kernel for the inputs that nothing touched.
  const Case given{.axes = {{400, 2, 3}}, .inputs = 80, .outputs = 80, .epilogue_ops = 1};
  for (const ConvDirection direction : given.directions) {
    ConvTrial trial(make_problem(given, direction, bf16), given.trial);
    std::optional<ConvPlan> plan = ConvPlan::create(trial.problem(), {.split_k = 2}).value();
    const Buffer workspace = Buffer::allocate(plan->workspace_size()).value();
    const ConvOperands operands = trial.operands();
    trial.upload();
    Status status;
    const auto launch = [&] {
      status = plan->launch(operands, workspace.as_workspace(), stream.get());
    };
    const Graph graph(stream, [&] {
      EXPECT_EQ(allocations_in(launch), 0);
      return status;
    });
    plan.reset();
    EXPECT_TRUE(trial.judge(stream.get()).value_or("").ends_with("[0, 0, 0] was not written"));

    for (const double first : {1.0, -7.0}) {
      (direction == forward ? trial.x() : trial.y()).set({}, first);
      trial.upload();
      graph.launch(stream);
      EXPECT_EQ(trial.judge(stream.get()), std::nullopt);
    }
  }
}

TEST(Plans, ServeAlignedAndMisalignedOperandsInTurn) {
  const ConvProblem problem = make_problem(small, forward, f16);
  const ConvPlan plan = ConvPlan::create(problem).value();
  for (const int offset : {0, 1, 0}) {
    EXPECT_EQ(ConvTrial(problem, {.x_offset = offset}).run(plan), std::nullopt);
  }
}

// Plans of one shape share their kernels, and must not share their numbers.
TEST(Plans, OfOneShapeKeepTheirOwnFactors) {
  ConvProblem problem = make_problem(small, backward_data, f16);
  for (const double factor : {2, 0, -3}) {
    problem.epilogue = {conv_epilogue::add(bias_for(problem), factor),
                        conv_epilogue::clamp(-50, 10 * factor)};
    expect_right(problem);
  }
}

TEST(Plans, ForNothingHaveNoKernelAndTakeNullOperands) {
  const ConvPlan plan = ConvPlan::create(make_problem({small.axes, 0}, forward, f16)).value();
  EXPECT_EQ(plan.kernel_name(), "");
  EXPECT_EQ(plan.workspace_size(), 0U);
  EXPECT_TRUE(plan.launch({}, {}).ok());
}

TEST(Plans, NeverReplaceAForcedKernel) {
  const ConvProblem problem = make_problem(small, forward, f16);
  const conv::Spec wide = kernels_for(problem).front();
  const PlanOptions options = forcing(wide);
  expect_refused(make_problem(small, forward, bf16), options, "it multiplies f16, not bf16");
  expect_refused(make_problem(small, backward_data, f16), options,
                 "its direction is forward, not backward_data");
  expect_refused(make_problem({small.axes}, forward, f16), options, " refuses the problem: ");

  ConvTrial trial(problem, {.w_offset = 1});
  trial.upload();
  expect_failure(
      ConvPlan::create(problem, forcing(wide, {.split_k = 1}))->launch(trial.operands(), {}),
      ANDESITE_ERROR_UNSUPPORTED, "not as aligned as " + *options.kernel);
  EXPECT_EQ(trial.judge(), "y[0, 0, 0, 0] was not written");

  conv::Spec impossible = wide;
  impossible.algorithm.tile.m += 1;
  expect_refused(problem, forcing(impossible), "cannot run on");
  expect_failure(ConvPlan::create(problem, {"fastest"}).status(), ANDESITE_ERROR_INVALID_ARGUMENT,
                 "fastest");
}

// No compiler may start, so these have the code of the kernel that they narrow.
TEST(Names, ThatNarrowAPackedKernelRunItAndRefuseTheRest) {
  Case given = small;
  given.input_order = Order::channels_first;
  given.epilogue_ops = 1;
  const ConvProblem problem = make_problem(given, forward, bf16);
  conv::Spec spec = general_kernel(problem);
  spec.signature.dimensions = 2;
  spec.signature.result_type = detail::DataType::f16;
  spec.signature.x = spec.signature.w = Layout::channels_first;
  spec.signature.y = Layout::channels_last;
  spec.signature.epilogue = {detail::gemm::EpilogueKind::add};
  expect_right(problem, forcing(spec));

  const auto expect_refused_with = [&](auto member, const auto& value, const std::string& why) {
    Case other = given;
    other.*member = value;
    expect_refused(make_problem(other, forward, bf16), forcing(spec), why);
  };
  expect_refused_with(&Case::axes, std::vector<ConvAxis>{{4, 2}}, "it is for 2D problems, not 1D");
  expect_refused_with(&Case::result, f32, "its result is f16, not f32");
  expect_refused_with(&Case::input_order, Order::sliced, "x is not channels_first");
  expect_refused_with(&Case::result_order, Order::ragged, "y is not channels_last");
  expect_refused_with(&Case::epilogue_ops, 0, "its epilogue is add, not ");
}

TEST(Names, FixTheSplitAndTheMergedGroupsOfAWeightGradient) {
  const ConvProblem problem = make_problem(long_sum, backward_weight, f16);
  const auto named = [&](int split, int merged_groups, const PlanOptions& options = {}) {
    conv::Spec spec = general_kernel(problem);
    spec.own = conv::BackwardWeight{split, merged_groups};
    return forcing(spec, options);
  };
  for (const auto& [split, merged] : {std::array{1, 1}, {3, 1}, {3, 2}, {6, 4}}) {
    const PlanOptions options = named(split, merged);
    expect_right(problem, options);
    EXPECT_EQ(ConvPlan::create(problem, options)->workspace_size() != 0, split > 1);
    const std::string json = explain_conv(problem, options).value();
    const std::string choice = json.substr(json.find(R"("choice":)"));
    EXPECT_EQ(std::stoi(choice.substr(choice.find(R"("merged_groups":)") + 16)), merged);
  }

  expect_refused(problem, named(3, 0, {.split_k = 2}), "split-3, and the options ask for another");
  expect_refused(problem, named(0, 2, {.split_k = 1}), "the sums of merged groups must be split");
  expect_refused(problem, named(0, 3), "it merges 3 groups, which does not divide 4");
  expect_refused(problem, named(1, 2), "merged groups need matrix instructions, and a sum in");
  expect_refused(problem, forcing(kernels_for(problem).back(), {.stream_k = true}),
                 "the direct loop splits its sums only evenly");
}

// The misaligned run takes the second kernel.
TEST(Plans, KeepToAWorkspaceLimitAsTheirExplanationsSay) {
  const ConvProblem problem = make_problem(long_sum, backward_weight, bf16);
  const std::size_t wanted = ConvPlan::create(problem)->workspace_size();
  ASSERT_GT(wanted, 0U);
  for (const std::size_t limit : {wanted, wanted - 1, std::size_t{0}}) {
    const PlanOptions options{.max_workspace_bytes = limit};
    const ConvPlan plan = ConvPlan::create(problem, options).value();
    EXPECT_LE(plan.workspace_size(), limit);
    for (const int offset : {0, 1}) {
      expect_right(problem, options, {.values = Values::integers, .x_offset = offset});
    }
    const std::string json = explain_conv(problem, options).value();
    for (const std::string& part :
         {R"("choice":{"kernel":")" + plan.kernel_name() + '"',
          R"("workspace_bytes":)" + std::to_string(plan.workspace_size()) + R"(,"refusal":null)"}) {
      EXPECT_NE(json.find(part), std::string::npos) << part << " is not in " << json;
    }
  }
  expect_refused(problem, {.split_k = 2, .max_workspace_bytes = 0}, "bytes, but the limit is 0");
}

TEST(Plans, RefuseBadOperandsAndWriteNothing) {
  Case given = long_sum;
  given.epilogue_ops = 1;
  ConvTrial trial(make_problem(given, backward_weight, f16));
  const ConvPlan plan = ConvPlan::create(trial.problem(), {.split_k = 2}).value();
  const Buffer memory = Buffer::allocate(plan.workspace_size()).value();
  trial.upload();
  using Change = void (*)(ConvOperands&, Workspace&);
  const auto expect_invalid = [&](const char* words, Change change) {
    ConvOperands operands = trial.operands();
    Workspace workspace = memory.as_workspace();
    change(operands, workspace);
    expect_failure(plan.launch(operands, workspace), ANDESITE_ERROR_INVALID_ARGUMENT, words);
  };
  expect_invalid("the pointer to x (1 x 32 x 600 f16, with strides 19200, 1, 32) is null",
                 [](ConvOperands& all, Workspace&) { all.x = nullptr; });
  expect_invalid("the pointer to y (", [](ConvOperands& all, Workspace&) { all.y = nullptr; });
  expect_invalid("the pointer to w (", [](ConvOperands& all, Workspace&) { all.result = nullptr; });
  expect_invalid("must be null: in the direction backward_weight, w is `result`",
                 [](ConvOperands& all, Workspace&) { all.w = all.result; });
  expect_invalid("the tensor of epilogue[0]",
                 [](ConvOperands& all, Workspace&) { all.tensors = {}; });
  expect_invalid("must be null: the problem has none",
                 [](ConvOperands& all, Workspace&) { all.tensors[1] = all.x; });
  expect_invalid("not a multiple of 2", [](ConvOperands& all, Workspace&) {
    all.y = static_cast<const char*>(all.y) + 1;
  });
  expect_invalid("overlaps the input x", [](ConvOperands& all, Workspace&) { all.x = all.result; });
  expect_invalid("it needs the same pointer, type and strides",
                 [](ConvOperands& all, Workspace&) { all.tensors[0] = all.result; });
  expect_invalid("bytes of workspace at",
                 [](ConvOperands& all, Workspace& room) { all.y = room.data; });
  expect_invalid("the plan needs", [](ConvOperands&, Workspace& room) { --room.size; });
  EXPECT_EQ(trial.judge(), "w[0, 0, 0] was not written");
}

TEST(Plans, OfAnotherOperationAreRefused) {
  const andesite_conv_problem problem = detail::to_c(make_problem(small, forward, f16));
  andesite_plan* plan = nullptr;
  ASSERT_EQ(andesite_conv_plan_create(&problem, nullptr, &plan), ANDESITE_SUCCESS);
  const andesite_gemm_operands operands = ANDESITE_GEMM_OPERANDS_INIT;
  expect_failure(Status(andesite_gemm_launch(plan, &operands, nullptr, 0, nullptr)),
                 ANDESITE_ERROR_INVALID_ARGUMENT, "`plan` is not a plan for");
  const andesite_conv_operands unsized{};
  expect_failure(Status(andesite_conv_launch(plan, &unsized, nullptr, 0, nullptr)),
                 ANDESITE_ERROR_INVALID_ARGUMENT, "`operands->size` is 0");
  andesite_plan_destroy(plan);
}

// Worked by hand, so that the reference and the kernels cannot share a misreading. The padded input
// is 0 1 2 3 4 5, and the two windows take its places 0 and 2, and 2 and 4.
TEST(Reference, AgreesWithAnExampleOfEachDirection) {
  const Case given{.axes = {{5, 2, 2, 2, 1, 0}}, .inputs = 1, .outputs = 1};
  const std::array<std::vector<double>, 3> inputs{{{1, 2, 3, 4, 5}, {10, 1}, {3, 7}}};
  const std::array<std::vector<double>, 3> results{{{2, 24}, {0, 73, 0, 7, 0}, {14, 34}}};
  for (const ConvDirection direction : given.directions) {
    ConvTrial trial(make_problem(given, direction, f32));
    const std::array tensors{&trial.x(), &trial.w(), &trial.y()};
    for (std::size_t role = 0; role < tensors.size(); ++role) {
      tensors[role]->for_each_index(
          [&](const Coordinates& index) { tensors[role]->set(index, inputs[role][index[2]]); });
    }
    expect_right(trial, ConvPlan::create(trial.problem()));
    std::vector<double> found;
    trial.result().for_each_index(
        [&](const Coordinates& index) { found.push_back(trial.result().get(index)); });
    EXPECT_EQ(found, results[static_cast<std::size_t>(direction)]);
  }
}

// The judge must not pass everything. Each case spoils one thing in a right result.
TEST(Reference, NoticesOneWrongBitAStrayWriteAndAnUnwrittenElement) {
  const Case given{.axes = {{4, 2}}, .result_order = Order::sliced, .result = f16};
  ConvTrial trial(make_problem(given, forward, f16), given.trial);
  const ConvPlan plan = ConvPlan::create(trial.problem()).value();
  const auto judge_after_writing = [&](int element, std::uint16_t bits) {
    EXPECT_EQ(trial.run(plan), std::nullopt);
    copy_to_device(static_cast<std::uint16_t*>(trial.operands().result) + element, &bits, 2)
        .throw_if_failed();
    return trial.judge().value_or("");
  };
  ASSERT_EQ(trial.run(plan), std::nullopt);
  EXPECT_EQ(judge_after_writing(2 * 16 + 4, trial.y().bits({0, 4, 2}) ^ 1U).substr(0, 13),
            "y[0, 4, 2] is");
  EXPECT_EQ(judge_after_writing(16, 0xfdfd), "y[0, 0, 1] was not written");
  for (const int outside : {-1, 5, 2 * 16 + 5}) {
    EXPECT_EQ(judge_after_writing(outside, 0), "memory outside the result was written, " +
                                                   std::to_string(outside) +
                                                   " elements from its pointer");
  }
}

// Nothing is launched: the result is all zeros, which the sums of this data are not.
TEST(Reference, NoticesAWrongResultThatIsTooLargeToComputeInFull) {
  const Case given{.axes = {{1024, 3}}, .inputs = 256, .outputs = 256};
  ConvTrial trial(make_problem(given, forward, f16));
  trial.upload();
  fill_memory(trial.operands().result, 0, result_shape(trial.problem()).elements() * sizeof(float))
      .throw_if_failed();
  EXPECT_NE(trial.judge().value_or("").find("] is 0, but should be "), std::string::npos);
}

}  // namespace
}  // namespace andesite::conformance
