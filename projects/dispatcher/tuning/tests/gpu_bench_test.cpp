// The tuner's checks, on real launches.
#include "gpu_bench.hpp"

#include <gtest/gtest.h>

#include "andesite/reference/conv_trial.hpp"
#include "andesite/reference/sampled_trial.hpp"
#include "session.hpp"

namespace andesite::detail::tuning {
namespace {

using Type = andesite::DataType;
using reference::Fault;
using reference::to_internal;

GemmProblem dense(std::int64_t m, std::int64_t n, std::int64_t k, Type input = Type::f16,
                  Type output = Type::f32) {
  return {.m = m,
          .n = n,
          .k = k,
          .a = row_major(input, k, m * k),
          .b = column_major(input, k, n * k),
          .c = row_major(output, n, m * n)};
}

conv::Problem weight_gradient(std::int64_t batch, std::int64_t channels) {
  ConvProblem problem{.direction = ConvDirection::backward_weight,
                      .dimensions = 1,
                      .batch = batch,
                      .in_channels = channels,
                      .out_channels = 16,
                      .axes = {ConvAxis{.input = 130, .filter = 3}}};
  problem.x = channels_last(Type::f16, problem.x_shape());
  problem.w = channels_last(Type::f32, problem.w_shape());
  problem.y = channels_last(Type::f16, problem.y_shape());
  return to_internal(problem);
}

// What the trial of one problem says of the plan for another, which stands for a kernel with a bug.
std::string verdict(const GemmProblem& wanted, const GemmProblem& computed) {
  const GemmPlan plan = GemmPlan::create(computed).value();
  const Buffer workspace = Buffer::allocate(plan.workspace_size()).value();
  return reference::SampledTrial(wanted).run(plan, workspace.as_workspace()).value_or("right");
}

TEST(SampledTrial, PassesEachKindOfProblem) {
  std::vector<GemmProblem> problems(5, dense(19, 24, 40, Type::bf16, Type::bf16));
  problems[0].batch = 3;
  problems[0].epilogue = {epilogue::add(epilogue::per_column(Type::f32)), epilogue::gelu(),
                          epilogue::multiply(problems[0].c)};
  problems[1].a = column_major(Type::bf16, 21);
  problems[1].c = column_major(Type::f8_e4m3, 23);
  problems[2].b.column_stride = -40;
  problems[2].c = {Type::f16, -60, 2};
  problems[3].unaligned_a = problems[3].unaligned_b = true;
  problems[4].grouped_rows = true;
  problems[4].batch = 25;
  problems[4].a.batch_stride = problems[4].c.batch_stride = 0;

  problems.push_back(dense(5, 130, 144, Type::f8_e4m3, Type::bf16));
  problems.back().a_scale = packed_scale(5, 2);
  problems.back().b_scale = packed_scale(2, 2);
  problems.push_back(dense(5, 16, 32, Type::i8, Type::f16));
  problems.back().a_scale = packed_scale(5, 1);
  problems.back().b_scale = packed_scale(1, 16);
  problems.push_back(dense(1, 9, 7, Type::i8, Type::i32));
  problems.push_back(dense(9, 1, 7, Type::f64, Type::f64));
  for (const GemmProblem& problem : problems) {
    EXPECT_EQ(verdict(problem, problem), "right") << &problem - problems.data();
  }
}

TEST(SampledTrial, FindsEachKindOfBug) {
  // Too large for every element to be judged.
  const GemmProblem wanted = dense(270, 264, 16);
  const auto expect = [&](const char* complaint, void (*plant)(GemmProblem&)) {
    GemmProblem computed = wanted;
    plant(computed);
    const std::string said = verdict(wanted, computed);
    EXPECT_NE(said.find(complaint), std::string::npos) << said;
  };
  expect("right", [](GemmProblem&) {});
  expect("but should be", [](GemmProblem& problem) { problem.k -= 1; });
  expect("but should be",
         [](GemmProblem& problem) { problem.epilogue = {epilogue::scale(1.0001)}; });
  expect("C[0][269, 0] was not written", [](GemmProblem& problem) { problem.m -= 1; });
  expect("C[0][0, 263] was not written", [](GemmProblem& problem) { problem.n -= 1; });
  expect("memory after C was written", [](GemmProblem& problem) { problem.c.row_stride += 1; });
}

class Benches : public testing::Test {
 protected:
  DeviceInfo device_ = device_info(current_device().value()).value();
};

TEST_F(Benches, OfferEachSplitOnceAndRunIt) {
  GpuBenches benches(device_, std::nullopt);
  const std::unique_ptr<Bench> bench = benches.bench_for(to_internal(dense(16, 32, 512)));
  const std::string kernel = bench->ranking().front().kernel;
  const Contender split = bench->resolve({kernel, 2});
  EXPECT_TRUE(split != bench->resolve({kernel, 1}));
  EXPECT_TRUE(bench->resolve({kernel, 512}) == bench->resolve({kernel, 1024}));
  EXPECT_THROW(static_cast<void>(bench->resolve({"no kernel"})), Refused);

  bench->set_up();
  EXPECT_EQ(bench->check(split), Fault());
  EXPECT_GT(bench->time(split), 0);
  EXPECT_EQ(bench->check_thoroughly(split), Fault());
}

TEST_F(Benches, HoldARematchWithFewerRows) {
  GemmProblem problem = dense(48, 16, 512, Type::i8, Type::bf16);
  problem.a_scale = packed_scale(48, 1);
  problem.epilogue = {epilogue::add(problem.c)};
  const Job job{to_internal(problem), shape_of(to_internal(problem)), ""};
  GpuBenches benches(device_, std::nullopt);
  const std::unique_ptr<Bench> bench = benches.bench_for(with_size(job, 32).problem);
  const Contest rematch = hold_rematch(*bench, bench->ranking().back(), {1, 1, 1});
  EXPECT_TRUE(rematch.winner && rematch.standings.size() == 2);
}

TEST_F(Benches, RunAConvolutionWhoseNameFixesItsSplitOnASmallerBatch) {
  const conv::Problem problem = weight_gradient(5, 8);
  GpuBenches benches(device_, std::nullopt);
  const std::unique_ptr<Bench> bench =
      benches.bench_for(with_size({problem, shape_of(problem), ""}, 4).problem);
  const std::string kernel = bench->ranking().front().kernel + ".split-2";
  const Contender split = bench->resolve({kernel});
  EXPECT_TRUE((split == Contender{kernel, 2}) && bench->resolve(split) == split);
  EXPECT_THROW(static_cast<void>(bench->resolve({kernel, 3})), Refused);

  bench->set_up();
  EXPECT_EQ(bench->check(split), Fault());
  EXPECT_GT(bench->time(split), 0);
}

TEST_F(Benches, RefuseWhatAPlanWouldNotUse) {
  const auto refuses_split = [&](const GemmProblem& problem, std::optional<std::size_t> limit) {
    GpuBenches benches(device_, limit);
    const std::unique_ptr<Bench> bench = benches.bench_for(to_internal(problem));
    const std::string kernel = bench->ranking().front().kernel;
    try {
      return bench->resolve({kernel, 4}).split_k == 1;
    } catch (const Refused&) {
      return true;
    }
  };
  GemmProblem problem = dense(16, 32, 2048);
  EXPECT_FALSE(refuses_split(problem, std::nullopt));
  EXPECT_TRUE(refuses_split(problem, 0));
  EXPECT_TRUE(refuses_split(dense(8192, 8192, 2048), std::nullopt));
  problem.batch_invariant = true;
  EXPECT_TRUE(refuses_split(problem, std::nullopt));
}

TEST_F(Benches, RefuseAProblemThatDoesNotFit) {
  GpuBenches benches(device_, std::nullopt);
  EXPECT_THROW(benches.bench_for(to_internal(dense(1 << 22, 1 << 22, 1)))->set_up(), Refused);
  EXPECT_THROW(benches.bench_for(weight_gradient(1 << 20, 1 << 20))->set_up(), Refused);
}

}  // namespace
}  // namespace andesite::detail::tuning
