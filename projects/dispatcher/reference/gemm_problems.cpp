// A GEMM problem in its public form, in the kernels' form, and in words.
#include <fmt/format.h>

#include <array>
#include <string_view>
#include <utility>

#include "andesite/reference/gemm_trial.hpp"
#include "problem_words.hpp"
#include "public_types.hpp"

namespace andesite::detail::reference {
namespace {

andesite::Matrix converted(const gemm::Matrix& matrix) {
  return {detail::to_public(matrix.type), matrix.row_stride, matrix.column_stride,
          matrix.batch_stride};
}

gemm::Matrix converted(const andesite::Matrix& matrix) {
  return {read_type(static_cast<andesite_data_type>(matrix.type), "a type"), matrix.row_stride,
          matrix.column_stride, matrix.batch_stride};
}

// The two forms name their members alike, but for the flags.
template <class To>
To converted(const auto& from, const auto& flags, auto&& flags_of) {
  const auto scale = [](const auto& each) {
    return decltype(To::a_scale){each.rows, each.columns, each.row_stride, each.column_stride,
                                 each.batch_stride};
  };
  To to{from.m,
        from.n,
        from.k,
        from.batch,
        converted(from.a),
        converted(from.b),
        converted(from.c),
        scale(from.a_scale),
        scale(from.b_scale)};
  for (std::size_t index = 0; index < to.epilogue.size(); ++index) {
    const auto& op = from.epilogue[index];
    using Kind = decltype(to.epilogue[index].kind);
    const auto kind = static_cast<Kind>(op.kind);
    to.epilogue[index] = {kind, op.factor, op.low, op.high};
    if (kind == Kind::add || kind == Kind::multiply)
      to.epilogue[index].tensor = converted(op.tensor);
  }
  auto& own = flags_of(to);
  own.grouped_rows = flags.grouped_rows;
  own.batch_invariant = flags.batch_invariant;
  own.fast_accumulation = flags.fast_accumulation;
  own.allow_tf32 = flags.allow_tf32;
  own.unaligned_a = flags.unaligned_a;
  own.unaligned_b = flags.unaligned_b;
  return to;
}

std::string strides_of(const auto& layout) {
  return fmt::format("with strides ({}, {}, {})", layout.batch_stride, layout.row_stride,
                     layout.column_stride);
}

std::string words_for(const andesite::Matrix& matrix) {
  return fmt::format("{} {}", type_name(matrix.type), strides_of(matrix));
}

}  // namespace

GemmProblem to_public(const gemm::Problem& problem) {
  return converted<GemmProblem>(problem, problem.flags, [](auto& to) -> auto& { return to; });
}

gemm::Problem to_internal(const GemmProblem& problem) {
  return converted<gemm::Problem>(problem, problem, [](auto& to) -> auto& { return to.flags; });
}

PlanOptions options_for(const gemm::Split& split, const std::string& kernel) {
  using Kind = gemm::Split::Kind;
  const auto [kind, parts] = split;
  return {.kernel = kernel,
          .split_k = kind == Kind::even || kind == Kind::none ? static_cast<int>(parts) : 0,
          .stream_k = kind == Kind::stream};
}

double multiplications(const GemmProblem& problem) {
  double product = problem.grouped_rows ? 1 : static_cast<double>(problem.batch);
  for (const std::int64_t extent : {problem.m, problem.n, problem.k}) {
    product *= static_cast<double>(extent);
  }
  return product;
}

std::string describe(const GemmProblem& problem, const PlanOptions& options) {
  std::string words =
      fmt::format("M={} N={} K={} batch={}; A {}; B {}; C {}", problem.m, problem.n, problem.k,
                  problem.batch, words_for(problem.a), words_for(problem.b), words_for(problem.c));
  for (const auto& [name, scale] : {std::pair{"A", problem.a_scale}, {"B", problem.b_scale}}) {
    if (scale.rows == 0 && scale.columns == 0) continue;
    words +=
        fmt::format("; scale of {} {}x{} {}", name, scale.rows, scale.columns, strides_of(scale));
  }
  words += words_for_epilogue(problem, words_for);
  for (const auto& [name, is_set] : {std::pair{"; grouped rows", problem.grouped_rows},
                                     {"; batch invariant", problem.batch_invariant},
                                     {"; fast accumulation", problem.fast_accumulation},
                                     {"; tf32 allowed", problem.allow_tf32},
                                     {"; A unaligned", problem.unaligned_a},
                                     {"; B unaligned", problem.unaligned_b}}) {
    if (is_set) words += name;
  }
  return words + words_for_split(options);
}

}  // namespace andesite::detail::reference
