#include "andesite/tuning/shape.hpp"

#include <utility>

#include "fields.hpp"

namespace andesite::detail::tuning {
namespace {

using files::JsonValue;
using Words = std::vector<std::string>;

constexpr auto matrix_names = std::to_array<std::string_view>({"a", "b", "c"});
constexpr auto scale_names = std::to_array<std::string_view>({"none", "line", "block"});
constexpr auto operation_names =
    std::to_array<std::string_view>({"scale", "bias", "row_bias", "residual", "multiply", "clamp",
                                     "relu", "gelu", "gelu_tanh", "silu"});

// A vector is both row-major and column-major, and gets the `usual` letter.
void add_layout(Product& product, const gemm::Matrix& matrix, std::int64_t rows,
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

Words read_words(const JsonValue& json, std::string_view key,
                 std::span<const std::string_view> choices) {
  Words words;
  for (const JsonValue& item : items_of(json, key)) {
    words.emplace_back(choices[read_choice(item, choices)]);
  }
  return words;
}

std::string read_layout(const JsonValue& json) {
  std::string layout = files::lower_case(json.text());
  if (layout.size() == 3 && layout.find_first_not_of("rcs") == std::string::npos) return layout;
  json.refuse("the layout " + files::excerpt(layout) + " is not three letters, each r, c or s");
}

std::string read_scale(const JsonValue* json) {
  return std::string(scale_names[json != nullptr ? read_choice(*json, scale_names) : 0]);
}

}  // namespace

Shape shape_of(const gemm::Problem& problem) {
  Shape shape{.m = problem.m,
              .product = {problem.n, problem.k, problem.batch, problem.a.type, problem.b.type,
                          problem.c.type}};
  Product& product = shape.product;
  add_layout(product, problem.a, problem.m, problem.k, 'r');
  add_layout(product, problem.b, problem.k, problem.n, 'c');
  add_layout(product, problem.c, problem.m, problem.n, 'r');

  const gemm::Oriented oriented = gemm::orient(problem);
  product.a_scale = scale_names[static_cast<std::size_t>(oriented.a.scale.kind)];
  product.b_scale = scale_names[static_cast<std::size_t>(oriented.b.scale.kind)];
  if (oriented.transposed) std::swap(product.a_scale, product.b_scale);

  product.flags = problem.flags;
  product.flags.without_workspace = false;
  for (const gemm::EpilogueOp& op : problem.epilogue) {
    if (!op.does_nothing()) shape.epilogue.emplace_back(operation_name(op));
  }
  return shape;
}

files::JsonObject to_json(const Shape& shape) {
  const Product& product = shape.product;
  files::JsonObject json;
  json.add("m", shape.m).add("n", product.n).add("k", product.k);
  if (product.batch != 1) json.add("batch", product.batch);
  json.add("dtype", name_of(product.a));
  if (product.b != product.a) json.add("b_dtype", name_of(product.b));
  json.add("out_dtype", name_of(product.c)).add("layout", product.layout);
  if (!product.misaligned.empty()) json.add("misaligned", product.misaligned);
  if (product.a_scale != "none") json.add("a_scale", product.a_scale);
  if (product.b_scale != "none") json.add("b_scale", product.b_scale);
  if (!shape.epilogue.empty()) json.add("epilogue", shape.epilogue);
  if (const Words flags = names_of(product.flags); !flags.empty()) json.add("flags", flags);
  return json;
}

Shape read_shape(const JsonValue& json) {
  json.expect_only(std::to_array<std::string_view>({"m", "n", "k", "batch", "dtype", "b_dtype",
                                                    "out_dtype", "layout", "misaligned", "a_scale",
                                                    "b_scale", "epilogue", "flags"}));
  const JsonValue* batch = json.find("batch");
  const JsonValue* b_type = json.find("b_dtype");
  Shape shape;
  Product& product = shape.product;
  shape.m = json.at("m").integer(1, max_size);
  product.n = json.at("n").integer(1, max_size);
  product.k = json.at("k").integer(1, max_size);
  product.batch = batch != nullptr ? batch->integer(1, max_size) : 1;
  product.a = read_enumerator<DataType>(json.at("dtype"));
  product.b = b_type != nullptr ? read_enumerator<DataType>(*b_type) : product.a;
  product.c = read_enumerator<DataType>(json.at("out_dtype"));
  product.layout = read_layout(json.at("layout"));
  product.misaligned = read_words(json, "misaligned", matrix_names);
  std::ranges::sort(product.misaligned);
  product.a_scale = read_scale(json.find("a_scale"));
  product.b_scale = read_scale(json.find("b_scale"));
  product.flags = read_flags(json);
  shape.epilogue = read_words(json, "epilogue", operation_names);
  return shape;
}

std::string to_string(const Shape& shape) {
  const Product& product = shape.product;
  std::string text = std::to_string(shape.m) + "x" + std::to_string(product.n) + "x" +
                     std::to_string(product.k) + " ";
  text += name_of(product.a);
  if (product.b != product.a) text.append("*").append(name_of(product.b));
  text.append("->").append(name_of(product.c)).append(" ").append(product.layout);
  if (product.batch != 1) text += ", batch " + std::to_string(product.batch);
  if (product.a_scale != "none" || product.b_scale != "none") {
    text += ", scales " + product.a_scale + "/" + product.b_scale;
  }
  for (const std::string& word : shape.epilogue) text += ", " + word;
  for (const std::string& word : names_of(product.flags)) text += ", " + word;
  return text;
}

}  // namespace andesite::detail::tuning
