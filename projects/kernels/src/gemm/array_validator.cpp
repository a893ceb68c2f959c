// The outputs are sorted by address, so each operand is compared only with those whose range of
// addresses meets its own.
#include <fmt/format.h>

#include <algorithm>

#include "andesite/gemm/array.hpp"
#include "andesite/gemm/tensors.hpp"

namespace andesite::detail::gemm {
namespace {

struct Range {
  std::uintptr_t begin = 0;
  std::uintptr_t end = 0;
};

// Of a tensor that is not empty.
Range range_of(const Tensor& tensor) {
  const Footprint footprint = tensor.footprint();
  const auto first = reinterpret_cast<std::uintptr_t>(tensor.data);
  Range range{first, first + footprint.element_bytes};
  for (const auto [extent, stride] : footprint.axes) {
    (stride < 0 ? range.begin : range.end) += (extent - 1) * stride * footprint.element_bytes;
  }
  return range;
}

}  // namespace

void ArrayValidator::validate(std::span<const Problem> problems, std::span<const Operands> operands,
                              const void* workspace, std::size_t bytes) {
  outputs_.clear();
  for (std::size_t index = 0; index < problems.size(); ++index) {
    for_problem(index, [&] {
      Operation::validate(problems[index], operands[index]);
      if (Operation::is_empty(problems[index])) return;
      Operation::validate_workspace(problems[index], operands[index], workspace, bytes);
      const Range range = range_of(output_of(problems[index], operands[index]));
      outputs_.push_back({range.begin, range.end, index});
    });
  }
  std::ranges::sort(outputs_, {}, &Output::begin);
  for (std::size_t index = 1; index < outputs_.size(); ++index) {
    outputs_[index].reach = std::max(outputs_[index].reach, outputs_[index - 1].reach);
  }

  for (const Output& own : outputs_) {
    const auto expect_apart = [&](const Tensor& tensor) {
      if (tensor.footprint().is_empty()) return;
      const Range range = range_of(tensor);
      for (auto other = std::ranges::upper_bound(outputs_, range.begin, {}, &Output::reach);
           other != outputs_.end() && other->begin < range.end; ++other) {
        if (other->problem == own.problem) continue;
        const Tensor output = output_of(problems[other->problem], operands[other->problem]);
        if (!overlap(output.footprint(), output.data, tensor.footprint(), tensor.data)) continue;
        throw Error(ErrorKind::invalid_argument,
                    fmt::format("problem {}: the output {} at {} overlaps {} of problem {} at {}",
                                other->problem, output.describe(), output.data, tensor.describe(),
                                own.problem, tensor.data));
      }
    };
    expect_apart(output_of(problems[own.problem], operands[own.problem]));
    for_each_input(problems[own.problem], operands[own.problem], expect_apart);
  }
}

}  // namespace andesite::detail::gemm
