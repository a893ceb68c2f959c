// JSON whose values know where they stand, so that every refusal names the file and the line.
#pragma once

#include <concepts>
#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace andesite::detail::files {

inline constexpr std::size_t max_json_depth = 32;
inline constexpr std::size_t max_json_keys = 256;  // of one object
inline constexpr std::size_t max_json_values = 2'000'000;

// Asking a value for what it is not throws Error(invalid_argument).
class JsonValue {
 public:
  enum class Kind : std::uint8_t { null, boolean, number, text, list, object };

  [[nodiscard]] Kind kind() const { return kind_; }
  [[nodiscard]] const std::string& key() const { return key_; }  // of an object's member

  [[nodiscard]] bool boolean() const;
  [[nodiscard]] double number() const;
  [[nodiscard]] std::int64_t integer(std::int64_t least, std::int64_t most) const;
  [[nodiscard]] const std::string& text() const;
  [[nodiscard]] std::span<const JsonValue> items() const;
  [[nodiscard]] std::span<const JsonValue> members() const;

  // Keys match in any letter case. `find` gives null for a member that is absent or null.
  [[nodiscard]] const JsonValue* find(std::string_view key) const;
  [[nodiscard]] const JsonValue& at(std::string_view key) const;
  // Refuses a member that has none of these keys.
  void expect_only(std::span<const std::string_view> keys) const;

  // On one line, with the members in their order and the numbers as they were written.
  [[nodiscard]] std::string dump() const;

  [[nodiscard]] std::string place() const;
  [[noreturn]] void refuse(std::string_view cause) const;

 private:
  friend class JsonBuilder;

  void expect(Kind kind, std::string_view what) const;
  [[noreturn]] void refuse_as(std::string_view what) const;

  Kind kind_ = Kind::null;
  std::uint32_t line_ = 0;
  std::shared_ptr<const std::string> file_;
  std::string key_;
  std::string text_;  // of a string; or the spelling of any other value without children
  std::vector<JsonValue> children_;
};

// A file that is written back must refuse comments, which would be lost.
enum class Comments : std::uint8_t { refused, allowed };

// These refuse what passes the limits above, and an object that has a key twice.
[[nodiscard]] JsonValue parse_json(std::string_view text, std::string_view file,
                                   Comments comments = Comments::refused,
                                   std::size_t first_line = 1);
[[nodiscard]] JsonValue read_json(const std::filesystem::path& path, std::uint64_t max_bytes,
                                  Comments comments = Comments::allowed);

// In quotes, with escapes. Bytes that are not UTF-8 become U+FFFD.
[[nodiscard]] std::string json_string(std::string_view text);

// Writes an object on one line, as dump() does. A value may be text, an integer, a bool, a
// finite double (cut to six digits), another object, or an optional or a vector of these.
class JsonObject {
 public:
  JsonObject& add(std::string_view key, const auto& value) { return add_json(key, spell(value)); }
  JsonObject& add_json(std::string_view key, std::string_view json);

  [[nodiscard]] std::string dump() const { return "{" + members_ + "}"; }

 private:
  static std::string spell(std::string_view text) { return json_string(text); }
  static std::string spell(double number);
  static std::string spell(const JsonObject& object) { return object.dump(); }

  template <std::integral Integer>
  static std::string spell(Integer value) {
    if (std::same_as<Integer, bool>) return value ? "true" : "false";
    return std::to_string(+value);
  }
  template <class T>
  static std::string spell(const std::optional<T>& value) {
    return value ? spell(*value) : "null";
  }
  template <class T>
  static std::string spell(const std::vector<T>& values) {
    std::string items;
    for (const T& value : values) items.append(items.empty() ? "" : ", ").append(spell(value));
    return "[" + items + "]";
  }

  std::string members_;
};

}  // namespace andesite::detail::files
