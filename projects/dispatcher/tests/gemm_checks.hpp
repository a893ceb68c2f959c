// What the parts of the GEMM conformance test share. All GPU work uses the public interface.
#pragma once

#include <gtest/gtest.h>

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "andesite/andesite.hpp"
#include "andesite/gemm/spec.hpp"
#include "andesite/reference/gemm_trial.hpp"
#include "andesite/runtime/manifest.hpp"

namespace andesite::conformance {

using detail::reference::GemmTrial;
using detail::reference::Index;
using detail::reference::MirroredMatrix;
using detail::reference::TrialOptions;
using detail::reference::Values;
using enum DataType;

// That of the pack under test, with only its GEMMs.
const detail::runtime::Manifest& manifest();

// ---- Types ----

inline constexpr DataType half_types[] = {f16, bf16};
inline constexpr DataType float_types[] = {f16, bf16, f32};
inline constexpr DataType fp8_types[] = {f8_e4m3, f8_e5m2, f8_e4m3_fnuz, f8_e5m2_fnuz};
inline constexpr DataType input_types[] = {f16, bf16,    f32,     f64,          i8,
                                           i32, f8_e4m3, f8_e5m2, f8_e4m3_fnuz, f8_e5m2_fnuz};

bool is_fp8(DataType type);
// The type of an input's sums, and so the output that hides least.
DataType sum_type_of(DataType input);
std::vector<DataType> outputs_of(DataType input);

// ---- Problems ----

struct Shape {
  std::int64_t m = 0;
  std::int64_t n = 0;
  std::int64_t k = 0;
  std::int64_t batch = 1;
};

struct Storage {
  std::string_view layouts = "rcr";  // of A, B and C: row-major or column-major
  DataType input = bf16;
  DataType output = bf16;
  // Lines are padded up to a multiple of `pitch` elements, and then by `padding` more.
  int pitch = 1;
  int padding = 0;
};

inline constexpr std::string_view every_layout[] = {"rrr", "rrc", "rcr", "rcc",
                                                    "crr", "crc", "ccr", "ccc"};

GemmProblem make_problem(const Shape& shape, const Storage& storage = {});
// In the usual layout, with C in the type of the sums.
GemmProblem make_problem(const Shape& shape, DataType input);
// Of the kernel's types and layouts. Sizes grow to multiples of 16 bytes if it needs that, and it
// has block scales if the kernel takes them.
GemmProblem make_problem(const Shape& shape, const detail::gemm::Spec& spec, DataType output);
// One that the kernel multiplies.
DataType input_of(const detail::gemm::Spec& spec);

enum class Scaled : std::uint8_t { no, by_tensor, by_line, by_block };

inline constexpr Scaled every_scaling[] = {Scaled::no, Scaled::by_tensor, Scaled::by_line,
                                           Scaled::by_block};

// Packed, and different for each matrix of the batch.
GemmProblem with_scales(GemmProblem problem, Scaled a, Scaled b);
GemmProblem with_epilogue(GemmProblem problem, const std::vector<EpilogueOp>& operations);
// Makes groups of the batch. A scale of A's rows becomes one for all groups.
GemmProblem with_grouped_rows(GemmProblem problem);

// Tensors of a type that the problem's epilogue takes, different for each matrix of the batch.
Matrix row_bias(const GemmProblem& problem);
Matrix column_bias(const GemmProblem& problem);
Matrix full_tensor(const GemmProblem& problem);

// ---- Checks ----

void fill(MirroredMatrix& matrix, double value);
std::vector<std::uint64_t> bits_of(const MirroredMatrix& matrix);

// How a test's kernel is chosen. Where a pack has two main loops, selection would leave the slower
// one almost unused, so each test also runs with the best portable kernel forced.
enum class Route : std::uint8_t { selected, portable };

std::vector<Route> routes();
std::string route_name(const ::testing::TestParamInfo<Route>& info);

class RoutedTest : public ::testing::TestWithParam<Route> {
 protected:
  // `plan` with the route's kernel, if it has one.
  static PlanOptions routed(const GemmProblem& problem, const TrialOptions& options = {},
                            PlanOptions plan = {});
  static GemmPlan plan_for(const GemmProblem& problem, const TrialOptions& options = {},
                           const PlanOptions& plan = {});

  // For a trial whose inputs the test has set, or whose output it will read.
  static void expect_right(GemmTrial& trial);
  static void expect_right(const GemmProblem& problem,
                           const TrialOptions& options = {.values = Values::integers},
                           const PlanOptions& plan = {});
};

// A refusal is a failure too. None of these throws, so a test goes on to its next problem.
void expect_right(const GemmPlan& plan, GemmTrial& trial, const PlanOptions& options = {});
void expect_right(const PlanOptions& plan, const GemmProblem& problem, const TrialOptions& options);
// As an array, in one launch.
void expect_right(const PlanOptions& plan, const std::vector<GemmProblem>& problems,
                  TrialOptions options);

// Exact data and real data in turn.
Values values_of_turn(int turn);

}  // namespace andesite::conformance

// NOLINTBEGIN(bugprone-macro-parentheses): a class name takes none
#define ANDESITE_ROUTED_SUITE(Suite)  \
  class Suite : public RoutedTest {}; \
  INSTANTIATE_TEST_SUITE_P(, Suite, ::testing::ValuesIn(routes()), route_name)
// NOLINTEND(bugprone-macro-parentheses)
