// Quantizing, through the public interface.
#include <gtest/gtest.h>

#include <cmath>
#include <limits>

#include "andesite/reference/quantize_trial.hpp"
#include "launch_checks.hpp"

namespace andesite::conformance {
namespace {

using detail::reference::describe;
using detail::reference::Index;
using detail::reference::QuantizeTrial;
using detail::reference::QuantizeTrialOptions;
using enum DataType;

enum class Cover : std::uint8_t { rows, strips, squares };  // 1 x 128, and 128 x 128

constexpr Cover covers[] = {Cover::rows, Cover::strips, Cover::squares};
constexpr DataType inputs[] = {f16, bf16, f32};
constexpr DataType outputs[] = {f8_e4m3, f8_e5m2, f8_e4m3_fnuz, f8_e5m2_fnuz, i8};

struct Storage {
  DataType input = bf16;
  DataType output = f8_e4m3;
  std::string_view layouts = "rr";  // of the input and the output: row-major or column-major
  int padding = 0;                  // of lines, beyond a multiple of 16 elements
};

std::int64_t blocks_of(std::int64_t size) { return (size + 127) / 128; }

QuantizeProblem make_problem(const Index& extents, Cover cover, const Storage& storage = {}) {
  const std::int64_t rows = extents.row;
  const std::int64_t columns = extents.column;
  const auto matrix = [&](DataType type, char layout) {
    const std::int64_t pitch = ((layout == 'r' ? columns : rows) + 15) / 16 * 16 + storage.padding;
    return layout == 'r' ? row_major(type, pitch, rows * pitch)
                         : column_major(type, pitch, columns * pitch);
  };
  const std::int64_t scale_rows = cover == Cover::squares ? blocks_of(rows) : rows;
  const std::int64_t scale_columns = cover == Cover::rows ? 1 : blocks_of(columns);
  return {rows,
          columns,
          extents.batch,
          matrix(storage.input, storage.layouts[0]),
          matrix(storage.output, storage.layouts[1]),
          packed_scale(scale_rows, scale_columns, scale_rows * scale_columns + 1)};
}

void expect_right(const QuantizeProblem& problem, QuantizeTrial& trial) {
  EXPECT_EQ(trial.run(QuantizePlan::create(problem).value()), std::nullopt) << describe(problem);
}

void expect_right(const QuantizeProblem& problem, const QuantizeTrialOptions& options = {}) {
  QuantizeTrial trial(problem, options);
  expect_right(problem, trial);
}

// Quantizes one row, and gives its factor and then its values.
std::vector<double> quantized(const std::vector<double>& values, const Storage& storage) {
  const QuantizeProblem problem = make_problem({1, 1, std::ssize(values)}, Cover::rows, storage);
  QuantizeTrial trial(problem);
  trial.input().for_each_index([&](const Index& at) { trial.input().set(at, values[at.column]); });
  expect_right(problem, trial);
  std::vector<double> results{trial.scale().get({})};
  trial.output().for_each_index(
      [&](const Index& at) { results.push_back(trial.output().get(at)); });
  return results;
}

TEST(Quantize, IsRightForEveryPairOfTypes) {
  int turn = 0;
  for (const DataType output : outputs) {
    for (const DataType input : inputs) {
      expect_right(make_problem({2, 5, 150}, covers[turn++ % 4 % 3], {input, output}));
    }
  }
}

TEST(Quantize, IsRightForEveryLayoutWithPartialBlocks) {
  int turn = 0;
  for (const Cover cover : covers) {
    for (const std::string_view layouts : {"rr", "rc", "cr", "cc"}) {
      ++turn;
      const Storage storage{inputs[turn % 3], outputs[turn % 5], layouts};
      expect_right(make_problem({1, 131, 149}, cover, storage));
    }
  }
}

TEST(Quantize, IsRightForEverySizeOfTeam) {
  for (const std::string_view layouts : {"rr", "cr"}) {
    for (const int columns : {1, 15, 16, 17, 64, 128, 129, 500, 2048, 4113}) {
      expect_right(make_problem({3, 3, columns}, Cover::rows, {.layouts = layouts}));
    }
    for (const int side : {1, 2, 9, 33, 128}) {
      expect_right(make_problem({3, side, 20}, Cover::squares, {.layouts = layouts}));
      expect_right(make_problem({3, 3, side}, Cover::squares, {.layouts = layouts}));
    }
  }
}

TEST(Quantize, TakesAnyAlignment) {
  for (const DataType input : inputs) {
    expect_right(make_problem({2, 3, 144}, Cover::strips, {input}), {.input_offset = 1});
    expect_right(make_problem({2, 3, 144}, Cover::strips, {input}), {.output_offset = 1});
    expect_right(make_problem({2, 3, 144}, Cover::strips, {.input = input, .padding = 1}));
  }
}

TEST(Quantize, FollowsNegativeZeroAndWideStrides) {
  const QuantizeProblem plain = make_problem({2, 3, 130}, Cover::strips);
  for (const auto stride : {&Matrix::row_stride, &Matrix::column_stride, &Matrix::batch_stride}) {
    for (const int factor : {-1, 0, 3}) {
      QuantizeProblem problem = plain;
      problem.input.*stride *= factor;
      problem.output.*stride *= -1;
      expect_right(problem);
    }
    QuantizeProblem far = make_problem({2, 2, 2}, Cover::rows);
    far.input.*stride = (std::int64_t{1} << 31) + 1;
    far.output.*stride = (std::int64_t{1} << 32) + 1;
    expect_right(far);
  }
  QuantizeProblem problem = plain;
  problem.scale = {3, 2, -1, 5, -11};
  expect_right(problem);
}

TEST(Quantize, IgnoresTheStrideOfAnAxisOfOne) {
  QuantizeProblem problem = make_problem({1, 1, 40}, Cover::rows);
  QuantizeTrial trial(problem);
  problem.input.row_stride = problem.output.batch_stride = problem.scale.column_stride =
      std::numeric_limits<std::int64_t>::min();
  expect_right(problem, trial);
}

TEST(Quantize, RoundsToNearestEven) {
  using Row = std::vector<double>;
  EXPECT_EQ(quantized({-254, 1, 3, -5, 253}, {f16, i8}), (Row{2, -127, 0, 2, -2, 126}));
  EXPECT_EQ(quantized({112, 4.25, -4.75, 0x3p-12}, {f32, f8_e4m3}),
            (Row{0.25, 448, 16, -20, 0x1p-8}));
  EXPECT_EQ(quantized({240, 17}, {bf16, f8_e4m3_fnuz}), (Row{1, 240, 16}));
  EXPECT_EQ(quantized({-7, 1.125}, {bf16, f8_e5m2}), (Row{0x1p-13, -57344, 8192}));
}

TEST(Quantize, GivesZerosTinyAndHugeValuesAUsableFactor) {
  using Row = std::vector<double>;
  for (const DataType output : outputs) {
    EXPECT_EQ(quantized({0, -0.0}, {f16, output}), (Row{1, 0, 0}));
    EXPECT_EQ(quantized({0x1p-149, 0}, {f32, output}), (Row{0x1p-126, 0, 0}));
    EXPECT_EQ(quantized({-0x1p-124, 0}, {bf16, output}), (Row{0x1p-126, -4, 0}));
    for (const auto& [input, peak] :
         {std::pair{f16, 0x1p-24}, {f32, double{std::numeric_limits<float>::max()}}}) {
      const Row results = quantized({peak}, {input, output});
      EXPECT_NEAR(results[0] * results[1] / peak, 1, 0x1p-23);
    }
  }
}

TEST(Quantize, MarksOnlyTheBlockOfAnInfinityOrANaN) {
  int turn = 0;
  for (const DataType output : outputs) {
    for (const double special : {-HUGE_VAL, std::nan("")}) {
      const auto problem = make_problem({1, 2, 200}, Cover::strips, {inputs[turn++ % 3], output});
      QuantizeTrial trial(problem);
      trial.input().set({0, 1, 199}, special);
      expect_right(problem, trial);
      EXPECT_TRUE(std::isnan(trial.scale().get({0, 1, 1})));
      EXPECT_EQ(trial.output().bits({0, 1, 199}), 0U);
      EXPECT_GT(trial.scale().get({0, 1, 0}), 0);
    }
  }
}

TEST(Quantize, WritesTheFactorsOfEmptyRowsAndNothingElse) {
  for (const Cover cover : covers) {
    for (const Index& extents : {Index{0, 3, 3}, {2, 0, 3}, {2, 3, 0}}) {
      const QuantizeProblem problem = make_problem(extents, cover);
      expect_right(problem);
      const bool has_work = cover == Cover::rows && extents.column == 0;
      EXPECT_EQ(QuantizePlan::create(problem)->kernel_name(),
                has_work ? "quantize.v1.in-bf16" : "");
    }
  }
}

TEST(Quantize, AllocatesNothingAndIsReplayedByAGraph) {
  const Stream stream = Stream::create().value();
  const QuantizeProblem problem = make_problem({1, 3, 40}, Cover::rows);
  const QuantizePlan plan = QuantizePlan::create(problem).value();
  QuantizeTrial trial(problem);
  const QuantizeOperands operands = trial.operands();
  const Graph graph(stream, [&] {
    Status status;
    EXPECT_EQ(allocations_in([&] { status = plan.launch(operands, {}, stream.get()); }), 0);
    return status;
  });
  for (const double first : {1.0, -7000.0}) {
    trial.input().set({}, first);
    trial.upload();
    graph.launch(stream);
    EXPECT_EQ(trial.judge(stream.get()), std::nullopt);
  }
}

TEST(Quantize, RefusesAProblemThatDoesNotFit) {
  const auto expect_refusal = [](auto change, andesite_status code, const std::string& words,
                                 const PlanOptions& options = {}) {
    QuantizeProblem problem = make_problem({2, 130, 300}, Cover::rows);
    change(problem);
    expect_failure(QuantizePlan::create(problem, options).status(), code, words);
  };
  constexpr auto invalid = ANDESITE_ERROR_INVALID_ARGUMENT;
  constexpr auto unsupported = ANDESITE_ERROR_UNSUPPORTED;
  expect_refusal([](auto& p) { p.columns = -1; }, invalid, "columns = -1");
  expect_refusal([](auto& p) { p.scale.rows = 2; }, invalid,
                 "the scale is 2 x 1, but for an input of 130 x 300 it must be 130 x 1 for rows, "
                 "130 x 3 for blocks of 1 x 128, or 2 x 3");
  expect_refusal([](auto& p) { p.input.type = none; }, invalid, "the type of the input");
  expect_refusal([](auto& p) { p.input.type = f64; }, unsupported, "the input is f64");
  expect_refusal([](auto& p) { p.output.type = u8; }, unsupported, "the output is u8");
  expect_refusal([](auto& p) { p.output.row_stride = 299; }, invalid, "overlaps itself");
  expect_refusal([](auto& p) { p.scale.batch_stride = 0; }, invalid, "the scale (2 x 130 x 1 f32");
  expect_refusal([](auto& p) { p.input.row_stride = 1LL << 60; }, invalid, "address space");
  expect_refusal([](auto& p) { p.batch = 1 << 24; }, unsupported, "more than 2147483647 factors");
  expect_refusal([](auto&) {}, unsupported, "the input is bf16", {"quantize.v1.in-f16"});
  expect_refusal([](auto&) {}, invalid, "split_k", {.split_k = 2});
}

TEST(Quantize, RefusesPointersThatDoNotFit) {
  const QuantizeProblem problem = make_problem({1, 3, 40}, Cover::rows);
  const QuantizePlan plan = QuantizePlan::create(problem).value();
  QuantizeTrial trial(problem);
  trial.upload();
  const auto [input, output, scale] = trial.operands();
  const auto expect_invalid = [&](const QuantizeOperands& operands, const std::string& words) {
    expect_failure(plan.launch(operands, {}), ANDESITE_ERROR_INVALID_ARGUMENT, words);
  };
  expect_invalid({nullptr, output, scale}, "the pointer to the input");
  expect_invalid({input, nullptr, scale}, "the pointer to the output");
  expect_invalid({input, output, static_cast<char*>(scale) + 2}, "not a multiple of 4");
  expect_invalid({output, output, scale}, "overlaps the input");
  expect_invalid({scale, output, scale}, "overlaps the input");
  expect_invalid({input, output, output}, "overlaps the output");
  EXPECT_NE(trial.judge(), std::nullopt);
}

double restored(const QuantizeTrial& trial, Cover cover, std::int64_t row, std::int64_t column) {
  const Index block{0, cover == Cover::squares ? row / 128 : row,
                    cover == Cover::rows ? 0 : column / 128};
  return trial.output().get({0, row, column}) * trial.scale().get(block);
}

// B lies row after row. It is quantized as its transpose, into columns that are contiguous.
TEST(Quantize, FeedsAGemm) {
  constexpr std::int64_t m = 9;
  constexpr std::int64_t n = 136;
  constexpr std::int64_t k = 272;
  for (const auto& [type, a_cover, b_cover] : {std::tuple{i8, Cover::rows, Cover::rows},
                                               {f8_e4m3, Cover::rows, Cover::rows},
                                               {f8_e4m3_fnuz, Cover::strips, Cover::squares}}) {
    const QuantizeProblem of_a = make_problem({1, m, k}, a_cover, {bf16, type, "rr"});
    const QuantizeProblem of_b = make_problem({1, n, k}, b_cover, {bf16, type, "cr"});
    QuantizeTrial a(of_a, {.seed = 1});
    QuantizeTrial b(of_b, {.seed = 2});
    expect_right(of_a, a);
    expect_right(of_b, b);

    const Scale& turned = of_b.scale;
    const GemmPlan plan = GemmPlan::create({.m = m,
                                            .n = n,
                                            .k = k,
                                            .a = of_a.output,
                                            .b = column_major(type, of_b.output.row_stride),
                                            .c = row_major(f32, n),
                                            .a_scale = of_a.scale,
                                            .b_scale = {turned.columns, turned.rows,
                                                        turned.column_stride, turned.row_stride}})
                              .value();
    detail::reference::MirroredMatrix c({1, m, n}, row_major(f32, n), {});
    const Buffer workspace = Buffer::allocate(plan.workspace_size()).value();
    plan.launch({a.operands().output, b.operands().output, c.device_pointer(), a.operands().scale,
                 b.operands().scale},
                workspace.as_workspace())
        .throw_if_failed();
    c.download(nullptr);

    c.for_each_index([&, a_cover = a_cover, b_cover = b_cover](const Index& index) {
      double sum = 0;
      double magnitudes = 0;
      for (std::int64_t at = 0; at < k; ++at) {
        const double term =
            restored(a, a_cover, index.row, at) * restored(b, b_cover, index.column, at);
        sum += term;
        magnitudes += std::abs(term);
      }
      // Between its f32 sums, Hopper adds 128 products with 14 bits.
      const double bound = 0x1p-7 * magnitudes;
      EXPECT_NEAR(c.get(index), sum, bound) << describe(of_a);
    });
  }
}

TEST(Large, QuantizesMoreWorkgroupsThanTheGridIsWide) {
  // Each of these small squares, read across its rows, takes a workgroup of its own.
  QuantizeProblem problem = make_problem({65536 + 3, 65, 17}, Cover::squares, {.layouts = "cr"});
  problem.input.batch_stride = 1;
  expect_right(problem);
}

}  // namespace
}  // namespace andesite::conformance
