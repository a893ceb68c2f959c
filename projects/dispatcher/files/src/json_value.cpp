#include <algorithm>
#include <array>
#include <charconv>
#include <optional>

#include "andesite/files/json.hpp"
#include "andesite/files/text.hpp"

namespace andesite::detail::files {
namespace {

template <class Number>
std::optional<Number> read_whole(std::string_view text) {
  Number value{};
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
  if (error != std::errc() || end != text.data() + text.size()) return std::nullopt;
  return value;
}

bool is_same_key(std::string_view first, std::string_view second) {
  return first.size() == second.size() && lower_case(first) == lower_case(second);
}

}  // namespace

bool JsonValue::boolean() const {
  expect(Kind::boolean, "true or false");
  return text_ == "true";
}

double JsonValue::number() const {
  expect(Kind::number, "a number");
  const std::optional<double> value = read_whole<double>(text_);
  if (!value) refuse_as("in the range of a double");
  return *value;
}

std::int64_t JsonValue::integer(std::int64_t least, std::int64_t most) const {
  std::string_view digits = text_;
  if (digits.ends_with(".0")) digits.remove_suffix(2);
  const std::optional<std::int64_t> value = read_whole<std::int64_t>(digits);
  if (kind_ != Kind::number || !value || *value < least || *value > most) {
    refuse_as("a whole number from " + std::to_string(least) + " to " + std::to_string(most));
  }
  return *value;
}

const std::string& JsonValue::text() const {
  expect(Kind::text, "a string");
  return text_;
}

std::span<const JsonValue> JsonValue::items() const {
  expect(Kind::list, "a list");
  return children_;
}

std::span<const JsonValue> JsonValue::members() const {
  expect(Kind::object, "an object");
  return children_;
}

const JsonValue* JsonValue::find(std::string_view key) const {
  for (const JsonValue& member : members()) {
    if (is_same_key(member.key_, key) && member.kind_ != Kind::null) return &member;
  }
  return nullptr;
}

const JsonValue& JsonValue::at(std::string_view key) const {
  if (const JsonValue* member = find(key)) return *member;
  refuse((key_.empty() ? "the object" : excerpt(key_)) + " lacks " + excerpt(key));
}

void JsonValue::expect_only(std::span<const std::string_view> keys) const {
  for (const JsonValue& member : members()) {
    if (std::ranges::any_of(keys, [&](auto key) { return is_same_key(member.key_, key); }))
      continue;
    std::string cause = "the key " + excerpt(member.key_) + " is unknown. The keys are:";
    for (const std::string_view key : keys) cause.append(" ").append(key);
    member.refuse(cause);
  }
}

std::string JsonValue::dump() const {
  if (kind_ == Kind::text) return json_string(text_);
  if (kind_ != Kind::list && kind_ != Kind::object) return text_;
  std::string inside;
  for (const JsonValue& child : children_) {
    if (!inside.empty()) inside += ", ";
    if (kind_ == Kind::object) inside += json_string(child.key_) + ": ";
    inside += child.dump();
  }
  return kind_ == Kind::object ? "{" + inside + "}" : "[" + inside + "]";
}

std::string JsonValue::place() const { return files::place(*file_, line_); }

void JsonValue::refuse(std::string_view cause) const { files::refuse(place(), cause); }

void JsonValue::expect(Kind kind, std::string_view what) const {
  if (kind_ != kind) refuse_as(what);
}

void JsonValue::refuse_as(std::string_view what) const {
  const std::string actual = kind_ == Kind::list     ? "a list"
                             : kind_ == Kind::object ? "an object"
                             : kind_ == Kind::text   ? "the string " + excerpt(text_)
                                                     : excerpt(text_);
  refuse((key_.empty() ? "a value" : excerpt(key_)) + " is " + actual + ", but must be " +
         std::string(what));
}

JsonObject& JsonObject::add_json(std::string_view key, std::string_view json) {
  members_.append(members_.empty() ? "" : ", ").append(json_string(key)).append(": ").append(json);
  return *this;
}

std::string JsonObject::spell(double number) {
  constexpr int digits = 6;
  std::array<char, 32> text{};
  std::to_chars(text.data(), &text.back(), number, std::chars_format::general, digits);
  return text.data();
}

}  // namespace andesite::detail::files
