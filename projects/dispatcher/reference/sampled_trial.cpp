#include "andesite/reference/sampled_trial.hpp"

#include <algorithm>
#include <cmath>
#include <cstring>
#include <map>

#include "gemm_judging.hpp"

namespace andesite::detail::reference {
namespace {

constexpr std::int64_t guard_elements = 512;
constexpr std::int64_t multiplications_to_spend = 20'000'000;
constexpr std::int64_t least_lines = 8;
constexpr std::int64_t most_lines = 128;

DeviceMatrix input(const Index& extents, const andesite::Matrix& layout, bool is_unaligned,
                   unsigned seed) {
  DeviceMatrix matrix(extents, layout, is_unaligned ? 1 : 0);
  matrix.fill(-8, seed);
  return matrix;
}

DeviceMatrix factors(std::int64_t batch, const andesite::Scale& scale, unsigned seed) {
  if (scale.rows == 0) return {};
  DeviceMatrix matrix(
      {batch, scale.rows, scale.columns},
      {andesite::DataType::f32, scale.row_stride, scale.column_stride, scale.batch_stride}, 0);
  matrix.fill(1, seed);
  return matrix;
}

}  // namespace

// Groups share A and C by a batch stride of 0, so every operand may be indexed by group.
SampledTrial::SampledTrial(const GemmProblem& problem)
    : problem_(problem),
      a_(input({problem.batch, problem.m, problem.k}, problem.a, problem.unaligned_a, 1)),
      b_(input({problem.batch, problem.k, problem.n}, problem.b, problem.unaligned_b, 2)),
      c_({problem.batch, problem.m, problem.n}, problem.c, guard_elements),
      a_scale_(factors(problem.batch, problem.a_scale, 3)),
      b_scale_(factors(problem.batch, problem.b_scale, 4)) {
  for (unsigned op = 0; op < tensors_.size(); ++op) {
    const andesite::Matrix& tensor = problem.epilogue[op].tensor;
    if (tensor.type == andesite::DataType::none) continue;
    tensors_[op] = input({problem.batch, problem.m, problem.n}, tensor, false, 5 + op);
  }
  if (problem.grouped_rows) {
    std::vector<std::int32_t> ends(problem.batch);
    for (std::int64_t group = 0; group < problem.batch; ++group) {
      ends[group] = static_cast<std::int32_t>(group_end(group));
    }
    offsets_ = Buffer::allocate(ends.size() * sizeof(std::int32_t)).value();
    copy_to_device(offsets_.data(), ends.data(), offsets_.size()).throw_if_failed();
  }
  compute_sample();
}

std::int64_t SampledTrial::group_end(std::int64_t group) const {
  return problem_.m * (group + 1) / problem_.batch;
}

GemmOperands SampledTrial::operands() const {
  GemmOperands operands{.a = a_.pointer(),
                        .b = b_.pointer(),
                        .c = c_.pointer(),
                        .a_scale = a_scale_.pointer(),
                        .b_scale = b_scale_.pointer(),
                        .offsets = offsets_.data()};
  std::ranges::transform(tensors_, operands.tensors.begin(), &DeviceMatrix::pointer);
  return operands;
}

void SampledTrial::compute_sample() {
  const std::int64_t m = problem_.m;
  const std::int64_t all_rows = problem_.grouped_rows ? m : problem_.batch * m;
  const std::int64_t elements =
      multiplications_to_spend / (problem_.k + multiplications_per_element);
  const auto side = static_cast<std::int64_t>(std::sqrt(static_cast<double>(elements)));
  const std::int64_t rows = std::min(all_rows, std::clamp(side, least_lines, most_lines));
  const std::int64_t columns = std::clamp(elements / rows, least_lines, most_lines);

  std::minstd_rand random(problem_.n);
  std::map<std::int64_t, std::vector<std::int64_t>> rows_by_batch;
  std::int64_t group = 0;
  for (const std::int64_t row : sample(0, all_rows, gemm::ceil_div(all_rows, rows), random)) {
    while (problem_.grouped_rows && group_end(group) <= row) ++group;
    rows_by_batch[problem_.grouped_rows ? group : row / m].push_back(row % m);
  }
  const GemmBounds bounds(problem_, current_architecture());
  for (const auto& [batch, chosen] : rows_by_batch) {
    compute(bounds, batch, chosen,
            sample(0, problem_.n, gemm::ceil_div(problem_.n, columns), random));
  }
  std::ranges::sort(sample_, {}, [&](const Element& element) {
    return c_.place_of(ends_of_line(element.index).first);
  });
}

void SampledTrial::compute(const GemmBounds& bounds, std::int64_t batch,
                           const std::vector<std::int64_t>& rows,
                           const std::vector<std::int64_t>& columns) {
  std::vector<Line> a_rows(rows.size());
  for (std::size_t i = 0; i < rows.size(); ++i) {
    read_row_of(a_rows[i], problem_, a_, a_scale_, batch, rows[i]);
    bounds.prepare(a_rows[i]);
  }
  Line b_column;
  for (const std::int64_t column : columns) {
    read_column_of(b_column, problem_, b_, b_scale_, batch, column);
    bounds.prepare(b_column);
    for (std::size_t i = 0; i < rows.size(); ++i) {
      const Index index{batch, rows[i], column};
      TensorElements elements{};
      for (std::size_t op = 0; op < elements.size(); ++op) {
        if (tensors_[op].pointer() != nullptr) elements[op] = tensors_[op].get(index);
      }
      sample_.push_back({index, bounds.element(a_rows[i], b_column, elements)});
    }
  }
}

// A line runs along the axis whose elements are closer together.
bool SampledTrial::has_rows_as_lines() const {
  if (problem_.m == 1 || problem_.n == 1) return problem_.m == 1;
  return std::abs(problem_.c.column_stride) <= std::abs(problem_.c.row_stride);
}

std::pair<Index, Index> SampledTrial::ends_of_line(const Index& index) const {
  const auto [batch, row, column] = index;
  if (has_rows_as_lines()) return {{batch, row, 0}, {batch, row, problem_.n - 1}};
  return {{batch, 0, column}, {batch, problem_.m - 1, column}};
}

void SampledTrial::fetch(std::int64_t first, std::int64_t count) {
  const std::size_t size = c_.format().bytes();
  first_fetched_ = first;
  fetched_.resize(count * size);
  copy_to_host(fetched_.data(), static_cast<const std::byte*>(c_.memory().data()) + first * size,
               fetched_.size())
      .throw_if_failed();
}

std::uint64_t SampledTrial::fetched_bits(std::int64_t place) const {
  const std::size_t size = c_.format().bytes();
  std::uint64_t bits = 0;
  std::memcpy(&bits, &fetched_[(place - first_fetched_) * size], size);
  return bits;
}

Fault SampledTrial::fetch_line(const Index& index, std::uint64_t blank) {
  auto [at, last] = ends_of_line(index);
  const auto [low, high] = std::minmax({c_.place_of(at), c_.place_of(last)});
  fetch(low, high - low + 1);
  std::int64_t& moving = has_rows_as_lines() ? at.column : at.row;
  for (; at.row <= last.row && at.column <= last.column; ++moving) {
    if (fetched_bits(c_.place_of(at)) == blank) return element_name(at) + " was not written";
  }
  return std::nullopt;
}

Fault SampledTrial::run(const GemmPlan& plan, Workspace workspace) {
  // These inputs never sum to a NaN, or to an integer as large as the poison.
  const NumberFormat& format = c_.format();
  const std::uint8_t poison = format.poison_byte();
  const std::uint64_t blank = 0x0101'0101'0101'0101ULL * poison >> (64 - 8 * format.bytes());
  fill_memory(c_.memory().data(), poison, c_.memory().size()).throw_if_failed();
  fill_memory(workspace.data, 0xff, plan.workspace_size()).throw_if_failed();
  plan.launch(operands(), workspace).throw_if_failed();

  const auto all = static_cast<std::int64_t>(c_.memory().size() / format.bytes());
  for (const std::int64_t guard : {std::int64_t{0}, all - guard_elements}) {
    fetch(guard, guard_elements);
    if (std::ranges::count(fetched_, poison) != std::ssize(fetched_)) {
      return std::string("memory ") + (guard == 0 ? "before" : "after") + " C was written";
    }
  }
  std::int64_t fetched_line = -1;
  for (const auto& [index, expected] : sample_) {
    const std::int64_t line = c_.place_of(ends_of_line(index).first);
    if (std::exchange(fetched_line, line) != line) {
      if (Fault fault = fetch_line(index, blank)) return fault;
    }
    const double output = format.decode(fetched_bits(c_.place_of(index)));
    if (Fault fault = judge_element(index, output, expected, format)) return fault;
  }
  return std::nullopt;
}

}  // namespace andesite::detail::reference
