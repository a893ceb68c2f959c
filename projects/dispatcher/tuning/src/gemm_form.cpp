#include "andesite/tuning/gemm_form.hpp"

#include <utility>

#include "fields.hpp"

namespace andesite::detail::tuning {
namespace {

using files::JsonObject;
using files::JsonValue;

constexpr auto matrix_names = std::to_array<std::string_view>({"a", "b", "c"});
constexpr auto scale_names = std::to_array<std::string_view>({"none", "line", "block"});
constexpr auto flag_names =
    std::to_array<std::string_view>({"grouped_rows", "batch_invariant", "fast_accumulation",
                                     "allow_tf32", "unaligned_a", "unaligned_b"});
constexpr std::array flag_members{&gemm::Flags::grouped_rows,      &gemm::Flags::batch_invariant,
                                  &gemm::Flags::fast_accumulation, &gemm::Flags::allow_tf32,
                                  &gemm::Flags::unaligned_a,       &gemm::Flags::unaligned_b};

std::vector<std::string> names_of(const gemm::Flags& flags) {
  std::vector<std::string> names;
  for (std::size_t index = 0; index < flag_names.size(); ++index) {
    if (flags.*flag_members[index]) names.emplace_back(flag_names[index]);
  }
  return names;
}

gemm::Flags read_flags(const files::JsonValue& problem) {
  gemm::Flags flags;
  for (const files::JsonValue& name : items_of(problem, "flags")) {
    flags.*flag_members[read_choice(name, flag_names)] = true;
  }
  return flags;
}

// A vector is both row-major and column-major, and gets the `usual` letter.
void add_layout(GemmForm& product, const gemm::Matrix& matrix, std::int64_t rows,
                std::int64_t columns, char usual) {
  const bool by_rows = columns == 1 || matrix.column_stride == 1;
  const bool by_columns = rows == 1 || matrix.row_stride == 1;
  const char order = by_rows && by_columns ? usual : by_rows ? 'r' : by_columns ? 'c' : 's';
  const std::string_view name = matrix_names.at(product.layout.size());
  product.layout += order;
  if (order == 's') return;

  const std::int64_t unit = 16 / size_of(matrix.type);
  const auto [lines, length] = order == 'r' ? std::pair(rows, columns) : std::pair(columns, rows);
  const std::int64_t pitch = order == 'r' ? matrix.row_stride : matrix.column_stride;
  if (length % unit != 0 || (lines > 1 && pitch % unit != 0) ||
      (product.batch > 1 && matrix.batch_stride % unit != 0)) {
    product.misaligned.emplace_back(name);
  }
}

std::string_view operation_name(const gemm::EpilogueOp& op) {
  if (op.kind != gemm::EpilogueKind::add) return name_of(op.kind);
  if (op.tensor.row_stride == 0) return "bias";
  return op.tensor.column_stride == 0 ? "row_bias" : "residual";
}

std::string read_layout(const JsonValue& json) {
  std::string layout = files::lower_case(json.text());
  if (layout.size() == 3 && layout.find_first_not_of("rcs") == std::string::npos) return layout;
  json.refuse("the layout " + files::excerpt(layout) + " is not three letters, each r, c or s");
}

std::string read_scale_kind(const JsonValue* json) {
  return std::string(scale_names[json != nullptr ? read_choice(*json, scale_names) : 0]);
}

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

}  // namespace

Shape shape_of(const gemm::Problem& problem) {
  GemmForm product{problem.n,      problem.k,      problem.batch,
                   problem.a.type, problem.b.type, problem.c.type};
  add_layout(product, problem.a, problem.m, problem.k, 'r');
  add_layout(product, problem.b, problem.k, problem.n, 'c');
  add_layout(product, problem.c, problem.m, problem.n, 'r');

  const gemm::Oriented oriented = gemm::orient(problem);
  product.a_scale = scale_names[static_cast<std::size_t>(oriented.a.scale.kind)];
  product.b_scale = scale_names[static_cast<std::size_t>(oriented.b.scale.kind)];
  if (oriented.transposed) std::swap(product.a_scale, product.b_scale);

  product.flags = problem.flags;
  product.flags.without_workspace = false;
  Shape shape{problem.m, std::move(product)};
  for (const gemm::EpilogueOp& op : problem.epilogue) {
    if (!op.does_nothing()) shape.epilogue.emplace_back(operation_name(op));
  }
  return shape;
}

JsonObject GemmForm::write(const Shape& shape) const {
  JsonObject json;
  json.add("m", shape.size).add("n", n).add("k", k);
  if (batch != 1) json.add("batch", batch);
  json.add("dtype", name_of(a));
  if (b != a) json.add("b_dtype", name_of(b));
  json.add("out_dtype", name_of(c)).add("layout", layout);
  if (!misaligned.empty()) json.add("misaligned", misaligned);
  if (a_scale != "none") json.add("a_scale", a_scale);
  if (b_scale != "none") json.add("b_scale", b_scale);
  if (!shape.epilogue.empty()) json.add("epilogue", shape.epilogue);
  if (const Words names = names_of(flags); !names.empty()) json.add("flags", names);
  return json;
}

Shape GemmForm::read(const JsonValue& json) {
  json.expect_only(std::to_array<std::string_view>({"m", "n", "k", "batch", "dtype", "b_dtype",
                                                    "out_dtype", "layout", "misaligned", "a_scale",
                                                    "b_scale", "epilogue", "flags"}));
  const JsonValue* batch = json.find("batch");
  const JsonValue* b_type = json.find("b_dtype");
  GemmForm product;
  const std::int64_t m = read_size(json.at("m"));
  product.n = read_size(json.at("n"));
  product.k = read_size(json.at("k"));
  product.batch = batch != nullptr ? read_size(*batch) : 1;
  product.a = read_enumerator<DataType>(json.at("dtype"));
  product.b = b_type != nullptr ? read_enumerator<DataType>(*b_type) : product.a;
  product.c = read_enumerator<DataType>(json.at("out_dtype"));
  product.layout = read_layout(json.at("layout"));
  product.misaligned = read_words(json, "misaligned", matrix_names);
  std::ranges::sort(product.misaligned);
  product.a_scale = read_scale_kind(json.find("a_scale"));
  product.b_scale = read_scale_kind(json.find("b_scale"));
  product.flags = read_flags(json);
  return {m, std::move(product), read_words(json, "epilogue", epilogue_words)};
}

std::string GemmForm::text(const Shape& shape) const {
  std::string line =
      std::to_string(shape.size) + "x" + std::to_string(n) + "x" + std::to_string(k) + " ";
  line += name_of(a);
  if (b != a) line.append("*").append(name_of(b));
  line.append("->").append(name_of(c)).append(" ").append(layout);
  if (batch != 1) line += ", batch " + std::to_string(batch);
  if (a_scale != "none" || b_scale != "none") {
    line += ", scales " + a_scale + "/" + b_scale;
  }
  for (const std::string& word : shape.epilogue) line += ", " + word;
  for (const std::string& word : names_of(flags)) line += ", " + word;
  return line;
}

JsonObject GemmForm::write_call(const Problem& problem) {
  JsonObject json;
  json.add("m", problem.m).add("n", problem.n).add("k", problem.k).add("batch", problem.batch);
  json.add("a", json_of(problem.a)).add("b", json_of(problem.b)).add("c", json_of(problem.c));
  if (!problem.a_scale.is_absent()) json.add("a_scale", json_of(problem.a_scale));
  if (!problem.b_scale.is_absent()) json.add("b_scale", json_of(problem.b_scale));
  write_epilogue(json, problem.epilogue,
                 [&](std::size_t index) { return json_of(problem.epilogue[index].tensor); });
  if (const Words names = names_of(problem.flags); !names.empty()) json.add("flags", names);
  return json;
}

gemm::Problem GemmForm::read_call(const JsonValue& json) {
  json.expect_only(
      Keys{"m", "n", "k", "batch", "a", "b", "c", "a_scale", "b_scale", "epilogue", "flags"});
  return {
      .m = read_size(json.at("m")),
      .n = read_size(json.at("n")),
      .k = read_size(json.at("k")),
      .batch = read_size(json.at("batch")),
      .a = read_matrix(json.at("a")),
      .b = read_matrix(json.at("b")),
      .c = read_matrix(json.at("c")),
      .a_scale = read_scale(json.find("a_scale")),
      .b_scale = read_scale(json.find("b_scale")),
      .epilogue = read_epilogue(
          json, [](std::size_t /*index*/, const JsonValue& tensor) { return read_matrix(tensor); }),
      .flags = read_flags(json)};
}

}  // namespace andesite::detail::tuning
