// Takes runs of sums to C: scales them, applies the epilogue's operations, rounds and stores.
#pragma once

#include <cstddef>
#include <cstdint>
#include <type_traits>

#include "andesite/gemm/epilogue/arguments.hpp"
#include "andesite/gemm/epilogue/operations.hpp"
#include "andesite/gemm/epilogue/run_access.hpp"

namespace andesite::detail::gemm {

// The functor that leaves every value as it is.
struct PassThrough {};

// Where the rows of C and of the operations' tensors lie. A matrix has them evenly spaced.
struct EvenRows {
  static constexpr int of_c = -1;

  // In bytes. `op` is the number of the tensor's operation, or `of_c`.
  ANDESITE_DEVICE static std::int64_t offset(const TensorArguments& tensor, int /*op*/,
                                             std::int64_t row) {
    return row * tensor.row_stride;
  }
};

// The line scales of one run. A scale that the problem does not have is 1.
struct LineFactors {
  float row;
  Run<float> columns;
};

// A run of the tensor of OutputArguments::repeated_op. Those of i32 are held as their bits.
struct RepeatedRow {
  int op = -1;  // if nothing is held
  Run<float> elements{};
};

// `Sum` is float, double or std::int32_t. Rows and columns are those of C, and a run's column is a
// multiple of run_length. `functor(value, row, column, batch)` has the last word on each element,
// in the type that the epilogue computes in.
template <class Sum, class Functor = PassThrough, class Rows = EvenRows>
class Finisher {
 public:
  ANDESITE_DEVICE Finisher(const OutputArguments& output, std::int64_t batch, Functor functor = {},
                           Rows rows = {})
      : output_(output), batch_(batch), functor_(functor), rows_(rows) {}

  // Whatever lies past the edges of C is dropped.
  ANDESITE_DEVICE void finish(const Run<Sum>& run, std::int64_t row, std::int64_t column) const {
    if (is_inside(row, column)) finish(run, row, column, factors(row, column));
  }

  // For the rows that no group has. It skips the scales and the operations, and reads nothing.
  ANDESITE_DEVICE void clear(std::int64_t row, std::int64_t column) const {
    if (is_inside(row, column)) clear_run(place_in_c(row, column), output_.c.type);
  }

  [[nodiscard]] ANDESITE_DEVICE bool is_inside(std::int64_t row, std::int64_t column) const {
    return row < output_.rows && column < output_.columns;
  }

  // The rest are the parts of `finish`. Each takes only a run that starts inside C.

  [[nodiscard]] ANDESITE_DEVICE float row_factor(std::int64_t row) const {
    const LineScaleArguments& scale = output_.row_scale;
    if (!has_scales || scale.data == nullptr) return 1;
    return device::load<float>(scale.data + batch_ * scale.batch_stride + row * scale.stride);
  }

  [[nodiscard]] ANDESITE_DEVICE Run<float> column_factors(std::int64_t column) const {
    const LineScaleArguments& scale = output_.column_scale;
    if (!has_scales || scale.data == nullptr) return run_of(1.0F);
    return load_run<float>({scale.data + batch_ * scale.batch_stride + column * scale.stride,
                            scale.stride, count_from(column), scale.takes_runs});
  }

  [[nodiscard]] ANDESITE_DEVICE LineFactors factors(std::int64_t row, std::int64_t column) const {
    return {row_factor(row), column_factors(column)};
  }

  [[nodiscard]] ANDESITE_DEVICE RepeatedRow repeated_row(std::int64_t column) const {
    const int op = output_.repeated_op;
    if (sizeof(Sum) != sizeof(float) || op < 0) return {};
    const TensorArguments& tensor = output_.ops[op].tensor;
    return {op, load_run<float>(place<const std::byte>(tensor, op, 0, column), tensor.type)};
  }

  // For a caller that fetches these ahead, or once for many runs.
  ANDESITE_DEVICE void finish(const Run<Sum>& run, std::int64_t row, std::int64_t column,
                              const LineFactors& factors, const RepeatedRow& repeated = {}) const {
    if constexpr (std::is_integral_v<Sum>) {
      if (output_.c.type != DataType::i32) {
        store(compute<float>(run, row, column, factors, repeated), row, column);
        return;
      }
    }
    store(compute<Sum>(run, row, column, factors, repeated), row, column);
  }

  // All but the rounding. `Value` is the type that the epilogue computes in. Elements past the last
  // column have no meaning.
  template <class Value = Sum>
  [[nodiscard]] ANDESITE_DEVICE Run<Value> compute(const Run<Sum>& sums, std::int64_t row,
                                                   std::int64_t column, const LineFactors& factors,
                                                   const RepeatedRow& repeated = {}) const {
    Run<Value> run;
#pragma unroll
    for (int index = 0; index < run_length; ++index) {
      run.values[index] = static_cast<Value>(sums.values[index]);
    }
    if constexpr (std::is_same_v<Value, float>) {
      multiply_run(run, run_of(factors.row));
      multiply_run(run, factors.columns);
    }
    apply_operations(run, row, column, repeated);
    if constexpr (!std::is_same_v<Functor, PassThrough>) apply_functor(run, row, column);
    return run;
  }

  template <class Value>
  ANDESITE_DEVICE void store(const Run<Value>& run, std::int64_t row, std::int64_t column) const {
    store_run(run, place_in_c(row, column), output_.c.type);
  }

 private:
  static constexpr bool has_scales = !std::is_same_v<Sum, double>;

  [[nodiscard]] ANDESITE_DEVICE int count_from(std::int64_t column) const {
    const std::int64_t left = output_.columns - column;
    return left < run_length ? static_cast<int>(left) : run_length;
  }

  template <class Byte>
  [[nodiscard]] ANDESITE_DEVICE RunPlace<Byte> place(const TensorArguments& tensor, int op,
                                                     std::int64_t row, std::int64_t column) const {
    return {tensor.data + batch_ * tensor.batch_stride + rows_.offset(tensor, op, row) +
                column * tensor.column_stride,
            tensor.column_stride, count_from(column), tensor.takes_runs};
  }

  [[nodiscard]] ANDESITE_DEVICE RunPlace<std::byte> place_in_c(std::int64_t row,
                                                               std::int64_t column) const {
    return place<std::byte>(output_.c, EvenRows::of_c, row, column);
  }

  template <class Value>
  [[nodiscard]] ANDESITE_DEVICE Run<Value> elements_of(int op, std::int64_t row,
                                                       std::int64_t column,
                                                       const RepeatedRow& repeated) const {
    if constexpr (sizeof(Value) == sizeof(float)) {
      if (op == repeated.op) return __builtin_bit_cast(Run<Value>, repeated.elements);
    }
    const TensorArguments& tensor = output_.ops[op].tensor;
    return load_run<Value>(place<const std::byte>(tensor, op, row, column), tensor.type);
  }

  template <class Value>
  ANDESITE_DEVICE void apply_operations(Run<Value>& run, std::int64_t row, std::int64_t column,
                                        const RepeatedRow& repeated) const {
#pragma unroll 1
    for (int index = 0; index < output_.op_count; ++index) {
      const OpArguments& op = output_.ops[index];
      if (op.kind == EpilogueKind::add || op.kind == EpilogueKind::multiply) {
        combine(run, op, elements_of<Value>(index, row, column, repeated));
      } else {
        transform(run, op);
      }
    }
  }

  template <class Value>
  ANDESITE_DEVICE void apply_functor(Run<Value>& run, std::int64_t row, std::int64_t column) const {
    const int count = count_from(column);
#pragma unroll
    for (int index = 0; index < run_length; ++index) {
      Value& value = run.values[index];
      if (index < count) value = static_cast<Value>(functor_(value, row, column + index, batch_));
    }
  }

  const OutputArguments& output_;
  std::int64_t batch_;
  Functor functor_;
  Rows rows_;
};

}  // namespace andesite::detail::gemm
