// A spec as text at run time: its name, its fields and its source. spelling.hpp has the format.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "andesite/spec/spelling.hpp"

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

namespace text {

template <class Value>
std::string spell(const Value& value) {
  std::string text;
  write(text, value);
  return text;
}

// The form that the text must have, if it does not.
using Expected = std::optional<std::string>;

template <class Value>
Expected read(std::string_view text, Value& value) {
  if (scan(text, value)) return std::nullopt;
  std::string form;
  write_form(form, value);
  return form;
}

// Each type of field, as C++.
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

[[noreturn]] void refuse_name(std::string_view name, std::string_view cause);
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
  std::string name;
  text::write_name(name, spec);
  return name;
}

// Takes the fields in any order. Throws Error(invalid_argument).
template <class Spec>
[[nodiscard]] Spec parse_name(std::string_view name) {
  std::string cause;
  const std::optional<Spec> spec = text::read_name<Spec>(name, cause);
  if (!spec) text::refuse_name(name, cause);
  return *spec;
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
