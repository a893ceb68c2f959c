// Reports for programs. docs/commands.md lists the keys, which later versions only add to.
#include "json.hpp"

namespace andesite::detail::cli {
namespace {

template <class T>
Json list_of(const std::vector<T>& items, auto convert) {
  Json list = Json::array();
  for (const T& item : items) list.push_back(convert(item));
  return list;
}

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
      {"queries", report.queries},
      {"keys", report.keys},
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

Json kernel_json(const VerifyReport::Kernel& kernel) {
  return {{"name", kernel.name}, {"launches", kernel.launches}, {"error", or_null(kernel.error)}};
}

std::string dump(const Json& json, int indent) {
  // Paths and arguments need not be UTF-8.
  return json.dump(indent, ' ', false, Json::error_handler_t::replace);
}

std::string to_json(const Report& report) {
  const auto whole = [](const auto& each) {
    Json object{{"ok", !each.error}, {"error", or_null(each.error)}};
    object.update(json_of(each));
    return object;
  };
  return dump(std::visit(whole, report), 2) + "\n";
}

}  // namespace andesite::detail::cli
