#include "andesite/spec/text.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <initializer_list>

#include "andesite/targets/error.hpp"

namespace andesite::detail {
namespace {

constexpr std::string_view format_version = "v1";
constexpr std::size_t longest_name = 1024;

// Returns what comes before the first separator, and leaves what comes after it.
std::string_view cut(std::string_view& text, char separator) {
  const std::size_t end = text.find(separator);
  const std::string_view head = text.substr(0, end);
  text.remove_prefix(end == std::string_view::npos ? text.size() : end + 1);
  return head;
}

// Reads "2x3" into two numbers, and so on.
bool read_numbers(std::string_view text, std::initializer_list<int*> numbers) {
  if (text.ends_with('x')) return false;
  for (int* number : numbers) {
    const std::string_view digits = cut(text, 'x');
    const char* end = digits.data() + digits.size();
    // NOLINTNEXTLINE(bugprone-suspicious-stringview-data-usage): `end` is its size.
    const auto [stop, error] = std::from_chars(digits.data(), end, *number);
    if (error != std::errc{} || stop != end || digits.starts_with('-')) return false;
  }
  return text.empty();
}

text::Expected unless(bool read, std::string_view form) {
  return read ? std::nullopt : text::Expected(form);
}

}  // namespace

std::string_view operation_of(std::string_view name) { return cut(name, '.'); }

namespace text {

std::string spell(int value) { return std::to_string(value); }
std::string spell(Tile value) { return fmt::format("{}x{}x{}", value.m, value.n, value.k); }
std::string spell(Grid2 value) { return fmt::format("{}x{}", value.m, value.n); }
std::string spell(MatrixInstruction value) {
  return fmt::format("{}_{}x{}x{}", name_of(value.kind), value.m, value.n, value.k);
}

Expected read(std::string_view text, int& value) {
  return unless(read_numbers(text, {&value}), "a whole number");
}
Expected read(std::string_view text, Tile& value) {
  return unless(read_numbers(text, {&value.m, &value.n, &value.k}), "like 128x128x64");
}
Expected read(std::string_view text, Grid2& value) {
  return unless(read_numbers(text, {&value.m, &value.n}), "like 2x2");
}
Expected read(std::string_view text, MatrixInstruction& value) {
  if (const Expected kinds = read(cut(text, '_'), value.kind)) return *kinds + ", then its shape";
  return unless(read_numbers(text, {&value.m, &value.n, &value.k}), "like mfma_16x16x16");
}

std::string literal(const Field& /*field*/, int value) { return spell(value); }
std::string literal(const Field& /*field*/, Tile value) {
  return fmt::format("{{{}, {}, {}}}", value.m, value.n, value.k);
}
std::string literal(const Field& /*field*/, Grid2 value) {
  return fmt::format("{{{}, {}}}", value.m, value.n);
}
std::string literal(const Field& /*field*/, MatrixInstruction value) {
  return fmt::format("{{MatrixKind::{}, {}, {}, {}}}", name_of(value.kind), value.m, value.n,
                     value.k);
}

NameReader::NameReader(std::string_view name, std::string_view operation)
    : name_(name.substr(0, longest_name)) {
  if (name.size() > longest_name) fail(fmt::format("it is over {} characters", longest_name));
  if (name.ends_with('.')) fail("it ends with a dot");
  if (cut(name, '.') != operation) fail(fmt::format("it does not start with '{}.'", operation));
  if (const std::string_view version = cut(name, '.'); version != format_version) {
    fail(fmt::format("its format is '{}', and this release reads {}", version, format_version));
  }
  while (!name.empty()) {
    std::string_view value = cut(name, '.');
    const std::string_view tag = cut(value, '-');
    if (std::ranges::count(parts_, tag, &Part::tag) != 0) {
      fail(fmt::format("it has the field '{}' twice", tag));
    }
    parts_.push_back({tag, value});
  }
}

std::optional<std::string_view> NameReader::take(const Field& field) {
  const auto part = std::ranges::find(parts_, field.tag, &Part::tag);
  if (part == parts_.end()) {
    if (field.optional) return std::nullopt;
    fail(fmt::format("it lacks the field '{}' ({})", field.tag, field.label));
  }
  const std::string_view value = part->value;
  parts_.erase(part);
  return value;
}

void NameReader::refuse(const Field& field, std::string_view text,
                        std::string_view expected) const {
  fail(fmt::format("its field '{}' is '{}', but must be {}", field.tag, text, expected));
}

void NameReader::expect_all_taken() const {
  if (!parts_.empty()) fail(fmt::format("this release has no field '{}'", parts_.front().tag));
}

void NameReader::fail(const std::string& cause) const {
  throw Error(ErrorKind::invalid_argument,
              fmt::format("'{}' is not a kernel name: {}", name_, cause));
}

std::string join_name(std::string_view operation, const std::vector<FieldText>& fields) {
  std::string name = fmt::format("{}.{}", operation, format_version);
  for (const FieldText& field : fields) name += fmt::format(".{}-{}", field.tag, field.value);
  return name;
}

std::string symbol_for(std::string_view name) {
  std::string symbol = fmt::format("andesite_{}", name);
  std::ranges::replace_if(symbol, [](char c) { return c == '.' || c == '-' || c == '+'; }, '_');
  return symbol;
}

std::string source_for(std::string_view name, const KernelRecipe& recipe,
                       std::string_view assignments) {
  return fmt::format(
      R"(// {name}
#include "{header}"

namespace andesite::detail::{symbol}_parts {{
constexpr {spec_type} make_spec() {{
  {spec_type} spec;
{assignments}  return spec;
}}
using Kernel = {kernel}<make_spec()>;
}}

{macro}({symbol},
    andesite::detail::{symbol}_parts::Kernel)
)",
      fmt::arg("name", name), fmt::arg("header", recipe.header),
      fmt::arg("symbol", symbol_for(name)), fmt::arg("spec_type", recipe.spec_type),
      fmt::arg("assignments", assignments), fmt::arg("kernel", recipe.kernel_template),
      fmt::arg("macro", recipe.clustered ? "ANDESITE_CLUSTER_KERNEL" : "ANDESITE_KERNEL"));
}

}  // namespace text
}  // namespace andesite::detail
