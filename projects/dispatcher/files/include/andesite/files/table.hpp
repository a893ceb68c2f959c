// CSV as spreadsheets, scripts and people write it.
#pragma once

#include <cstddef>
#include <functional>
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
  TableReader(std::string_view text, std::string_view file) : rest_(text), file_(file) {}

  // The first line that `is_header` holds for, when it is cut at commas, semicolons, tabs or bars.
  // That settles the separator. The lines above it are a title.
  [[nodiscard]] std::optional<Row> find_header(const std::function<bool(const Row&)>& is_header);

  // Passes over rows without text, and comments, which start with #.
  [[nodiscard]] std::optional<Row> next_row();

 private:
  // A quote that is never closed gives nothing.
  [[nodiscard]] std::optional<Row> read_row();
  [[nodiscard]] std::optional<std::string> read_cell();
  std::string_view take(std::size_t count);
  void skip_line();

  std::string_view rest_;
  std::string_view file_;
  std::size_t line_ = 1;
  char separator_ = ',';
};

}  // namespace andesite::detail::files
