// What attention's plans and launches promise, and that the reference notices faults.
#include <array>
#include <cmath>
#include <span>

#include "andesite/attention/operation.hpp"
#include "attention_checks.hpp"
#include "launch_checks.hpp"

namespace andesite::conformance {
namespace {

ANDESITE_ROUTED_SUITE(Launches);

// The first lengths are split on the device, and the later ones are not.
TEST_P(Launches, AllocateNothingAndReadTheirLengthsAtEachReplay) {
  const Stream stream = Stream::create().value();
  const Case given{.requests = {{1, 700}, {6, 30}}, .forms = {usual_forms[0], usual_forms[1]}};
  for_each_plan(given, [&](AttentionTrial& trial, const AttentionPlan& plan) {
    const Buffer workspace = Buffer::allocate(plan.workspace_size()).value();
    const AttentionOperands operands = trial.operands();
    Status status;
    const auto enqueue = [&] {
      status = plan.launch(operands, workspace.as_workspace(), stream.get());
    };
    const Graph graph(stream, [&] {
      EXPECT_EQ(allocations_in(enqueue), 0);
      return status;
    });
    const std::vector<Request> first = trial.requests();
    const std::vector<Request> later{{4, 17, first[0].pages}, {2, 0}};
    for (const std::vector<Request>& requests : {first, later, first}) {
      trial.set_requests(requests);
      trial.upload();
      graph.launch(stream);
      EXPECT_EQ(trial.judge(stream.get()), std::nullopt);
    }
  });
}

TEST(Plans, KeepToAWorkspaceLimit) {
  const Case given{.requests = {{1, 700}}};
  const AttentionProblem problem = make_problem(given);
  const std::size_t least = AttentionPlan::create(problem, {.split_k = 1})->workspace_size();
  const std::size_t wanted = AttentionPlan::create(problem)->workspace_size();
  ASSERT_LT(least, wanted);
  for (const std::size_t limit : {wanted - 1, least}) {
    const AttentionPlan plan =
        AttentionPlan::create(problem, {.max_workspace_bytes = limit}).value();
    EXPECT_LE(plan.workspace_size(), limit);
    for (const int offset : {0, 1}) {
      EXPECT_EQ(AttentionTrial(problem, {.requests = given.requests, .q_offset = offset}).run(plan),
                std::nullopt);
    }
  }
  expect_failure(AttentionPlan::create(problem, {.max_workspace_bytes = 0}).status(),
                 ANDESITE_ERROR_UNSUPPORTED, "bytes, but the limit is 0");
}

// Plans of one shape share their kernels, and must not share their numbers.
TEST(Plans, OfOneShapeKeepTheirOwnScaleAndCap) {
  AttentionProblem problem = make_problem({.requests = two_requests});
  for (const double number : {0.25, 0.5}) {
    problem.scale = problem.soft_cap = number;
    EXPECT_EQ(AttentionTrial(problem, {two_requests}).run(AttentionPlan::create(problem).value()),
              std::nullopt);
  }
}

TEST(Plans, NeverReplaceAForcedKernel) {
  const auto specs = kernels_of<detail::attention::Operation>(
      detail::reference::to_internal(make_problem({two_requests})));
  const PlanOptions narrow = forcing(specs.front());
  const auto expect_refused = [&](const AttentionProblem& problem, const char* why) {
    expect_failure(AttentionPlan::create(problem, narrow).status(), ANDESITE_ERROR_UNSUPPORTED,
                   why);
  };
  expect_refused(make_problem({two_requests}, usual_forms[1]), "it multiplies f16");
  expect_refused(make_problem({.requests = two_requests, .v_dim = 72}),
                 "head sizes up to 64 and 64");

  AttentionTrial trial = make_trial({.requests = two_requests, .trial = {.v_offset = 1}});
  const AttentionPlan plan = AttentionPlan::create(trial.problem(), narrow).value();
  const Buffer workspace = Buffer::allocate(plan.workspace_size()).value();
  expect_failure(plan.launch(trial.operands(), workspace.as_workspace()),
                 ANDESITE_ERROR_UNSUPPORTED, "not as aligned as " + *narrow.kernel);
}

TEST(Plans, RefuseBadOperandsAndWriteNothing) {
  AttentionTrial trial = make_trial({two_requests}, usual_forms[2]);
  const AttentionPlan plan = AttentionPlan::create(trial.problem()).value();
  const Buffer memory = Buffer::allocate(plan.workspace_size()).value();
  trial.upload();
  using All = AttentionOperands;
  const auto expect_invalid = [&](const char* words, void (*change)(All&, Workspace&)) {
    All operands = trial.operands();
    Workspace workspace = memory.as_workspace();
    change(operands, workspace);
    expect_failure(plan.launch(operands, workspace), ANDESITE_ERROR_INVALID_ARGUMENT, words);
  };
  expect_invalid("the pointer to q (5 x 2 x 64 f16", [](All& all, Workspace&) { all.q = nullptr; });
  expect_invalid("the pointer to v_descale (",
                 [](All& all, Workspace&) { all.v_descale = nullptr; });
  expect_invalid("the pointer to last_page_lens (",
                 [](All& all, Workspace&) { all.last_page_lens = nullptr; });
  expect_invalid("the pointer to kv_lens is",
                 [](All& all, Workspace&) { all.kv_lens = all.q_offsets; });
  expect_invalid("the pointer to bias is", [](All& all, Workspace&) { all.bias = all.q; });
  expect_invalid("not a multiple of 4", [](All& all, Workspace&) {
    all.page_indices = static_cast<const char*>(all.page_indices) + 2;
  });
  expect_invalid("overlaps the input q", [](All& all, Workspace&) { all.q = all.out; });
  expect_invalid("the output out", [](All& all, Workspace&) { all.lse = all.out; });
  expect_invalid("bytes of workspace at",
                 [](All& all, Workspace& room) { all.q_offsets = room.data; });
  expect_invalid("the plan needs", [](All&, Workspace& room) { --room.size; });
  EXPECT_EQ(trial.judge(), "out[0, 0, 0] was not written");
}

// Worked by hand, so that the reference and the kernels cannot share a misreading. The logits are
// 0, ln 2 and ln 4 and the sink's is 0. From the bottom right, the first query sees two keys.
TEST(Reference, AgreesWithAnExample) {
  const auto set = [](AttentionData& data) {
    fill(data.q, [](const Coordinates& at) { return at[2] == 0 ? 1 : 0; });
    fill(data.k.elements, [](const Coordinates& at) { return 2 - at[0]; });
    fill(data.v.elements, [](const Coordinates& at) { return std::array{32, 16, 8}[at[0]]; });
    data.sinks.set({}, 0);
  };
  AttentionTrial trial =
      make_trial({.requests = {{2, 3, {2, 1, 0}}},
                  .heads = 1,
                  .k_dim = 8,
                  .page_size = 1,
                  .mask = causal_mask(),
                  .sinks = f32,
                  .change_problem = [](AttentionProblem& problem) { problem.scale = std::log(2); },
                  .change_inputs = set});
  ASSERT_EQ(trial.run(AttentionPlan::create(trial.problem()).value()), std::nullopt);
  const AttentionData& data = trial.data();
  EXPECT_NEAR(data.out.get({0, 0, 7}), (8 + 2 * 16) / 4.0, 1e-4);
  EXPECT_NEAR(data.out.get({1, 0, 7}), (8 + 2 * 16 + 4 * 32) / 8.0, 1e-4);
  EXPECT_NEAR(data.lse.get({0, 0}), std::log(4), 1e-5);
  EXPECT_NEAR(data.lse.get({0, 1}), std::log(8), 1e-5);
}

// The judge must not pass everything. Each plan differs a little from the trial's problem.
TEST(Reference, NoticesOneKeyTooManyAndAScaleThatIsALittleOff) {
  for (const Form& form : usual_forms) {
    for (const DataType lse : {none, f32}) {
      AttentionTrial trial =
          make_trial({.requests = {{8, 150}}, .mask = causal_mask(), .lse = lse}, form);
      AttentionProblem wider = trial.problem();
      AttentionProblem scaled = trial.problem();
      wider.mask.right = 1;
      scaled.scale *= lse == none ? 1.05 : 1.001;
      for (const AttentionProblem& other : {wider, scaled}) {
        const std::string fault = trial.run(AttentionPlan::create(other).value()).value_or("");
        EXPECT_NE(fault.find(", but should be "), std::string::npos) << fault;
      }
    }
  }
}

TEST(Reference, NoticesAStrayWriteAndOneToARowOfNoRequest) {
  AttentionTrial trial = make_trial({.requests = {{1, 3}}, .spare_tokens = 1});
  const AttentionPlan plan = AttentionPlan::create(trial.problem()).value();
  for (const auto& [element, fault] :
       {std::pair{128, "out[1, 0, 0] was written, but no request has its token"},
        {256, "memory outside out was written, 256 elements from its pointer"}}) {
    ASSERT_EQ(trial.run(plan), std::nullopt);
    fill_memory(static_cast<float*>(trial.operands().out) + element, 0, 4).throw_if_failed();
    EXPECT_EQ(trial.judge(), fault);
  }
}

}  // namespace
}  // namespace andesite::conformance
