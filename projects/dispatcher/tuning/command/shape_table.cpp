// A CSV file of shapes, in our columns or aiter's.
#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <map>
#include <set>
#include <utility>

#include "andesite/files/table.hpp"
#include "andesite/files/text.hpp"
#include "workload.hpp"

namespace andesite::detail::tuning {
namespace {

using files::excerpt;
using files::Row;
using Synonym = std::pair<std::string_view, std::string_view>;

// Both tables are in the form that plain() gives.
constexpr auto column_names = std::to_array<std::string_view>(
    {"m", "n", "k", "batch", "groups", "dtype", "bdtype", "outdtype", "layout", "ascale", "bscale",
     "epilogue", "batchinvariant", "fastaccumulation", "allowtf32", "unaligned", "qdtypew", "bias",
     "scaleab"});
constexpr auto column_synonyms = std::to_array<Synonym>({{"b", "batch"},
                                                         {"type", "dtype"},
                                                         {"adtype", "dtype"},
                                                         {"indtype", "dtype"},
                                                         {"cdtype", "outdtype"}});
constexpr auto type_columns = std::to_array<std::string_view>({"dtype", "qdtypew"});

std::string plain(std::string_view name) {
  std::string text = files::lower_case(name);
  std::erase_if(text, [](char c) { return std::string_view(" _-#").find(c) != std::string::npos; });
  return text;
}

// Empty for one that means nothing here.
std::string_view column_named(std::string_view heading) {
  const std::string name = plain(heading);
  const auto synonym = std::ranges::find(column_synonyms, name, &Synonym::first);
  if (synonym != column_synonyms.end()) return synonym->second;
  const auto found = std::ranges::find(column_names, name);
  return found != column_names.end() ? *found : "";
}

bool is_header(const Row& row) {
  return std::ranges::all_of(std::array{"m", "n", "k"}, [&](std::string_view size) {
    return std::ranges::any_of(row.cells,
                               [&](const std::string& cell) { return plain(cell) == size; });
  });
}

struct Header {
  Header(Row given, const std::string& file, std::set<std::string>& notes) : row(std::move(given)) {
    std::string unused;
    for (std::size_t index = 0; index < row.cells.size(); ++index) {
      const std::string& heading = row.cells[index];
      if (const std::string_view name = column_named(heading); name.empty()) {
        if (!heading.empty()) unused += " " + excerpt(heading);
      } else if (!columns.emplace(name, index).second) {
        files::refuse(files::place(file, row.line),
                      "the columns " + excerpt(row.cells[columns[name]]) + " and " +
                          excerpt(heading) + " say the same thing");
      }
    }
    if (!unused.empty()) notes.insert(file + ": these columns are not used:" + unused);
  }

  Row row;
  std::map<std::string_view, std::size_t> columns;
};

// Each function gives nothing for a cell that is empty, or a column that is absent.
class Cells {
 public:
  Cells(const Header& header, const Row& row, const std::string& place)
      : header_(header), row_(row), place_(place) {
    if (row.cells.size() <= header.row.cells.size()) return;
    files::refuse(place, "there are " + std::to_string(row.cells.size()) +
                             " cells, but the header names " +
                             std::to_string(header.row.cells.size()));
  }

  [[nodiscard]] bool has(std::string_view column) const { return header_.columns.contains(column); }

  [[nodiscard]] std::optional<std::string> text(std::string_view column) const {
    const std::size_t index = has(column) ? header_.columns.at(column) : row_.cells.size();
    if (index >= row_.cells.size() || row_.cells[index].empty()) return std::nullopt;
    return files::lower_case(row_.cells[index]);
  }

  // pandas may write 4096.0, and NumPy 4.096e+03. But 4.000 could be four or four thousand.
  [[nodiscard]] std::optional<std::int64_t> size(std::string_view column) const {
    const std::optional<std::string> cell = text(column);
    if (!cell) return std::nullopt;
    double value = 0;
    const char* end = cell->data() + cell->size();
    const std::string_view tail = std::string_view(*cell).substr(
        std::min(cell->find_first_not_of("0123456789"), cell->size()));
    constexpr auto plain_tails = std::to_array<std::string_view>({"", ".0", ".00", ",0", ",00"});
    const bool is_read = std::from_chars(cell->data(), end, value).ptr == end;
    const bool is_clear = std::ranges::count(plain_tails, tail) != 0 ||
                          (is_read && tail.find('e') != std::string_view::npos);
    if (!is_clear || value < 1 || value > 0x1p40 || value != std::floor(value)) {
      refuse(column, "a whole number from 1 to 2^40, without separators");
    }
    return static_cast<std::int64_t>(value);
  }

  [[nodiscard]] std::optional<bool> flag(std::string_view column) const {
    const std::optional<std::string> cell = text(column);
    if (!cell) return std::nullopt;
    if (cell == "true" || cell == "yes" || cell == "1") return true;
    if (cell == "false" || cell == "no" || cell == "0") return false;
    refuse(column, "true or false");
  }

  [[nodiscard]] std::optional<std::string> scale(std::string_view column) const {
    std::optional<std::string> cell = text(column);
    if (!cell || cell == "none" || cell == "tensor" || cell == "line" || cell == "block")
      return cell;
    refuse(column, "none, tensor, line or block");
  }

  [[nodiscard]] std::optional<std::string> layout() const {
    std::optional<std::string> cell = text("layout");
    if (!cell || (cell->size() == 3 && cell->find_first_not_of("rc") == std::string::npos))
      return cell;
    refuse("layout", "three letters, each r or c");
  }

  [[nodiscard]] std::optional<std::vector<std::string>> epilogue() const {
    const std::optional<std::string> cell = text("epilogue");
    if (!cell) return std::nullopt;
    static const std::vector<std::string> names = cli::epilogue_names();
    std::vector<std::string> words;
    for (std::size_t at = 0; at < cell->size() && cell != "none"; ++at) {
      const std::string word = cell->substr(at, cell->find_first_of(" +,;", at) - at);
      at += word.size();
      if (word.empty()) continue;
      if (std::ranges::count(names, word) == 0) {
        std::string choices = "none, or some of these, joined by +:";
        for (const std::string& name : names) choices += " " + name;
        refuse("epilogue", choices);
      }
      words.push_back(word);
    }
    return words;
  }

  [[noreturn]] void refuse(std::string_view column, const std::string& wanted) const {
    const std::size_t index = header_.columns.at(column);
    files::refuse(place_, excerpt(header_.row.cells[index]) + " is " +
                              (text(column) ? excerpt(row_.cells[index]) : "empty") +
                              ", but must be " + wanted);
  }

 private:
  const Header& header_;
  const Row& row_;
  const std::string& place_;
};

template <class T>
void set(T& member, const std::optional<T>& value) {
  if (value) member = *value;
}

template <class T>
void set(std::optional<T>& member, const std::optional<T>& value) {
  if (value) member = value;
}

// Its quantized GEMMs have a factor for each row and column, and `dtype` is then that of C.
void read_aiter_columns(const Cells& cells, const std::string& place, cli::BenchRequest& request) {
  const auto assume_scales = [&](const char* kind) {
    if (request.a_scale.empty()) request.a_scale = kind;
    if (request.b_scale.empty()) request.b_scale = kind;
  };
  if (cells.flag("scaleab").value_or(false)) assume_scales("tensor");
  if (const std::optional<std::string> weights = cells.text("qdtypew")) {
    const std::string type = type_named(*weights, place);
    const std::optional<std::string> other = cells.text("dtype");
    if (other && type_named(*other, place) != type && !cells.text("outdtype"))
      request.out_type = other;
    request.type = type;
    if (size_of(*find_data_type(type)) == 1) assume_scales("line");
  }
  if (cells.flag("bias").value_or(false) && std::ranges::count(request.epilogue, "bias") == 0) {
    request.epilogue.insert(request.epilogue.begin(), "bias");
  }
}

Job read_row(const Cells& cells, const std::string& place, cli::BenchRequest request) {
  for (const auto& [column, size] :
       {std::pair{"m", &request.m}, {"n", &request.n}, {"k", &request.k}}) {
    *size = cells.size(column);
    if (!*size) cells.refuse(column, "a size");
  }
  set(request.batch, cells.size("batch"));
  set(request.groups, cells.size("groups"));
  if (request.groups && request.batch != 1)
    files::refuse(place, "there are both groups and a batch");
  set(request.type, cells.text("dtype"));
  set(request.b_type, cells.text("bdtype"));
  set(request.out_type, cells.text("outdtype"));
  set(request.layout, cells.layout());
  set(request.a_scale, cells.scale("ascale"));
  set(request.b_scale, cells.scale("bscale"));
  set(request.epilogue, cells.epilogue());
  set(request.batch_invariant, cells.flag("batchinvariant"));
  set(request.fast_accumulation, cells.flag("fastaccumulation"));
  set(request.allow_tf32, cells.flag("allowtf32"));
  set(request.unaligned, cells.flag("unaligned"));
  read_aiter_columns(cells, place, request);
  // Among rows that name their types, one without is more likely cut short than meant as bf16.
  for (const std::string_view column : type_columns) {
    if (cells.has(column) && !request.type)
      cells.refuse(column, "a type, unless --dtype gives one");
  }
  return job_of(request, place);
}

}  // namespace

bool has_shape_header(std::string_view text, const std::string& file) {
  return files::TableReader(text, file, is_header).find_header().has_value();
}

Workload read_shape_table(std::string_view text, const std::string& file,
                          const cli::BenchRequest& options) {
  files::TableReader reader(text, file, is_header);
  const std::optional<Row> first = reader.find_header();
  if (!first) {
    files::refuse(files::place(file, 1),
                  "neither this line nor the next " + std::to_string(files::max_title_lines) +
                      " is a header with the columns M, N and K, or a line of a call log");
  }
  Workload table;
  std::set<std::string> notes;
  bool lacks_type = false;
  Header header(*first, file, notes);
  while (const std::optional<Row> row = reader.next_row()) {
    // Files that were joined have a header each.
    if (is_header(*row)) {
      header = Header(*row, file, notes);
      continue;
    }
    const std::string place = files::place(file, row->line);
    expect_room_for_row(table.jobs, place);
    const Cells cells(header, *row, place);
    table.jobs.push_back(read_row(cells, place, options));
    lacks_type |= std::ranges::none_of(type_columns, [&](auto name) { return cells.has(name); });
  }
  table.notes.assign(notes.begin(), notes.end());
  // Many of aiter's files for 8-bit GEMMs have only sizes.
  if (lacks_type && !options.type) {
    table.notes.push_back(file + ": no column names a type, so it is bf16. --dtype gives another");
  }
  return table;
}

}  // namespace andesite::detail::tuning
