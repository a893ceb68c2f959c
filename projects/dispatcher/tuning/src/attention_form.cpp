#include "andesite/tuning/attention_form.hpp"

#include <bit>
#include <utility>

#include "fields.hpp"

namespace andesite::detail::tuning {
namespace {

using attention::KvCache;
using attention::OptionalTensor;
using attention::PerIndex;
using attention::Problem;
using attention::Tensor;
using files::JsonObject;
using files::JsonValue;

constexpr auto mask_names = std::to_array<std::string_view>({"none", "causal", "top_left"});
constexpr auto tensor_names = std::to_array<std::string_view>({"k", "out", "q", "v"});
constexpr auto feature_names = std::to_array<std::string_view>(
    {"bias", "descale", "lse", "nonpositive_scale", "sink_keys", "sinks", "soft_cap"});

// The names whose conditions hold.
template <std::size_t count>
Words those_of(const std::array<std::string_view, count>& names,
               const std::array<bool, count>& holds) {
  Words words;
  for (std::size_t index = 0; index < count; ++index) {
    if (holds[index]) words.emplace_back(names[index]);
  }
  return words;
}

Words features_of(const Problem& problem) {
  const bool descales = problem.q_descale || problem.cache.k_descale || problem.cache.v_descale;
  return those_of(feature_names,
                  {problem.bias.has_value(), descales, problem.lse.has_value(), problem.scale <= 0,
                   problem.mask.sink_keys != 0, problem.sinks.has_value(), problem.soft_cap > 0});
}

bool is_misaligned(const Tensor& tensor, const PerIndex& shape) {
  int last = attention::max_rank - 1;
  while (last > 0 && shape[last] <= 1) --last;
  for (int index = 0; index < last; ++index) {
    if (shape[index] > 1 && tensor.strides[index] % attention::run_length != 0) return true;
  }
  return tensor.strides[last] != 1;
}

Words misaligned_in(const Problem& problem) {
  const KvCache& cache = problem.cache;
  return those_of(tensor_names,
                  {is_misaligned(cache.k, cache.k_shape()),
                   is_misaligned(problem.out, {problem.tokens, problem.heads, cache.v_dim}),
                   is_misaligned(problem.q, {problem.tokens, problem.heads, cache.k_dim}),
                   is_misaligned(cache.v, cache.v_shape())});
}

std::string_view mask_name(const attention::Mask& mask) {
  if (mask.right < 0) return "none";
  return mask.diagonal == attention::Diagonal::top_left ? "top_left" : "causal";
}

std::int64_t rounded_up(std::int64_t batch) {
  return static_cast<std::int64_t>(std::bit_ceil(static_cast<std::uint64_t>(batch)));
}

Words read_sorted(const JsonValue& json, std::string_view key,
                  std::span<const std::string_view> choices) {
  Words words = read_words(json, key, choices);
  std::ranges::sort(words);
  return words;
}

// Without the zeros that end its strides.
void add_tensor(JsonObject& json, std::string_view key, const OptionalTensor& tensor) {
  if (!tensor) return;
  Numbers strides(tensor->strides.begin(), tensor->strides.end());
  while (!strides.empty() && strides.back() == 0) strides.pop_back();
  json.add(key, JsonObject().add("type", name_of(tensor->type)).add("strides", strides));
}

Tensor read_tensor(const JsonValue& json, std::size_t rank) {
  Tensor tensor{read_enumerator<DataType>(json.at("type"))};
  const JsonValue& strides = json.at("strides");
  std::ranges::copy(read_numbers(strides, std::min(strides.items().size(), rank), -max_size),
                    tensor.strides.begin());
  return tensor;
}

OptionalTensor read_optional(const JsonValue& json, std::string_view key, std::size_t rank) {
  const JsonValue* tensor = json.find(key);
  return tensor != nullptr ? OptionalTensor(read_tensor(*tensor, rank)) : std::nullopt;
}

JsonObject json_of(const KvCache& cache) {
  JsonObject json;
  json.add("layout", name_of(cache.layout)).add("pages", cache.pages);
  json.add("page_size", cache.page_size).add("heads", cache.heads);
  json.add("k_dim", cache.k_dim).add("v_dim", cache.v_dim);
  add_tensor(json, "k", cache.k);
  add_tensor(json, "v", cache.v);
  add_tensor(json, "k_descale", cache.k_descale);
  add_tensor(json, "v_descale", cache.v_descale);
  return json;
}

KvCache read_cache(const JsonValue& json) {
  json.expect_only(Keys{"layout", "pages", "page_size", "heads", "k_dim", "v_dim", "k", "v",
                        "k_descale", "v_descale"});
  const auto layout = read_enumerator<attention::Layout>(json.at("layout"));
  const std::size_t rank = layout == attention::Layout::linear ? 4 : 5;
  return {.layout = layout,
          .pages = read_size(json.at("pages")),
          .page_size = read_size(json.at("page_size")),
          .heads = read_size(json.at("heads")),
          .k_dim = read_size(json.at("k_dim")),
          .v_dim = read_size(json.at("v_dim")),
          .k = read_tensor(json.at("k"), rank),
          .v = read_tensor(json.at("v"), rank),
          .k_descale = read_optional(json, "k_descale", 2),
          .v_descale = read_optional(json, "v_descale", 2)};
}

attention::PageTable read_table(const JsonValue& json) {
  json.expect_only(Keys{"kind", "entries", "row_stride"});
  return {read_enumerator<attention::TableKind>(json.at("kind")), read_size(json.at("entries")),
          json.at("row_stride").integer(-max_size, max_size)};
}

attention::Mask read_mask(const JsonValue& json) {
  json.expect_only(Keys{"diagonal", "left", "right", "sink_keys"});
  return {read_enumerator<attention::Diagonal>(json.at("diagonal")),
          json.at("left").integer(-1, max_size), json.at("right").integer(-1, max_size),
          json.at("sink_keys").integer(0, max_size)};
}

// Any negative bound is none.
std::int64_t bound_of(std::int64_t given) { return std::max<std::int64_t>(given, -1); }

}  // namespace

Shape shape_of(const Problem& problem) {
  const KvCache& cache = problem.cache;
  return {problem.tokens, AttentionForm{.batch = rounded_up(problem.batch),
                                        .heads = problem.heads,
                                        .kv_heads = cache.heads,
                                        .k_dim = cache.k_dim,
                                        .v_dim = cache.v_dim,
                                        .page_size = cache.page_size,
                                        .layout = cache.layout,
                                        .table = problem.table.kind,
                                        .type = problem.q.type,
                                        .cache_type = cache.k.type,
                                        .out_type = problem.out.type,
                                        .mask = std::string(mask_name(problem.mask)),
                                        .window = bound_of(problem.mask.left),
                                        .features = features_of(problem),
                                        .misaligned = misaligned_in(problem)}};
}

JsonObject AttentionForm::write(const Shape& shape) const {
  JsonObject json;
  json.add("tokens", shape.size).add("batch", batch).add("heads", heads);
  json.add("kv_heads", kv_heads).add("head_dim", k_dim);
  if (v_dim != k_dim) json.add("v_dim", v_dim);
  json.add("page_size", page_size).add("layout", name_of(layout)).add("table", name_of(table));
  json.add("dtype", name_of(type));
  if (cache_type != type) json.add("cache_dtype", name_of(cache_type));
  json.add("out_dtype", name_of(out_type)).add("mask", mask);
  if (window >= 0) json.add("window", window);
  if (!features.empty()) json.add("features", features);
  if (!misaligned.empty()) json.add("misaligned", misaligned);
  return json;
}

Shape AttentionForm::read(const JsonValue& json) {
  json.expect_only(Keys{"tokens", "batch", "heads", "kv_heads", "head_dim", "v_dim", "page_size",
                        "layout", "table", "dtype", "cache_dtype", "out_dtype", "mask", "window",
                        "features", "misaligned"});
  const auto either = [&](std::string_view key, std::string_view otherwise) {
    return json.find(key) != nullptr ? json.find(key) : &json.at(otherwise);
  };
  const JsonValue* window = json.find("window");
  return {read_size(json.at("tokens")),
          AttentionForm{.batch = rounded_up(json.at("batch").integer(1, std::int64_t{1} << 31)),
                        .heads = read_size(json.at("heads")),
                        .kv_heads = read_size(json.at("kv_heads")),
                        .k_dim = read_size(json.at("head_dim")),
                        .v_dim = read_size(*either("v_dim", "head_dim")),
                        .page_size = read_size(json.at("page_size")),
                        .layout = read_enumerator<attention::Layout>(json.at("layout")),
                        .table = read_enumerator<attention::TableKind>(json.at("table")),
                        .type = read_enumerator<DataType>(json.at("dtype")),
                        .cache_type = read_enumerator<DataType>(*either("cache_dtype", "dtype")),
                        .out_type = read_enumerator<DataType>(json.at("out_dtype")),
                        .mask = std::string(mask_names[read_choice(json.at("mask"), mask_names)]),
                        .window = window != nullptr ? window->integer(0, max_size) : -1,
                        .features = read_sorted(json, "features", feature_names),
                        .misaligned = read_sorted(json, "misaligned", tensor_names)}};
}

std::string AttentionForm::text(const Shape& shape) const {
  std::string line = "attention " + std::to_string(shape.size) + " tokens, batch up to " +
                     std::to_string(batch) + ", " + std::to_string(heads) + "/" +
                     std::to_string(kv_heads) + " heads of " + std::to_string(k_dim);
  if (v_dim != k_dim) line += "/" + std::to_string(v_dim);
  line.append(", ").append(name_of(type));
  if (cache_type != type) line.append("*").append(name_of(cache_type));
  line.append("->").append(name_of(out_type)).append(", ").append(name_of(layout));
  line.append(" pages of " + std::to_string(page_size) + ", ").append(name_of(table));
  if (mask != "none") line += ", " + mask;
  if (window >= 0) line += ", window " + std::to_string(window);
  for (const std::string& word : features) line += ", " + word;
  return line;
}

// Of the scale and the soft cap, only whether each is positive counts.
JsonObject AttentionForm::write_call(const Problem& problem) {
  const auto& [kind, entries, row_stride] = problem.table;
  const auto& [diagonal, left, right, sink_keys] = problem.mask;
  JsonObject json;
  json.add("batch", problem.batch).add("tokens", problem.tokens).add("heads", problem.heads);
  add_tensor(json, "q", problem.q);
  add_tensor(json, "out", problem.out);
  json.add("cache", json_of(problem.cache));
  json.add("table", JsonObject()
                        .add("kind", name_of(kind))
                        .add("entries", entries)
                        .add("row_stride", row_stride));
  json.add("mask", JsonObject()
                       .add("diagonal", name_of(diagonal))
                       .add("left", bound_of(left))
                       .add("right", bound_of(right))
                       .add("sink_keys", sink_keys));
  if (problem.scale <= 0) json.add("nonpositive_scale", true);
  if (problem.soft_cap > 0) json.add("soft_cap", true);
  add_tensor(json, "q_descale", problem.q_descale);
  add_tensor(json, "bias", problem.bias);
  if (problem.bias) json.add("bias_keys", problem.bias_keys);
  add_tensor(json, "sinks", problem.sinks);
  add_tensor(json, "lse", problem.lse);
  return json;
}

Problem AttentionForm::read_call(const JsonValue& json) {
  constexpr double usual_scale = 0.125;
  constexpr double usual_cap = 30;
  json.expect_only(Keys{"batch", "tokens", "heads", "q", "out", "cache", "table", "mask",
                        "nonpositive_scale", "soft_cap", "q_descale", "bias", "bias_keys", "sinks",
                        "lse"});
  const auto is_set = [&](std::string_view key) {
    return json.find(key) != nullptr && json.at(key).boolean();
  };
  return {.batch = read_size(json.at("batch")),
          .tokens = read_size(json.at("tokens")),
          .heads = read_size(json.at("heads")),
          .q = read_tensor(json.at("q"), 3),
          .out = read_tensor(json.at("out"), 3),
          .cache = read_cache(json.at("cache")),
          .table = read_table(json.at("table")),
          .mask = read_mask(json.at("mask")),
          .scale = is_set("nonpositive_scale") ? -usual_scale : usual_scale,
          .soft_cap = is_set("soft_cap") ? usual_cap : 0,
          .q_descale = read_optional(json, "q_descale", 2),
          .bias = read_optional(json, "bias", 3),
          .bias_keys = json.find("bias") != nullptr ? read_size(json.at("bias_keys")) : 0,
          .sinks = read_optional(json, "sinks", 1),
          .lse = read_optional(json, "lse", 2)};
}

}  // namespace andesite::detail::tuning
