// Takes runs of sums to C: scales them, applies the epilogue's operations, rounds and stores.
#pragma once

#include <cstddef>
#include <cstdint>

#include "andesite/device/numbers.hpp"
#include "andesite/gemm/epilogue/arguments.hpp"

namespace andesite::detail::gemm {

template <class Sum>
struct Run {
  Sum values[run_length];
};

// `Sum` is float, double or std::int32_t. Rows and columns are those of C, and whatever lies past
// its edges is dropped.
template <class Sum>
class Finisher {
 public:
  ANDESITE_DEVICE Finisher(const OutputArguments& output, std::int64_t batch)
      : output_(output), batch_(batch) {}

  ANDESITE_DEVICE void finish(const Run<Sum>& run, std::int64_t row, std::int64_t column) const {
    if (row >= output_.rows || column >= output_.columns) return;
    const TensorArguments& c = output_.c;
    std::byte* first =
        c.data + batch_ * c.batch_stride + row * c.row_stride + column * c.column_stride;
    const std::int64_t left = output_.columns - column;
#pragma unroll
    for (int index = 0; index < run_length; ++index) {
      if (index >= left) break;
      std::byte* element = first + index * c.column_stride;
      const auto value = static_cast<float>(run.values[index]);
      if (c.type == DataType::f32) {
        device::store(element, value);
      } else {
        device::store(element,
                      static_cast<std::uint16_t>(
                          c.type == DataType::f16 ? device::round_pair<DataType::f16>(value, 0)
                                                  : device::round_pair<DataType::bf16>(value, 0)));
      }
    }
  }

  // For the rows that no group has. It skips the scales and the operations, and reads nothing.
  ANDESITE_DEVICE void clear(std::int64_t row, std::int64_t column) const {
    finish({}, row, column);
  }

 private:
  const OutputArguments& output_;
  std::int64_t batch_;
};

}  // namespace andesite::detail::gemm
