// CSV as spreadsheets, scripts and people write it.
#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace andesite::detail::files {

inline constexpr std::size_t max_title_lines = 100;
inline constexpr std::size_t max_columns = 1024;

struct Row {
  std::size_t line = 0;
  std::vector<std::string> cells;  // trimmed, and without the empty ones at the end
};

// Reads text from read_text(), which must outlive it. Throws Error(invalid_argument).
class TableReader {
 public:
  using IsHeader = bool (*)(const Row&);

  TableReader(std::string_view text, std::string_view file, IsHeader is_header)
      : rest_(text), file_(file), is_header_(is_header) {}

  // The first line that is a header, when it is cut at commas, semicolons, tabs or bars. That
  // settles the separator. The lines above it are a title, which may hold no row of numbers.
  [[nodiscard]] std::optional<Row> find_header();

  // Passes over rows without text, and comments, which start with #. NumPy writes a header as a
  // comment, so after such a header the next may be one too.
  [[nodiscard]] std::optional<Row> next_row();

 private:
  [[nodiscard]] std::optional<Row> peek_line(char separator) const;
  // A quote that is never closed gives nothing.
  [[nodiscard]] std::optional<Row> read_row();
  [[nodiscard]] std::optional<std::string> read_cell();
  std::string_view take(std::size_t count);
  void skip_line();

  std::string_view rest_;
  std::string_view file_;
  IsHeader is_header_;
  std::size_t line_ = 1;
  char separator_ = ',';
  bool header_is_comment_ = false;
};

}  // namespace andesite::detail::files
