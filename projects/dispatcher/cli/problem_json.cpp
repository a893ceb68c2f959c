// The problems in reports. docs/commands.md lists the keys, which later versions only add to.
#include "andesite/attention/problem.hpp"
#include "andesite/conv/problem.hpp"
#include "andesite/gemm/problem.hpp"
#include "andesite/precompiled/problem.hpp"
#include "json.hpp"
#include "public_types.hpp"

namespace andesite::detail::cli {
namespace {

Json matrix_json(const Matrix& matrix) {
  return {{"type", type_name(matrix.type)},
          {"row_stride", matrix.row_stride},
          {"column_stride", matrix.column_stride},
          {"batch_stride", matrix.batch_stride}};
}

Json scale_json(const Scale& scale) {
  if (scale.rows == 0 && scale.columns == 0) return {};
  return {{"rows", scale.rows},
          {"columns", scale.columns},
          {"row_stride", scale.row_stride},
          {"column_stride", scale.column_stride},
          {"batch_stride", scale.batch_stride}};
}

Json tensor_json(const auto& tensor, int rank) {
  if (tensor.type == andesite::DataType::none) return {};
  const std::int64_t* first = tensor.strides.data();
  return {{"type", type_name(tensor.type)}, {"strides", std::vector(first, first + rank)}};
}

Json cache_json(const KvCache& cache) {
  const int rank = cache.layout == KvLayout::linear ? 4 : 5;
  return {{"layout", name_of(static_cast<attention::Layout>(cache.layout))},
          {"pages", cache.pages},
          {"page_size", cache.page_size},
          {"heads", cache.heads},
          {"k_dim", cache.k_dim},
          {"v_dim", cache.v_dim},
          {"k", tensor_json(cache.k, rank)},
          {"v", tensor_json(cache.v, rank)},
          {"k_descale", tensor_json(cache.k_descale, 2)},
          {"v_descale", tensor_json(cache.v_descale, 2)}};
}

Json epilogue_json(const auto& problem, auto json_of_tensor) {
  Json list = Json::array();
  for (const auto& [kind, factor, low, high, tensor] : problem.epilogue) {
    if (kind == EpilogueKind::none) continue;
    list.push_back(
        {{"kind", name_of(static_cast<gemm::EpilogueKind>(kind))},
         {"factor", factor},
         {"low", low},
         {"high", high},
         {"tensor", tensor.type == andesite::DataType::none ? Json() : json_of_tensor(tensor)}});
  }
  return list;
}

}  // namespace

Json problem_json(const GemmProblem& problem) {
  return {{"m", problem.m},
          {"n", problem.n},
          {"k", problem.k},
          {"batch", problem.batch},
          {"a", matrix_json(problem.a)},
          {"b", matrix_json(problem.b)},
          {"c", matrix_json(problem.c)},
          {"a_scale", scale_json(problem.a_scale)},
          {"b_scale", scale_json(problem.b_scale)},
          {"epilogue", epilogue_json(problem, matrix_json)},
          {"grouped_rows", problem.grouped_rows},
          {"batch_invariant", problem.batch_invariant},
          {"fast_accumulation", problem.fast_accumulation},
          {"allow_tf32", problem.allow_tf32},
          {"unaligned_a", problem.unaligned_a},
          {"unaligned_b", problem.unaligned_b}};
}

Json problem_json(const ConvProblem& problem) {
  const auto ranked = [&](const ConvTensor& tensor) {
    return tensor_json(tensor, 2 + problem.dimensions);
  };
  Json axes = Json::array();
  for (int index = 0; index < problem.dimensions; ++index) {
    const ConvAxis& axis = problem.axes.at(index);
    axes.push_back({{"input", axis.input},
                    {"filter", axis.filter},
                    {"stride", axis.stride},
                    {"dilation", axis.dilation},
                    {"padding_before", axis.padding_before},
                    {"padding_after", axis.padding_after},
                    {"output", axis.output()}});
  }
  return {{"direction", name_of(static_cast<conv::Direction>(problem.direction))},
          {"batch", problem.batch},
          {"in_channels", problem.in_channels},
          {"out_channels", problem.out_channels},
          {"groups", problem.groups},
          {"axes", axes},
          {"x", ranked(problem.x)},
          {"w", ranked(problem.w)},
          {"y", ranked(problem.y)},
          {"epilogue", epilogue_json(problem, ranked)}};
}

Json problem_json(const AttentionProblem& problem) {
  const PageTable& table = problem.table;
  const AttentionMask& mask = problem.mask;
  return {{"batch", problem.batch},
          {"tokens", problem.tokens},
          {"heads", problem.heads},
          {"q", tensor_json(problem.q, 3)},
          {"out", tensor_json(problem.out, 3)},
          {"cache", cache_json(problem.cache)},
          {"table",
           {{"kind", name_of(static_cast<attention::TableKind>(table.kind))},
            {"entries", table.entries},
            {"row_stride", table.row_stride}}},
          {"mask",
           {{"diagonal", name_of(static_cast<attention::Diagonal>(mask.diagonal))},
            {"left", mask.left},
            {"right", mask.right},
            {"sink_keys", mask.sink_keys}}},
          {"scale", problem.scale},
          {"soft_cap", problem.soft_cap},
          {"q_descale", tensor_json(problem.q_descale, 2)},
          {"bias", tensor_json(problem.bias, 3)},
          {"bias_keys", problem.bias_keys},
          {"sinks", tensor_json(problem.sinks, 1)},
          {"lse", tensor_json(problem.lse, 2)}};
}

Json problem_json(const AppendKvProblem& problem) {
  return {{"tokens", problem.tokens},
          {"new_k", tensor_json(problem.new_k, 3)},
          {"new_v", tensor_json(problem.new_v, 3)},
          {"slots", tensor_json(problem.slots, 1)},
          {"cache", cache_json(problem.cache)}};
}

Json problem_json(const QuantizeProblem& problem) {
  return {{"rows", problem.rows},
          {"columns", problem.columns},
          {"batch", problem.batch},
          {"input", matrix_json(problem.input)},
          {"output", matrix_json(problem.output)},
          {"scale", scale_json(problem.scale)}};
}

Json problem_json(const PrimitiveProblem& problem) {
  return {{"algorithm", precompiled::traits_of(problem.algorithm).name},
          {"op", precompiled::operator_names.at(static_cast<std::size_t>(problem.op))},
          {"count", problem.count},
          {"key_type", type_name(problem.key_type)},
          {"value_type", type_name(problem.value_type)},
          {"result_type", type_name(problem.result_type)},
          {"offset_type", type_name(problem.offset_type)},
          {"segments", problem.segments},
          {"other_count", problem.other_count},
          {"k", problem.k},
          {"descending", problem.descending}};
}

}  // namespace andesite::detail::cli
