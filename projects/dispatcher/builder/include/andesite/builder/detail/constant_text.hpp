// Text that the compiler holds: a string as a template argument, and a spec's description.
#pragma once

#include <cstddef>
#include <string_view>

#include "andesite/builder/detail/texts.hpp"

namespace andesite::detail {

template <std::size_t capacity>
struct ConstantText {
  char letters[capacity]{};  // and a zero after them
  std::size_t size = 0;

  constexpr ConstantText() = default;
  // NOLINTNEXTLINE(google-explicit-constructor): a literal is how users write one.
  constexpr ConstantText(const char (&literal)[capacity]) {
    *this += std::string_view(literal, capacity - 1);
  }

  constexpr void operator+=(std::string_view words) {
    for (const char letter : words) letters[size++] = letter;
  }
  [[nodiscard]] constexpr std::string_view view() const { return {letters, size}; }
};

template <class Out>
constexpr Out description_in(const auto& spec, text::Form form) {
  Out out;
  text::write_description(out, spec, form);
  return out;
}

// The text is written twice: once to learn its length.
template <const auto& spec, text::Form form>
inline constexpr auto constant_description =
    description_in<ConstantText<description_in<text::Length>(spec, form).size + 1>>(spec, form);

}  // namespace andesite::detail
