#include "gemm_checks.hpp"

#include <algorithm>
#include <functional>

#include "andesite/gemm/operation.hpp"
#include "andesite/precompiled/build_id.hpp"
#include "andesite/runtime/gpu_test.hpp"
#include "andesite/runtime/pack.hpp"
#include "public_types.hpp"
#include "selection.hpp"

namespace andesite::conformance {
namespace {

namespace gemm = detail::gemm;
using detail::reference::Fault;
using detail::reference::to_internal;
using gemm::Operation;

const detail::runtime::Manifest& portable_kernels() {
  static const auto portable = [] {
    auto subset = manifest();
    std::erase_if(subset.kernels, [](const auto& kernel) {
      return detail::parse_name<gemm::Spec>(kernel.name).algorithm.loop != gemm::Loop::portable;
    });
    return subset;
  }();
  return portable;
}

Matrix lay_out(char order, DataType type, std::int64_t rows, std::int64_t columns,
               const Storage& storage) {
  const std::int64_t length = order == 'r' ? columns : rows;
  const std::int64_t leading =
      gemm::ceil_div(length, storage.pitch) * storage.pitch + storage.padding;
  return order == 'r' ? row_major(type, leading, leading * rows)
                      : column_major(type, leading, leading * columns);
}

DataType tensor_type(const GemmProblem& problem, DataType usual) {
  return problem.c.type == f64 || problem.c.type == i32 ? problem.c.type : usual;
}

Scale scale_of(Scaled mode, Scale lines, Scale blocks) {
  if (mode == Scaled::no) return {};
  const Scale shape = mode == Scaled::by_tensor ? Scale{1, 1}
                      : mode == Scaled::by_line ? lines
                                                : blocks;
  return packed_scale(shape.rows, shape.columns, shape.rows * shape.columns);
}

void report(const Fault& fault, const GemmProblem& problem, const PlanOptions& options,
            const std::string& kernel) {
  if (!fault) return;
  ADD_FAILURE() << *fault << "\n  for " << detail::reference::describe(problem, options)
                << "\n  by " << kernel;
}

Fault attempt(const std::function<Fault()>& action) {
  try {
    return action();
  } catch (const StatusError& error) {
    return error.what();
  }
}

}  // namespace

const detail::runtime::Manifest& manifest() {
  using namespace detail::runtime;
  static const Pack pack(
      find_pack(pack_roots_beside(andesite_version()), to_string(detail::gpu_test::target())),
      detail::pack_build_id());
  static const Manifest gemms = [] {
    Manifest subset = pack.manifest();
    std::erase_if(subset.kernels, [](const KernelRecord& kernel) {
      return detail::operation_of(kernel.name) != Operation::name;
    });
    return subset;
  }();
  return gemms;
}

GemmProblem make_problem(const Shape& shape, const Storage& storage) {
  return {.m = shape.m,
          .n = shape.n,
          .k = shape.k,
          .batch = shape.batch,
          .a = lay_out(storage.layouts[0], storage.input, shape.m, shape.k, storage),
          .b = lay_out(storage.layouts[1], storage.input, shape.k, shape.n, storage),
          .c = lay_out(storage.layouts[2], storage.output, shape.m, shape.n, storage)};
}

bool is_fp8(DataType type) { return std::ranges::count(fp8_types, type) != 0; }

DataType sum_type_of(DataType input) {
  return input == f64 ? f64 : input == i8 || input == i32 ? i32 : f32;
}

std::vector<DataType> outputs_of(DataType input) {
  if (input == f64) return {f64};
  std::vector<DataType> outputs{f32, bf16, f16};
  outputs.insert(outputs.end(), std::begin(fp8_types), std::end(fp8_types));
  if (sum_type_of(input) == i32) outputs.push_back(i32);
  return outputs;
}

GemmProblem make_problem(const Shape& shape, DataType input) {
  return make_problem(shape, {.input = input, .output = sum_type_of(input)});
}

DataType input_of(const gemm::Spec& spec) {
  return spec.signature.source == gemm::Source::any_fp8 ? f8_e5m2
                                                        : detail::to_public(spec.signature.a);
}

GemmProblem make_problem(const Shape& shape, const gemm::Spec& spec, DataType output) {
  const gemm::Signature& signature = spec.signature;
  const std::string layouts{signature.a_layout == gemm::Layout::mn_major ? 'c' : 'r',
                            signature.b_layout == gemm::Layout::mn_major ? 'r' : 'c', 'r'};
  const DataType input = input_of(spec);
  const auto with_sizes = [&](const Shape& sizes) {
    GemmProblem problem = make_problem(sizes, {layouts, input, output, 16, 16});
    problem.b.type =
        signature.source == gemm::Source::any_fp8 ? f8_e4m3_fnuz : detail::to_public(signature.b);
    if (signature.precision == gemm::Precision::reduced) {
      (is_fp8(input) ? problem.fast_accumulation : problem.allow_tf32) = true;
    }
    if (signature.scaling != gemm::Scaling::blocks) return problem;
    return with_scales(problem, Scaled::by_block, Scaled::by_block);
  };
  if (!Operation::supports(spec, to_internal(with_sizes(shape)))) return with_sizes(shape);

  const auto wide =
      static_cast<std::int64_t>(16 / detail::reference::NumberFormat::of(input).bytes());
  const auto whole = [&](std::int64_t size, bool is_contiguous) {
    return is_contiguous ? gemm::ceil_div(size, wide) * wide : size;
  };
  return with_sizes({whole(shape.m, layouts[0] == 'c'), whole(shape.n, layouts[1] == 'r'),
                     whole(shape.k, layouts != "crr"), shape.batch});
}

GemmProblem with_scales(GemmProblem problem, Scaled a, Scaled b) {
  const std::int64_t depth = (problem.k + 127) / 128;
  problem.a_scale = scale_of(a, {problem.m, 1}, {problem.m, depth});
  problem.b_scale = scale_of(b, {1, problem.n}, {depth, (problem.n + 127) / 128});
  return problem;
}

GemmProblem with_epilogue(GemmProblem problem, const std::vector<EpilogueOp>& operations) {
  problem.epilogue = {};
  for (std::size_t index = 0; index < operations.size(); ++index) {
    problem.epilogue.at(index) = operations[index];
  }
  return problem;
}

GemmProblem with_grouped_rows(GemmProblem problem) {
  problem.grouped_rows = true;
  problem.a.batch_stride = problem.c.batch_stride = 0;
  if (problem.a_scale.rows > 1) problem.a_scale.batch_stride = 0;
  return problem;
}

Matrix row_bias(const GemmProblem& problem) {
  return epilogue::per_row(tensor_type(problem, f32), problem.m);
}

Matrix column_bias(const GemmProblem& problem) {
  return epilogue::per_column(tensor_type(problem, bf16), problem.n);
}

Matrix full_tensor(const GemmProblem& problem) {
  return row_major(tensor_type(problem, f16), problem.n,
                   problem.grouped_rows ? 0 : problem.m * problem.n);
}

void fill(MirroredMatrix& matrix, double value) {
  matrix.for_each_index([&](const Index& index) { matrix.set(index, value); });
}

std::vector<std::uint64_t> bits_of(const MirroredMatrix& matrix) {
  std::vector<std::uint64_t> bits;
  matrix.for_each_index([&](const Index& index) { bits.push_back(matrix.bits(index)); });
  return bits;
}

Values values_of_turn(int turn) { return turn % 2 == 0 ? Values::integers : Values::reals; }

std::vector<Route> routes() {
  if (portable_kernels() == manifest()) return {Route::selected};
  return {Route::selected, Route::portable};
}

std::string route_name(const ::testing::TestParamInfo<Route>& info) {
  return info.param == Route::selected ? "selected" : "portable";
}

PlanOptions RoutedTest::routed(const GemmProblem& problem, const TrialOptions& options,
                               PlanOptions plan) {
  const gemm::Problem internal = to_internal(problem);
  if (GetParam() == Route::selected || Operation::is_empty(internal)) return plan;
  static const detail::dispatch::Catalog<Operation> catalog(portable_kernels());
  const auto choice = catalog.select(
      internal,
      {manifest().target.processor, device_info(current_device().value())->compute_units});
  const bool aligned = options.a_offset == 0 && options.b_offset == 0;
  plan.kernel = (aligned ? choice.best : choice.for_any_operands)->record->name;
  return plan;
}

GemmPlan RoutedTest::plan_for(const GemmProblem& problem, const TrialOptions& options,
                              const PlanOptions& plan) {
  return GemmPlan::create(problem, routed(problem, options, plan)).value();
}

void RoutedTest::expect_right(GemmTrial& trial) {
  conformance::expect_right(plan_for(trial.problem()), trial);
}

void RoutedTest::expect_right(const GemmProblem& problem, const TrialOptions& options,
                              const PlanOptions& plan) {
  conformance::expect_right(routed(problem, options, plan), problem, options);
}

void expect_right(const GemmPlan& plan, GemmTrial& trial, const PlanOptions& options) {
  report(attempt([&] { return trial.run(plan); }), trial.problem(), options, plan.kernel_name());
}

void expect_right(const PlanOptions& plan, const GemmProblem& problem,
                  const TrialOptions& options) {
  const Result<GemmPlan> made = GemmPlan::create(problem, plan);
  if (!made) return report(made.status().message(), problem, plan, "no plan");
  if (plan.kernel) {
    EXPECT_EQ(made->kernel_name(), *plan.kernel);
  }
  GemmTrial trial(problem, options);
  expect_right(*made, trial, plan);
}

void expect_right(const PlanOptions& plan, const std::vector<GemmProblem>& problems,
                  TrialOptions options) {
  const Result<GemmArrayPlan> made = GemmArrayPlan::create(problems, plan);
  ASSERT_TRUE(made.ok()) << made.status().message();
  std::vector<GemmTrial> trials;
  std::vector<GemmOperands> operands;
  for (const GemmProblem& problem : problems) {
    ++options.seed;
    trials.emplace_back(problem, options).upload();
    operands.push_back(trials.back().operands());
  }
  const Buffer workspace = Buffer::allocate(made->workspace_size()).value();
  fill_memory(workspace.data(), 0xff, workspace.size()).throw_if_failed();
  const Status status = made->launch(operands, workspace.as_workspace());
  ASSERT_TRUE(status.ok()) << status.message();
  for (std::size_t index = 0; index < trials.size(); ++index) {
    if (const Fault fault = attempt([&] { return trials[index].judge(); })) {
      return report("in problem " + std::to_string(index) + " of an array, " + *fault,
                    problems[index], plan, made->kernel_name());
    }
  }
}

}  // namespace andesite::conformance
