// A spec as text: its name, its description and its source.
//
// A name is the operation, the version of this format, and tagged fields:
//
//   gemm.v1.a-bf16.b-bf16.la-k_major.lb-k_major.loop-portable.tile-128x128x64...
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "andesite/spec/field.hpp"
#include "andesite/spec/open.hpp"
#include "andesite/targets/processor.hpp"

namespace andesite::detail {

struct FieldText {
  std::string_view tag;
  std::string_view label;
  std::string value;
};

// What a spec's `recipe_of` tells the generator.
struct KernelRecipe {
  std::string_view family;  // kernels of a family share headers, and are compiled together
  std::string_view header;
  std::string_view spec_type;        // relative to andesite::detail, as is the next
  std::string_view kernel_template;  // takes the spec
  bool clustered = false;
};

// The operation that a kernel name claims to be of.
[[nodiscard]] std::string_view operation_of(std::string_view name);

namespace text {

// Each type of field is spelled in a name, read back, and written as C++. `read` returns the form
// that it expected if the text does not have it.
using Expected = std::optional<std::string>;

std::string spell(int value);
std::string spell(Tile value);
std::string spell(Grid2 value);
std::string spell(MatrixInstruction value);
template <NamedEnum Enum>
std::string spell(Enum value) {
  return std::string(name_of(value));
}
template <class Enum>
std::string spell(OneOrAny<Enum> one) {
  return one.is_any ? "any" : spell(one.value);
}
template <class Enum, int capacity>
std::string spell(const ListOrAny<Enum, capacity>& list) {
  if (list.is_any) return "any";
  std::string text = spell(list.items[0]);
  for (int index = 1; index < list.count && index < capacity; ++index)
    text.append("+").append(spell(list.items[index]));
  return text;
}

Expected read(std::string_view text, int& value);
Expected read(std::string_view text, Tile& value);
Expected read(std::string_view text, Grid2& value);
Expected read(std::string_view text, MatrixInstruction& value);
template <NamedEnum Enum>
Expected read(std::string_view text, Enum& value) {
  if (const auto found = find_enumerator<Enum>(text)) {
    value = *found;
    return std::nullopt;
  }
  std::string choices = "one of";
  for (const std::string_view name : enumerator_names(value)) choices.append(" ").append(name);
  return choices;
}
template <class Enum>
Expected read(std::string_view text, OneOrAny<Enum>& one) {
  one = {};
  if (text == "any") return std::nullopt;
  one.is_any = false;
  const Expected choices = read(text, one.value);
  return choices ? Expected("any, or " + *choices) : std::nullopt;
}
template <class Enum, int capacity>
Expected read(std::string_view text, ListOrAny<Enum, capacity>& list) {
  list = {};
  if (text == "any") return std::nullopt;
  for (std::size_t first = 0, end = 0; end != std::string_view::npos; first = end + 1) {
    end = text.find('+', first);
    Enum item{};
    if (const Expected choices = read(text.substr(first, end - first), item)) {
      return "any, or a list joined by +, each " + *choices;
    }
    list.add(item);
  }
  if (list.count > capacity) return "a list of at most " + spell(capacity);
  return std::nullopt;
}

std::string literal(const Field& field, int value);
std::string literal(const Field& field, Tile value);
std::string literal(const Field& field, Grid2 value);
std::string literal(const Field& field, MatrixInstruction value);
template <NamedEnum Enum>
std::string literal(const Field& field, Enum value) {
  return "decltype(spec." + std::string(field.member) + ")::" + spell(value);
}
template <class Enum>
std::string literal(const Field& field, OneOrAny<Enum> one) {
  if (one.is_any) return "{}";
  return "decltype(spec." + std::string(field.member) + ".value)::" + spell(one.value);
}
template <class Enum, int capacity>
std::string literal(const Field& field, const ListOrAny<Enum, capacity>& list) {
  const std::string type = "decltype(spec." + std::string(field.member) + ")::Item::";
  std::string text = list.is_any ? "" : type + spell(list.items[0]);
  for (int index = 1; index < list.count && index < capacity; ++index)
    text.append(", ").append(type).append(spell(list.items[index]));
  return std::string("{").append(text).append("}");
}

// Deals out the fields of a name. Every failure is an Error that quotes the name.
class NameReader {
 public:
  NameReader(std::string_view name, std::string_view operation);

  // Nothing if the field is optional and absent.
  std::optional<std::string_view> take(const Field& field);
  [[noreturn]] void refuse(const Field& field, std::string_view text,
                           std::string_view expected) const;
  void expect_all_taken() const;

 private:
  struct Part {
    std::string_view tag;
    std::string_view value;
  };

  [[noreturn]] void fail(const std::string& cause) const;

  std::string_view name_;
  std::vector<Part> parts_;
};

std::string join_name(std::string_view operation, const std::vector<FieldText>& fields);
std::string symbol_for(std::string_view name);
std::string source_for(std::string_view name, const KernelRecipe& recipe,
                       std::string_view assignments);

}  // namespace text

// Every field, optional ones too.
template <class Spec>
[[nodiscard]] std::vector<FieldText> fields_of(Spec spec) {
  std::vector<FieldText> fields;
  visit_fields(spec, [&](const Field& field, const auto& value) {
    fields.push_back({field.tag, field.label, text::spell(value)});
  });
  return fields;
}

template <class Spec>
  requires requires { Spec::operation; }
[[nodiscard]] std::string name_of(Spec spec) {
  std::vector<FieldText> fields;
  visit_fields(spec, [&]<class Value>(const Field& field, const Value& value) {
    if (field.optional && value == Value{}) return;
    fields.push_back({field.tag, field.label, text::spell(value)});
  });
  return text::join_name(Spec::operation, fields);
}

// Takes the fields in any order. Throws Error(invalid_argument).
template <class Spec>
[[nodiscard]] Spec parse_name(std::string_view name) {
  text::NameReader reader(name, Spec::operation);
  Spec spec{};
  visit_fields(spec, [&](const Field& field, auto& value) {
    if (const auto spelled = reader.take(field)) {
      if (const auto expected = text::read(*spelled, value)) {
        reader.refuse(field, *spelled, *expected);
      }
    }
  });
  reader.expect_all_taken();
  return spec;
}

// The kernel's entry point in its code object.
template <class Spec>
[[nodiscard]] std::string symbol_of(const Spec& spec) {
  return text::symbol_for(name_of(spec));
}

// A whole translation unit. Those of several specs may be joined into one.
template <class Spec>
[[nodiscard]] std::string source_of(Spec spec) {
  std::string assignments;
  visit_fields(spec, [&](const Field& field, const auto& value) {
    assignments.append("  spec.").append(field.member).append(" = ");
    assignments.append(text::literal(field, value)).append(";\n");
  });
  return text::source_for(name_of(spec), recipe_of(spec), assignments);
}

}  // namespace andesite::detail
