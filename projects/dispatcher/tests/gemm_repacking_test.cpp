// Products whose inputs are first copied into the workspace.
#include <algorithm>
#include <array>

#include "andesite/gemm/operation.hpp"
#include "andesite/gemm/repack/operation.hpp"
#include "gemm_checks.hpp"
#include "launch_checks.hpp"

namespace andesite::conformance {
namespace {

// Of the kernels with wide loads along K, the one with the smallest tile.
std::string fast_kernel_for(DataType input) {
  using detail::gemm::Operation;
  using detail::gemm::Spec;
  const auto aligned = detail::reference::to_internal(make_problem({64, 64, 64}, input));
  std::vector<Spec> specs = Operation::instances(*manifest().target.processor);
  std::erase_if(specs, [&](const Spec& spec) {
    return Operation::accepts_any_operands(spec) || Operation::supports(spec, aligned).has_value();
  });
  std::ranges::stable_sort(
      specs, {}, [](const Spec& spec) { return spec.algorithm.tile.m * spec.algorithm.tile.n; });
  return detail::name_of(specs.at(0));
}

// Selection would not repack anything small, so most of these tests name a fast kernel.
GemmPlan repacking_plan(const GemmProblem& problem) {
  const std::string fast = fast_kernel_for(problem.a.type);
  GemmPlan plan = GemmPlan::create(problem, {.kernel = fast, .split_k = 1}).value();
  EXPECT_GT(plan.workspace_size(), 0U) << detail::reference::describe(problem);
  return plan;
}

void expect_right_repacked(const GemmProblem& problem, TrialOptions options = {}) {
  options.values = Values::integers;
  GemmTrial trial(problem, options);
  expect_right(repacking_plan(problem), trial);
}

const GemmProblem odd = make_problem({37, 45, 39, 2});
const GemmProblem long_and_odd = make_problem({37, 45, 1027});

TEST(Repacking, IsRightForEveryLayoutAndEveryRemainderOfK) {
  int turn = 0;
  for (const std::string_view layouts : every_layout) {
    for (const int k : {1, 7, 9, 16, 63, 65, 249}) {
      ++turn;
      expect_right_repacked(
          make_problem({19, 21, k, 2}, {layouts, half_types[turn % 2], float_types[turn % 3],
                                        /*pitch=*/8, /*padding=*/3}),
          {.a_offset = turn % 4, .b_offset = turn % 5});
    }
  }
}

TEST(Repacking, CopiesBytesForKernelsWithScalesAndGroups) {
  int turn = 0;
  for (const DataType input : {i8, f8_e4m3, f8_e4m3_fnuz}) {
    for (const int k : {1, 15, 17, 131}) {
      ++turn;
      const GemmProblem problem =
          with_scales(make_problem({19, 21, k, 2}, {every_layout[turn % 8], input, f32, 16, 3}),
                      Scaled::by_line, Scaled::by_line);
      expect_right_repacked(turn % 3 == 0 ? with_grouped_rows(problem) : problem,
                            {.a_offset = turn % 4, .b_offset = turn % 5});
    }
  }
}

// A pack has fast kernels, and so copies, for some sizes of element only.
TEST(Repacking, IsRightForEverySizeOfElement) {
  using detail::gemm::repack::Operation;
  const detail::Processor& processor = *manifest().target.processor;
  int turn = 0;
  for (const Operation::Spec& spec : Operation::instances(processor)) {
    const detail::gemm::Spec reader = Operation::reader(spec, processor).value();
    const GemmProblem types = detail::reference::to_public(Operation::probes(reader).front());
    for (const std::string_view layouts : {"rcr", "crr", "rrc"}) {
      // Bytes across the lines are read by words if the lines, strides and pointers allow.
      for (const auto& [lines, padding, offset] :
           {std::array{20, 4, 0}, {20, 4, 1}, {19, 4, 0}, {20, 3, 0}}) {
        if (spec.bits != 8 && padding != 3) continue;
        GemmProblem problem = make_problem({lines, 24, 17 + 15 * (turn++ % 3), 2},
                                           {layouts, types.a.type, types.c.type, 16, padding});
        problem.b.type = types.b.type;
        const GemmPlan plan = GemmPlan::create(problem, {detail::name_of(reader), 1}).value();
        EXPECT_GT(plan.workspace_size(), 0U);
        GemmTrial trial(problem,
                        {.values = values_of_turn(turn), .a_offset = offset, .b_offset = offset});
        expect_right(plan, trial);
      }
    }
  }
}

// K is one short of a scale block, or one past it, and the copies' padding must change neither.
TEST(Repacking, KeepsBlockScalesAndTheEpilogue) {
  using detail::gemm::Layout;
  using detail::gemm::Operation;
  using detail::gemm::Scaling;
  using detail::gemm::Spec;
  const std::vector<Spec> specs = Operation::instances(*manifest().target.processor);
  const auto fast = std::ranges::find_if(specs, [](const Spec& spec) {
    return spec.signature.scaling == Scaling::blocks && spec.signature.a_layout == Layout::k_major;
  });
  ASSERT_NE(fast, specs.end());
  for (const int k : {255, 257}) {
    const GemmProblem problem = with_scales(make_problem({21, 130, k, 2}, {"rrr", input_of(*fast)}),
                                            Scaled::by_block, Scaled::by_block);
    const PlanOptions options{.kernel = detail::name_of(*fast), .split_k = 1};
    EXPECT_GT(GemmPlan::create(problem, options)->workspace_size(), 0U);
    expect_right(options, with_epilogue(problem, {epilogue::add(column_bias(problem))}),
                 {.values = Values::integers});
  }
}

TEST(Repacking, FollowsNegativeZeroAndWideStrides) {
  for (const auto matrix : {&GemmProblem::a, &GemmProblem::b}) {
    for (const auto stride : {&Matrix::row_stride, &Matrix::column_stride, &Matrix::batch_stride}) {
      for (const int factor : {-1, 0, 3}) {
        GemmProblem problem = odd;
        problem.*matrix.*stride *= factor;
        expect_right_repacked(problem);
      }
    }
  }
}

TEST(Repacking, ReadsPastFourGigabytes) {
  constexpr std::int64_t far = (std::int64_t{1} << 31) + 1;
  for (const auto stride : {&Matrix::row_stride, &Matrix::column_stride, &Matrix::batch_stride}) {
    GemmProblem problem = make_problem({2, 5, 2, 2});
    problem.a.*stride = far;
    expect_right_repacked(problem);
  }
}

// Plans that differ only in a factor share what selection remembers, the repacked problem included.
TEST(Repacking, KeepsEachPlansOwnFactors) {
  for (const double factor : {2.0, -0.5}) {
    GemmProblem problem = long_and_odd;
    problem.epilogue = {epilogue::scale(factor)};
    const GemmPlan plan = GemmPlan::create(problem, {.split_k = 1}).value();
    EXPECT_GT(plan.workspace_size(), 0U);
    GemmTrial trial(problem);
    expect_right(plan, trial);
  }
}

TEST(Repacking, IsSelectedForALongKAndItsKernelCanBeForced) {
  const GemmPlan selected = GemmPlan::create(long_and_odd, {.split_k = 1}).value();
  const GemmPlan forced = GemmPlan::create(long_and_odd, {selected.kernel_name(), 1}).value();
  EXPECT_GT(selected.workspace_size(), 0U);
  EXPECT_EQ(forced.workspace_size(), selected.workspace_size());
  GemmTrial trial(long_and_odd, {.a_offset = 1, .b_offset = 3});
  expect_right(selected, trial);
  expect_right(forced, trial);
}

TEST(Repacking, OfOneInputStillTakesAnyPointerForTheOther) {
  GemmProblem problem = make_problem({37, 40, 1024});
  problem.a.row_stride += 1;
  const GemmPlan plan = GemmPlan::create(problem, {.split_k = 1}).value();
  EXPECT_EQ(plan.workspace_size(), 37U * 1024 * 2);
  for (const int offset : {0, 1}) {
    GemmTrial trial(problem, {.b_offset = offset});
    expect_right(plan, trial);
  }
}

TEST(Repacking, KeepsToItsWorkspaceAndCopiesAgainWhenAGraphIsReplayed) {
  constexpr std::size_t guard = 256;
  constexpr unsigned char filler = 0xff;
  const Stream stream = Stream::create().value();
  const GemmPlan plan = repacking_plan(odd);
  std::vector<unsigned char> bytes(guard + plan.workspace_size() + guard, filler);
  const Buffer memory = Buffer::allocate(bytes.size()).value();
  copy_to_device(memory.data(), bytes.data(), bytes.size()).throw_if_failed();
  const Workspace workspace{static_cast<char*>(memory.data()) + guard, plan.workspace_size()};

  GemmTrial trial(odd);
  const GemmOperands operands = trial.operands();
  const Graph graph(stream, [&] {
    Status status;
    EXPECT_EQ(allocations_in([&] { status = plan.launch(operands, workspace, stream.get()); }), 0);
    return status;
  });
  for (const double first : {1.0, -7.0}) {
    trial.a().set({0, 0, 0}, first);
    trial.upload();
    graph.launch(stream);
    EXPECT_EQ(trial.judge(stream.get()), std::nullopt);
  }
  copy_to_host(bytes.data(), memory.data(), bytes.size()).throw_if_failed();
  EXPECT_EQ(std::count(bytes.begin(), bytes.begin() + guard, filler), guard);
  EXPECT_EQ(std::count(bytes.end() - guard, bytes.end(), filler), guard);
}

TEST(Repacking, RefusesAWorkspaceThatIsTooSmallOrIsAnOperand) {
  const GemmPlan plan = repacking_plan(odd);
  GemmTrial trial(odd);
  trial.upload();
  const Buffer workspace = Buffer::allocate(plan.workspace_size()).value();
  const auto expect_invalid = [&](const GemmOperands& operands, std::size_t bytes,
                                  const std::string& words) {
    expect_failure(plan.launch(operands, {workspace.data(), bytes}),
                   ANDESITE_ERROR_INVALID_ARGUMENT, words);
  };
  const void* a = trial.operands().a;
  const void* b = trial.operands().b;
  void* c = trial.operands().c;
  const std::string size = std::to_string(workspace.size());
  expect_invalid({a, b, c}, workspace.size() - 1, "the plan needs " + size);

  void* inside = static_cast<char*>(workspace.data()) + 256;
  for (const GemmOperands& operands :
       {GemmOperands{inside, b, c}, {a, inside, c}, {a, b, inside}}) {
    expect_invalid(operands, workspace.size(), "overlaps the " + size + " bytes of workspace");
  }
  EXPECT_EQ(trial.judge(), "C[0][0, 0] was not written");
}

}  // namespace
}  // namespace andesite::conformance
