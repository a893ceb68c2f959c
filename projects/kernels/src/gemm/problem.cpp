// What makes a problem valid.
#include "andesite/gemm/problem.hpp"

#include <fmt/format.h>

#include <array>
#include <utility>

#include "andesite/gemm/operation.hpp"
#include "andesite/targets/error.hpp"
#include "andesite/tensor/footprint.hpp"

namespace andesite::detail::gemm {
namespace {

struct Tensor {
  std::string_view name;
  Matrix matrix;
  std::int64_t rows;
  std::int64_t columns;
  std::int64_t batch;

  [[nodiscard]] Footprint footprint() const {
    return {size_of(matrix.type),
            {{{rows, matrix.row_stride},
              {columns, matrix.column_stride},
              {batch, matrix.batch_stride}}}};
  }

  [[nodiscard]] std::string describe() const {
    return fmt::format("{} ({} x {} x {} {}, with strides batch {}, row {}, column {})", name,
                       batch, rows, columns, name_of(matrix.type), matrix.batch_stride,
                       matrix.row_stride, matrix.column_stride);
  }
};

std::array<Tensor, 3> tensors_of(const Problem& problem) {
  return {{{"A", problem.a, problem.m, problem.k, problem.batch},
           {"B", problem.b, problem.k, problem.n, problem.batch},
           {"C", problem.c, problem.m, problem.n, problem.batch}}};
}

template <class... Arguments>
[[noreturn]] void fail(ErrorKind kind, fmt::format_string<Arguments...> format,
                       Arguments&&... arguments) {
  throw Error(kind, fmt::format(format, std::forward<Arguments>(arguments)...));
}

void validate_pointer(const Tensor& tensor, const void* data) {
  if (tensor.footprint().is_empty()) return;
  if (data == nullptr) {
    fail(ErrorKind::invalid_argument, "the pointer to {} is null", tensor.describe());
  }
  const int element_bytes = size_of(tensor.matrix.type);
  if (reinterpret_cast<std::uintptr_t>(data) % element_bytes != 0) {
    fail(ErrorKind::invalid_argument, "the pointer to {} is {}, which is not a multiple of {}",
         tensor.describe(), data, element_bytes);
  }
}

}  // namespace

bool Operation::is_empty(const Problem& problem) {
  return problem.m == 0 || problem.n == 0 || problem.batch == 0;
}

void Operation::validate(const Problem& problem) {
  if (problem.m < 0 || problem.n < 0 || problem.k < 0 || problem.batch < 0) {
    fail(ErrorKind::invalid_argument, "a size is negative: m = {}, n = {}, k = {}, batch = {}",
         problem.m, problem.n, problem.k, problem.batch);
  }

  const auto tensors = tensors_of(problem);
  for (const Tensor& tensor : tensors) {
    if (!tensor.footprint().is_addressable()) {
      fail(ErrorKind::invalid_argument, "{} spans more than any address space", tensor.describe());
    }
  }
  if (const Tensor& c = tensors.back(); overlaps_itself(c.footprint())) {
    fail(ErrorKind::invalid_argument, "{} overlaps itself: two of its elements have one address",
         c.describe());
  }
}

void Operation::validate(const Problem& problem, const Operands& operands) {
  if (is_empty(problem)) return;
  const auto [a, b, c] = tensors_of(problem);
  validate_pointer(c, operands.c);
  for (const auto& [input, data] : {std::pair{a, operands.a}, std::pair{b, operands.b}}) {
    validate_pointer(input, data);
    if (overlap(input.footprint(), data, c.footprint(), operands.c)) {
      fail(ErrorKind::invalid_argument, "the output {} at {} overlaps the input {} at {}",
           c.describe(), operands.c, input.describe(), data);
    }
  }
}

void Operation::validate_workspace(const Problem& problem, const Operands& operands,
                                   const void* workspace, std::size_t bytes) {
  const Footprint used{1, {{{static_cast<std::int64_t>(bytes), 1}}}};
  const auto tensors = tensors_of(problem);
  const std::array<const void*, 3> pointers{operands.a, operands.b, operands.c};
  for (std::size_t index = 0; index < tensors.size(); ++index) {
    if (overlap(tensors[index].footprint(), pointers[index], used, workspace)) {
      fail(ErrorKind::invalid_argument, "{} at {} overlaps the {} bytes of workspace at {}",
           tensors[index].describe(), pointers[index], bytes, workspace);
    }
  }
}

}  // namespace andesite::detail::gemm
