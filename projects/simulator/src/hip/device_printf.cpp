#include "hip/device_printf.hpp"

#include <algorithm>
#include <cstdio>
#include <cstring>
#include <optional>

namespace andesite::detail::sim::hip {
namespace {

using Words = std::span<const u64>;

u64 take_word(Words& words) {
  const u64 word = words.front();
  words = words.subspan(1);
  return word;
}

std::string take_string(Words& words) {
  const auto* const first = reinterpret_cast<const char*>(words.data());
  const std::string text(first, words.empty() ? 0 : strnlen(first, words.size_bytes()));
  words = words.subspan(std::min(words.size(), (text.size() / sizeof(u64)) + 1));
  return text;
}

template <class T>
std::string print(const std::string& conversion, T value) {
  const int size = std::snprintf(nullptr, 0, conversion.c_str(), value);
  std::string text(static_cast<std::size_t>(std::max(size, 0)), '\0');
  std::snprintf(text.data(), text.size() + 1, conversion.c_str(), value);
  return text;
}

bool is_any_of(char letter, std::string_view letters) {
  return letters.find(letter) != letters.npos;
}

/// `middle` is what stands between the percent sign and the letter.
std::optional<std::string> convert(std::string_view middle, char letter, Words& words) {
  if (letter == '%') return "%";
  if (std::ssize(words) <= std::ranges::count(middle, '*')) return std::nullopt;
  std::string start = "%";
  unsigned bits = 32;
  for (const char part : middle) {
    if (part == '*') {
      const auto number = static_cast<i32>(take_word(words));
      // A negative precision is none.
      if (number < 0 && start.back() == '.') {
        start.pop_back();
      } else {
        start += std::to_string(number);
      }
    } else if (is_any_of(part, "hljzt")) {
      bits = part == 'h' ? std::max(bits / 2, 8U) : 64;
    } else {
      start += part;
    }
  }
  if (letter == 's') return print(start + letter, take_string(words).c_str());
  const u64 word = take_word(words);
  const unsigned unused = 64 - bits;
  if (is_any_of(letter, "di")) {
    return print(start + "ll" + letter, static_cast<long long>(word << unused) >> unused);
  }
  if (is_any_of(letter, "ouxX")) {
    return print(start + "ll" + letter, static_cast<unsigned long long>(word & low_bits(bits)));
  }
  if (is_any_of(letter, "aAeEfFgG")) return print(start + letter, std::bit_cast<double>(word));
  if (letter == 'c') return print(start + letter, static_cast<int>(word));
  if (letter == 'p') return print(start + letter, host_pointer<void>(word));
  if (letter == 'n') return "";
  return std::nullopt;
}

}  // namespace

std::string format_message(Words words) {
  const std::string format = take_string(words);
  std::string text;
  std::string_view rest = format;
  for (std::size_t percent = 0; (percent = rest.find('%')) != rest.npos;) {
    const std::size_t letter = rest.find_first_not_of("-+ #0123456789.*hljzt", percent + 1);
    if (letter == rest.npos) break;
    const std::optional<std::string> part =
        convert(rest.substr(percent + 1, letter - percent - 1), rest[letter], words);
    if (!part) break;
    text.append(rest.substr(0, percent)).append(*part);
    rest.remove_prefix(letter + 1);
  }
  return text.append(rest);
}

}  // namespace andesite::detail::sim::hip
