// What the CSV files of one operation hold, and how the cells of a row are read.
#pragma once

#include <cstdint>
#include <initializer_list>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "andesite/files/table.hpp"
#include "andesite/targets/error.hpp"
#include "workload.hpp"

namespace andesite::detail::tuning {

struct Header {
  files::Row row;
  std::map<std::string_view, std::size_t> columns{};
};

// Each function gives nothing for a cell that is empty, or a column that is absent.
class Cells {
 public:
  Cells(const Header& header, const files::Row& row, const std::string& place);

  [[nodiscard]] const std::string& place() const { return place_; }
  [[nodiscard]] bool has(std::string_view column) const { return header_.columns.contains(column); }

  [[nodiscard]] std::optional<std::string> text(std::string_view column) const;  // in lower case
  [[nodiscard]] std::optional<std::int64_t> size(std::string_view column) const;
  [[nodiscard]] std::optional<std::int64_t> number(std::string_view column, std::int64_t least,
                                                   std::int64_t most) const;
  [[nodiscard]] std::optional<std::string> choice(
      std::string_view column, std::initializer_list<std::string_view> choices) const;
  [[nodiscard]] std::optional<bool> flag(std::string_view column) const;
  // Some of `choices`, or none.
  [[nodiscard]] std::optional<std::vector<std::string>> words(
      std::string_view column, const std::vector<std::string>& choices) const;

  // What `tidy` makes of the text, which `parse` must take without an Error.
  [[nodiscard]] std::optional<std::string> parsed(std::string_view column, auto tidy, auto parse,
                                                  const char* wanted) const {
    std::optional<std::string> cell = text(column);
    if (!cell) return cell;
    try {
      cell = tidy(*cell);
      static_cast<void>(parse(*cell));
    } catch (const Error&) {
      refuse(column, wanted);
    }
    return cell;
  }

  [[noreturn]] void refuse(std::string_view column, const std::string& wanted) const;

 private:
  const Header& header_;
  const files::Row& row_;
  const std::string& place_;
};

// Columns are named in lower case, without spaces or underscores.
struct TableKind {
  using Synonym = std::pair<std::string_view, std::string_view>;

  std::string_view operation;
  std::string_view sizes_in_words;
  std::span<const std::string_view> sizes;  // A header has them all, and so does each row.
  std::span<const std::string_view> types;  // Any of them names the type of the inputs.
  std::span<const std::string_view> others;
  std::span<const Synonym> synonyms;
  // The request's options give what the row leaves out.
  Job (*read_row)(const Cells& cells, const Request& request);
};

extern const TableKind gemm_table;
extern const TableKind conv_table;
extern const TableKind attention_table;

// As Python writes a tuple or a list.
[[nodiscard]] bool is_bracketed(std::string_view text);
// From such a list, from items with spaces around them, or from pandas's "3.0", to items that
// `joiner` alone joins. Outside brackets, a comma may be part of a number, and stays.
[[nodiscard]] std::string as_list(std::string text, char joiner);

template <class T>
void set(T& member, const std::optional<T>& value) {
  if (value) member = *value;
}

template <class T>
void set(std::optional<T>& member, const std::optional<T>& value) {
  if (value) member = value;
}

}  // namespace andesite::detail::tuning
