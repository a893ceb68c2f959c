#include "andesite/files/table.hpp"

#include <algorithm>

#include "andesite/files/text.hpp"

namespace andesite::detail::files {
namespace {

// A spreadsheet's errors, such as #REF! and #N/A, start as comments do.
bool starts_with_comment(std::string_view text) {
  if (!text.starts_with('#')) return false;
  const std::string_view word = text.substr(0, text.find_first_of(" ,;\t|\n"));
  return word != "#N/A" && !word.ends_with('!') && !word.ends_with('?');
}

// A title may well have a number or two.
bool is_of_numbers(const Row& row) {
  return std::ranges::count_if(row.cells, [](const std::string& cell) {
           return !cell.empty() && cell.find_first_not_of("0123456789") == std::string::npos;
         }) > 2;
}

}  // namespace

std::optional<Row> TableReader::find_header() {
  std::optional<std::size_t> numbers;  // their first line
  for (; !rest_.empty() && line_ <= max_title_lines + 1; skip_line()) {
    const bool is_comment = starts_with_comment(rest_);
    for (const char separator : {',', ';', '\t', '|'}) {
      std::optional<Row> row = peek_line(separator);
      if (!row) continue;
      if (!numbers && !is_comment && is_of_numbers(*row)) numbers = line_;
      if (!is_header_(*row)) continue;
      if (numbers && numbers != line_) {
        refuse(place(file_, *numbers),
               "this row of numbers is above the header, which is line " + std::to_string(line_));
      }
      separator_ = separator;
      header_is_comment_ = is_comment;
      skip_line();
      return row;
    }
  }
  return std::nullopt;
}

std::optional<Row> TableReader::next_row() {
  while (!rest_.empty()) {
    if (starts_with_comment(rest_) || rest_.front() == '\n') {
      std::optional<Row> row = header_is_comment_ ? peek_line(separator_) : std::nullopt;
      skip_line();
      if (row && is_header_(*row)) return row;
      continue;
    }
    const std::size_t line = line_;
    std::optional<Row> row = read_row();
    if (!row) refuse(place(file_, line), "a quote is never closed");
    if (header_is_comment_ && is_header_(*row)) header_is_comment_ = false;
    if (!row->cells.empty()) return row;
  }
  return std::nullopt;
}

std::optional<Row> TableReader::peek_line(char separator) const {
  TableReader alone = *this;
  alone.rest_ = rest_.substr(0, rest_.find('\n'));
  alone.separator_ = separator;
  return alone.read_row();
}

std::optional<Row> TableReader::read_row() {
  Row row{line_, {}};
  do {
    if (row.cells.size() == max_columns) {
      refuse(place(file_, row.line),
             "there are more than " + std::to_string(max_columns) + " columns, which is the limit");
    }
    const std::optional<std::string> cell = read_cell();
    if (!cell) return std::nullopt;
    row.cells.emplace_back(trimmed(*cell));
  } while (take(1) == std::string_view(&separator_, 1));
  while (!row.cells.empty() && row.cells.back().empty()) row.cells.pop_back();
  return row;
}

std::optional<std::string> TableReader::read_cell() {
  std::string cell;
  take(rest_.find_first_not_of(' '));
  for (bool is_first = true; rest_.starts_with('"'); is_first = false) {
    if (!is_first) cell += '"';  // Two quotes in a row stand for one.
    take(1);
    cell += take(rest_.find('"'));
    if (take(1).empty()) return std::nullopt;
  }
  const auto end =
      std::ranges::find_if(rest_, [&](char c) { return c == separator_ || c == '\n'; });
  return cell.append(take(end - rest_.begin()));
}

std::string_view TableReader::take(std::size_t count) {
  const std::string_view taken = rest_.substr(0, count);
  rest_.remove_prefix(taken.size());
  line_ += std::ranges::count(taken, '\n');
  return taken;
}

void TableReader::skip_line() {
  take(rest_.find('\n'));
  take(1);
}

}  // namespace andesite::detail::files
