// A CSV file of shapes. Its header tells the operation.
#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <set>

#include "andesite/files/text.hpp"
#include "table_kind.hpp"
#include "words.hpp"

namespace andesite::detail::tuning {
namespace {

using files::excerpt;
using files::Row;

constexpr std::int64_t largest_size = std::int64_t{1} << 40;
constexpr std::array kinds{&gemm_table, &conv_table, &attention_table};

std::string plain(std::string_view name) {
  std::string text = files::lower_case(name);
  std::erase_if(text, [](char c) { return std::string_view(" _-#").find(c) != std::string::npos; });
  return text;
}

// Empty for one that means nothing here.
std::string_view column_named(std::string_view heading, const TableKind& kind) {
  const std::string name = plain(heading);
  const auto synonym = std::ranges::find(kind.synonyms, name, &TableKind::Synonym::first);
  if (synonym != kind.synonyms.end()) return synonym->second;
  for (const std::span<const std::string_view> names : {kind.sizes, kind.types, kind.others}) {
    if (const auto found = std::ranges::find(names, name); found != names.end()) return *found;
  }
  return "";
}

bool is_header_of(const TableKind& kind, const Row& row) {
  return std::ranges::all_of(kind.sizes, [&](std::string_view size) {
    return std::ranges::any_of(
        row.cells, [&](const std::string& cell) { return column_named(cell, kind) == size; });
  });
}

bool is_header(const Row& row) {
  return std::ranges::any_of(kinds,
                             [&](const TableKind* kind) { return is_header_of(*kind, row); });
}

// Of a row that is a header. Options that were meant for another operation are not dropped in
// silence.
const TableKind& kind_of(const Row& header, const std::string& file, const Request& request) {
  const std::string wanted = request.operation.value_or(std::string(gemm_table.operation));
  const TableKind* found = nullptr;
  for (const TableKind* kind : kinds) {
    if (!is_header_of(*kind, header)) continue;
    if (kind->operation == wanted) return *kind;
    if (found == nullptr) found = kind;
  }
  if (!request.operation && !request.has_problem_options) return *found;
  const std::string operation(found->operation);
  files::refuse(files::place(file, header.line), "these shapes are of " + operation + ", not " +
                                                     wanted + ". Write `andesite tune " +
                                                     operation + "`, and its options after that");
}

Header read_header(Row row, const TableKind& kind, const std::string& file,
                   std::set<std::string>& notes) {
  Header header{std::move(row)};
  const std::vector<std::string>& headings = header.row.cells;
  std::string unused;
  for (std::size_t index = 0; index < headings.size(); ++index) {
    const std::string& heading = headings[index];
    if (const std::string_view name = column_named(heading, kind); name.empty()) {
      if (!heading.empty()) unused += " " + excerpt(heading);
    } else if (!header.columns.emplace(name, index).second) {
      files::refuse(files::place(file, header.row.line),
                    "the columns " + excerpt(headings[header.columns[name]]) + " and " +
                        excerpt(heading) + " say the same thing");
    }
  }
  if (!unused.empty()) notes.insert(file + ": these columns are not used:" + unused);
  return header;
}

// False if no column names a type. Among rows that name theirs, one without is more likely cut
// short than meant as bf16.
bool expect_type(const Cells& cells, const TableKind& kind) {
  const auto has = [&](std::string_view column) { return cells.has(column); };
  const auto is_filled = [&](std::string_view column) { return cells.text(column).has_value(); };
  const auto column = std::ranges::find_if(kind.types, has);
  if (column == kind.types.end()) return false;
  if (std::ranges::any_of(kind.types, is_filled)) return true;
  cells.refuse(*column, "a type, unless --dtype gives one");
}

[[noreturn]] void refuse_headless(const std::string& file) {
  std::string cause = "neither this line nor the next " + std::to_string(files::max_title_lines) +
                      " is a header, or a line of a call log. A header has the columns ";
  for (const TableKind* kind : kinds)
    cause.append(kind == kinds.front() ? "" : "; or ").append(kind->sizes_in_words);
  files::refuse(files::place(file, 1), cause);
}

}  // namespace

Cells::Cells(const Header& header, const Row& row, const std::string& place)
    : header_(header), row_(row), place_(place) {
  if (row.cells.size() <= header.row.cells.size()) return;
  files::refuse(place, "there are " + std::to_string(row.cells.size()) +
                           " cells, but the header names " +
                           std::to_string(header.row.cells.size()));
}

std::optional<std::string> Cells::text(std::string_view column) const {
  const std::size_t index = has(column) ? header_.columns.at(column) : row_.cells.size();
  if (index >= row_.cells.size() || row_.cells[index].empty()) return std::nullopt;
  return files::lower_case(row_.cells[index]);
}

std::optional<std::int64_t> Cells::size(std::string_view column) const {
  return number(column, 1, largest_size);
}

// pandas may write 4096.0, and NumPy 4.096e+03. But 4.000 could be four or four thousand.
std::optional<std::int64_t> Cells::number(std::string_view column, std::int64_t least,
                                          std::int64_t most) const {
  const std::optional<std::string> cell = text(column);
  if (!cell) return std::nullopt;
  double value = 0;
  const char* end = cell->data() + cell->size();
  const std::string_view tail =
      std::string_view(*cell).substr(std::min(cell->find_first_not_of("0123456789"), cell->size()));
  constexpr auto plain_tails = std::to_array<std::string_view>({"", ".0", ".00", ",0", ",00"});
  const bool is_read = std::from_chars(cell->data(), end, value).ptr == end;
  const bool is_clear = std::ranges::count(plain_tails, tail) != 0 ||
                        (is_read && tail.find('e') != std::string_view::npos);
  if (!is_clear || tail.size() == cell->size() || value < static_cast<double>(least) ||
      value > static_cast<double>(most) || value != std::floor(value)) {
    refuse(column, "a whole number from " + std::to_string(least) + " to " +
                       (most == largest_size ? "2^40" : std::to_string(most)) +
                       ", without separators");
  }
  return static_cast<std::int64_t>(value);
}

std::optional<std::string> Cells::choice(std::string_view column,
                                         std::initializer_list<std::string_view> choices) const {
  std::optional<std::string> cell = text(column);
  if (!cell || std::ranges::count(choices, *cell) != 0) return cell;
  std::string wanted;
  for (const std::string_view& each : choices) {
    wanted.append(wanted.empty() ? "" : &each + 1 == choices.end() ? " or " : ", ").append(each);
  }
  refuse(column, wanted);
}

std::optional<bool> Cells::flag(std::string_view column) const {
  const std::optional<std::string> cell = text(column);
  if (!cell) return std::nullopt;
  if (cell == "true" || cell == "yes" || cell == "1") return true;
  if (cell == "false" || cell == "no" || cell == "0") return false;
  refuse(column, "true or false");
}

std::optional<std::vector<std::string>> Cells::words(
    std::string_view column, const std::vector<std::string>& choices) const {
  const std::optional<std::string> cell = text(column);
  if (!cell) return std::nullopt;
  std::vector<std::string> words;
  for (std::size_t at = 0; at < cell->size() && cell != "none"; ++at) {
    const std::string word = cell->substr(at, cell->find_first_of(" +,;", at) - at);
    at += word.size();
    if (word.empty()) continue;
    if (std::ranges::count(choices, word) == 0) {
      std::string wanted = "none, or some of these, joined by +:";
      for (const std::string& choice : choices) wanted += " " + choice;
      refuse(column, wanted);
    }
    words.push_back(word);
  }
  return words;
}

void Cells::refuse(std::string_view column, const std::string& wanted) const {
  const std::size_t index = header_.columns.at(column);
  files::refuse(place_, excerpt(header_.row.cells[index]) + " is " +
                            (text(column) ? excerpt(row_.cells[index]) : "empty") +
                            ", but must be " + wanted);
}

bool is_bracketed(std::string_view text) {
  return (text.starts_with('(') && text.ends_with(')')) ||
         (text.starts_with('[') && text.ends_with(']'));
}

std::string as_list(std::string text, char joiner) {
  if (is_bracketed(text)) {
    text = text.substr(1, text.size() - (text.ends_with(",)") ? 3 : 2));
    std::ranges::replace(text, ',', joiner);
  } else if (text.ends_with(".0")) {
    text.resize(text.size() - 2);
  }
  std::string list;
  for (const std::string_view item : cli::split_at(joiner, text)) {
    list.append(files::trimmed(item)).push_back(joiner);
  }
  list.pop_back();
  return list;
}

bool has_shape_header(std::string_view text, const std::string& file) {
  return files::TableReader(text, file, is_header).find_header().has_value();
}

Workload read_shape_table(std::string_view text, const std::string& file, const Request& request) {
  files::TableReader reader(text, file, is_header);
  std::optional<Row> row = reader.find_header();
  if (!row) refuse_headless(file);
  Workload table;
  std::set<std::string> notes;
  bool lacks_type = false;
  // Files that were joined have a header each.
  while (row) {
    const TableKind& kind = kind_of(*row, file, request);
    const Header header = read_header(*row, kind, file, notes);
    for (row = reader.next_row(); row && !is_header(*row); row = reader.next_row()) {
      const std::string place = files::place(file, row->line);
      expect_room_for_row(table.jobs, place);
      const Cells cells(header, *row, place);
      for (const std::string_view size : kind.sizes) {
        if (!cells.text(size)) cells.refuse(size, "a size");
      }
      lacks_type |= !request.names_type() && !expect_type(cells, kind);
      table.jobs.push_back(kind.read_row(cells, request));
    }
  }
  table.notes.assign(notes.begin(), notes.end());
  // Many of aiter's files for 8-bit GEMMs have only sizes.
  if (lacks_type) {
    table.notes.push_back(file + ": no column names a type, so it is bf16. --dtype gives another");
  }
  return table;
}

}  // namespace andesite::detail::tuning
