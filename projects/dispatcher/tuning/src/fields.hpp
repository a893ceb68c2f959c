// What the record and the call log spell alike.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <initializer_list>
#include <limits>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "andesite/files/json.hpp"
#include "andesite/files/text.hpp"
#include "andesite/targets/error.hpp"
#include "andesite/tuning/shape.hpp"

namespace andesite::detail::tuning {

inline constexpr std::int64_t max_size = std::numeric_limits<std::int64_t>::max();

using Keys = std::initializer_list<std::string_view>;
using Numbers = std::vector<std::int64_t>;
using Words = std::vector<std::string>;

inline constexpr auto epilogue_words =
    std::to_array<std::string_view>({"scale", "bias", "row_bias", "residual", "multiply", "clamp",
                                     "relu", "gelu", "gelu_tanh", "silu"});

inline std::int64_t read_size(const files::JsonValue& json) { return json.integer(1, max_size); }

// The place among `words` of a string in any letter case.
inline std::size_t read_choice(const files::JsonValue& json,
                               std::span<const std::string_view> words) {
  const auto found = std::ranges::find(words, files::lower_case(files::trimmed(json.text())));
  if (found != words.end()) return found - words.begin();
  std::string cause = files::excerpt(json.text()) + " is none of:";
  for (const std::string_view word : words) cause.append(" ").append(word);
  json.refuse(cause);
}

template <NamedEnum Enum>
Enum read_enumerator(const files::JsonValue& json) {
  return static_cast<Enum>(read_choice(json, enumerator_names(Enum{})));
}

// Those of a list that may be absent.
inline std::span<const files::JsonValue> items_of(const files::JsonValue& object,
                                                  std::string_view key) {
  const files::JsonValue* list = object.find(key);
  return list != nullptr ? list->items() : std::span<const files::JsonValue>();
}

inline std::span<const files::JsonValue> exactly(std::size_t count, const files::JsonValue& list) {
  if (list.items().size() == count) return list.items();
  list.refuse(files::excerpt(list.key()) + " has " + std::to_string(list.items().size()) +
              " items, but must have " + std::to_string(count));
}

inline Numbers read_numbers(const files::JsonValue& list, std::size_t count, std::int64_t least) {
  Numbers numbers;
  for (const files::JsonValue& item : exactly(count, list)) {
    try {
      numbers.push_back(item.integer(least, max_size));
    } catch (const Error&) {
      item.refuse(files::excerpt(list.key()) + " has " + files::excerpt(item.dump()) +
                  ", but must have whole numbers from " + std::to_string(least));
    }
  }
  return numbers;
}

inline Words read_words(const files::JsonValue& json, std::string_view key,
                        std::span<const std::string_view> choices) {
  Words words;
  for (const files::JsonValue& item : items_of(json, key)) {
    words.emplace_back(choices[read_choice(item, choices)]);
  }
  return words;
}

// In the call log. Factors and bounds are left out, since they may change with every call.
void write_epilogue(files::JsonObject& problem, const gemm::Epilogue& epilogue, auto tensor_json) {
  std::vector<files::JsonObject> operations;
  for (std::size_t index = 0; index < epilogue.size(); ++index) {
    if (epilogue[index].does_nothing()) continue;
    operations.emplace_back().add("kind", name_of(epilogue[index].kind));
    if (epilogue[index].has_tensor()) operations.back().add("tensor", tensor_json(index));
  }
  if (!operations.empty()) problem.add("epilogue", operations);
}

// `read_tensor(index, json)` gives an operation's gemm::Matrix.
gemm::Epilogue read_epilogue(const files::JsonValue& problem, auto read_tensor) {
  using enum gemm::EpilogueKind;
  gemm::Epilogue epilogue{};
  const std::span<const files::JsonValue> operations = items_of(problem, "epilogue");
  if (operations.size() > epilogue.size()) {
    problem.refuse("the epilogue has more than " + std::to_string(epilogue.size()) + " operations");
  }
  for (std::size_t index = 0; index < operations.size(); ++index) {
    gemm::EpilogueOp& op = epilogue[index];
    op.kind = read_enumerator<gemm::EpilogueKind>(operations[index].at("kind"));
    if (op.kind == scale) op.factor = 2;
    if (op.kind == add) op.factor = 1;
    if (op.kind == clamp) op = {.kind = clamp, .low = -6, .high = 6};
    if (op.has_tensor()) op.tensor = read_tensor(index, operations[index].at("tensor"));
  }
  return epilogue;
}

// Calls `visit` with an empty form of the `operation` that an entry or a call has, if this release
// knows it. A later one may name others, but only in such a word.
void with_form_of(const files::JsonValue& json, auto visit) {
  const files::JsonValue& operation = json.at("operation");
  const std::string name = files::lower_case(files::trimmed(operation.text()));
  if (name.empty() ||
      name.find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789_") != std::string::npos) {
    operation.refuse(files::excerpt(name) + " is not the name of an operation");
  }
  Operations::for_each([&](const auto& form) {
    if (form.traits.operation == name) visit(form);
  });
}

// `what` is such as "a call log".
inline void check_format(const files::JsonValue& json, std::string_view format,
                         const std::string& what, std::int64_t newest) {
  const bool is_object = json.kind() == files::JsonValue::Kind::object;
  const files::JsonValue* given = is_object ? json.find("format") : nullptr;
  if (given == nullptr || files::lower_case(given->text()) != format) {
    json.refuse("this is not " + what + ", which has \"format\": " + files::json_string(format));
  }
  const files::JsonValue& version = json.at("version");
  if (version.integer(1, max_size) <= newest) return;
  version.refuse("this is " + what + " of version " + version.dump() +
                 ", from a newer Andesite than this one, which reads version " +
                 std::to_string(newest));
}

}  // namespace andesite::detail::tuning
