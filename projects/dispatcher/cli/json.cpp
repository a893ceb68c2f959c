// Reports for programs. docs/commands.md lists the keys, which later versions only add to.
#include "json.hpp"

#include "andesite/conv/problem.hpp"
#include "andesite/gemm/problem.hpp"
#include "andesite/precompiled/problem.hpp"
#include "public_types.hpp"
#include "reports.hpp"

namespace andesite::detail::cli {
namespace {

template <class T>
Json or_null(const std::optional<T>& value) {
  return value ? Json(*value) : Json();
}

template <class T>
Json list_of(const std::vector<T>& items, auto convert) {
  Json list = Json::array();
  for (const T& item : items) list.push_back(convert(item));
  return list;
}

Json gpu_json(const Gpu& gpu) {
  return {{"index", gpu.index},
          {"name", gpu.info.name},
          {"target", gpu.info.target},
          {"origin", gpu.origin()},
          {"compute_units", gpu.info.compute_units},
          {"memory_bytes", gpu.info.memory_bytes},
          {"runtime", gpu.info.runtime},
          {"runtime_path", gpu.info.runtime_path}};
}

Json pack_json(const PackSummary& pack) {
  return {{"target", pack.target},
          {"folder", pack.folder},
          {"kernels", pack.kernels},
          {"error", or_null(pack.error)}};
}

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

Json epilogue_json(const auto& problem, auto tensor_json) {
  Json list = Json::array();
  for (const auto& [kind, factor, low, high, tensor] : problem.epilogue) {
    if (kind == EpilogueKind::none) continue;
    list.push_back(
        {{"kind", name_of(static_cast<gemm::EpilogueKind>(kind))},
         {"factor", factor},
         {"low", low},
         {"high", high},
         {"tensor", tensor.type == andesite::DataType::none ? Json() : tensor_json(tensor)}});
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
  const auto tensor_json = [&](const ConvTensor& tensor) -> Json {
    const auto* first = tensor.strides.data();
    return {{"type", type_name(tensor.type)},
            {"strides", std::vector(first, first + 2 + problem.dimensions)}};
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
          {"x", tensor_json(problem.x)},
          {"w", tensor_json(problem.w)},
          {"y", tensor_json(problem.y)},
          {"epilogue", epilogue_json(problem, tensor_json)}};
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

namespace {

Json json_of(const InfoReport& report) {
  const auto device_json = [](const InfoReport::Device& device) {
    Json object = gpu_json(device.gpu);
    object["pack"] = or_null(device.pack);
    object["error"] = or_null(device.error);
    return object;
  };
  return {{"version", report.version},
          {"build_id", report.build_id},
          {"pack_roots", report.pack_roots},
          {"packs", list_of(report.packs, pack_json)},
          {"devices", list_of(report.devices, device_json)}};
}

Json json_of(const ListReport& report) {
  Json object{{"origin", "built"}, {"pack", pack_json(report.pack)}};
  object.update(Json::parse(report.registry));
  return object;
}

Json json_of(const VerifyReport& report) {
  const auto kernel_json = [](const VerifyReport::Kernel& kernel) -> Json {
    return {{"name", kernel.name}, {"launches", kernel.launches}, {"error", or_null(kernel.error)}};
  };
  return {{"origin", report.gpu.origin()},
          {"device", gpu_json(report.gpu)},
          {"pack", pack_json(report.pack)},
          {"kernels", list_of(report.kernels, kernel_json)}};
}

Json json_of(const BenchReport& report) {
  return {
      {"origin", report.gpu.origin()},
      {"device", gpu_json(report.gpu)},
      {"problem", std::visit([](const auto& each) { return problem_json(each); }, report.problem)},
      {"array_rows", report.array_rows},
      {"group_ends", report.group_ends},
      {"split_k", report.options.split_k},
      {"stream_k", report.options.stream_k},
      {"max_workspace_bytes", or_null(report.options.max_workspace_bytes)},
      {"kernel", report.kernel},
      {"workspace_bytes", report.workspace_bytes},
      {"seconds", report.seconds},
      {"median_seconds", report.error ? Json() : Json(report.median_seconds)},
      {"tflops", or_null(report.tflops)},
      {"items_per_second", or_null(report.items_per_second)},
      {"bytes_per_second", or_null(report.bytes_per_second)}};
}

Json json_of(const Rendered& report) { return Json::parse(report.json); }

Json json_of(const Failure& /*failure*/) { return Json::object(); }

}  // namespace

std::string to_json(const Report& report) {
  const auto whole = [](const auto& each) {
    Json object{{"ok", !each.error}, {"error", or_null(each.error)}};
    object.update(json_of(each));
    return object;
  };
  // Paths and arguments need not be UTF-8.
  return std::visit(whole, report).dump(2, ' ', false, Json::error_handler_t::replace) + "\n";
}

}  // namespace andesite::detail::cli
