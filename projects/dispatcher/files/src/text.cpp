#include "andesite/files/text.hpp"

#include <algorithm>
#include <locale>

#include "andesite/runtime/file.hpp"
#include "andesite/targets/error.hpp"

namespace andesite::detail::files {
namespace {

constexpr std::string_view utf8_mark = "\xef\xbb\xbf";

std::size_t line_after(std::string_view text) { return std::ranges::count(text, '\n') + 1; }

// Not by iconv, whose modules a small container may lack. The mark comes out as UTF-8's.
std::string from_utf16(std::string_view bytes, const std::string& file) {
  struct Converter : std::codecvt<char16_t, char8_t, std::mbstate_t> {};

  const std::size_t high = bytes.starts_with("\xfe") ? 0 : 1;
  const auto byte = [&](std::size_t at) { return static_cast<unsigned char>(bytes[at]); };
  std::u16string units;
  for (std::size_t at = 0; at + 1 < bytes.size(); at += 2) {
    units += static_cast<char16_t>(byte(at + high) << 8 | byte(at + 1 - high));
  }

  std::u8string converted(3 * units.size(), u8'\0');
  std::mbstate_t state{};
  const char16_t* const end = units.data() + units.size();
  const char16_t* read = nullptr;
  char8_t* written = nullptr;
  Converter().out(state, units.data(), end, read, converted.data(),
                  converted.data() + converted.size(), written);
  std::string text(converted.data(), written);
  if (read != end || bytes.size() % 2 != 0)
    refuse(place(file, line_after(text)), "the UTF-16 text is damaged or cut short");
  return text;
}

// Files that were joined have a mark at the start of each part.
std::string with_plain_lines(std::string_view rest) {
  std::string text;
  text.reserve(rest.size());
  while (!rest.empty()) {
    if (rest.starts_with(utf8_mark)) rest.remove_prefix(utf8_mark.size());
    const auto end = std::ranges::find_if(rest, [](char c) { return c == '\r' || c == '\n'; });
    text.append(rest.begin(), end);
    if (end == rest.end()) break;
    text += '\n';
    rest = {end, rest.end()};
    rest.remove_prefix(rest.starts_with("\r\n") ? 2 : 1);
  }
  return text;
}

}  // namespace

std::string read_text(const std::filesystem::path& path, std::uint64_t max_bytes) {
  if (std::error_code error; std::filesystem::is_other(path, error)) {
    refuse(path.string(), "it is a pipe or a device, and only a regular file can be read");
  }
  std::string bytes = runtime::read_file(path, max_bytes);
  if (bytes.starts_with("\xff\xfe") || bytes.starts_with("\xfe\xff")) {
    bytes = from_utf16(bytes, path.string());
  }
  std::string text = with_plain_lines(bytes);
  if (const std::size_t zero = text.find('\0'); zero != std::string::npos) {
    refuse(place(path.string(), line_after({text.data(), zero})),
           "there is a zero byte, so this is not text; save it as plain text in UTF-8");
  }
  return text;
}

std::string place(std::string_view file, std::size_t line) {
  return std::string(file) + ", line " + std::to_string(line);
}

void refuse(std::string_view place, std::string_view cause) {
  throw Error(ErrorKind::invalid_argument, std::string(place).append(": ").append(cause));
}

std::string excerpt(std::string_view text) {
  constexpr std::size_t most = 60;
  std::string shown(text.substr(0, most));
  std::ranges::replace_if(shown, [](unsigned char c) { return c < ' ' || c > '~'; }, '?');
  return "'" + shown + (text.size() > most ? "...'" : "'");
}

std::string_view trimmed(std::string_view text) {
  for (std::size_t before = 0; before != text.size();) {
    before = text.size();
    for (const std::string_view space : {" ", "\t", "\n", "\xc2\xa0"}) {
      if (text.starts_with(space)) text.remove_prefix(space.size());
      if (text.ends_with(space)) text.remove_suffix(space.size());
    }
  }
  return text;
}

// std::tolower would depend on the program's locale.
std::string lower_case(std::string_view text) {
  std::string lower(text);
  for (char& c : lower) {
    if (c >= 'A' && c <= 'Z') c += 'a' - 'A';
  }
  return lower;
}

}  // namespace andesite::detail::files
