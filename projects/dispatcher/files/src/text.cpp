#include "andesite/files/text.hpp"

#include <iconv.h>

#include <algorithm>

#include "andesite/runtime/file.hpp"
#include "andesite/targets/error.hpp"

namespace andesite::detail::files {
namespace {

constexpr std::string_view utf8_mark = "\xef\xbb\xbf";

std::size_t line_after(std::string_view text) { return std::ranges::count(text, '\n') + 1; }

std::string from_utf16(std::string bytes, const std::string& file) {
  iconv_t converter = iconv_open("UTF-8", "UTF-16");
  if (reinterpret_cast<std::intptr_t>(converter) == -1) {
    refuse(file, "it is UTF-16, which this system cannot convert; save it as UTF-8");
  }
  std::string text(2 * bytes.size(), '\0');
  char* from = bytes.data();
  char* to = text.data();
  std::size_t unread = bytes.size();
  std::size_t room = text.size();
  iconv(converter, &from, &unread, &to, &room);
  iconv_close(converter);
  text.resize(text.size() - room);
  if (unread != 0) refuse(place(file, line_after(text)), "the UTF-16 text is damaged or cut short");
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
    bytes = from_utf16(std::move(bytes), path.string());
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
