// The problems that are too slow for the quick tier.
#include <algorithm>

#include "andesite/gemm/operation.hpp"
#include "gemm_checks.hpp"
#include "gemm_random_cases.hpp"

namespace andesite::conformance {
namespace {

using detail::gemm::Spec;

// Seconds on the simulator.
ANDESITE_ROUTED_SUITE(Long);

TEST_P(Long, MoreBatchesThanAGridAxisHolds) { expect_right(make_problem({2, 8, 8, 65'537})); }

TEST_P(Long, OneDimensionFarLongerThanTheOthers) {
  for (const Shape shape : {Shape{70'001, 3, 5}, {3, 70'000, 8}, {9, 8, 70'000}}) {
    expect_right(make_problem(shape));
  }
}

TEST_P(Long, MoreBatchesThanAGridAxisHoldsWithScalesAndABias) {
  GemmProblem problem = make_problem({1, 2, 16, 65'537}, f8_e4m3);
  problem = with_scales(problem, Scaled::by_line, Scaled::by_line);
  expect_right(with_epilogue(problem, {epilogue::add(column_bias(problem))}));
}

TEST_P(Long, SumsOfBytesWrap) {
  GemmTrial trial(make_problem({3, 5, 131'072 + 16}, i8));
  fill(trial.a(), -128);
  fill(trial.b(), -128);
  expect_right(trial);
  EXPECT_EQ(trial.c().get({0, 2, 4}), -0x1p31 + 16 * 128 * 128);
}

TEST_P(Long, EveryTypeWithALongKHoweverItIsShared) {
  int turn = 0;
  for (const DataType input : input_types) {
    for (const PlanOptions& plan : {PlanOptions{}, {.split_k = 1}, {.stream_k = true}}) {
      expect_right(make_problem({70, 136, 4112}, input), {.values = values_of_turn(turn++)}, plan);
    }
  }
}

TEST_P(Long, SeededRandomProblems) {
  for (std::uint32_t seed = 1000; seed < 1200; ++seed) {
    SCOPED_TRACE("seed " + std::to_string(seed));
    const RandomCase drawn = random_case(seed, 300);
    expect_right(drawn.problem, drawn.trial, drawn.plan);
  }
}

int compute_units() { return device_info(current_device().value())->compute_units; }

// Hopper's kernels are persistent, and each carries its own state from tile to tile, so all are
// tried. For the portable loop, whose workgroups start afresh, two will do.
std::vector<Spec> busy_kernels(Route route) {
  std::vector<Spec> hopper;
  std::vector<Spec> portable;
  for (const auto& kernel : manifest().kernels) {
    const auto spec = detail::parse_name<Spec>(kernel.name);
    (spec.algorithm.loop == detail::gemm::Loop::hopper ? hopper : portable).push_back(spec);
  }
  if (route == Route::selected && !hopper.empty()) return hopper;
  std::ranges::stable_sort(
      portable, {}, [](const Spec& spec) { return spec.algorithm.tile.m * spec.algorithm.tile.n; });
  return {portable.front(), *std::ranges::find_if(portable, [](const Spec& spec) {
            return spec.signature.scaling == detail::gemm::Scaling::blocks;
          })};
}

// Into bf16 where that can be, with line scales unless it has those of blocks, and a bias.
GemmProblem finished_problem(const Shape& shape, const Spec& spec) {
  GemmProblem problem = make_problem(shape, spec, input_of(spec) == f64 ? f64 : bf16);
  if (problem.a_scale.rows == 0 && problem.c.type != f64) {
    problem = with_scales(problem, Scaled::by_line, Scaled::by_line);
  }
  return with_epilogue(problem, {epilogue::add(column_bias(problem))});
}

constexpr Values exact = Values::integers;

TEST_P(Long, SeveralTilesForEachComputeUnitWithAnEpilogue) {
  for (const Spec& spec : busy_kernels(GetParam())) {
    const detail::Tile tile = spec.algorithm.tile;
    const PlanOptions plan{.kernel = detail::name_of(spec), .split_k = 1};
    // The second row of tiles is a sliver, so each workgroup meets both kinds in turn.
    GemmProblem problem =
        finished_problem({tile.m + 3, tile.n - 8, tile.k + 16, compute_units() + 1}, spec);
    problem.a.batch_stride = problem.b.batch_stride = 0;
    conformance::expect_right(plan, problem, {.values = exact});

    problem = finished_problem({19, 72, 3 * tile.k, 3 * compute_units()}, spec);
    problem.b.batch_stride = 0;
    conformance::expect_right(
        plan,
        with_epilogue(problem, {epilogue::scale(0.125), epilogue::add(row_bias(problem)),
                                epilogue::silu(), epilogue::multiply(full_tensor(problem))}),
        {.values = exact});
  }
}

TEST_P(Long, SeveralRaggedGroupsForEachComputeUnit) {
  for (const Spec& spec : busy_kernels(GetParam())) {
    const detail::Tile tile = spec.algorithm.tile;
    TrialOptions options{.values = exact};
    int end = 0;
    for (int group = 0; group < 3 * compute_units(); ++group) {
      end += group % 50 == 7 ? 2 * tile.m + group % 3 - 1 : group * group % 11;
      options.group_ends.push_back(end);
    }
    const GemmProblem problem = with_grouped_rows(
        finished_problem({end + tile.m + 5, 40, tile.k + 16, 3 * compute_units()}, spec));
    if (detail::gemm::Operation::supports(spec, detail::reference::to_internal(problem))) continue;
    conformance::expect_right({.kernel = detail::name_of(spec)}, problem, options);
  }
}

TEST_P(Long, SeveralPiecesOfKForEachComputeUnit) {
  for (const Spec& spec : busy_kernels(GetParam())) {
    const detail::Tile tile = spec.algorithm.tile;
    const std::string kernel = detail::name_of(spec);
    GemmProblem problem = finished_problem({19, 24, 5 * tile.k - 16, compute_units() + 7}, spec);
    problem.b.batch_stride = 0;
    conformance::expect_right({.kernel = kernel, .split_k = 3}, problem, {.values = exact});
    conformance::expect_right({.kernel = kernel, .stream_k = true}, problem, {.values = exact});
    conformance::expect_right({.kernel = kernel, .stream_k = true},
                              finished_problem({2 * tile.m + 1, tile.n + 8, 9 * tile.k}, spec),
                              {.values = exact});
  }
}

// Minutes on the simulator, and seconds on hardware.
ANDESITE_ROUTED_SUITE(Large);

TEST_P(Large, ManyTilesForEachComputeUnit) {
  for (const std::string_view layouts : {"rcr", "rrr", "ccr", "crc"}) {
    expect_right(make_problem({4360, 4104, 72}, {.layouts = layouts}));
  }
  expect_right(make_problem({520, 392, 200, 75}, {.input = f16, .output = f32}));
}

TEST_P(Large, Cubes) {
  expect_right(make_problem({2048, 2048, 2048}), {.values = Values::reals});
  expect_right(make_problem({2048, 2048, 2048}, {"rrr", f16, f32}));
  expect_right(make_problem({1023, 1025, 1027}));
}

TEST_P(Large, EveryOtherType) {
  int turn = 0;
  for (const DataType input : {f32, f64, i8, i32, f8_e4m3, f8_e5m2_fnuz}) {
    expect_right(make_problem({2056, 2064, 1040}, input), {.values = values_of_turn(turn++)});
    expect_right(make_problem({1023, 1025, 1027}, input), {.values = values_of_turn(turn)});
  }
}

TEST_P(Large, AMixtureOfExpertsWithEveryScaleMode) {
  TrialOptions options{.values = Values::integers};
  for (int group = 1; group <= 16; ++group) options.group_ends.push_back(15 * group * group);
  for (const Scaled mode : every_scaling) {
    const GemmProblem problem = make_problem({4000, 1096, 1040, 16}, {.input = f8_e4m3});
    expect_right(with_grouped_rows(with_scales(problem, mode, mode)), options);
  }
}

TEST_P(Large, MoreGroupsThanAGridAxisHolds) {
  expect_right(with_grouped_rows(make_problem({2000, 8, 8, 65'537})));
}

TEST_P(Large, MoreTilesThanAGridAxisHolds) {
  constexpr std::int64_t rows = std::int64_t{256} * 65'536 + 1;
  GemmProblem problem = make_problem({rows, 1, 8});
  problem.a.row_stride = 1;
  expect_right(problem);
}

}  // namespace
}  // namespace andesite::conformance
