// A trial's verdict on its output.
#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <random>

#include "andesite/reference/gemm_trial.hpp"
#include "andesite/targets/target_id.hpp"
#include "gemm_judging.hpp"

namespace andesite::detail::reference {
namespace {

// Products that would take the host longer than this many multiplications are sampled.
constexpr double full_check_limit = 3e8;

}  // namespace

Architecture current_architecture() {
  return parse_device_name(device_info(current_device().value())->target).processor->architecture;
}

std::vector<std::int64_t> sample(std::int64_t first, std::int64_t end, std::int64_t step,
                                 std::minstd_rand& random) {
  std::vector<std::int64_t> chosen{first};
  for (std::int64_t start = first + 1; start < end; start += step) {
    chosen.push_back(std::min(start + static_cast<std::int64_t>(random() % step), end - 1));
  }
  if (chosen.back() != end - 1) chosen.push_back(end - 1);
  return chosen;
}

std::string element_name(const Index& index) {
  return fmt::format("C[{}][{}, {}]", index.batch, index.row, index.column);
}

std::string words_for_miss(const std::string& element, double output, const Interval& expected) {
  const auto middle = static_cast<double>((expected.low + expected.high) / 2);
  const auto slack = static_cast<double>((expected.high - expected.low) / 2);
  return fmt::format("{} is {}, but should be {} (within {:.3g}, before rounding)", element, output,
                     middle, slack);
}

Fault judge_element(const Index& index, double output, const Interval& expected,
                    const NumberFormat& format) {
  if (expected.admits(output, format)) return std::nullopt;
  return words_for_miss(element_name(index), output, expected);
}

std::vector<GemmTrial::Band> GemmTrial::bands() const {
  std::vector<Band> bands;
  std::int64_t end = 0;
  for (std::int64_t batch = 0; batch < problem_.batch; ++batch) {
    if (!problem_.grouped_rows) {
      bands.push_back({batch, 0, problem_.m});
    } else if (const auto offset = static_cast<std::int64_t>(offsets_.get({0, 0, batch}));
               std::min(offset, problem_.m) > end) {
      bands.push_back({batch, end, std::min(offset, problem_.m)});
      end = bands.back().end;
    }
  }
  return bands;
}

void GemmTrial::read_row(Line& line, std::int64_t batch, std::int64_t row) const {
  read_row_of(line, problem_, a_, a_scale_, batch, row);
  bounds_.prepare(line);
}

void GemmTrial::read_column(Line& line, std::int64_t batch, std::int64_t column) const {
  read_column_of(line, problem_, b_, b_scale_, batch, column);
  bounds_.prepare(line);
}

Fault GemmTrial::compare(const Index& index, const Line& row, const Line& column) const {
  TensorElements elements{};
  for (std::size_t op = 0; op < elements.size(); ++op) {
    if (!tensors_[op].empty()) elements[op] = tensors_[op].get(index);
  }
  return judge_element(index, c_.get(index), bounds_.element(row, column, elements), c_.format());
}

Fault GemmTrial::judge_blanks(const Band& band) {
  const bool may_be_right = c_.format().bytes() == 1 || c_.format().is_integer();
  Line a_row;
  Line b_column;
  for (std::int64_t row = band.first; row < band.end; ++row) {
    for (std::int64_t column = 0; column < problem_.n; ++column) {
      const Index index{band.batch, row, column};
      if (c_.bits(index) != blank_) continue;
      read_row(a_row, band.batch, row);
      read_column(b_column, band.batch, column);
      if (!may_be_right || compare(index, a_row, b_column)) {
        return element_name(index) + " was not written";
      }
      right_result_looks_blank_ = true;
    }
  }
  return std::nullopt;
}

Fault GemmTrial::judge_sample(const Band& band, std::int64_t step) const {
  std::minstd_rand random(band.batch + band.end + problem_.n);
  const std::vector<std::int64_t> columns = sample(0, problem_.n, step, random);
  std::vector<Line> b_columns(columns.size());
  for (std::size_t j = 0; j < columns.size(); ++j)
    read_column(b_columns[j], band.batch, columns[j]);

  Line a_row;
  for (const std::int64_t row : sample(band.first, band.end, step, random)) {
    read_row(a_row, band.batch, row);
    for (std::size_t j = 0; j < columns.size(); ++j) {
      if (Fault fault = compare({band.batch, row, columns[j]}, a_row, b_columns[j])) return fault;
    }
  }
  return std::nullopt;
}

Fault GemmTrial::judge_tail(std::int64_t first_row) const {
  for (std::int64_t row = first_row; row < problem_.m; ++row) {
    for (std::int64_t column = 0; column < problem_.n; ++column) {
      if (const Index index{0, row, column}; c_.bits(index) != 0) {
        return fmt::format("{} is {}, but no group has its row, so it should be +0",
                           element_name(index), c_.get(index));
      }
    }
  }
  return std::nullopt;
}

Fault GemmTrial::judge(andesite_stream stream) {
  right_result_looks_blank_ = false;
  c_.download(stream);
  if (const auto offset = c_.find_stray_write()) {
    return fmt::format("memory outside C was written, {} elements from its pointer", *offset);
  }
  if (problem_.m == 0 || problem_.n == 0) return std::nullopt;

  GemmProblem as_costly = problem_;
  as_costly.k += multiplications_per_element;
  const double excess = multiplications(as_costly) / full_check_limit;
  const auto step = static_cast<std::int64_t>(std::ceil(std::sqrt(std::max(excess, 1.0))));

  const std::vector<Band> all = bands();
  for (const Band& band : all) {
    if (Fault fault = judge_blanks(band)) return fault;
    if (Fault fault = judge_sample(band, step)) return fault;
  }
  return problem_.grouped_rows ? judge_tail(all.empty() ? 0 : all.back().end) : std::nullopt;
}

}  // namespace andesite::detail::reference
