// The problem that bench's options ask for.
#include <algorithm>
#include <array>

#include "andesite/gemm/problem.hpp"
#include "andesite/precompiled/problem.hpp"
#include "andesite/targets/error.hpp"
#include "commands.hpp"
#include "words.hpp"

namespace andesite::detail::cli {
namespace {

Matrix dense(char order, andesite::DataType type, std::int64_t rows, std::int64_t columns) {
  std::int64_t elements = 0;
  if (__builtin_mul_overflow(rows, columns, &elements)) {
    throw Error(ErrorKind::invalid_argument, "a matrix of " + std::to_string(rows) + " by " +
                                                 std::to_string(columns) + " is too large");
  }
  return order == 'r' ? row_major(type, columns, elements) : column_major(type, rows, elements);
}

// Its strides are those of a matrix, which refuses sizes that are too large.
Scale dense_scale(std::int64_t rows, std::int64_t columns) {
  return packed_scale(rows, columns,
                      dense('r', andesite::DataType::f32, rows, columns).batch_stride);
}

std::int64_t blocks_of(std::int64_t size) { return gemm::ceil_div(size, gemm::scale_block); }

Scale scale_named(const std::string& name, const Scale& lines, const Scale& blocks) {
  if (name == "none") return {};
  return name == "tensor" ? dense_scale(1, 1) : name == "line" ? lines : blocks;
}

andesite::DataType default_output(const BenchRequest& request, andesite::DataType input) {
  using enum andesite::DataType;
  const bool scaled = request.a_scale != "none" || request.b_scale != "none";
  if (input == i8 || input == i32) return scaled ? bf16 : i32;
  return is_fp8_type(input) ? bf16 : input;
}

void add_epilogue(const std::vector<std::string>& names, GemmProblem& problem) {
  Matrix whole = problem.c;
  whole.type = epilogue_tensor_type(whole.type);
  set_epilogue(problem.epilogue, names, [&](NamedOperation::Tensor tensor) {
    if (tensor == NamedOperation::Tensor::all) return whole;
    return tensor == NamedOperation::Tensor::rows ? epilogue::per_row(whole.type)
                                                  : epilogue::per_column(whole.type, problem.n);
  });
}

GemmProblem gemm_problem_of(const BenchRequest& request, std::int64_t m, std::int64_t n,
                            std::int64_t k) {
  const std::string layout = request.layout.value_or("rcr");
  const andesite::DataType type = parse_type(request.type.value_or("bf16"));
  const andesite::DataType b_type = request.b_type ? parse_type(*request.b_type) : type;
  const andesite::DataType out_type =
      request.out_type ? parse_type(*request.out_type) : default_output(request, type);
  GemmProblem problem{
      .m = m,
      .n = n,
      .k = k,
      .batch = request.groups.value_or(request.batch),
      .a = dense(layout.at(0), type, m, k),
      .b = dense(layout.at(1), b_type, k, n),
      .c = dense(layout.at(2), out_type, m, n),
      .a_scale = scale_named(request.a_scale, dense_scale(m, 1), dense_scale(m, blocks_of(k))),
      .b_scale =
          scale_named(request.b_scale, dense_scale(1, n), dense_scale(blocks_of(k), blocks_of(n))),
      .grouped_rows = request.groups.has_value(),
      .batch_invariant = request.batch_invariant,
      .fast_accumulation = request.fast_accumulation,
      .allow_tf32 = request.allow_tf32,
      .unaligned_a = request.unaligned,
      .unaligned_b = request.unaligned};
  if (problem.grouped_rows) {
    problem.a.batch_stride = problem.c.batch_stride = 0;
    if (request.a_scale != "tensor") problem.a_scale.batch_stride = 0;
  }
  add_epilogue(request.epilogue, problem);
  return problem;
}

std::int64_t default_side(bool simulated) { return simulated ? 256 : 4096; }

}  // namespace

std::vector<std::string> epilogue_names() {
  std::vector<std::string> names;
  names.reserve(named_operations.size());
  for (const NamedOperation& named : named_operations) names.emplace_back(named.name);
  return names;
}

std::vector<GemmProblem> gemm_problems_of(const BenchRequest& request, bool simulated) {
  const std::int64_t side = default_side(simulated);
  const std::int64_t count = request.array.value_or(1);
  std::vector<GemmProblem> problems;
  for (std::int64_t share = 1; share <= count; ++share) {
    const std::int64_t m = gemm::ceil_div(request.m.value_or(side) * share, count);
    problems.push_back(
        gemm_problem_of(request, m, request.n.value_or(side), request.k.value_or(side)));
  }
  return problems;
}

// Sizes go as 3, 0, 1, 7, 2 and round again.
std::vector<std::int32_t> ragged_group_ends(const GemmProblem& problem) {
  constexpr std::array weights{3, 0, 1, 7, 2};
  std::vector<std::int32_t> ends(problem.batch);
  std::int32_t total = 0;
  for (std::size_t group = 0; group < ends.size(); ++group) {
    total += weights[group % weights.size()];
    ends[group] = total;
  }
  for (std::int32_t& end : ends) end = static_cast<std::int32_t>(problem.m * end / ends.back());
  return ends;
}

QuantizeProblem quantize_problem_of(const BenchRequest& request, bool simulated) {
  const std::int64_t rows = request.m.value_or(default_side(simulated));
  const std::int64_t columns = request.n.value_or(default_side(simulated));
  const std::string layout = request.layout.value_or("rr");
  return {rows,
          columns,
          request.batch,
          dense(layout.at(0), parse_type(request.type.value_or("bf16")), rows, columns),
          dense(layout.at(1), parse_type(request.out_type.value_or("f8_e4m3")), rows, columns),
          dense_scale(request.scale == "128x128" ? blocks_of(rows) : rows,
                      request.scale == "row" ? 1 : blocks_of(columns))};
}

// What is given goes into the problem even if the algorithm has no use for it, which the library
// then refuses.
PrimitiveProblem primitive_problem_of(const BenchRequest& request, bool simulated) {
  using precompiled::AlgorithmTraits;
  const AlgorithmTraits& traits =
      *std::ranges::find(precompiled::algorithms(), request.operation, &AlgorithmTraits::name);
  PrimitiveProblem problem{.algorithm = traits.algorithm,
                           .count = request.count.value_or(1 << (simulated ? 14 : 24)),
                           .descending = request.descending};

  (traits.has_keys ? problem.key_type : problem.value_type) =
      parse_type(request.type.value_or("i32"));
  if (request.value_type && !traits.has_keys) {
    throw Error(ErrorKind::invalid_argument,
                request.operation + " has no keys, so --dtype gives the type of its values");
  }
  if (request.value_type) {
    problem.value_type = parse_type(*request.value_type);
  } else if (traits.has_keys && traits.combines) {
    problem.value_type = problem.key_type;
  }
  if (request.out_type) problem.result_type = parse_type(*request.out_type);

  if (request.op) {
    const auto& names = precompiled::operator_names;
    problem.op = static_cast<Operator>(std::ranges::find(names, *request.op) - names.begin());
  } else if (traits.combines) {
    problem.op = traits.algorithm == Algorithm::arg_reduce ? Operator::max : Operator::sum;
  }

  if (traits.segmented) problem.offset_type = andesite::DataType::i64;
  problem.segments =
      request.segments.value_or(traits.segmented ? (problem.count + 4095) / 4096 : 0);
  const std::int64_t others = traits.algorithm == Algorithm::histogram ? 257 : problem.count;
  problem.other_count = request.other_count.value_or(traits.has_others ? others : 0);
  const std::int64_t k = std::min<std::int64_t>(problem.count, 100);
  problem.k = request.k.value_or(traits.algorithm == Algorithm::top_k ? k : 0);
  return problem;
}

}  // namespace andesite::detail::cli
