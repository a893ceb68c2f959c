// How a spec's fields are spelled in its name, and read back. All of it works at compile time too.
//
// A name is the operation, the version of this format, and tagged fields:
//
//   gemm.v1.a-bf16.b-bf16.la-k_major.lb-k_major.loop-portable.tile-128x128x64...
//
// An `out` is anything that takes `+=` of a string_view, as a std::string does.
#pragma once

#include <array>
#include <cstdint>
#include <initializer_list>
#include <limits>
#include <optional>
#include <string_view>
#include <type_traits>

#include "andesite/spec/field.hpp"
#include "andesite/spec/open.hpp"
#include "andesite/targets/processor.hpp"

namespace andesite::detail {
namespace text {

inline constexpr std::string_view format_version = "v1";
inline constexpr int longest_name = 1024;
inline constexpr int most_fields = 64;

// An `out` that keeps only the length.
struct Length {
  std::size_t size = 0;

  constexpr void operator+=(std::string_view words) { size += words.size(); }
};

// Returns what comes before the first separator, and leaves what comes after it.
constexpr std::string_view cut(std::string_view& text, char separator) {
  std::size_t end = 0;
  while (end < text.size() && text[end] != separator) ++end;
  const std::string_view head = text.substr(0, end);
  text.remove_prefix(end == text.size() ? end : end + 1);
  return head;
}

// Each type of field has three functions. `write` spells a value, `scan` reads it back if it can,
// and `write_form` says what `scan` takes.

constexpr void write(auto& out, std::string_view words) { out += words; }

constexpr void write(auto& out, int value) {
  if (value < 0) out += "-";
  const std::int64_t size = value < 0 ? -std::int64_t{value} : value;
  std::int64_t place = 1;
  while (place * 10 <= size) place *= 10;
  for (; place > 0; place /= 10) out += std::string_view("0123456789").substr(size / place % 10, 1);
}

template <NamedEnum Enum>
constexpr void write(auto& out, Enum value) {
  out += name_of(value);
}

constexpr void write_numbers(auto& out, std::initializer_list<int> numbers) {
  std::string_view separator;
  for (const int number : numbers) {
    out += separator;
    write(out, number);
    separator = "x";
  }
}

// The bindings stop compiling when a type gains a member.
constexpr void write(auto& out, Tile value) {
  const auto [m, n, k] = value;
  write_numbers(out, {m, n, k});
}

constexpr void write(auto& out, Grid2 value) {
  const auto [m, n] = value;
  write_numbers(out, {m, n});
}

constexpr void write(auto& out, MatrixInstruction value) {
  const auto [kind, m, n, k] = value;
  write(out, kind);
  out += "_";
  write_numbers(out, {m, n, k});
}

template <class Enum>
constexpr void write(auto& out, OneOrAny<Enum> one) {
  out += one.is_any ? "any" : name_of(one.value);
}

template <class Enum, int capacity>
constexpr void write(auto& out, const ListOrAny<Enum, capacity>& list) {
  out += list.is_any ? "any" : name_of(list.items[0]);
  for (int index = 1; index < list.count && index < capacity; ++index) {
    out += "+";
    write(out, list.items[index]);
  }
}

constexpr void write_all(auto& out, const auto&... parts) { (text::write(out, parts), ...); }

// Reads "2x3" into two numbers, and so on.
constexpr bool scan_numbers(std::string_view text, std::initializer_list<int*> numbers) {
  if (text.ends_with('x')) return false;
  for (int* number : numbers) {
    const std::string_view digits = cut(text, 'x');
    std::int64_t value = 0;
    for (const char digit : digits) {
      value = value * 10 + (digit - '0');
      if (digit < '0' || digit > '9' || value > std::numeric_limits<int>::max()) return false;
    }
    if (digits.empty()) return false;
    *number = static_cast<int>(value);
  }
  return text.empty();
}

constexpr bool scan(std::string_view text, int& value) { return scan_numbers(text, {&value}); }

constexpr bool scan(std::string_view text, Tile& value) {
  return scan_numbers(text, {&value.m, &value.n, &value.k});
}

constexpr bool scan(std::string_view text, Grid2& value) {
  return scan_numbers(text, {&value.m, &value.n});
}

template <NamedEnum Enum>
constexpr bool scan(std::string_view text, Enum& value) {
  const std::optional<Enum> found = find_enumerator<Enum>(text);
  value = found.value_or(value);
  return found.has_value();
}

constexpr bool scan(std::string_view text, MatrixInstruction& value) {
  return scan(cut(text, '_'), value.kind) && scan_numbers(text, {&value.m, &value.n, &value.k});
}

template <class Enum>
constexpr bool scan(std::string_view text, OneOrAny<Enum>& one) {
  one = {};
  one.is_any = text == "any";
  return one.is_any || scan(text, one.value);
}

template <class Enum, int capacity>
constexpr bool scan(std::string_view text, ListOrAny<Enum, capacity>& list) {
  list = {};
  if (text == "any") return true;
  if (text.empty() || text.ends_with('+')) return false;
  while (!text.empty()) {
    Enum item{};
    if (!scan(cut(text, '+'), item)) return false;
    list.add(item);
  }
  return list.count <= capacity;
}

constexpr void write_form(auto& out, int /*tag*/) { out += "a whole number"; }
constexpr void write_form(auto& out, Tile /*tag*/) { out += "like 128x128x64"; }
constexpr void write_form(auto& out, Grid2 /*tag*/) { out += "like 2x2"; }

template <NamedEnum Enum>
constexpr void write_form(auto& out, Enum tag) {
  out += "one of";
  for (const std::string_view name : enumerator_names(tag)) write_all(out, " ", name);
}

constexpr void write_form(auto& out, MatrixInstruction /*tag*/) {
  write_form(out, MatrixKind{});
  out += ", then its shape, like mfma_16x16x16";
}

template <class Enum>
constexpr void write_form(auto& out, OneOrAny<Enum> /*tag*/) {
  out += "any, or ";
  write_form(out, Enum{});
}

template <class Enum, int capacity>
constexpr void write_form(auto& out, const ListOrAny<Enum, capacity>& /*tag*/) {
  write_all(out, "any, or a list of at most ", capacity, " joined by +, each ");
  write_form(out, Enum{});
}

// A field that a blank spec lacks, as one of another direction, has its type's default.
template <class Spec, class Value>
constexpr bool is_left_out(const Field& field, const Value& value) {
  if (!field.optional) return false;
  Value usual{};
  Spec blank{};
  visit_fields(blank, [&]<class Other>(const Field& other, const Other& its_value) {
    if constexpr (std::is_same_v<Other, Value>) {
      if (other.tag == field.tag) usual = its_value;
    }
  });
  return value == usual;
}

template <class Spec>
constexpr void write_name(auto& out, Spec spec) {
  write_all(out, Spec::operation, ".", format_version);
  visit_fields(spec, [&](const Field& field, const auto& value) {
    if (!is_left_out<Spec>(field, value)) write_all(out, ".", field.tag, "-", value);
  });
}

// Deals out the fields of a name, and writes the first thing that is wrong with it to `cause`.
template <class Out>
class NameReader {
 public:
  constexpr NameReader(std::string_view name, std::string_view operation, Out& cause)
      : cause_(cause) {
    if (name.size() > longest_name) fail("it is over ", longest_name, " characters");
    if (name.ends_with('.')) fail("it ends with a dot");
    if (cut(name, '.') != operation) fail("it does not start with '", operation, ".'");
    if (const std::string_view version = cut(name, '.'); version != format_version) {
      fail("its format is '", version, "', and this release reads ", format_version);
    }
    while (is_sound_ && !name.empty()) {
      std::string_view value = cut(name, '.');
      const std::string_view tag = cut(value, '-');
      add(tag, value);
    }
  }

  constexpr void take(const Field& field, auto& value) {
    const std::size_t index = find(field.tag);
    if (index == count_) {
      if (!field.optional) fail("it lacks the field '", field.tag, "' (", field.label, ")");
      return;
    }
    Part& part = parts_[index];
    part.is_taken = true;
    if (is_sound_ && !scan(part.value, value)) {
      fail("its field '", field.tag, "' is '", part.value, "', but must be ");
      write_form(cause_, value);
    }
  }

  // Was the whole name sound?
  [[nodiscard]] constexpr bool finish(const auto& spec) {
    for (std::size_t index = 0; index < count_; ++index) {
      if (parts_[index].is_taken) continue;
      const std::string_view tag = parts_[index].tag;
      if constexpr (requires { why_absent(spec, tag); }) {
        const std::string_view why = why_absent(spec, tag);
        if (!why.empty()) fail(why, " the field '", tag, "'");
      }
      fail("this release has no field '", tag, "'");
    }
    return is_sound_;
  }

 private:
  struct Part {
    std::string_view tag;
    std::string_view value;
    bool is_taken = false;
  };

  constexpr void add(std::string_view tag, std::string_view value) {
    if (find(tag) != count_) fail("it has the field '", tag, "' twice");
    if (count_ == parts_.size()) fail("it has over ", most_fields, " fields");
    if (is_sound_) parts_[count_++] = {tag, value};
  }

  [[nodiscard]] constexpr std::size_t find(std::string_view tag) const {
    std::size_t index = 0;
    while (index < count_ && parts_[index].tag != tag) ++index;
    return index;
  }

  constexpr void fail(const auto&... parts) {
    if (is_sound_) write_all(cause_, parts...);
    is_sound_ = false;
  }

  Out& cause_;
  std::array<Part, most_fields> parts_{};
  std::size_t count_ = 0;
  bool is_sound_ = true;
};

// Takes the fields in any order. If there is no such spec, `cause` gets the reason.
template <class Spec, class Out>
constexpr std::optional<Spec> read_name(std::string_view name, Out& cause) {
  NameReader<Out> reader(name, Spec::operation, cause);
  Spec spec{};
  visit_fields(spec, [&](const Field& field, auto& value) { reader.take(field, value); });
  if (!reader.finish(spec)) return std::nullopt;
  return spec;
}

template <class Spec>
constexpr std::optional<Spec> read_name(std::string_view name) {
  Length ignored;
  return read_name<Spec>(name, ignored);
}

}  // namespace text

// The operation that a kernel name claims to be of.
[[nodiscard]] constexpr std::string_view operation_of(std::string_view name) {
  return text::cut(name, '.');
}

}  // namespace andesite::detail
