#include "andesite/tuning/call_log.hpp"

#include "fields.hpp"

namespace andesite::detail::tuning {
namespace {

using files::JsonObject;
using files::JsonValue;
using Keys = std::initializer_list<std::string_view>;

constexpr std::string_view format = "andesite-calls";
constexpr int version = 1;

JsonObject with_strides(JsonObject json, const auto& layout) {
  return json.add("row_stride", layout.row_stride)
      .add("column_stride", layout.column_stride)
      .add("batch_stride", layout.batch_stride);
}

JsonObject json_of(const gemm::Matrix& matrix) {
  return with_strides(JsonObject().add("type", name_of(matrix.type)), matrix);
}

JsonObject json_of(const gemm::Scale& scale) {
  return with_strides(JsonObject().add("rows", scale.rows).add("columns", scale.columns), scale);
}

template <class Layout>
Layout with_strides_of(const JsonValue& json, Layout layout) {
  layout.row_stride = json.at("row_stride").integer(-max_size, max_size);
  layout.column_stride = json.at("column_stride").integer(-max_size, max_size);
  layout.batch_stride = json.at("batch_stride").integer(-max_size, max_size);
  return layout;
}

gemm::Matrix read_matrix(const JsonValue& json) {
  return with_strides_of(json, gemm::Matrix{read_enumerator<DataType>(json.at("type"))});
}

gemm::Scale read_scale(const JsonValue* json) {
  if (json == nullptr) return {};
  return with_strides_of(*json, gemm::Scale{json->at("rows").integer(1, max_size),
                                            json->at("columns").integer(1, max_size)});
}

gemm::EpilogueOp read_operation(const JsonValue& json) {
  using enum gemm::EpilogueKind;
  gemm::EpilogueOp op{read_enumerator<gemm::EpilogueKind>(json.at("kind"))};
  if (op.kind == scale) op.factor = 2;
  if (op.kind == add) op.factor = 1;
  if (op.kind == clamp) op = {.kind = clamp, .low = -6, .high = 6};
  if (op.has_tensor()) op.tensor = read_matrix(json.at("tensor"));
  return op;
}

}  // namespace

std::string log_line(const gemm::Problem& problem) {
  JsonObject json;
  json.add("m", problem.m).add("n", problem.n).add("k", problem.k).add("batch", problem.batch);
  json.add("a", json_of(problem.a)).add("b", json_of(problem.b)).add("c", json_of(problem.c));
  if (!problem.a_scale.is_absent()) json.add("a_scale", json_of(problem.a_scale));
  if (!problem.b_scale.is_absent()) json.add("b_scale", json_of(problem.b_scale));

  std::vector<JsonObject> epilogue;
  for (const gemm::EpilogueOp& op : problem.epilogue) {
    if (op.does_nothing()) continue;
    epilogue.emplace_back().add("kind", name_of(op.kind));
    if (op.has_tensor()) epilogue.back().add("tensor", json_of(op.tensor));
  }
  if (!epilogue.empty()) json.add("epilogue", epilogue);
  if (const auto flags = names_of(problem.flags); !flags.empty()) json.add("flags", flags);

  JsonObject line;
  line.add("format", format).add("version", version).add("operation", "gemm").add("problem", json);
  return line.dump() + "\n";
}

std::optional<gemm::Problem> read_log_line(const JsonValue& line) {
  check_format(line, format, "a call log", version);
  if (!is_of_gemm(line)) return std::nullopt;

  const JsonValue& json = line.at("problem");
  json.expect_only(
      Keys{"m", "n", "k", "batch", "a", "b", "c", "a_scale", "b_scale", "epilogue", "flags"});
  const auto size = [&](std::string_view key) { return json.at(key).integer(1, max_size); };
  gemm::Problem problem{.m = size("m"),
                        .n = size("n"),
                        .k = size("k"),
                        .batch = size("batch"),
                        .a = read_matrix(json.at("a")),
                        .b = read_matrix(json.at("b")),
                        .c = read_matrix(json.at("c")),
                        .a_scale = read_scale(json.find("a_scale")),
                        .b_scale = read_scale(json.find("b_scale")),
                        .flags = read_flags(json)};
  const auto operations = items_of(json, "epilogue");
  if (operations.size() > problem.epilogue.size()) {
    json.refuse("the epilogue has more than " + std::to_string(problem.epilogue.size()) +
                " operations");
  }
  std::ranges::transform(operations, problem.epilogue.begin(), read_operation);
  return problem;
}

}  // namespace andesite::detail::tuning
