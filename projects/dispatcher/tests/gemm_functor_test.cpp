// The host's part of launch_gemm. tests/test_gemm_functor.py, at the top, runs the kernels.
#include <gtest/gtest.h>

#include <array>
#include <cstdint>
#include <string>

#include "andesite/gemm_functor/detail/preparation.hpp"

namespace {

namespace own = andesite::detail::gemm_functor;
using andesite::GemmForm;
using andesite::GemmProblem;
using andesite::Order;
using andesite::detail::find_processor;
using andesite::detail::Processor;
using enum andesite::DataType;

constexpr std::array orders{Order::row_major, Order::column_major};

andesite::Matrix laid_out(Order order, andesite::DataType type) {
  return order == Order::row_major ? row_major(type, 64) : column_major(type, 64);
}

GemmProblem problem_of(const GemmForm& form) {
  return {.m = 32,
          .n = 48,
          .k = 64,
          .a = laid_out(form.a_order, form.a),
          .b = laid_out(form.b_order, form.b),
          .c = laid_out(form.c_order, form.a == f64 ? f64 : f32)};
}

auto prepare(const GemmForm& form, const GemmProblem& problem, std::uintptr_t a = 1 << 20,
             const Processor* processor = find_processor("gfx942")) {
  const auto at = [](std::uintptr_t address) { return reinterpret_cast<void*>(address); };
  return own::prepare(own::kernels_for(form), processor, problem,
                      {at(a), at(2 << 20), at(3 << 20)});
}

template <class Visit>
void for_each_form_and_processor(Visit visit) {
  for (const auto type : {f16, bf16, f32, f64, i8, i32, f8_e4m3, f8_e5m2_fnuz}) {
    for (int index = 0; index < 8; ++index) {
      for (const Processor& processor : andesite::detail::processors) {
        SCOPED_TRACE(testing::Message() << "type " << static_cast<int>(type) << ", orders " << index
                                        << ", " << processor.name);
        visit(GemmForm{type, type, orders[index % 2], orders[index / 2 % 2], orders[index / 4]},
              processor);
      }
    }
  }
}

TEST(GemmForms, HaveTheTilesThatTheHostPresumes) {
  for_each_form_and_processor([](const GemmForm& form, const Processor& processor) {
    const own::Kernels kernels = own::kernels_for(form);
    EXPECT_TRUE(own::runs_on(kernels.general, processor));
    EXPECT_EQ(own::spec_for(kernels.general, processor).algorithm.tile,
              own::spec_for(kernels.general, andesite::detail::processors.front()).algorithm.tile);
    if (const Processor* generic = find_processor(processor.generic)) {
      EXPECT_EQ(own::runs_on(kernels.fast, processor), own::runs_on(kernels.fast, *generic));
      EXPECT_EQ(own::spec_for(kernels.fast, processor).algorithm.tile,
                own::spec_for(kernels.fast, *generic).algorithm.tile);
    }
  });
}

TEST(GemmForms, GiveTheirOwnOrdersTheFastKernel) {
  for_each_form_and_processor([](const GemmForm& form, const Processor& processor) {
    const bool runs_along_k =
        form.a_order == Order::row_major && form.b_order == Order::column_major;
    const bool is_of_bytes = form.a == i8 || form.a == f8_e4m3 || form.a == f8_e5m2_fnuz;
    if (is_of_bytes && !runs_along_k) return;
    EXPECT_TRUE(prepare(form, problem_of(form), 1 << 20, &processor)->is_fast);
  });
}

TEST(GemmForms, LeaveOtherLayoutsAlignmentsAndProcessorsToTheGeneralKernel) {
  constexpr GemmForm form{f16, f16, Order::row_major, Order::column_major};
  const GemmProblem problem = problem_of(form);
  EXPECT_FALSE(prepare(form, problem, (1 << 20) + 2)->is_fast);
  EXPECT_FALSE(prepare(form, problem_of({f16, f16, Order::row_major, Order::row_major}))->is_fast);
  EXPECT_FALSE(prepare(form, problem, 1 << 20, nullptr)->is_fast);
  EXPECT_FALSE(prepare(form, problem)->is_empty);
  EXPECT_TRUE(prepare(form, {.a = problem.a, .b = problem.b, .c = problem.c})->is_empty);
}

// Only the general kernel for fp8 takes block scales, and so sums a block at a time.
TEST(GemmForms, KeepToTheGeneralKernelsOrderForBatchInvariance) {
  for (const auto type : {f16, f32, f8_e4m3}) {
    const GemmForm form{type, type, Order::row_major, Order::column_major};
    GemmProblem problem = problem_of(form);
    problem.batch_invariant = true;
    EXPECT_EQ(prepare(form, problem)->is_fast, type != f8_e4m3);
  }
}

TEST(GemmForms, RefuseOtherTypesAndWhatAPlanRefuses) {
  const auto refusal = [](const auto& result) {
    return andesite_status_name(result.status().code()) + (": " + result.status().message());
  };
  constexpr GemmForm form{f16, f16};
  EXPECT_EQ(refusal(prepare(form, problem_of({bf16, bf16}))),
            "ANDESITE_ERROR_INVALID_ARGUMENT: the problem multiplies bf16 by bf16, but the form "
            "f16 by f16");
  EXPECT_EQ(refusal(prepare(form, {})),
            "ANDESITE_ERROR_INVALID_ARGUMENT: the type of A is not set");
  EXPECT_TRUE(refusal(prepare(form, problem_of(form), 0))
                  .starts_with("ANDESITE_ERROR_INVALID_ARGUMENT: the pointer to A"));
  GemmProblem problem = problem_of(form);
  problem.c.type = f64;
  EXPECT_TRUE(refusal(prepare(form, problem)).starts_with("ANDESITE_ERROR_UNSUPPORTED: C is f64"));
}

}  // namespace
