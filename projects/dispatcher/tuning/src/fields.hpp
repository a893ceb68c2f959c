// What the record and the call log spell alike.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <limits>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "andesite/files/json.hpp"
#include "andesite/files/text.hpp"
#include "andesite/gemm/problem.hpp"

namespace andesite::detail::tuning {

inline constexpr std::int64_t max_size = std::numeric_limits<std::int64_t>::max();

inline constexpr auto flag_names =
    std::to_array<std::string_view>({"grouped_rows", "batch_invariant", "fast_accumulation",
                                     "allow_tf32", "unaligned_a", "unaligned_b"});
inline constexpr std::array flag_members{
    &gemm::Flags::grouped_rows, &gemm::Flags::batch_invariant, &gemm::Flags::fast_accumulation,
    &gemm::Flags::allow_tf32,   &gemm::Flags::unaligned_a,     &gemm::Flags::unaligned_b};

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

inline std::vector<std::string> names_of(const gemm::Flags& flags) {
  std::vector<std::string> names;
  for (std::size_t index = 0; index < flag_names.size(); ++index) {
    if (flags.*flag_members[index]) names.emplace_back(flag_names[index]);
  }
  return names;
}

inline gemm::Flags read_flags(const files::JsonValue& problem) {
  gemm::Flags flags;
  for (const files::JsonValue& name : items_of(problem, "flags")) {
    flags.*flag_members[read_choice(name, flag_names)] = true;
  }
  return flags;
}

// A later version may name other operations, but only in such a word.
inline bool is_of_gemm(const files::JsonValue& json) {
  const files::JsonValue& operation = json.at("operation");
  const std::string name = files::lower_case(files::trimmed(operation.text()));
  if (name.empty() ||
      name.find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789_") != std::string::npos) {
    operation.refuse(files::excerpt(name) + " is not the name of an operation");
  }
  return name == "gemm";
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
