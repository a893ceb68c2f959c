#include "andesite/reference/gemm_trial.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <functional>
#include <numeric>
#include <random>
#include <span>
#include <vector>

#include "public_types.hpp"

namespace andesite::detail::reference {
namespace {

constexpr std::uint8_t nan_byte = 0xff;
// Repeated, this is a signalling NaN in f16 and about -4e37 in the wider types. No sound result is
// that, and neither is a NaN that has leaked from the inputs' gaps.
constexpr std::uint8_t guard_byte = 0xfd;
constexpr int guard_elements = 512;

// Products with more multiplications than this are sampled.
constexpr double full_check_limit = 3e8;

void randomize(MirroredMatrix& matrix, Values values, std::mt19937_64& random) {
  // Drawing from a table is much quicker than encoding every element.
  std::vector<std::uint32_t> table(1024);
  for (std::uint32_t& bits : table) {
    // Odd numerators keep clear of the subnormals, which gfx90a flushes to zero.
    const double value = values == Values::integers
                             ? static_cast<double>(random() % 17) - 8
                             : (static_cast<double>(random() % 8192 * 2) - 8191) / 8192;
    bits = matrix.format().encode(value);
  }
  matrix.for_each_index(
      [&](const Index& index) { matrix.set_bits(index, table[random() % table.size()]); });
}

// The first, the last, and one from every `step`.
std::vector<std::int64_t> sample(std::int64_t extent, std::int64_t step, std::mt19937_64& random) {
  std::vector<std::int64_t> chosen{0};
  for (std::int64_t start = 1; start < extent; start += step) {
    chosen.push_back(std::min(start + static_cast<std::int64_t>(random() % step), extent - 1));
  }
  if (chosen.back() != extent - 1) chosen.push_back(extent - 1);
  return chosen;
}

// A row of A or a column of B.
struct Line {
  std::vector<double> values;
  bool integers = true;

  void read(std::int64_t length, auto&& element) {
    values.resize(length);
    for (std::int64_t at = 0; at < length; ++at) values[at] = element(at);
    integers = std::ranges::all_of(values, [](double value) { return std::trunc(value) == value; });
  }
};

struct Expectation {
  double exact = 0;
  double slack = 0;  // how far summing in f32 may stray from it

  // Rounding is monotonic, so it maps the interval of sums to the interval of outputs.
  [[nodiscard]] bool admits(double output, const FloatFormat& format) const {
    if (std::isnan(exact)) return std::isnan(output);
    if (slack == 0) return output == format.round(exact);
    return format.round(exact - slack) <= output && output <= format.round(exact + slack);
  }
};

Expectation dot(const Line& row, const Line& column) {
  const auto sum_of = [&](auto term) {
    return std::transform_reduce(row.values.begin(), row.values.end(), column.values.begin(), 0.0,
                                 std::plus{}, term);
  };
  const double sum = sum_of(std::multiplies{});
  const double magnitude = sum_of([](double a, double b) { return std::abs(a * b); });
  // f32 holds every product of two 16-bit floats, and every integer below 2^24. Other sums lose at
  // most one unit in the last place for each addition, in any order: matrix units may truncate.
  if (!std::isfinite(sum) || (row.integers && column.integers && magnitude < 0x1p24))
    return {sum, 0};
  return {sum, static_cast<double>(row.values.size()) * 0x1p-23 * magnitude};
}

std::string element_name(const Index& index) {
  return fmt::format("C[{}][{}, {}]", index.batch, index.row, index.column);
}

}  // namespace

GemmTrial::GemmTrial(const GemmProblem& problem, const TrialOptions& options)
    : problem_(problem),
      a_({problem.batch, problem.m, problem.k}, problem.a, {nan_byte, options.a_offset, 0}),
      b_({problem.batch, problem.k, problem.n}, problem.b, {nan_byte, options.b_offset, 0}),
      c_({problem.batch, problem.m, problem.n}, problem.c,
         {guard_byte, guard_elements + options.c_offset, guard_elements}) {
  std::mt19937_64 random(options.seed);
  randomize(a_, options.values, random);
  randomize(b_, options.values, random);
}

GemmOperands GemmTrial::operands() const {
  return {a_.device_pointer(), b_.device_pointer(), c_.device_pointer()};
}

void GemmTrial::upload() {
  c_.reset_to_filler();
  for (const MirroredMatrix* matrix : {&a_, &b_, &c_}) matrix->upload();
}

Fault GemmTrial::run(const GemmPlan& plan, andesite_stream stream) {
  upload();
  const Buffer workspace = Buffer::allocate(plan.workspace_size()).value();
  fill_memory(workspace.data(), nan_byte, workspace.size(), stream).throw_if_failed();
  plan.launch(operands(), workspace.as_workspace(), stream).throw_if_failed();
  return judge(stream);
}

Fault GemmTrial::judge(andesite_stream stream) {
  c_.download(stream);
  if (const auto offset = c_.find_stray_write()) {
    return fmt::format("memory outside C was written, {} elements from its pointer", *offset);
  }
  Fault unwritten;
  c_.for_each_index([&](const Index& index) {
    if (!unwritten && c_.is_filler(index)) unwritten = element_name(index) + " was not written";
  });
  return unwritten ? unwritten : compare_with_reference();
}

Fault GemmTrial::compare_with_reference() const {
  const auto [m, n, k, batches] = std::array{problem_.m, problem_.n, problem_.k, problem_.batch};
  if (m == 0 || n == 0) return std::nullopt;
  const double work = multiplications(problem_);
  const auto step =
      static_cast<std::int64_t>(std::ceil(std::sqrt(std::max(work / full_check_limit, 1.0))));
  std::mt19937_64 random(m + n);
  const std::vector<std::int64_t> rows = sample(m, step, random);
  const std::vector<std::int64_t> columns = sample(n, step, random);

  Line a_row;
  std::vector<Line> b_columns(columns.size());
  for (std::int64_t batch = 0; batch < batches; ++batch) {
    for (std::size_t j = 0; j < columns.size(); ++j) {
      b_columns[j].read(k, [&](std::int64_t at) { return b_.get({batch, at, columns[j]}); });
    }
    for (const std::int64_t row : rows) {
      a_row.read(k, [&](std::int64_t at) { return a_.get({batch, row, at}); });
      for (std::size_t j = 0; j < columns.size(); ++j) {
        const Index index{batch, row, columns[j]};
        const Expectation expected = dot(a_row, b_columns[j]);
        if (const double output = c_.get(index); !expected.admits(output, c_.format())) {
          return fmt::format("{} is {:.9g}, but should be {:.9g} (within {:.3g}, before rounding)",
                             element_name(index), output, expected.exact, expected.slack);
        }
      }
    }
  }
  return std::nullopt;
}

GemmProblem to_public(const gemm::Problem& problem) {
  const auto matrix = [](const gemm::Matrix& layout) {
    return andesite::Matrix{detail::to_public(layout.type), layout.row_stride, layout.column_stride,
                            layout.batch_stride};
  };
  return {problem.m,         problem.n,         problem.k,        problem.batch,
          matrix(problem.a), matrix(problem.b), matrix(problem.c)};
}

double multiplications(const GemmProblem& problem) {
  double product = 1;
  for (const std::int64_t extent : {problem.m, problem.n, problem.k, problem.batch}) {
    product *= static_cast<double>(extent);
  }
  return product;
}

std::string describe(const GemmProblem& problem) {
  const auto matrix = [](const andesite::Matrix& layout) {
    return fmt::format("{} with strides ({}, {}, {})", type_name(layout.type), layout.batch_stride,
                       layout.row_stride, layout.column_stride);
  };
  return fmt::format("M={} N={} K={} batch={}; A {}; B {}; C {}", problem.m, problem.n, problem.k,
                     problem.batch, matrix(problem.a), matrix(problem.b), matrix(problem.c));
}

}  // namespace andesite::detail::reference
